"""The command that measures judges."""

from pathlib import Path
from typing import Any, Unpack

import click

import calibration
from calibration.agreement.phrases import every_judge
from calibration.bias.terminal import check_lines
from calibration.cli.options import (
    FILE,
    has_project,
    json_option,
    project_folder,
    project_option,
    read_options,
    refuse_read_options,
)
from calibration.cli.output import progress_bar, say, show
from calibration.cli.suggesting import as_typed, suggest, to_import
from calibration.core.wording import listed
from calibration.formats.options import ReadOptions
from calibration.reports.next_step import after_report, to_improve
from calibration.reports.terminal import RUNS_NEEDED, report_lines

_NARROWING = ("judge", "criterion", "language", "pass_at")


@click.command()
@click.argument("files", nargs=-1, type=FILE)
@click.option(
    "--by", multiple=True, metavar="COLUMN", help="Also give the figures for each value of this column, or `reviewer`."
)
@click.option("--control", metavar="JUDGE", help="The judge of another family to measure self-preference against.")
@click.option("--checks", "with_checks", is_flag=True, help="Show the bias checks in full, with their items.")
@click.option("--html", type=FILE, metavar="OUT", help="Also write the report as one page, to send or print.")
@click.option("--markdown", type=FILE, metavar="OUT", help="Also write a summary for a pull request.")
@read_options
@project_option
@json_option
def report(
    files: tuple[Path, ...],
    by: tuple[str, ...],
    control: str | None,
    with_checks: bool,
    html: Path | None,
    markdown: Path | None,
    as_json: bool,
    **options: Unpack[ReadOptions],
) -> None:
    """On the project, --judge, --criterion and --language choose what to show, and --pass-at tries a threshold."""
    if files:
        with progress_bar() as on_progress:
            folder = project_folder() if has_project() else None
            result = calibration.report(
                *files,
                project=folder,
                by=by,
                control=control,
                html=html,
                markdown=markdown,
                on_progress=on_progress,
                **options,
            )
        typed = as_typed(files, options)
        command, purpose = to_import(typed, "label more and see the items", (row.model for row in result.agreement))
        if not result.agreement:
            command, purpose = f"miyar report {typed} --judge-column NAME", "name the column of verdicts"
    else:
        refuse_read_options(options, but=_NARROWING)
        from calibration.reports.report import report as build_report

        project = calibration.Project(project_folder())
        asked: dict[str, Any] = {name: options.get(name) for name in _NARROWING} | {"by": by, "control": control}
        if as_json or html or markdown:
            result = project.report(**asked, html=html, markdown=markdown)
        else:
            result = build_report(project.workspace, **asked, pooled_details=False, newest_runs=RUNS_NEEDED)
        command, purpose = (
            after_report(result, project.status, judge=options["judge"], criterion=options["criterion"])
            if options["pass_at"] is None
            else to_improve(options["judge"], options["criterion"])
        )
    lines = (
        check_lines(result.checks(), every_judge(result.agreement))
        if with_checks
        else report_lines(
            result, with_slices=bool(by), is_of_project=not files, pass_at=None if files else options["pass_at"]
        )
    )
    show(result, lines, as_json=as_json, lines_hold_warnings=not with_checks)
    if written := [str(path) for path in (html, markdown) if path]:
        say(f"Wrote {listed(written)}.", err=as_json)
    suggest(command, purpose, as_json=as_json)
