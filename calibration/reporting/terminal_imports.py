"""Imports in a terminal."""

import shutil
from collections.abc import Iterator

from rich.console import RenderableType

from calibration.model.imports import ImportResult, Imports, JudgeSummary, Withdrawal
from calibration.reporting import import_phrases
from calibration.reporting.terminal_text import plain, table, unbroken


def import_lines(result: ImportResult) -> Iterator[RenderableType]:
    for summary in result.files:
        yield unbroken(f"{summary.file}: {summary.format}", "bold")
        yield from (plain(f"  {fact}") for fact in import_phrases.file_facts(summary))
    yield from map(plain, import_phrases.counts(result))
    if result.judges:
        yield from _judges(result.judges)
    yield from map(plain, import_phrases.findings(result))
    yield plain("Nothing has been stored." if result.id is None else f"Stored as import {result.id}.")


def _judges(judges: list[JudgeSummary]) -> Iterator[RenderableType]:
    """Names are for copying, so a narrow terminal gets each model and criterion on a line of its own."""
    headers, rows = import_phrases.JUDGE_COLUMNS, list(map(import_phrases.judge_cells, judges))
    if (
        sum(max(len(str(cell)) + 2 for cell in column) for column in zip(headers, *rows, strict=True))
        <= shutil.get_terminal_size().columns
    ):
        yield table(headers, rows)
        return
    yield table(
        [headers[0], *headers[3:]],
        [[f"{name}\n  {criterion}, model {model}", *rest] for name, criterion, model, *rest in rows],
    )


def list_lines(result: Imports) -> Iterator[RenderableType]:
    rows = list(map(import_phrases.list_cells, result.imports))
    yield table(import_phrases.LIST_COLUMNS, rows) if rows else plain("Nothing has been imported yet.")


def withdrawal_lines(result: Withdrawal) -> Iterator[RenderableType]:
    yield plain(import_phrases.withdrawal(result))
