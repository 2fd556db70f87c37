"""Picks the container by the file's ending, and reads or writes it."""

from collections.abc import Iterable, Sequence
from functools import cache, partial
from pathlib import Path, PurePath
from typing import BinaryIO

from calibration.core.config import Config
from calibration.core.errors import MiyarError, NoRowsError
from calibration.core.files import replacing
from calibration.core.wording import listed
from calibration.formats.columns import COLUMNS
from calibration.formats.containers import Writer, containers
from calibration.formats.options import Flags
from calibration.formats.reading import Reading
from calibration.formats.table import Cells, EncodedList, Rows, columns_of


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
    return {
        each.endings[0]: each.write if each.takes_encoded else partial(_write_decoded, each.write)
        for each in containers()
        if each.write
    }


def _write_decoded(write: Writer, stream: BinaryIO, columns: list[str], rows: Sequence[Cells]) -> None:
    decoded = cache(EncodedList.decoded)
    plain = [{name: decoded(cell) if type(cell) is EncodedList else cell for name, cell in row.items()} for row in rows]
    write(stream, columns, plain)


def written_ending(path: Path) -> str:
    if path.suffix.lower() not in _writers():
        raise MiyarError(f"{path}: miyar writes {listed(list(_writers()))} files. End the name in one of those.")
    return path.suffix.lower()


def check_own_file(path: Path, columns: Sequence[str], marker: str) -> None:
    """Refuse to write over a file unless each row has the column `marker`, and no column but these."""
    written_ending(path)
    if not path.is_file():
        return
    try:
        with path.open("rb") as stream:
            found = tables(stream, Reading(str(path), Flags.checked(), Config()))
            is_own = all(marker in cells and cells.keys() <= {*columns} for rows in found for _, cells in rows)
    except NoRowsError:
        is_own = True
    except (MiyarError, OSError):
        is_own = False
    if not is_own:
        raise MiyarError(
            f"{path} already exists, and replacing it would lose data that this command did not write. Choose another "
            "name for --out."
        )


def write_file(
    path: Path, rows: Sequence[Cells], *, empty_columns: Sequence[str], order: Sequence[str] = COLUMNS
) -> None:
    write = _writers()[written_ending(path)]
    with replacing(path) as stream:
        write(stream, columns_of(rows, order) or list(empty_columns), rows)
