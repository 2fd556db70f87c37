"""The commands that take a judge that is not trusted to one that a team can use."""

import json
from pathlib import Path
from typing import Any

import click

from calibration.cli.options import FILE, json_option, project_folder, project_option
from calibration.cli.output import progress_bar, say, show
from calibration.cli.suggesting import as_typed, suggest
from calibration.core.config_editing import typed_value
from calibration.improving.terminal import error_lines, improve_lines
from calibration.judges.interrupts import terminating_as_ctrl_c
from calibration.panels.terminal import panel_lines
from calibration.project import Project
from calibration.reports import after_improving
from calibration.routing.results import DEFAULT_BOUND
from calibration.routing.terminal import route_lines
from calibration.tuning.terminal import tune_lines

_criterion_option = click.option("--criterion", metavar="C", help="Default: the only one judged, else faithfulness.")
_language_option = click.option("--language", metavar="TAG", help="Default: each.")


@click.command()
@click.option("--judge", required=True, metavar="NAME", help="Whose errors.")
@click.option("--out", type=FILE, metavar="FILE", help="Ends in .jsonl, .csv, .xlsx or .parquet.")
@_criterion_option
@_language_option
@project_option
@json_option
def errors(judge: str, out: Path | None, as_json: bool, **options: Any) -> None:
    result = Project(project_folder()).errors(judge, out, **options)
    show(result, error_lines(result), as_json=as_json)
    suggest(*after_improving.after_errors(judge, options["criterion"]), as_json=as_json)


@click.command()
@click.option("--judge", metavar="NAME", help="The judge to start from. Default: the last decided on, else the best.")
@_criterion_option
@_language_option
@project_option
@json_option
def improve(judge: str | None, as_json: bool, **options: Any) -> None:
    result = Project(project_folder()).improve(judge, **options)
    show(result, improve_lines(result), as_json=as_json)
    command, purpose = after_improving.after_improve(result)
    first, *then = command.split(" && ")
    suggest(first, purpose, then=then, as_json=as_json)


@click.command()
@click.argument("name")
@click.option(
    "--judge",
    "judges",
    multiple=True,
    metavar="J",
    help="A judge to put in the panel. Repeatable. Default: every judge.",
)
@click.option("--majority", is_flag=True, help="A plain majority of the best three, which takes fewer calls.")
@_criterion_option
@project_option
@json_option
def panel(name: str, judges: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """It is fitted to a part of the labels, so that the others can vouch for it."""
    result = Project(project_folder()).panel(name, judges, **options)
    show(result, panel_lines(result), as_json=as_json)
    suggest(*after_improving.after_panel(result, options["criterion"]), as_json=as_json)


@click.command()
@click.option("--judge", required=True, metavar="NAME", help="The judge or panel.")
@click.option("--run", metavar="R", help="The run to route. Default: the newest.")
@click.option(
    "--max-missed",
    type=float,
    default=DEFAULT_BOUND,
    metavar="X",
    help="Of the answers that people would fail, the share that the judge may pass unchecked. Default: "
    f"{DEFAULT_BOUND}.",
)
@click.option(
    "--max-false-alarms",
    type=float,
    default=DEFAULT_BOUND,
    metavar="X",
    help="Of the answers that people would pass, the share that the judge may fail unchecked. Default: "
    f"{DEFAULT_BOUND}.",
)
@click.option("--out", type=FILE, metavar="FILE", help="Write each item with its route: pass, fail or people.")
@_criterion_option
@_language_option
@project_option
@json_option
def route(judge: str, as_json: bool, **options: Any) -> None:
    result = Project(project_folder()).route(judge, **options)
    show(result, route_lines(result), as_json=as_json)
    suggest(*after_improving.after_route(result), as_json=as_json)


@click.command()
@click.argument("name")
@click.option("--judge", required=True, metavar="J", help="The judge of miyar.toml whose prompt is the start.")
@click.option("--budget", type=float, metavar="X", help="Stop before this run costs more, at the judge's price.")
@click.option("--max-calls", type=int, metavar="N", help="Stop after about N verdicts. Default: 10 for each label.")
@click.option("--prompt", type=FILE, metavar="FILE", help="Try this prompt of your own, and rewrite nothing.")
@click.option("--writer", metavar="J", help="The judge whose model rewrites the prompt. Default: the same one.")
@click.option("--concurrency", type=int, metavar="N", help="Calls at a time. Default: 4.")
@project_option
@json_option
def tune(name: str, judge: str, as_json: bool, **options: Any) -> None:
    """Each reply is stored as it arrives, so the same command resumes a stopped run."""
    given = {option: value for option, value in options.items() if value is not None}
    try:
        with terminating_as_ctrl_c(), progress_bar() as on_progress:
            result = Project(project_folder()).tune(name, judge, on_progress=on_progress, **given)
    except KeyboardInterrupt:
        raise click.ClickException("Stopped. The replies so far are stored, and the same command resumes.") from None
    show(result, tune_lines(result), as_json=as_json)
    suggest(*after_improving.after_tune(result, as_typed([], {"judge": judge, **given})), as_json=as_json)


@click.command("set")
@click.argument("key")
@click.argument("value", required=False)
@click.option(
    "--force",
    is_flag=True,
    help="Change it even if a judge then loses its trust, or may no longer settle answers alone.",
)
@project_option
@json_option
def set_(key: str, value: str | None, force: bool, as_json: bool) -> None:
    """KEY has dots between its names, as in policy.kappa. With no VALUE, the setting goes back to its default."""
    result = Project(project_folder()).set(key, None if value is None else typed_value(value), force=force)
    if not as_json:
        now = "has its default" if value is None else f"is {json.dumps(result.value, ensure_ascii=False)}"
        say(f"{key} {now} in {result.path}.")
    show(result, [], as_json=as_json)
    suggest("miyar report", "see its effect", as_json=as_json)
