"""Fields inside a cell, which flags reach by a path such as `output.answer` or `votes.0`."""

from collections.abc import Iterator, Sequence

from calibration.formats.headers import column_key
from calibration.formats.literals import nested
from calibration.formats.table import Cells

_ABSENT = object()
_DEEPEST_LISTED, _MOST_ENTRIES = 4, 3


def with_nested(row: Cells, paths: Sequence[str]) -> Cells:
    """The row, with a cell for each of these paths that it has a field at. A header that has a dot goes first."""
    own = set(map(column_key, row))
    reached = {path: _at(row, path) for path in paths if path not in own}
    return row | {path: cell for path, cell in reached.items() if cell is not _ABSENT}


def _at(cell: object, path: str) -> object:
    cell = nested(cell)
    if isinstance(cell, list):
        step, _, rest = path.partition(".")
        if not step.isdecimal():
            # `documents.text` is the text of each document.
            return [found for each in cell if (found := _at(each, path)) is not _ABSENT] or _ABSENT
        return _ABSENT if int(step) >= len(cell) else _at(cell[int(step)], rest) if rest else cell[int(step)]
    for name, inner in cell.items() if isinstance(cell, dict) else ():
        key = column_key(name)
        if key == path:
            return inner
        if path.startswith(key + ".") and (found := _at(inner, path[len(key) + 1 :])) is not _ABSENT:
            return found
    return _ABSENT


def inner_paths(header: str, cell: object) -> list[str]:
    """The path of each field inside a cell. A plain cell has none."""
    return [path for path in dict.fromkeys(_paths(header, cell, _DEEPEST_LISTED)) if path != header]


def _paths(path: str, cell: object, depth: int) -> Iterator[str]:
    cell = nested(cell)
    if isinstance(cell, dict) and cell and depth:
        for name, inner in cell.items():
            yield from _paths(f"{path}.{name}", inner, depth - 1)
    elif isinstance(cell, list) and cell and depth:
        for inner in cell[:_MOST_ENTRIES]:
            yield from _paths(path, inner, depth - 1)
    else:
        yield path


def field_names(row: Cells) -> list[str]:
    """A row's headers. One that holds fields gives way to their paths."""
    return [name for header, cell in row.items() for name in inner_paths(header, cell) or [header]]
