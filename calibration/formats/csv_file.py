"""CSV as spreadsheets save it: any common separator, and perhaps a title above the header."""

import csv
import json
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, zip_longest
from typing import TextIO

from calibration.formats.cells import is_blank
from calibration.formats.table import Cells, Place, Rows
from calibration.model.errors import MiyarError, quoted
from calibration.model.identity import is_item_id
from calibration.model.names import key_of, visible

# Without the byte-order mark, Excel shows Hebrew and Arabic as nonsense.
ENCODING = "utf-8-sig"

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 30
_LONGEST_CELL = 10_000_000
# A spreadsheet would run such a cell. An apostrophe before it keeps it text, and an import takes it off.
_FORMULA = re.compile(r"'*[\s]*[=+\-@]|'*[\t\r]")


def read(stream: TextIO, source: str, known_columns: Collection[str]) -> Rows:
    csv.field_size_limit(_LONGEST_CELL)
    top = list(islice(stream, _HEADER_WITHIN))
    if all(is_blank(line.strip(_SEPARATORS + "\r\n")) for line in top):
        return
    separator, header_number = _find_header(top, source, known_columns)
    records = islice(_records(chain(top, stream), source, separator), header_number - 1, None)
    place, header = next(records)
    columns = [_restored(visible(column)) for column in header]
    keys = [key_of(column) for column in columns if column]
    if repeated := [key for key in keys if keys.count(key) > 1]:
        raise place.error(f"two columns are named {quoted(repeated[0])}. Rename or remove one.")
    for place, record in records:
        if record == header:
            continue
        if not all(is_blank(cell) for cell in record[len(columns) :]):
            raise place.error(
                f"it has {len(record)} cells, and the header has {len(columns)}. "
                f"Put quotes around any cell that holds {separator!r}."
            )
        cells = {column: cell for column, cell in zip_longest(columns, record, fillvalue="") if column}
        was_exported = any(is_item_id(cell) for cell in cells.values() if cell.startswith("mi_"))
        yield place, {column: _restored(cell) if was_exported else cell for column, cell in cells.items()}


def _find_header(top: list[str], source: str, known_columns: Collection[str]) -> tuple[str, int]:
    """The separator and the row that give the most known column names."""
    best = (0, ",", 0)
    for separator in _SEPARATORS:
        with suppress(csv.Error):
            for number, record in enumerate(csv.reader(top, delimiter=separator, skipinitialspace=True), 1):
                known = len({key_of(cell) for cell in record if len(cell) < 200} & set(known_columns))
                best = max(best, (known, separator, number), key=lambda found: found[0])
    if not best[0]:
        raise MiyarError(
            f"{source}: none of its first {_HEADER_WITHIN} rows is a header that miyar knows. It starts "
            f"{quoted(''.join(top).strip())}. Name the columns as in question,contexts,answer,language,judge,value"
            + (", or name the file's --encoding." if "\0" in top[0] else ".")
        )
    return best[1], best[2]


def _records(lines: Iterable[str], source: str, separator: str) -> Iterator[tuple[Place, list[str]]]:
    number = 0
    try:
        for number, record in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), 1):
            yield Place(source, "row", number), record
    except csv.Error as error:
        raise Place(source, "row", number + 1).error(
            f"the CSV is broken ({error}). A quote may be left open, or the file cut off. Save it again."
        ) from None


def _restored(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _written(cell: object) -> object:
    if isinstance(cell, str):
        return "'" + cell if _FORMULA.match(cell) else cell
    return json.dumps(cell, ensure_ascii=False) if isinstance(cell, list | tuple | dict | bool) else cell


def write(stream: TextIO, columns: list[str], rows: Iterable[Cells]) -> None:
    writer = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_written, columns))
    writer.writerows([_written(row.get(column)) for column in columns] for row in rows)
