"""How a command prints its progress, its result and its warnings."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import click
from rich.console import Console, RenderableType
from rich.text import Text

from calibration.core.progress import OnProgress, unwatched
from calibration.core.results import Result
from calibration.core.terminal import without_controls


def say(message: str, *, err: bool = False) -> None:
    click.echo(without_controls(message), err=err)


def show(result: Result, lines: Iterable[RenderableType], *, as_json: bool, lines_hold_warnings: bool = False) -> None:
    if as_json:
        click.echo(result.to_json())
    else:
        console = Console(highlight=False)
        for line in lines:
            console.print(line, soft_wrap=isinstance(line, Text) and bool(line.no_wrap))
    if as_json or not lines_hold_warnings:
        for warning in result.warnings:
            say(f"Note: {warning}", err=True)


@contextmanager
def progress_bar() -> Iterator[OnProgress]:
    """On standard error, if that is a terminal. It leaves nothing behind."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield unwatched
        return
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True) as progress:
        task = progress.add_task("", total=1)
        # A full bar would stop the clock, and more steps may follow.
        yield lambda step, share: progress.update(task, description=without_controls(step), completed=min(share, 0.99))
