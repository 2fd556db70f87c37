"""Picks the container by the file's ending, and reads or writes it."""

from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath
from typing import BinaryIO

from calibration.core.errors import MiyarError
from calibration.core.files import replacing
from calibration.core.wording import listed
from calibration.formats.columns import COLUMNS
from calibration.formats.containers import ZIP_START, Container, Writer, containers
from calibration.formats.reading import Reading
from calibration.formats.table import Cells, Rows, columns_of

# What a file is that starts so, where no container takes it.
_UNREAD = {
    (b"\xd0\xcf\x11\xe0",): "an old or password-protected workbook. Save it as .xlsx, with no password",
    (b"\x1f\x8b",): "compressed with gzip. Unpack it",
    (b"<!DOCTYPE", b"<!doctype", b"<html"): "a web page. Download the results themselves",
}


def read_endings() -> list[str]:
    return [ending for each in containers() for ending in each.endings if ending]


def tables(stream: BinaryIO, reading: Reading) -> Iterable[Rows]:
    """The file's rows or, for a workbook, those of each sheet."""
    container = _container(stream, reading.source)
    reading.container = container.name
    return container.tables(stream, reading)


def _container(stream: BinaryIO, source: str) -> Container:
    ending = PurePath(source).suffix.lower()
    start = stream.read(16).removeprefix(b"\xef\xbb\xbf")
    stream.seek(0)
    named = next((each for each in containers() if ending in each.endings), None)
    if not (named and start.startswith(named.starts)) and (what := _told_by(start)):
        raise MiyarError(f"{source} is {what}.")
    if named is None:
        raise MiyarError(f"{source}: miyar reads {listed(read_endings())} files. Save it as one of those.")
    return named


def _told_by(start: bytes) -> str | None:
    """What a file is, going by its first bytes, and what to do with it."""
    alike = [each for each in containers() if start.startswith(each.starts)]
    renaming = f"End its name in {' or '.join(each.endings[0] for each in alike)}"
    if start.startswith(ZIP_START):
        return f"a zip archive. {renaming} if it is one, or else unpack it"
    if alike:
        return f"{alike[0].name}. {renaming}"
    return next((what for starts, what in _UNREAD.items() if start.startswith(starts)), None)


def _writers() -> dict[str, Writer]:
    return {each.endings[0]: each.write for each in containers() if each.write}


def written_ending(path: Path) -> str:
    if path.suffix.lower() not in _writers():
        raise MiyarError(f"{path}: miyar writes {listed(list(_writers()))} files. End the name in one of those.")
    return path.suffix.lower()


def write_file(path: Path, rows: Sequence[Cells], *, empty_columns: Sequence[str]) -> None:
    write = _writers()[written_ending(path)]
    with replacing(path) as stream:
        write(stream, columns_of(rows, COLUMNS) or list(empty_columns), rows)
