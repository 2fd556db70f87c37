"""A module for each kind of file that holds rows. Each has a `CONTAINER`, and is found by being in this folder.

All are loaded for any file, so each imports its library only where it reads or writes.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import BinaryIO, NamedTuple

from calibration.core.discovery import modules_in
from calibration.formats.reading import Reading
from calibration.formats.table import Cells, Rows

ZIP_START = b"PK\x03\x04"
Writer = Callable[[BinaryIO, list[str], Sequence[Cells]], None]


class Container(NamedTuple):
    """`tables` gives a file's rows or, for a workbook, those of each sheet. `write` is for the first of the `endings`.

    A file with one of its `starts` is refused under the ending of a container that never starts so.
    """

    name: str
    endings: tuple[str, ...]
    tables: Callable[[BinaryIO, Reading], Iterable[Rows]]
    write: Writer | None = None
    starts: tuple[bytes, ...] = ()


def containers() -> list[Container]:
    return [module.CONTAINER for module in modules_in(__name__).values()]
