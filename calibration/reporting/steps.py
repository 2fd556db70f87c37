"""The one thing to do next about a judge in a language."""

import shlex
from typing import Literal, NamedTuple

from calibration.model.judges import exact_name
from calibration.model.languages import language_name
from calibration.model.results import FAIR_CHANCE, AgreementRow, DecisionState
from calibration.model.wording import counted

IMPORT_A_RUN = "miyar import FILE --run NAME"
Action = Literal["decide", "audit", "queue", "review", "import", "bias", "setting", "items"]


class Step(NamedTuple):
    """`title` suits a button, and `command` does the same in a terminal. `more` is how many items to queue."""

    action: Action
    title: str
    why: str
    command: str | None = None
    more: int = 0


def next_step(row: AgreementRow, state: DecisionState | None) -> Step | None:
    """For one language. None where there is nothing to do."""
    which = shlex.join(["--judge", exact_name(row.judge, row.fingerprint), "--criterion", row.criterion])
    is_void = state is not None and state.outcome == "trusted" and state.settings_changed and not state.expired
    if is_void or (state and state.suspended):
        why = "A CI gate in a clone goes by the recorded decision, which no longer fits."
        return Step("decide", "Record a new decision", why, f"miyar decide {which}")
    if state and row.outcome == "trusted" and row.recorded:
        return _towards_renewal(state, f"miyar audit {which}")
    if row.outcome == "trusted":
        why = "The CI gate and audits go by a recorded decision."
        return Step("decide", "Record the decision", why, f"miyar decide {which}")
    if row.basis in ("audit", "expired") and row.labels_needed and row.labels_needed == row.new_questions_needed:
        return Step("import", "Import a new run", "Only newer verdicts can earn trust again.", IMPORT_A_RUN)
    return _towards_trust(row)


def has_a_fair_chance(row: AgreementRow) -> bool:
    """Of trust, with more labels. Where there is too little to go on, they are worth trying."""
    return row.chance_of_trust is None or row.chance_of_trust >= FAIR_CHANCE


def _towards_renewal(state: DecisionState, command: str) -> Step | None:
    if state.audit == "labelled":
        return Step("audit", "Finish the audit", "Its labels are in. They will renew trust, or end it.", command)
    if state.audit == "open":
        why = f"They are first in the queue, and {state.audit_labels} of {state.audit_items} are labelled."
        return Step("review", "Label the audit's items", why, "miyar serve")
    if state.audit == "due":
        why = "This queues a few random items of the new runs. Their labels renew trust, or end it."
        return Step("audit", "Start the audit", why, command)
    if state.expires_soon:
        why = "Trust expires soon, and only an audit of a new run can renew it."
        return Step("import", "Import a new run", why, IMPORT_A_RUN)
    return None


def _towards_trust(row: AgreementRow) -> Step:
    if row.setting:
        return Step(
            "setting", "Try the better setting", "Put it in miyar.toml. That starts a new round on your labels."
        )
    if "bias" in row.checks.values():
        why = "A bias stands in the way of trust. Its check gives the remedy."
        return Step("bias", "See the bias that was found", why, "miyar report --checks")
    if row.labels_needed and has_a_fair_chance(row):
        return _towards_labels(row, row.labels_needed)
    if row.outcome != "not_trusted" and not row.labels_needed and (step := _towards_what_withholds(row)):
        return step
    if any(count for label, counts in row.table.items() for verdict, count in counts.items() if verdict != label):
        why = "Then change its prompt or model. New labels must then vouch for the new judge."
        return Step("items", "Read where the judge goes wrong", why)
    return Step(
        "import",
        "Import another judge's verdicts",
        "Your labels will score it, and new ones can earn it trust.",
        "miyar import FILE",
    )


def _towards_labels(row: AgreementRow, needed: int) -> Step:
    where = language_name(row.language)
    if row.command and (more := row.outstanding.to_queue):
        title = f"Queue {counted(more, 'more item')} in {where}"
        return Step("queue", title, "People then label them on the Review page.", row.command, more)
    if (row.new_questions_needed or 0) < needed:
        return Step("review", f"Label the queued items in {where}", "They wait on the Review page.", "miyar serve")
    why = "The questions that you have are labelled, and reruns of them add little."
    return Step("import", "Import verdicts on new questions", why, IMPORT_A_RUN)


def _towards_what_withholds(row: AgreementRow) -> Step | None:
    """Neither the judge's errors nor a lack of labels is in the way."""
    obstacles = row.outstanding.obstacles
    if "unsettled_check" in obstacles:
        why = "The policy withholds trust until a bias check is settled."
        return Step("bias", "See what the bias check needs", why, "miyar report --checks")
    if "left_items" in obstacles:
        return Step("review", "Label the items that were left", "They may hide the judge's errors.", "miyar serve")
    if "faulty_verdicts" in obstacles:
        return Step(
            "import", "Mend the verdicts, and import them", "The reasons say what to mend.", "miyar import FILE"
        )
    return None
