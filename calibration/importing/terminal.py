"""Imports in a terminal."""

import shutil
from collections.abc import Iterator

from rich.console import RenderableType

from calibration.core.terminal import paragraph, plain, table, unbroken
from calibration.importing import phrases
from calibration.importing.phrases import JUDGE_COLUMNS, LIST_COLUMNS, file_facts, judge_cells, list_cells
from calibration.importing.results import ImportResult, Imports, JudgeSummary, Withdrawal


def import_lines(result: ImportResult) -> Iterator[RenderableType]:
    for summary in result.files:
        yield unbroken(f"{summary.file}: {summary.format}", "bold")
        yield from (plain(f"  {fact}") for fact in file_facts(summary))
    yield from map(plain, phrases.counts(result))
    if result.judges:
        yield from _judges(result.judges)
    yield from map(plain, phrases.findings(result))
    yield plain("Nothing has been stored." if result.id is None else f"Stored as import {result.id}.")


def _judges(judges: list[JudgeSummary]) -> Iterator[RenderableType]:
    """Names are for copying, so a narrow terminal gets the criteria and models outside the table."""
    headers, rows = JUDGE_COLUMNS, list(map(judge_cells, judges))
    if (
        sum(max(len(str(cell)) + 2 for cell in column) for column in zip(headers, *rows, strict=True))
        <= shutil.get_terminal_size().columns
    ):
        yield table(headers, rows)
        return
    for criterion in dict.fromkeys(each.criterion for each in judges):
        own = [[name, *rest] for name, rated, _, *rest in rows if rated == criterion]
        yield table([f"Judge of {criterion}", *headers[3:]], own)
    yield paragraph("Models", phrases.models(judges))


def list_lines(result: Imports) -> Iterator[RenderableType]:
    rows = list(map(list_cells, result.imports))
    yield table(LIST_COLUMNS, rows) if rows else plain("Nothing has been imported yet.")


def withdrawal_lines(result: Withdrawal) -> Iterator[RenderableType]:
    yield plain(phrases.withdrawal(result))
