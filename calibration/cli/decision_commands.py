"""The commands that record trust, keep it true, and hold a run to it."""

from pathlib import Path
from typing import Unpack

import click

import calibration
from calibration import Project
from calibration.certification.audits.schedule import DEFAULT_AUDIT_SIZE
from calibration.certification.audits.terminal import audit_lines
from calibration.certification.decisions.history import has_verdicts_of
from calibration.certification.terminal import decision_lines, round_lines
from calibration.cli.options import FILE, json_option, project_folder, project_option, read_options, refuse_read_options
from calibration.cli.output import progress_bar, say, show
from calibration.cli.suggesting import as_typed, suggest
from calibration.formats.options import ReadOptions
from calibration.gating.phrases import purpose_of
from calibration.gating.terminal import gate_lines
from calibration.reports.next_step import after_audit, after_decide
from calibration.store.workspace import project_config

_author_option = click.option("--author", metavar="NAME", help="Who decides. Default: your user name.")


@click.command()
@project_option
@json_option
def rounds(as_json: bool) -> None:
    result = Project(project_folder()).rounds()
    show(result, round_lines(result), as_json=as_json)
    suggest("miyar report" if result.rounds else "miyar status", as_json=as_json)


@click.command()
@click.option("--judge", required=True, metavar="NAME", help="The judge to decide on.")
@click.option("--criterion", metavar="C", help="Default: each that the judge has rated.")
@_author_option
@click.option("--retire", is_flag=True, help="Stop the gate asking for the labelled cases that the last import lacks.")
@click.option("--note", default="", metavar="TEXT", help="Kept with the decision.")
@project_option
@json_option
def decide(judge: str, criterion: str | None, author: str | None, note: str, retire: bool, as_json: bool) -> None:
    result = Project(project_folder()).decide(judge, criterion=criterion, author=author, note=note, retire=retire)
    show(result, decision_lines(result), as_json=as_json)
    suggest(*after_decide(result, judge), as_json=as_json)


@click.command()
@click.argument("files", nargs=-1, type=FILE)
@click.option("--run", metavar="NAME", help="The run to check. Default: the project's newest, or all of FILES.")
@click.option("--fail-under", type=float, metavar="X", help="The lowest share of answers that people would pass.")
@click.option(
    "--baseline",
    metavar="FILE_OR_RUN",
    help="Fail if the run is clearly worse than this earlier run, on the same cases.",
)
@click.option("--markdown", type=click.Path(path_type=Path), metavar="OUT", help="Write a summary for a pull request.")
@click.option("--junit", type=click.Path(path_type=Path), metavar="OUT", help="Write the result as JUnit XML.")
@read_options
@project_option
@json_option
def gate(
    files: tuple[Path, ...],
    run: str | None,
    fail_under: float | None,
    baseline: str | None,
    markdown: Path | None,
    junit: Path | None,
    as_json: bool,
    **options: Unpack[ReadOptions],
) -> None:
    """Exits 3 if the --judge is not trusted, 4 if the gate cannot tell, and 5 if the run misses a bound."""
    if not options["judge"] and not project_config(project_folder()).gate.names_a_judge:
        raise click.UsageError("Missing option '--judge'.")
    if not files and not (baseline and Path(baseline).is_file()):
        refuse_read_options(options, but=("judge", "criterion"))
    with progress_bar() as on_progress:
        result = calibration.gate(
            *files,
            project=project_folder(),
            run=run,
            fail_under=fail_under,
            baseline=baseline,
            markdown=markdown,
            junit=junit,
            on_progress=on_progress,
            **options,
        )
    show(result, gate_lines(result), as_json=as_json)
    typed = {"FILES": as_typed(files, {**options}), "BASELINE": as_typed([Path(baseline or "")], {**options})}
    steps = result.next.split(" && ") if result.next else []
    for word, text in typed.items():
        steps = [each.replace(f"miyar import {word} ", f"miyar import {text} ") for each in steps]
    purpose = purpose_of(result.next or "")
    if steps and not has_verdicts_of(project_folder(), options["judge"] or result.rows[0].judge):
        what_for = purpose and f", to {purpose}"
        say(f"Next, in the project that holds this judge's labels{what_for}: {' && '.join(steps)}", err=as_json)
    elif steps:
        suggest(steps[0], purpose, then=steps[1:], as_json=as_json)
    click.get_current_context().exit(result.exit_code)


@click.command()
@click.option("--judge", metavar="NAME", help="Default: each that has been trusted.")
@click.option("--criterion", metavar="C", help="Default: each that the judge has been trusted on.")
@click.option(
    "--size",
    type=int,
    default=DEFAULT_AUDIT_SIZE,
    metavar="N",
    help=f"Items to queue in each language. Default: {DEFAULT_AUDIT_SIZE}.",
)
@_author_option
@project_option
@json_option
def audit(judge: str | None, criterion: str | None, size: int, author: str | None, as_json: bool) -> None:
    result = Project(project_folder()).audit(judge, criterion=criterion, size=size, author=author)
    show(result, audit_lines(result), as_json=as_json)
    is_waiting = result.has_recorded and any(each.to_label and each.outcome == "open" for each in result.audits)
    suggest(*after_audit(result), then=["miyar serve"] * is_waiting, as_json=as_json)
