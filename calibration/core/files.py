"""Writes files whole or not at all, and never over a file of another kind."""

import os
import secrets
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from calibration.core.errors import MiyarError, unwritable
from calibration.core.wording import listed

# In seconds. Together they outlast any read by the app, and a virus scanner's look at a new file.
_PAUSES_FOR_READERS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 1.0)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write the whole file or nothing: what stood at `path` survives a failure."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}")
    try:
        with draft.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        _move_over(draft, target)
    except OSError as error:
        raise unwritable(path, error.strerror) from None
    finally:
        if draft.exists():
            draft.unlink()


def _move_over(draft: Path, target: Path) -> None:
    """Windows replaces no file while another process has it open, even to read."""
    for pause in _PAUSES_FOR_READERS if sys.platform == "win32" else ():
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(pause)
    draft.replace(target)


class Output(NamedTuple):
    """A file that `flag` asks for. One with another ending is written over only if it begins with `start`."""

    flag: str
    path: Path | None
    endings: tuple[str, ...]
    start: str
    text: Callable[[], str]


def write_outputs(*outputs: Output) -> None:
    """Write the files that were asked for. If any may not be written, none is."""
    asked = [(each.path, each) for each in outputs if each.path]
    for path, each in asked:
        _check_replaceable(path, each.endings, each.start)
    if len({os.path.realpath(path) for path, _ in asked}) < len(asked):
        flags = listed([each.flag for _, each in asked])
        raise MiyarError(f"{flags} both name {asked[0][0]}. Give each a file of its own.")
    for path, each in asked:
        _write(path, each.text())


def _check_replaceable(path: Path, endings: tuple[str, ...], first_line: str) -> None:
    """In `miyar report --html labels.csv`, a forgotten name would cost the labels."""
    try:
        if not path.exists():
            return
        if not path.is_file():
            raise MiyarError(f"{path} is not a file. Name the file to write, such as report{endings[0]}.")
        with path.open("rb") as stream:
            start = stream.read(len(first_line))
    except OSError as error:
        raise unwritable(path, error.strerror) from None
    if start not in (b"", first_line.encode()) and path.suffix.lower() not in endings:
        raise MiyarError(
            f"{path} already exists, and is not one of miyar's reports. Name the file to write, ending in {endings[0]}."
        )


def _write(path: Path, text: str) -> None:
    with replacing(Path(os.path.realpath(path)) if path.is_symlink() else path) as stream:
        stream.write(text.encode(errors="replace"))
