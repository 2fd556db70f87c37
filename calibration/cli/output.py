"""How every command ends: its result, its warnings, and the next useful command."""

import shlex
from collections.abc import Iterable
from pathlib import Path

import click
from rich.console import Console, RenderableType

from calibration.cli.options import named_project
from calibration.model.results import Result
from calibration.reporting.terminal_text import without_controls


def say(message: str, *, err: bool = False) -> None:
    click.echo(without_controls(message), err=err)


def show(result: Result, lines: Iterable[RenderableType], *, as_json: bool, lines_hold_warnings: bool = False) -> None:
    if as_json:
        click.echo(result.to_json())
    else:
        console = Console(highlight=False)
        for line in lines:
            console.print(line)
    if as_json or not lines_hold_warnings:
        for warning in result.warnings:
            say(f"Note: {warning}", err=True)


def suggest(command: str, purpose: str = "", *, as_json: bool = False, folder: Path | None = None) -> None:
    """Name the next command, as it can be typed from here."""
    folder = folder or named_project()
    if folder is not None and command.startswith("miyar"):
        command += f" --project {shlex.quote(str(folder))}"
    say(f"Next{', to ' + purpose if purpose else ''}: {command}", err=as_json)
