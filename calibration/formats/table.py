"""A file as rows of named cells, whatever its format."""

import json
import math
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, time, timedelta
from decimal import Decimal
from itertools import chain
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


@dataclass(eq=False, slots=True)
class EncodedList:
    """A cell that holds a list as JSON in UTF-8, which JSON Lines can take as it is."""

    utf8: bytes

    def decoded(self) -> tuple[object, ...]:
        return tuple(json.loads(self.utf8))


Cells = dict[str, object]
Rows = Iterator[tuple[Place, Cells]]


def columns_of(rows: Iterable[Cells], first: Iterable[str]) -> list[str]:
    """Every column that a row has: those in `first` in that order, then the others."""
    used = dict.fromkeys(chain.from_iterable(rows))
    return list(dict.fromkeys([*(column for column in first if column in used), *used]))


def plain_cell(value: object) -> object:
    """A library's value as JSON would hold it: dates become ISO text, and NaN becomes None."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, list):
        return [plain_cell(each) for each in value]
    if isinstance(value, dict):
        return {str(plain_cell(key)): plain_cell(each) for key, each in value.items()}
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return f"PT{value.total_seconds():.15g}S"
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value if value is None or isinstance(value, str | int) else str(value)


def unreadable(source: str, kind: str, cause: Exception) -> MiyarError:
    """The error for a file that its library could not open."""
    said = textwrap.shorten(str(cause), 100, placeholder="...") or type(cause).__name__
    return MiyarError(
        f"{source} cannot be read as {kind} ({said}). If it is damaged, cut off or locked with a password, save it "
        "again. If it is another kind of file, give it its own ending, such as .csv."
    )
