"""The commands that turn labels into work on the system under test."""

from pathlib import Path
from typing import Any, get_args

import click

from calibration import Project
from calibration.causes.terminal import cause_lines
from calibration.cli.options import FILE, depth_option, json_option, project_folder, project_option
from calibration.cli.output import show
from calibration.cli.suggesting import suggest
from calibration.core.languages import ALL
from calibration.core.shell import shell_word
from calibration.exporting.results import GOLDEN_FILE, Columns
from calibration.exporting.terminal import golden_lines
from calibration.formats.options import Flags
from calibration.reports.next_step import after_causes


@click.command()
@click.option("--run", metavar="NAME", help="Default: each run, and all together.")
@click.option("--criterion", metavar="C", help="Default: each.")
@click.option("--language", metavar="TAG", help="Default: each, and all together.")
@click.option("--judge", metavar="NAME", help="Whose errors to explain. Default: each judge's.")
@depth_option
@project_option
@json_option
def causes(as_json: bool, **options: Any) -> None:
    project = Project(project_folder())
    result = project.causes(**options)
    language = Flags.checked(language=options["language"]).language or ALL
    show(result, cause_lines(result, language), as_json=as_json)
    suggest(*after_causes(result, project.status), as_json=as_json)


@click.command()
@click.option("--out", type=FILE, metavar="FILE", help=f"Default: {GOLDEN_FILE} in the project's folder.")
@click.option("--run", metavar="NAME", help="Add only this run's cases.")
@click.option("--failures", is_flag=True, help="Add only the cases that failed.")
@click.option(
    "--judge", metavar="NAME", help="With --failures: also the cases that this judge failed and nobody has labelled."
)
@click.option("--columns", type=click.Choice(get_args(Columns)), help="Default: the file's own, else ragas.")
@project_option
@json_option
def golden(out: Path | None, as_json: bool, **options: Any) -> None:
    result = Project(project_folder()).golden(out, **options)
    show(result, golden_lines(result), as_json=as_json)
    suggest(f"git add {shell_word(result.path)}", "keep it", as_json=as_json)
