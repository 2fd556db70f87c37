"""The gate's ruling in a terminal, or in a CI log."""

from collections.abc import Iterator

from rich.console import RenderableType

from calibration.agreement.phrases import distinct_rows
from calibration.core.terminal import item_line, language_cell, paragraph, plain, table
from calibration.gating import phrases
from calibration.gating.results import GateResult

_FLIPS_SHOWN = 20


def gate_lines(result: GateResult) -> Iterator[RenderableType]:
    for title, rows in phrases.by_judge(result):
        yield plain(title, "bold")
        figures = [[language_cell(row.language), *phrases.cells(row)] for row in distinct_rows(rows)]
        yield table(["", *phrases.HEADERS], figures)
        yield from (paragraph(*each) for each in phrases.remarks_by_language(rows))
        yield plain("")
    if result.flipped:
        yield plain("Cases that flipped:")
        yield from (item_line(phrases.flip(each), each.question, each.case) for each in result.flipped[:_FLIPS_SHOWN])
        more = len(result.flipped) - _FLIPS_SHOWN
        yield plain(f"  --json has {more:,} more.\n" if more > 0 else "")
    yield from map(plain, phrases.reasons_of_no_row(result))
    yield plain(phrases.headline(result), "bold green" if result.passed else "bold red")
