"""A sheet's cells as rows under their header, which may stand below a title."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from calibration.core.names import key_of
from calibration.formats.cells import is_blank, name
from calibration.formats.headers import is_known
from calibration.formats.limits import MOST_COLUMNS
from calibration.formats.reading import Reading
from calibration.formats.table import Place, Rows
from calibration.formats.twins import numbered

HEADER_WITHIN = 30
NAME_THE_COLUMNS = (
    "Name the columns as in question,contexts,answer,language,judge,value, or say which is which with "
    "--map HEADER=question and the like"
)

# What a row under the header may say of a column: `-`, `(ms)`, `[text]`, `0-1`, `pass/fail`.
_UNIT = re.compile(
    r"[-–—%#]|[(\[][^\"'{]{1,30}[)\]]|\d+ ?(?:-|–|\.\.|to) ?\d+|[^\W\d]+(?: ?/ ?[^\W\d]+)+|"
    r"text|string|number|int|integer|float|bool|boolean|date|ms|s|sec|seconds|tokens|points|usd",
    re.IGNORECASE,
)

GridRow = tuple[Place, Sequence[object]]


def find_header(top: Iterable[Sequence[object]], reading: Reading) -> tuple[int, int]:
    """How many known names the likeliest header has, and its index."""
    counts = [_known_names(record[:200], reading) for record in top]
    return max(((count, index) for index, count in enumerate(counts)), key=lambda pair: pair[0], default=(0, 0))


def _known_names(record: Sequence[object], reading: Reading) -> int:
    takes_all = reading.takes_any_header or reading.knows_shape(record)
    names = (cell for cell in record if isinstance(cell, str) and not is_blank(cell))
    return len({key_of(cell) for cell in names if takes_all or is_known(cell, reading.flags)})


def under_header(records: Iterator[GridRow], reading: Reading) -> Rows:
    """The rows that follow the first record, which is the header. A header that comes again is passed over."""
    place, header = next(records)
    if len(header) > MOST_COLUMNS:
        raise place.error(
            f"the header is over the limit of {MOST_COLUMNS:,} columns. Remove those that are not needed."
        )
    reading.recall(header)
    names = numbered(map(name, header), place, reading)
    last_filled = header_at = place.number
    for place, record in records:
        filled = sum(not is_blank(cell) for cell in record)
        stands_apart = place.number > last_filled + 1 or (len(record) == 1 and reading.container == "CSV")
        if filled == 1 and stands_apart and len(names) > 2 and not is_blank(record[0]):
            reading.tally("Left out {} of remarks outside the table.", "row")
            continue
        last_filled = place.number if filled else last_filled
        if not filled or record == header:
            continue
        if place.number == header_at + 1 and len(names) > 1 and _is_units(record):
            reading.note(f"Left out row {place.number}, which seems to give the columns' units.")
            continue
        if ("" in names or len(record) > len(names)) and any(
            not column and not is_blank(cell) for column, cell in zip_longest(names, record)
        ):
            reading.ignored["cells under no header"] = None
        yield place, {column: cell for column, cell in zip_longest(names, record) if column}


def _is_units(record: Sequence[object]) -> bool:
    return all(is_blank(cell) or _UNIT.fullmatch(name(cell)) for cell in record)
