"""Where each recorded decision stands, in words: what is recorded, and what is due."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from calibration.agreement.phrases import OUTCOME_WORDS, JudgeRows
from calibration.agreement.results import AgreementRow
from calibration.certification.audits.phrases import audit_words
from calibration.certification.decisions.records import Decision
from calibration.certification.results import DecisionState, JudgeStatus
from calibration.core.config import DECISIONS_FILE
from calibration.core.languages import language_name
from calibration.core.shell import shell_word
from calibration.core.wording import counted, listed

NOT_RECORDED = "Not recorded yet"


class Notice(NamedTuple):
    """Something to do about one judge. `row` is the first cell that it concerns."""

    sentence: str
    row: AgreementRow


def key_of_cell(row: AgreementRow | DecisionState) -> tuple[str, str, str, str]:
    """A row's judge, criterion, fingerprint and language, in the order of `Decision.key`."""
    return row.judge, row.criterion, row.fingerprint, row.language


def state_of(states: Sequence[DecisionState], row: AgreementRow) -> DecisionState | None:
    return next((each for each in states if key_of_cell(each) == key_of_cell(row)), None)


def recorded_words(row: AgreementRow | JudgeStatus, state: DecisionState | None) -> str:
    """What stands beside an outcome, to say whether the gate in a clone knows of it."""
    if state is None or not row.recorded:
        return NOT_RECORDED
    if row.outcome == "trusted":
        return f"Trusted until {state.expires_at[:10]}"
    return f"Recorded {state.decided_at[:10]}"


def about_queueing(row: AgreementRow, more: int, queued: int = 0) -> str:
    """Why a command that queues `more` items differs from the labels needed. `queued` questions are waiting already."""
    at_hand = (row.labels_needed or 0) - (row.new_questions_needed or 0)
    if more > at_hand:
        return (
            f" It takes {counted(more, 'answer')} to reach the questions that have no label, since many answers are "
            "to the same question, and a question counts once."
        )
    return f" The queue has {counted(queued, 'question')} already." if queued and more < at_hand else ""


def about_the_file(statuses: Sequence[JudgeStatus], *, is_stale: bool) -> Iterator[str]:
    """A clone works out by itself that trust has expired."""
    behind = [each for each in statuses if each.decision and not each.recorded and each.basis != "expired"]
    for judge in dict.fromkeys(each.judge for each in behind):
        where = listed(list(dict.fromkeys(language_name(each.language) for each in behind if each.judge == judge)))
        yield (
            f"{DECISIONS_FILE} is out of date: the status of {judge} in {where} has changed since its last "
            f"decision. Run `miyar decide --judge {shell_word(judge)}`, and commit the file."
        )
    if is_stale and not behind:
        yield (
            f"{DECISIONS_FILE} is out of date: it lacks this project's last decisions. Run `miyar decide` to "
            "write it again."
        )


def only_tried(pass_at: float) -> str:
    return (
        f"This report only tries a pass mark of {pass_at:g}. It changes no setting and no recorded decision, and the "
        "gate does not use it."
    )


def outcome_words(decision: Decision) -> str:
    until = f" until {decision.expires_at[:10]}" if decision.outcome == "trusted" else ""
    return OUTCOME_WORDS[decision.outcome] + until


def decision_words(decision: Decision) -> str:
    if decision.made_by == "audit":
        return "Audit renewed trust" if decision.outcome == "trusted" else "Audit ended trust"
    return f"Decided: {OUTCOME_WORDS[decision.outcome]}"


def notices(states: Sequence[DecisionState], judges: Sequence[JudgeRows]) -> list[Notice]:
    """What is due, or about to expire. A replaced judge no longer runs, so nothing is due of it."""
    found = []
    for judge in (each for each in judges if not each.is_replaced):
        rows_by_matter: dict[tuple[str, str], list[AgreementRow]] = defaultdict(list)
        for row in judge.rows.values():
            if (state := state_of(states, row)) and (matter := _matter(state)):
                rows_by_matter[matter].append(row)
        for (before, after), rows in rows_by_matter.items():
            where = listed([language_name(row.language) for row in rows])
            found.append(Notice(f"{before} {judge.title} in {where} {after}", rows[0]))
    return found


def _matter(state: DecisionState) -> tuple[str, str] | None:
    """The words before and after the judge and its languages."""
    day = state.expires_at[:10]
    if state.suspended:
        return "Trust in", "is on hold, since newer evidence speaks against the judge. That is not recorded yet."
    if state.outcome != "trusted":
        return None
    if state.expired:
        return "Trust in", f"expired on {day}."
    if state.settings_changed:
        return "The decision to trust", "no longer holds, since the settings or the data have changed."
    if state.audit:
        waiting = f"is waiting for labels: {audit_words(state)}"
        stage = {"due": "is due", "open": waiting, "labelled": "is labelled, and ready to finish"}
        return "An audit of", f"{stage[state.audit]}." + (f" Trust expires on {day}." if state.expires_soon else "")
    return ("Trust in", f"expires soon, on {day}.") if state.expires_soon else None
