"""A module for each kind of file that holds rows. Each has a `CONTAINER`, and is found by being in this folder.

All are loaded for any file, so each imports its library only where it reads or writes.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import BinaryIO, NamedTuple

from calibration.core.discovery import modules_in
from calibration.formats.reading import Reading
from calibration.formats.table import Cells, Rows

Writer = Callable[[BinaryIO, list[str], Sequence[Cells]], None]


class Container(NamedTuple):
    """A kind of file. `tables` gives its rows, or those of each sheet. `write` is for the first of the `endings`.

    Only a `write` that `takes_encoded` is given a cell that is an `EncodedList`.
    """

    name: str
    endings: tuple[str, ...]
    tables: Callable[[BinaryIO, Reading], Iterable[Rows]]
    write: Writer | None = None
    takes_encoded: bool = False


def containers() -> list[Container]:
    return [module.CONTAINER for module in modules_in(__name__).values()]
