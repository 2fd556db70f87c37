"""The command that sets two things side by side."""

import click

from calibration import Project
from calibration.cli.options import depth_option, json_option, project_folder, project_option
from calibration.cli.output import show
from calibration.cli.suggesting import suggest
from calibration.comparison.terminal import comparison_lines, run_comparison_lines
from calibration.core.shell import shell_word


@click.command()
@click.argument("a")
@click.argument("b")
@click.option("--runs", is_flag=True, help="A and B are runs, the earlier first. Compare them on the same cases.")
@click.option("--criterion", metavar="C", help="Default: each that both have rated.")
@click.option("--judge", metavar="NAME", help="With --runs: whose verdicts. Default: each judge that scored both.")
@depth_option
@project_option
@json_option
def compare(a: str, b: str, runs: bool, criterion: str | None, judge: str | None, k: int | None, as_json: bool) -> None:
    if not runs and (judge is not None or k is not None):
        raise click.UsageError("--judge and --k need --runs.")
    project = Project(project_folder())
    if runs:
        changed = project.compare_runs(a, b, judge=judge, criterion=criterion, k=k)
        show(changed, run_comparison_lines(changed), as_json=as_json)
        suggest(f"miyar causes --run {shell_word(changed.b)}", "see what is left to mend", as_json=as_json)
        return
    result = project.compare(a, b, criterion=criterion)
    show(result, comparison_lines(result), as_json=as_json)
    better = result.differences[-1].better
    suggest(f"miyar report --judge {shell_word(better)}" if better else "miyar report", as_json=as_json)
