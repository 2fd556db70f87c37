"""The commands that say who reviews."""

from typing import get_args

import click

from calibration import Project
from calibration.cli.options import json_option, project_folder, project_option
from calibration.cli.output import say, show
from calibration.cli.suggesting import suggest
from calibration.labelling.results import Role
from calibration.labelling.terminal import team_lines

_role_option = click.option(
    "--role",
    type=click.Choice(get_args(Role), case_sensitive=False),
    help="A lead also sees progress, disputes and reports. Default: reviewer, or as it was.",
)
_languages_option = click.option(
    "--languages", multiple=True, metavar="he,en", help="The languages that they read. Default: all, or as it was."
)


@click.command()
@click.argument("name", required=False)
@_role_option
@_languages_option
@project_option
@json_option
def team(name: str | None, role: Role | None, languages: tuple[str, ...], as_json: bool) -> None:
    result = Project(project_folder()).team(name, role=role, languages=languages or None)
    show(result, team_lines(result), as_json=as_json)
    serve = "miyar serve --sign-in" if any(person.invited for person in result.people) else "miyar serve"
    suggest(serve if result.people else "miyar team NAME --languages he,en", as_json=as_json)


@click.command()
@click.argument("name")
@_role_option
@_languages_option
@click.option("--url", metavar="ADDRESS", help="Where people reach the app, as in https://miyar.example.")
@project_option
@json_option
def invite(name: str, role: Role | None, languages: tuple[str, ...], url: str | None, as_json: bool) -> None:
    result = Project(project_folder()).invite(name, role=role, languages=languages or None, url=url)
    if not as_json:
        person = result.person
        about = f"{person.name}, a {person.role} of {', '.join(person.languages) or 'all languages'}"
        say(f"Whoever has this link is {about}. Send it privately; it is not shown again.\n{result.link}")
    show(result, [], as_json=as_json)
    suggest("miyar serve --sign-in", as_json=as_json)


@click.command()
@click.argument("name")
@project_option
@json_option
def revoke(name: str, as_json: bool) -> None:
    result = Project(project_folder()).revoke(name)
    show(result, team_lines(result), as_json=as_json)
    suggest("miyar status", as_json=as_json)
