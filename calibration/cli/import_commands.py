"""The commands that bring files into a project, and take them back."""

from pathlib import Path
from typing import Unpack

import click

from calibration import Project
from calibration.cli.options import (
    FILE,
    has_project,
    json_option,
    project_folder,
    project_option,
    read_options,
    untuned_option,
)
from calibration.cli.output import progress_bar, show
from calibration.cli.suggesting import as_typed, suggest, to_import
from calibration.formats.options import ReadOptions
from calibration.importing.terminal import import_lines, list_lines, withdrawal_lines
from calibration.project import preview
from calibration.reports.next_step import after_import


@click.command("import")
@click.argument("files", nargs=-1, required=True, type=FILE)
@click.option("--run", metavar="NAME", help="The run, for a file that does not say. Default: default.")
@click.option("--dry-run", is_flag=True, help="Show what is recognised, and store nothing.")
@untuned_option
@click.option("--as-is", is_flag=True, help="Store a file that miyar stopped as a likely mistake.")
@read_options
@project_option
@json_option
def import_(
    files: tuple[Path, ...],
    run: str | None,
    dry_run: bool,
    untuned: bool,
    as_is: bool,
    as_json: bool,
    **options: Unpack[ReadOptions],
) -> None:
    """FILES are ratings or sheets, or the results of a tool such as Ragas, DeepEval, promptfoo or Langfuse."""
    with progress_bar() as on_progress:
        if dry_run and not has_project():
            result = preview(*files, run=run, as_is=as_is, on_progress=on_progress, **options)
        else:
            project = Project(project_folder())
            result = project.import_(
                *files, run=run, dry_run=dry_run, untuned=untuned, as_is=as_is, on_progress=on_progress, **options
            )
    show(result, import_lines(result), as_json=as_json)
    if dry_run:
        typed = as_typed(files, {"run": run, "untuned": untuned, "as_is": as_is, **options})
        suggest(*to_import(typed, "store it", (each.model for each in result.judges)), as_json=as_json)
    else:
        suggest(*after_import(result, project.status), as_json=as_json)


@click.command()
@project_option
@json_option
def imports(as_json: bool) -> None:
    result = Project(project_folder()).imports()
    show(result, list_lines(result), as_json=as_json)
    if result.imports:
        suggest("miyar withdraw NUMBER", "take one back", as_json=as_json)
    else:
        suggest("miyar import FILE", as_json=as_json)


@click.command()
@click.argument("number", type=int, required=False)
@click.option("--labels", is_flag=True, help="Also the labels in its files. Those made in the app stay.")
@click.option("--reviewer", metavar="NAME", help="In place of a NUMBER: set aside all this reviewer's labels.")
@click.option("--restore", is_flag=True, help="With --reviewer: let their labels count again.")
@project_option
@json_option
def withdraw(number: int | None, labels: bool, reviewer: str | None, restore: bool, as_json: bool) -> None:
    """Nothing is deleted. Without --labels, an import's labels go on counting."""
    if number is None and reviewer is None:
        raise click.UsageError("Give the NUMBER of an import, or --reviewer NAME.")
    project = Project(project_folder())
    result = project.withdraw(number, labels=labels, reviewer=reviewer, restore=restore)
    show(result, withdrawal_lines(result), as_json=as_json)
    sheets = (each for each in project.imports().imports if not each.verdicts and not each.labels_withdrawn)
    if any(each.id == number and each.labels for each in sheets):
        suggest(f"miyar withdraw {number} --labels", "take back its labels, which still count", as_json=as_json)
    else:
        suggest(project.status().next, as_json=as_json)
