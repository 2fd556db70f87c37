"""Exports, backups and the golden set in a terminal."""

from collections.abc import Iterator

from rich.console import RenderableType

from calibration.core.terminal import plain, unbroken
from calibration.core.wording import counted
from calibration.exporting.results import ExportResult, GoldenResult
from calibration.store.backing_up import BackupResult


def backup_lines(result: BackupResult) -> Iterator[RenderableType]:
    held = f"{counted(result.verdicts, 'verdict')} and {counted(result.labels, 'label')}"
    yield unbroken(f"Copied the project, with {held}, to {result.path}.")


def export_lines(result: ExportResult) -> Iterator[RenderableType]:
    yield unbroken(f"Wrote {counted(result.rows, 'row')} to {result.path}.")
    for criterion, values in sorted(result.values.items()):
        yield plain(
            f"For {criterion}, work down from the top row, and fill in the column `value` with one of: "
            f"{', '.join(values)}."
        )


def golden_lines(result: GoldenResult) -> Iterator[RenderableType]:
    yield unbroken(
        f"{result.path} has {counted(result.cases, 'case')}, in the columns of "
        f"{'Ragas' if result.columns == 'ragas' else 'DeepEval'}: {result.added:,} added, {result.updated:,} updated."
    )
    if result.without_reference:
        yield plain(
            f"Cases with no reference answer: {result.without_reference:,}. You can write those into the file, and "
            "miyar keeps them."
        )
    if result.unreviewed:
        yield plain(f"Cases that a judge failed, and no person has checked yet: {result.unreviewed:,}.")
