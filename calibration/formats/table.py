"""A file as rows of named cells, whatever its format."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from calibration.core.errors import MiyarError


class Place(NamedTuple):
    """Where a row stands, as its editor counts: a spreadsheet's rows, a text file's lines."""

    source: str
    unit: str
    number: int

    def __str__(self) -> str:
        return f"{self.source}, {self.unit} {self.number}"

    def error(self, cause: object) -> MiyarError:
        return MiyarError(f"{self}: {cause}")


Cells = dict[str, object]
Rows = Iterator[tuple[Place, Cells]]


def columns_of(rows: Iterable[Cells], first: Iterable[str]) -> list[str]:
    """Every column that a row has: those in `first` in that order, then the others."""
    used = dict.fromkeys(column for row in rows for column in row)
    return list(dict.fromkeys([*(column for column in first if column in used), *used]))
