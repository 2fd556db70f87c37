"""`miyar export`: writes the ratings, or the items left to label."""

from collections import defaultdict
from pathlib import Path

from calibration.certification import carrying
from calibration.formats.design import Design
from calibration.formats.files import replacing, write_file, written_ending
from calibration.formats.table import Cells
from calibration.model.languages import split_slice
from calibration.model.results import ExportResult
from calibration.workflows.export_rows import rating_rows, todo_rows
from calibration.workflows.overwriting import check_replaceable
from calibration.workspace import Workspace


def export(workspace: Workspace, path: Path, *, todo: bool, reviewer: str | None, force: bool) -> ExportResult:
    ending = written_ending(path)
    if not force and path.is_file():
        check_replaceable(path, rating_rows(workspace))
    rows = todo_rows(workspace, reviewer) if todo else _with_rounds(workspace, list(rating_rows(workspace)))
    criteria = workspace.criteria()
    if todo and ending == ".xlsx":
        from calibration.formats.xlsx import todo as todo_workbook

        with replacing(path) as stream:
            todo_workbook.write(stream, rows, criteria, workspace.config.all_causes)
    else:
        write_file(path, rows, empty_columns=("item", "reviewer", "value"))
    values = {name: list(criteria[name].values) for name in {str(row["criterion"]) for row in rows if todo}}
    return ExportResult(path=str(path), rows=len(rows), values=values, warnings=workspace.notices())


def _with_rounds(workspace: Workspace, rows: list[Cells]) -> list[Cells]:
    """A language's rounds go on its labels' rows, so that whoever keeps those keeps the rounds too."""
    by_criterion: dict[object, list[Cells]] = defaultdict(list)
    for row in rows:
        by_criterion[row.get("criterion")].append(row)
    for criterion in workspace.criteria().keys() & by_criterion.keys():
        for language, text in carrying.packed(workspace, criterion).items():
            tags = split_slice(language)
            own = [
                row
                for row in by_criterion[criterion]
                if (row["language"], row.get("context_language", tags[0])) == tags
            ]
            carriers = [row for row in own if "reviewer" in row] or own or by_criterion[criterion]
            for row, part in zip(
                carriers, carrying.parts_of(text, workspace.project_id(), len(carriers)), strict=False
            ):
                design = Design.model_validate(row.get("design", {}))
                row["design"] = design.model_copy(update={"rounds": (*design.rounds, part)}).model_dump(
                    exclude_defaults=True
                )
    return rows
