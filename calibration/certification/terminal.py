"""Decisions and rounds in a terminal."""

from collections import defaultdict
from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from calibration.agreement import phrases
from calibration.bias.phrases import not_run
from calibration.certification.audits.results import AuditRow
from calibration.certification.decisions.records import DecideResult, Decision
from calibration.certification.phrases import outcome_words
from calibration.certification.results import CandidateRow, RoundRow, Rounds
from calibration.core.judges import exact_name
from calibration.core.languages import language_name
from calibration.core.results import Outcome
from calibration.core.terminal import language_cell, paragraph, plain, table, unbroken
from calibration.core.wording import listed

STYLES: dict[Outcome, str] = {"trusted": "green", "not_trusted": "red", "insufficient_evidence": "yellow"}
_PAST: dict[Outcome, str] = {"trusted": "had passed", "not_trusted": "had failed", "insufficient_evidence": "no result"}


def titled(row: Decision | AuditRow) -> str:
    return f"{exact_name(row.judge, row.fingerprint)} on {row.criterion} in {language_name(row.language)}"


def decision_lines(result: DecideResult) -> Iterator[RenderableType]:
    for each in result.decisions:
        why = " ".join([*each.reasons, *each.advice, *not_run(each.checks)])
        yield paragraph(titled(each), f"{outcome_words(each)}. {why}")
    yield unbroken(f"Recorded in {result.path}.")
    if any(each.n and each.outcome != "trusted" for each in result.decisions):
        yield plain(
            "Commit that file. It holds people's labels too, so `miyar gate --fail-under X` can check a run even "
            "where the judge is not trusted."
        )


def round_lines(result: Rounds) -> Iterator[RenderableType]:
    rows = [
        [
            each.criterion,
            language_cell(each.language),
            each.number,
            ", ".join(dict.fromkeys(candidate.judge for candidate in alike)),
            max(candidate.labels for candidate in alike),
            "closed" if is_closed else each.state,
            plain(_PAST[outcome], "dim") if is_closed else outcome_text(outcome),
        ]
        for each in result.rounds
        for (outcome, is_closed), alike in _by_outcome(each).items()
    ]
    if not rows:
        yield plain(
            "No judge has been tested yet. The first test, or round, starts when you run `miyar sample` or "
            "import labels."
        )
        return
    yield table(["Criterion", "Language", "Round", "Judges", "Labels", "State", "Outcome"], rows, gap=1)
    yield plain(
        "A round is one test of the judges in one language. `miyar report` gives the reasons for each outcome.",
        "dim",
    )
    for each in result.rounds:
        for reason in dict.fromkeys(candidate.closed for candidate in each.candidates if candidate.closed):
            judges = listed([candidate.judge for candidate in each.candidates if candidate.closed == reason])
            yield paragraph(f"Round {each.number} in {language_name(each.language)} closed for {judges}", reason)


def _by_outcome(row: RoundRow) -> dict[tuple[Outcome, bool], list[CandidateRow]]:
    """A round's judges, by their outcome and whether they have left it."""
    found = defaultdict(list)
    for each in row.candidates:
        found[each.outcome, each.closed is not None].append(each)
    return found


def outcome_text(outcome: Outcome) -> Text:
    return plain(phrases.OUTCOME_WORDS[outcome], STYLES[outcome])
