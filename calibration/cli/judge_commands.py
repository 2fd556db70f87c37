"""The command that runs a judge."""

from typing import Any

import click

from calibration import Project
from calibration.cli.options import json_option, project_folder, project_option, untuned_option
from calibration.cli.output import progress_bar, show
from calibration.cli.suggesting import as_typed, suggest
from calibration.judges.interrupts import terminating_as_ctrl_c
from calibration.judges.terminal import run_lines
from calibration.reports.next_step import after_judging


@click.command()
@click.argument("name")
@click.option("--labelled", is_flag=True, help="Only items that people have labelled, or that are in the queue.")
@click.option("--fraction", type=float, metavar="X", help="Only this random share of each language.")
@click.option(
    "--seed",
    type=int,
    metavar="N",
    help="The same seed picks the same items, in the same order. Default: the project's.",
)
@click.option("--run", metavar="NAME", help="Only the items of this run.")
@click.option("--language", metavar="TAG", help="Only items in this language.")
@click.option(
    "--swap",
    is_flag=True,
    help="Check for position bias: judge again with the answers swapped, or with the passages reversed and as is.",
)
@click.option("--repeats", type=int, metavar="N", help="Judge each item N times, to see how steady the judge is.")
@click.option(
    "--trial",
    type=int,
    metavar="N",
    help="Judge only N items of each language, to price the rest. 0 calls nothing.",
)
@click.option("--daily", type=int, metavar="N", help="After a trial, project the cost to N items a day, at --fraction.")
@click.option("--budget", type=float, metavar="X", help="Stop before this run costs more, at the judge's price.")
@click.option("--concurrency", type=int, metavar="N", help="Calls at a time. Default: 4.")
@untuned_option
@project_option
@json_option
def judge(name: str, as_json: bool, **options: Any) -> None:
    """Each verdict is stored as it arrives, so the same command resumes a stopped run."""
    project = Project(project_folder())
    given = {option: value for option, value in options.items() if value is not None}
    try:
        with terminating_as_ctrl_c(), progress_bar() as on_progress:
            result = project.judge(name, on_progress=on_progress, **given)
    except KeyboardInterrupt:
        raise click.ClickException("Stopped. The verdicts so far are stored, and the same command resumes.") from None
    show(result, run_lines(result), as_json=as_json)
    again = as_typed([], {option: value for option, value in given.items() if option not in ("trial", "daily")})
    if step := after_judging(result, again, project.status):
        suggest(*step, as_json=as_json)
