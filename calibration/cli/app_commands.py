"""The commands that start the app."""

import os
import runpy
import sys
from pathlib import Path

import click

from calibration import Project
from calibration.cli.options import named_project, port_option, project_folder, project_option
from calibration.cli.output import say, show
from calibration.cli.suggesting import suggest
from calibration.core.addresses import LOOPBACK, app_command, needs_sign_in
from calibration.project import DEMO_FOLDER
from calibration.reports.terminal import report_lines


@click.command()
@port_option
@click.option("--host", default=LOOPBACK, show_default=True, metavar="H", help="The address to listen on.")
@click.option(
    "--sign-in", is_flag=True, help="Let in only the invited, as behind a proxy. Off loopback it is always on."
)
@project_option
def serve(port: int | None, host: str, sign_in: bool) -> None:
    project = Project(project_folder())
    command = app_command(project.folder, host, port, sign_in=sign_in)
    if needs_sign_in(host, asked=sign_in) and not any(person.invited for person in project.team().people):
        say("Note: the app shows nothing without an invitation link, and nobody has one yet.", err=True)
        suggest("miyar invite NAME --role lead")
    else:
        suggest("miyar report", "read the outcome once you have labelled")
    _become(command)


@click.command()
@click.argument("folder", required=False, type=click.Path(path_type=Path), metavar="[DIR]")
@click.option("--no-serve", is_flag=True, help="Make the project, and do not start the app.")
@port_option
@project_option
def demo(folder: Path | None, no_serve: bool, port: int | None) -> None:
    """DIR is miyar-demo unless given. Labels that you add there are kept."""
    project = Project.demo(folder or named_project() or DEMO_FOLDER)
    result = project.report()
    show(result, report_lines(result), as_json=False, lines_hold_warnings=True)
    if no_serve:
        suggest("miyar serve", folder=project.folder)
    else:
        suggest("miyar report", "see what your labels change", folder=project.folder)
        _become(app_command(project.folder, LOOPBACK, port, open_page="home?reviewer=demo"))


def _become(command: list[str]) -> None:
    """Replace this process with the app's, so that whatever stops the one stops the other."""
    sys.stdout.flush()
    if sys.platform != "win32":
        os.execv(command[0], command)
    # Windows cannot replace a process, and does not end a child with its parent. So the app runs in this one.
    sys.argv = command[command.index("-m") + 1 :]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
