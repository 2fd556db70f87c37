"""Which of miyar's columns each of a file's headers is."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from calibration.core.errors import CellError, MiyarError, quoted
from calibration.core.names import key_of, visible
from calibration.formats import columns
from calibration.formats.columns import squeezed
from calibration.formats.metrics import known_metric
from calibration.formats.options import Flags
from calibration.formats.reading import Reading

METADATA, IGNORE = "metadata", "ignore"
# Several columns may make one of these together, as a conversation's id and a turn's number do.
KEYS = ("id", "item", "case", "run")
_TARGETS = frozenset((*columns.COLUMNS, METADATA, IGNORE))
# What pandas calls an index that was saved, and read back as a column.
_ROW_NUMBERS = re.compile(r"unnamed:_\d+(\.\d+)?|")

column_key = lru_cache(maxsize=4096)(key_of)


def mapped_columns(flags: Flags) -> dict[str, str]:
    """--map, from the key of a header to its column. Where only the left side is a column, the sides are swapped."""
    mapped = {}
    for left, right in flags.map.items():
        header, column = (left, right) if key_of(right) in _TARGETS else (right, left)
        if key_of(column) not in _TARGETS:
            raise MiyarError(
                f"--map {left}={right} names none of miyar's columns. Write HEADER=COLUMN, where COLUMN is "
                f"{METADATA}, {IGNORE}, or one of: {', '.join(columns.COLUMNS)}."
            )
        mapped[key_of(header)] = key_of(column)
    return mapped


def flagged_keys(flags: Flags) -> list[str]:
    """The key of every header that a flag names."""
    return [*map(column_key, (*flags.judge_columns, *flags.reviewer_columns)), *mapped_columns(flags)]


def flagged_paths(flags: Flags) -> list[str]:
    return [key for key in flagged_keys(flags) if "." in key]


def is_reached_into(key: str, flags: Flags) -> bool:
    return any(path.startswith(key + ".") for path in flagged_paths(flags))


def is_known(header: str, flags: Flags) -> bool:
    """Whether a cell could be the name of a column."""
    return len(header) < 200 and (
        squeezed(header) in columns.COLUMN_OF
        or key_of(header) in (*columns.VALUE_NAMES, *flagged_keys(flags))
        or is_reached_into(key_of(header), flags)
        or known_metric(header) is not None
    )


def columns_by_header(
    headers: Iterable[str], reading: Reading, *, kept: Collection[str] = (), is_export: bool = False
) -> dict[str, str]:
    """The column of each header, or `METADATA`, or `IGNORE`. Headers whose key is in `kept` have that as their column.

    A column's own name goes before its other names. In an export, those are the user's metadata.
    """
    mapped = mapped_columns(reading.flags)
    keys = {header: column_key(header) for header in headers}
    by_key = {key: header for header, key in keys.items()}
    # What is left of a column once a flag has taken a field out of it is not the question, whatever its name.
    found = {key: METADATA for key in by_key if is_reached_into(key, reading.flags)}
    found |= {key: key for key in by_key if key in kept} | {key: mapped[key] for key in by_key if key in mapped}
    taken = [column for column in found.values() if column not in (METADATA, IGNORE)]
    if twice := [column for column in taken if taken.count(column) > 1 and column not in KEYS]:
        raise CellError(f"--map gives two columns the name {twice[0]}. Map one of them to {METADATA}.")
    free = {squeezed(key): key for key in sorted(by_key, key=lambda key: key in columns.COLUMNS) if key not in found}
    for column, names in columns.NAMES.items():
        usable = [column] if is_export else [free[name] for name in names if name in free]
        if column not in taken and usable and usable[0] in by_key and usable[0] not in found:
            found[usable[0]] = column
    for header, key in keys.items():
        if by_key[key] != header and found.get(key, METADATA) not in (METADATA, IGNORE):
            raise CellError(f"two columns are named {quoted(key)}. Rename or remove one.")
    return {header: found.get(key, IGNORE if _ROW_NUMBERS.fullmatch(key) else METADATA) for header, key in keys.items()}


@lru_cache(maxsize=1024)
def metadata_name(header: str) -> str:
    """A name under which an export can give the column back."""
    return f"own_{visible(header)}" if column_key(header) in columns.COLUMNS else visible(header)
