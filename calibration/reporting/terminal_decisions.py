"""Decisions in a terminal."""

from collections.abc import Iterator

from rich.console import RenderableType

from calibration.model.audits import AuditResult, AuditRow
from calibration.model.decisions import DecideResult, Decision
from calibration.model.judges import exact_name
from calibration.model.languages import language_name
from calibration.model.rounds import Rounds
from calibration.model.wording import listed
from calibration.reporting import check_phrases, standing
from calibration.reporting.terminal_text import outcome_text, paragraph, plain, table, unbroken


def _about(row: Decision | AuditRow) -> str:
    return f"{exact_name(row.judge, row.fingerprint)} on {row.criterion} in {language_name(row.language)}"


def decision_lines(result: DecideResult) -> Iterator[RenderableType]:
    for each in result.decisions:
        why = " ".join([*each.reasons, *each.advice, *check_phrases.not_run(each.checks)])
        yield paragraph(_about(each), f"{standing.outcome_words(each)}. {why}")
    yield unbroken(f"Recorded in {result.path}.")
    if any(each.n and each.outcome != "trusted" for each in result.decisions):
        yield plain("It holds the labels too. Commit it, and `miyar gate --fail-under X` can go by them with no trust.")


def audit_lines(result: AuditResult) -> Iterator[RenderableType]:
    for each in result.audits:
        yield paragraph(_about(each), " ".join(each.reasons))
    if result.decisions:
        yield unbroken(f"Recorded in {result.path}.")


def round_lines(result: Rounds) -> Iterator[RenderableType]:
    rows = [
        [
            each.criterion,
            each.language,
            each.number,
            ", ".join(each.judges),
            each.labels,
            each.state,
            outcome_text(each.outcome),
        ]
        for each in result.rounds
    ]
    if not rows:
        yield plain("This project has no round yet. The first opens with a sample, or with imported labels.")
        return
    yield table(["Criterion", "Language", "Round", "Judges", "Labels", "State", "Outcome"], rows)
    yield plain("An outcome is that of the round alone. `miyar status` has each judge's status today.", "dim")
    for each in result.rounds:
        for reason in dict.fromkeys(candidate.closed for candidate in each.candidates if candidate.closed):
            judges = listed([candidate.judge for candidate in each.candidates if candidate.closed == reason])
            yield paragraph(f"Round {each.number} in {language_name(each.language)} closed for {judges}", reason)
