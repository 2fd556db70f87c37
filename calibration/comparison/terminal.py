"""`miyar compare` in a terminal."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from calibration.agreement.phrases import distinct_rows, kappa_number, kappa_text
from calibration.comparison import phrases
from calibration.comparison.phrases import (
    NO_SETTINGS,
    POINTS,
    JudgeChanges,
    by_measure,
    change_words,
    judges_by_criterion,
    measure_words,
    no_judge,
    setting_words,
    shown_rows,
)
from calibration.comparison.results import Change, Comparison, RunComparison
from calibration.core.languages import ALL, language_name
from calibration.core.terminal import item_line, language_cell, paragraph, plain, table
from calibration.core.wording import counted, listed, percent
from calibration.judges.terminal import amount

_FLIPS_SHOWN = 4
_STYLES = {"better": "green", "worse": "red"}

_PARTINGS_SHOWN = 8


def run_comparison_lines(result: RunComparison) -> Iterator[RenderableType]:
    by_criterion = judges_by_criterion(result)
    yield from (plain(judges[0].headline(result), "bold") for judges in by_criterion.values())
    if not by_criterion:
        yield plain(no_judge(result), "bold")
    yield from (plain(harm, "bold") for harm in phrases.harms(result))
    yield plain(f"A is {result.a} and B is {result.b}, on the {counted(result.shared_cases, 'case')} that both have.")
    yield ""
    settings = [[each.name, *setting_words(each)] for each in result.settings]
    yield table(["Setting", "A", "B"], settings) if settings else plain(NO_SETTINGS)
    for judges in by_criterion.values():
        for judge in judges:
            yield from _pass_rates(judge)
        yield from _flips(result, judges[0])
    yield from _measures(result)
    yield plain(f"\n{POINTS}")


def _figures(row: Change) -> list[object]:
    trend = Text() if row.finding == "no_clear_change" else plain(row.finding, _STYLES[row.finding])
    return [row.n, percent(row.a), percent(row.b), change_words(row), trend]


def _pass_rates(judge: JudgeChanges) -> Iterator[RenderableType]:
    yield plain(f"\nPassed by {judge.title} on {judge.whole.criterion}", "bold")
    rows = [
        [language_cell(row.language), *_figures(row), row.now_fails, row.now_passes] for row in shown_rows(judge.rows)
    ]
    yield table(["", "Cases", "A", "B", "Change, in points", "", "Now fail", "Now pass"], rows)
    if judge.whole.left_out:
        yield plain(f"Left out, as refusals or with no verdict: {counted(judge.whole.left_out, 'case')}.")
    if judge.caveat:
        yield plain(judge.caveat)


def _flips(result: RunComparison, judge: JudgeChanges) -> Iterator[RenderableType]:
    if flips := judge.flips(result):
        yield plain(f"\n{judge.title} changed its verdict on {counted(len(flips), 'case')}; --json lists all.")
    for turn in ("now_fails", "now_passes"):
        for each in [flip for flip in flips if flip.turn == turn][:_FLIPS_SHOWN]:
            facts = f"{turn.replace('_', ' ')}{' on the same text' if each.same_text else ''}"
            yield item_line(f"{facts}, {language_cell(each.language)}", each.question, each.case)


def _measures(result: RunComparison) -> Iterator[RenderableType]:
    """All languages together, and any one that clearly goes another way."""
    grouped = by_measure(result).values()
    rows = [
        [measure_words(row)[0] if row.language == ALL else f"  {language_cell(row.language)}", *_figures(row)]
        for own in grouped
        for row in (own[-1], *(each for each in own[:-1] if each.finding not in (own[-1].finding, "no_clear_change")))
    ]
    if rows:
        yield plain("\nMeasured with no judge", "bold")
        yield table(["", "Cases", "A", "B", "Change", ""], rows)
        yield from (paragraph(*measure_words(own[-1])) for own in grouped)


def comparison_lines(result: Comparison) -> Iterator[RenderableType]:
    for criterion in dict.fromkeys(row.criterion for row in result.differences):
        rows = distinct_rows([row for row in result.differences if row.criterion == criterion])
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
                language_cell(row.language),
                row.n,
                *("-" if each.estimate is None else kappa_number(each.estimate) for each in (row.kappa_a, row.kappa_b)),
                kappa_text(row.kappa_difference),
                row.only_a_right,
                row.only_b_right,
            ]
            for row in rows
        ]
        yield table(["", "n", "Kappa A", "Kappa B", "A minus B (95%)", "Only A right", "Only B right"], figures)
        yield from cost_lines(result, criterion, [row.language for row in rows])
    if result.items:
        yield plain(f"\nThe two judges differ on {counted(len(result.items), 'labelled item')}; --json lists all.")
        for each in result.items[:_PARTINGS_SHOWN]:
            yield item_line(f"people {each.label}, A {each.a}, B {each.b}", each.question, each.case)


def cost_lines(result: Comparison, criterion: str, languages: list[str]) -> Iterator[RenderableType]:
    costs = {(each.judge, each.language): each for each in result.costs if each.criterion == criterion}
    if not any(each.calls for each in costs.values()):
        yield plain("Cost and latency are unknown: `miyar judge` ran neither.")
        return
    rows = []
    for language in languages:
        a, b = costs[result.a, language], costs[result.b, language]
        rows.append([language_cell(language), *map(amount, (a.cost_per_1000, b.cost_per_1000, a.seconds, b.seconds))])
    yield plain("\nThe cost of 1,000 items, and the median seconds of a call:")
    yield table(["", "Cost A", "Cost B", "Seconds A", "Seconds B"], rows)
