"""The other commands' results in a terminal."""

from collections.abc import Iterator

from rich.console import RenderableType

from calibration.model.comparisons import Comparison
from calibration.model.languages import ALL, language_name
from calibration.model.results import BackupResult, ExportResult, JudgeStatus, SampleResult, Status
from calibration.model.team import Team
from calibration.model.wording import counted, listed, tallies
from calibration.reporting import phrases, standing
from calibration.reporting.terminal_judging import cost_lines
from calibration.reporting.terminal_text import item_line, outcome_text, plain, table, unbroken

_ITEMS_SHOWN = 8


def sample_lines(result: SampleResult, *, for_gate: bool) -> Iterator[RenderableType]:
    yield plain(
        f"The {result.criterion} queue has {counted(result.size, 'item')} ({tallies(result.by_language)}): "
        f"{result.added:,} just drawn, {result.open:,} still to label."
    )
    if result.added:
        yield plain(
            f"They were drawn within each language and verdict of {result.judge}. "
            "Reports correct for the extra failures in the sample."
        )
    if result.by_quota:
        yield plain(f"In quota groups: {tallies(result.by_quota)}.")
    if result.added and result.for_two_reviewers:
        yield plain(f"If there is a second reviewer, they too are given {counted(result.for_two_reviewers, 'item')}.")
    if not result.open and not for_gate:
        yield plain("Every item in it has a label. --more N draws more.")


def status_lines(status: Status) -> Iterator[RenderableType]:
    yield plain(
        f"{counted(status.items, 'item')} in {counted(len(status.runs), 'run')}, "
        f"{counted(status.verdicts, 'verdict')} from {counted(len(status.judges), 'judge')}, "
        f"{counted(status.labels, 'label')}, {counted(status.disputes, 'dispute')}."
    )
    if status.queue:
        rows = [[each.criterion, each.language, each.size, each.done, each.open, each.skipped] for each in status.queue]
        yield table(["Queue", "Language", "Items", "Labelled", "Open", "Of those, skipped"], rows)
    for criterion, count in status.unsampled.items():
        yield plain(f"Not sampled yet for {criterion}: {counted(count, 'item')}.")
    if wanted := sum(each.second_wanted for each in status.queue):
        yield plain(f"Waiting for a second reviewer: {counted(wanted, 'item')}.")
    if tested := [each for each in status.trust if each.round or each.decision]:
        names = [(each.judge, each.fingerprint) for each in tested]
        rows = [
            [
                phrases.judge_title(each.judge, each.fingerprint, names),
                each.criterion,
                each.language,
                outcome_text(each.outcome),
                _recorded(each),
                standing.audit_words(each.decision) or "-",
            ]
            for each in tested
        ]
        yield table(["Judge", "Criterion", "", "Status", "Decision", "Audit"], rows, gap=1)


def _recorded(status: JudgeStatus) -> str:
    state = status.decision
    if state and status.recorded and status.outcome == "trusted":
        return f"until {state.expires_at[:10]}{', soon' if state.expires_soon else ''}"
    if state and not status.recorded and state.outcome == "trusted":
        return "expired" if state.expired else "void"
    return "recorded" if status.recorded else standing.NOT_RECORDED.lower()


def comparison_lines(result: Comparison) -> Iterator[RenderableType]:
    for criterion in dict.fromkeys(row.criterion for row in result.differences):
        rows = phrases.distinct_rows([row for row in result.differences if row.criterion == criterion])
        wins = [
            f"{name} agrees with people better in {listed(languages)}"
            for name in (result.a, result.b)
            if (
                languages := [
                    "all languages together" if row.language == ALL else language_name(row.language)
                    for row in rows
                    if row.better == name
                ]
            )
        ]
        yield plain(f"On {criterion}, {'; '.join(wins) or 'these labels cannot tell the two apart'}.", "bold")
        yield plain(f"A is {result.a}, and B is {result.b}.")
        figures = [
            [
                row.language,
                row.n,
                *(
                    "-" if each.estimate is None else phrases.kappa_number(each.estimate)
                    for each in (row.kappa_a, row.kappa_b)
                ),
                phrases.kappa_text(row.kappa_difference),
                row.only_a_right,
                row.only_b_right,
            ]
            for row in rows
        ]
        yield table(["", "n", "Kappa A", "Kappa B", "A less B (95%)", "Only A right", "Only B right"], figures)
        yield from cost_lines(result, criterion, [row.language for row in rows])
    if result.items:
        yield plain(f"\nThey part on {counted(len(result.items), 'labelled item')}; --json lists all.")
        for each in result.items[:_ITEMS_SHOWN]:
            yield item_line(f"people {each.label}, A {each.a}, B {each.b}", each.question, each.case)


def team_lines(team: Team) -> Iterator[RenderableType]:
    rows = [
        [each.name, each.role, ", ".join(each.languages) or ALL, "yes" if each.invited else "no"]
        for each in team.people
    ]
    yield table(["Name", "Role", "Languages", "Has a link"], rows) if rows else plain("Nobody is on the team yet.")


def backup_lines(result: BackupResult) -> Iterator[RenderableType]:
    held = f"{counted(result.verdicts, 'verdict')} and {counted(result.labels, 'label')}"
    yield unbroken(f"Copied the project, with {held}, to {result.path}.")


def export_lines(result: ExportResult) -> Iterator[RenderableType]:
    yield unbroken(f"Wrote {counted(result.rows, 'row')} to {result.path}.")
    for criterion, values in sorted(result.values.items()):
        yield plain(f"For {criterion}, fill in value from the top with one of: {', '.join(values)}.")
