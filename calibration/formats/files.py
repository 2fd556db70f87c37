"""Picks the container by the file's ending, and reads or writes it."""

from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath
from typing import BinaryIO

from calibration.core.errors import MiyarError
from calibration.core.files import replacing
from calibration.core.wording import listed
from calibration.formats.columns import COLUMNS
from calibration.formats.containers import Writer, containers
from calibration.formats.reading import Reading
from calibration.formats.table import Cells, Rows, columns_of


def read_endings() -> list[str]:
    return [ending for each in containers() for ending in each.endings if ending]


def tables(stream: BinaryIO, reading: Reading) -> Iterable[Rows]:
    """The file's rows or, for a workbook, those of each sheet."""
    ending = PurePath(reading.source).suffix.lower()
    container = next((each for each in containers() if ending in each.endings), None)
    if container is None:
        raise MiyarError(f"{reading.source}: miyar reads {listed(read_endings())} files. Save it as one of those.")
    reading.container = container.name
    return container.tables(stream, reading)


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
