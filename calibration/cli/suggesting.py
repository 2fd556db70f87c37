"""The next useful command, with which every command ends."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from calibration.cli.options import flag_of, has_project, named_project
from calibration.cli.output import say
from calibration.core.shell import shell_command, shell_word


def suggest(
    command: str, purpose: str = "", *, as_json: bool = False, folder: Path | None = None, then: Sequence[str] = ()
) -> None:
    """Name the next command, and those to run right after it, as they can be typed from here."""
    folder = folder or named_project()
    where = "" if folder is None else f" --project {shell_word(str(folder))}"
    command = " && ".join(each + where * each.startswith("miyar") for each in (command, *then))
    say(f"Next{', to ' + purpose if purpose else ''}: {command}", err=as_json)


def to_import(typed: str, purpose: str, models: Iterable[str | None]) -> tuple[str, str]:
    """The command that stores files, and its purpose. No trust is recorded in a judge whose model is unknown."""
    command = f"{'' if has_project() else 'miyar init && '}miyar import {typed}"
    if all(models):
        return command, purpose
    return f"{command} --model NAME", f"{purpose} (NAME is the judge's model, which `miyar decide` needs)"


def as_typed(files: Sequence[Path], options: Mapping[str, object]) -> str:
    """Files and their flags, as they can be typed again."""
    words = list(map(str, files))
    for name, given in options.items():
        values = (
            map("=".join, given.items()) if isinstance(given, dict) else given if isinstance(given, tuple) else [given]
        )
        for value in values:
            if value is not None and value is not False:
                words += [flag_of(name)] if value is True else [flag_of(name), str(value)]
    return shell_command(words)
