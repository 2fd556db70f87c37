"""`miyar export`: writes the ratings, or the items left to label."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from calibration.causes.catalogue import all_causes
from calibration.certification.rounds import exporting
from calibration.certification.rounds.exporting import parts_of
from calibration.core.config import Config
from calibration.core.errors import MiyarError, NoRowsError
from calibration.core.files import replacing
from calibration.core.identity import is_item_id
from calibration.core.languages import split_slice
from calibration.exporting.results import ExportResult
from calibration.exporting.rows import rating_rows, todo_rows
from calibration.formats.design import Design
from calibration.formats.files import write_file, written_ending
from calibration.formats.options import Flags
from calibration.formats.rating import Rating
from calibration.formats.sources import read_ratings
from calibration.formats.table import Cells
from calibration.labelling import sheets
from calibration.labelling.results import person_key
from calibration.store.workspace import Workspace

_ANYONE = "?"


def export(workspace: Workspace, path: Path, *, todo: bool, reviewer: str | None, force: bool) -> ExportResult:
    ending = written_ending(path)
    if not force and path.is_file():
        check_replaceable(path, rating_rows(workspace))
    rows = todo_rows(workspace, reviewer) if todo else _with_rounds(workspace, list(rating_rows(workspace)))
    criteria = workspace.criteria()
    if todo and ending == ".xlsx":
        from calibration.exporting import todo_workbook

        with replacing(path) as stream:
            todo_workbook.write(stream, rows, criteria, all_causes(workspace.config))
    else:
        write_file(path, rows, empty_columns=("item", "reviewer", "value"))
    values = {name: list(criteria[name].values) for name in {str(row["criterion"]) for row in rows if todo}}
    shared = sheets.about_the_rest(workspace, reviewer, len(rows)) if todo and reviewer else []
    return ExportResult(path=str(path), rows=len(rows), values=values, warnings=[*workspace.notes(), *shared])


def _with_rounds(workspace: Workspace, rows: list[Cells]) -> list[Cells]:
    """A language's rounds go on its labels' rows, so that whoever keeps those keeps the rounds too."""
    by_criterion: dict[object, list[Cells]] = defaultdict(list)
    for row in rows:
        by_criterion[row.get("criterion")].append(row)
    for criterion in workspace.criteria().keys() & by_criterion.keys():
        for language, text in exporting.packed(workspace, criterion).items():
            tags = split_slice(language)
            own = [
                row
                for row in by_criterion[criterion]
                if (row["language"], row.get("context_language", tags[0])) == tags
            ]
            carriers = [row for row in own if "reviewer" in row] or own or by_criterion[criterion]
            for row, part in zip(carriers, parts_of(text, workspace.project_id(), len(carriers)), strict=False):
                design = Design.model_validate(row.get("design", {}))
                row["design"] = design.model_copy(update={"rounds": (*design.rounds, part)}).model_dump(
                    exclude_defaults=True
                )
    return rows


def check_replaceable(path: Path, stored: Iterable[Cells]) -> None:
    """Refuse to write over a file that holds ratings missing from `stored`, the project's export rows."""
    try:
        ratings, _ = read_ratings([path], Flags.checked(reviewer=_ANYONE), Config())
    except NoRowsError:
        return
    except MiyarError:
        raise MiyarError(
            f"{path} already exists, and is not one of miyar's exports. Choose another name, or replace it with "
            "--force."
        ) from None
    rated = [each for each in ratings if not each.value.is_missing]
    known = {
        (row["item"], role, _rater(role, str(rater)))
        for row in (stored if rated else ())
        for role in ("judge", "reviewer")
        if role in row
        for rater in (row[role], _ANYONE)
    }
    for rating in rated:
        if (_item(rating), rating.role, _rater(rating.role, rating.rater)) not in known:
            raise rating.place.error(
                "this rating is not in the project, and the export would write over it. "
                "Import the file first, choose another name, or replace it with --force."
            )


def _rater(role: str | None, name: str) -> str:
    return person_key(name) if role == "reviewer" else name


def _item(rating: Rating) -> str | None:
    return rating.content.item_id if rating.content and not is_item_id(rating.item or "") else rating.item or rating.id
