"""The commands that fill a project and read it."""

import shlex
from pathlib import Path
from typing import Unpack

import click

import calibration
from calibration import Project
from calibration.cli.options import json_option, named_project, project_folder, project_option, read_options
from calibration.cli.output import say, show, suggest
from calibration.model.config import CONFIG_FILE
from calibration.model.options import DEFAULT_FRACTION, ReadOptions
from calibration.model.wording import counted
from calibration.reporting import terminal
from calibration.reporting.next_step import after_report

_FILE = click.Path(path_type=Path, readable=False)
_ON_A_PROJECT = ("judge", "criterion", "language", "pass_at")


@click.command()
@project_option
def init() -> None:
    """Make a project with a commented miyar.toml."""
    existed = (project_folder() / CONFIG_FILE).exists()
    project = Project.init(project_folder())
    say(f"{project.folder.resolve()} is {'already' if existed else 'now'} a miyar project.")
    suggest(project.status().next)


@click.command("import")
@click.argument("files", nargs=-1, required=True, type=_FILE)
@click.option("--run", metavar="NAME", help="The run, for a file that does not say. Default: default.")
@read_options
@project_option
@json_option
def import_(files: tuple[Path, ...], run: str | None, as_json: bool, **options: Unpack[ReadOptions]) -> None:
    """Add items, verdicts and labels: all or nothing."""
    project = Project(project_folder())
    result = project.import_(*files, run=run, **options)
    show(result, terminal.import_lines(result), as_json=as_json)
    suggest("miyar report" if result.labels else project.status().next, as_json=as_json)


@click.command()
@click.option(
    "--fraction", type=float, default=DEFAULT_FRACTION, show_default=True, help="The share of judged items to queue."
)
@click.option("--seed", type=int, metavar="N", help="The same seed draws the same items. Default: miyar.toml's.")
@click.option("--judge", metavar="NAME", help="Whose items to draw from, with its failures drawn more often.")
@click.option("--criterion", metavar="C", help="Default: the only one judged, else faithfulness.")
@project_option
@json_option
def sample(fraction: float, seed: int | None, judge: str | None, criterion: str | None, as_json: bool) -> None:
    """Draw or extend the review queue."""
    result = Project(project_folder()).sample(fraction, seed=seed, judge=judge, criterion=criterion)
    show(result, terminal.sample_lines(result), as_json=as_json)
    suggest("miyar serve" if result.open else "miyar report", as_json=as_json)


@click.command()
@project_option
@json_option
def status(as_json: bool) -> None:
    """Show progress, disputes and the next command."""
    result = Project(project_folder()).status()
    show(result, terminal.status_lines(result), as_json=as_json)
    suggest(result.next, as_json=as_json)


@click.command()
@click.argument("files", nargs=-1, type=_FILE)
@read_options
@project_option
@json_option
def report(files: tuple[Path, ...], as_json: bool, **options: Unpack[ReadOptions]) -> None:
    """Show agreement and outcomes, of the project or of FILES.

    On the project, --judge, --criterion and --language choose what to show, and --pass-at tries a threshold.
    """
    if files:
        has_settings = named_project() is not None or Path(CONFIG_FILE).is_file()
        result = calibration.report(*files, project=project_folder() if has_settings else None, **options)
        command = f"miyar import {shlex.join(map(str, files))}{_as_typed(options)}"
        command, purpose = (
            command if has_settings else f"miyar init && {command}",
            "label more and see the items",
        )
    else:
        if unused := [name for name, given in options.items() if given and name not in _ON_A_PROJECT]:
            raise click.UsageError(f"{_flag(unused[0])} says how to read a file, and no file was given.")
        project = Project(project_folder())
        result = project.report(
            judge=options["judge"],
            criterion=options["criterion"],
            language=options["language"],
            pass_at=options["pass_at"],
        )
        command, purpose = after_report(result, project.status())
    show(result, terminal.report_lines(result), as_json=as_json, lines_hold_warnings=True)
    suggest(command, purpose, as_json=as_json)


def _flag(option: str) -> str:
    return "--" + option.replace("_", "-").replace("columns", "column")


def _as_typed(options: ReadOptions) -> str:
    words = []
    for name, given in options.items():
        for value in given if isinstance(given, tuple) else [given]:
            if value is not None and value is not False:
                words += [_flag(name)] if value is True else [_flag(name), str(value)]
    return "".join(f" {shlex.quote(word)}" for word in words)


@click.command()
@click.option("--out", required=True, type=_FILE, metavar="FILE", help="A name that ends in .jsonl or .csv.")
@click.option("--todo", is_flag=True, help="Only the queue's open items, to label in a spreadsheet.")
@project_option
@json_option
def export(out: Path, todo: bool, as_json: bool) -> None:
    """Write the ratings, or the items left to label."""
    result = Project(project_folder()).export(out, todo=todo)
    show(result, [terminal.plain(f"Wrote {counted(result.rows, 'row')} to {out}.")], as_json=as_json)
    path = shlex.quote(str(out))
    if not todo:
        suggest(f"miyar report {path}", as_json=as_json)
    elif result.rows:
        suggest(f"miyar import {path}", "bring it back with reviewer and value filled in", as_json=as_json)
    else:
        suggest("miyar sample", "queue items, since none is open", as_json=as_json)
