"""The next useful command, with which every command ends."""

import re
import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from calibration.cli.options import flag_of, has_project, named_project
from calibration.cli.output import say

_IN_SINGLE_QUOTES = re.compile(r"""'(?:'"'"'|[^'])*'""")


def suggest(
    command: str, purpose: str = "", *, as_json: bool = False, folder: Path | None = None, then: Sequence[str] = ()
) -> None:
    """Name the next command, and those to run right after it, as they can be typed from here."""
    folder = folder or named_project()
    where = "" if folder is None else f" --project {shlex.quote(str(folder))}"
    command = " && ".join(each + where * each.startswith("miyar") for each in (command, *then))
    if sys.platform == "win32":
        command = in_double_quotes(command)
    say(f"Next{', to ' + purpose if purpose else ''}: {command}", err=as_json)


def in_double_quotes(command: str) -> str:
    """Windows' cmd takes shlex's single quotes for part of the name, and shlex quotes every path with a backslash."""
    return _IN_SINGLE_QUOTES.sub(lambda found: '"' + shlex.split(found[0])[0].replace('"', '""') + '"', command)


def import_command(typed: str) -> str:
    return f"{'' if has_project() else 'miyar init && '}miyar import {typed}"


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
    return shlex.join(words)
