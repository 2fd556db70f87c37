"""CSV as spreadsheets save it: any common separator, and perhaps a title above the header."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import BinaryIO, TextIO

from calibration.core.errors import MiyarError, quoted
from calibration.core.identity import is_item_id
from calibration.formats import grid
from calibration.formats.cells import is_blank
from calibration.formats.containers import Container
from calibration.formats.limits import LONGEST_RECORD, bounded_lines, too_long
from calibration.formats.reading import Reading
from calibration.formats.table import Cells, Place, Rows
from calibration.formats.text_files import as_text, text_rows

# Without the byte-order mark, Excel shows Hebrew and Arabic as nonsense.
ENCODING = "utf-8-sig"

_SEPARATORS = ",;\t|"
_LONGEST_TOP = 1_000_000
# A spreadsheet would run such a cell. An apostrophe before it keeps it text, and an import takes it off.
_FORMULA = re.compile(r"'*[\s]*[=+\-@]|'*[\t\r]")
# An export of items with no text has none of miyar's ids to be known by.
_IN_EVERY_EXPORT = {"item", "run", "case", "language"}


def _rows(stream: TextIO, reading: Reading) -> Rows:
    csv.field_size_limit(LONGEST_RECORD)
    lines, top = bounded_lines(stream, reading.source), list[str]()
    while len(top) < grid.HEADER_WITHIN and sum(map(len, top)) < _LONGEST_TOP and (line := next(lines, "")):
        top.append(line)
    if all(is_blank(line.strip(_SEPARATORS + "\r\n")) for line in top):
        return
    separator, index = _find_header(top, reading)
    records = _checked(islice(_records(chain(top, lines), reading.source, separator), index, None), separator)
    for place, cells in grid.under_header(records, reading):
        is_export = cells.keys() >= _IN_EVERY_EXPORT or is_item_id(str(cells.get("item")))
        yield (
            place,
            {_restored(column): cell and _restored(str(cell)) for column, cell in cells.items()}
            if is_export
            else cells,
        )


def _find_header(top: list[str], reading: Reading) -> tuple[str, int]:
    """The separator and the row that give the most known column names."""
    best = (0, ",", 0)
    for separator in _SEPARATORS:
        records: list[list[str]] = []
        with suppress(csv.Error):
            records.extend(csv.reader(top, delimiter=separator, skipinitialspace=True))
        known, index = grid.find_header(records, reading)
        best = max(best, (known, separator, index), key=lambda found: found[0])
    if not best[0]:
        raise MiyarError(
            f"{reading.source}: none of its first {grid.HEADER_WITHIN} rows is a header that miyar knows. It starts "
            f"{quoted(''.join(top).strip())}. {grid.NAME_THE_COLUMNS}"
            + (", or name the file's --encoding." if "\0" in top[0] else ".")
            + " If it is not CSV, give it its own ending, such as .jsonl or .xlsx."
        )
    return best[1], best[2]


def _records(lines: Iterable[str], source: str, separator: str) -> Iterator[tuple[Place, list[str], bool]]:
    """Each record, and whether a line end closes it."""
    number, length, is_closed = 0, 0, True

    def measured() -> Iterator[str]:
        nonlocal length, is_closed
        for line in lines:
            length, is_closed = length + len(line), line.endswith(("\n", "\r"))
            if length > LONGEST_RECORD:
                raise too_long(Place(source, "row", number + 1))
            yield line

    try:
        for record in csv.reader(measured(), delimiter=separator, skipinitialspace=True, strict=True):
            number, length = number + 1, 0
            yield Place(source, "row", number), record, is_closed
    except csv.Error as error:
        raise Place(source, "row", number + 1).error(
            f"the CSV is broken ({error}). A quote may be left open, or the file cut off. Save it again."
        ) from None


def _checked(records: Iterator[tuple[Place, list[str], bool]], separator: str) -> Iterator[grid.GridRow]:
    """Refuses a row with more cells than the header, and a last row that breaks off."""
    place, header, _ = next(records)
    yield place, header
    leaves_cells_out = False
    for place, record, is_closed in records:
        counts = f"this row has {len(record)} cells, and the header has {len(header)}."
        if not all(map(is_blank, record[len(header) :])):
            raise place.error(f"{counts} Put quotes around any cell that holds {separator!r}.")
        if len(record) < len(header) and not all(map(is_blank, record)):
            if not is_closed and not leaves_cells_out:
                raise place.error(f"{counts} The file seems cut off. Save it again, or end this row with a line end.")
            leaves_cells_out = True
        yield place, record


def _restored(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _written(cell: object) -> object:
    if isinstance(cell, str):
        return "'" + cell if _FORMULA.match(cell) else cell
    return json.dumps(cell, ensure_ascii=False) if isinstance(cell, list | tuple | dict | bool) else cell


def _write_text(stream: TextIO, columns: list[str], rows: Iterable[Cells]) -> None:
    writer = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_written, columns))
    writer.writerows([_written(row.get(column)) for column in columns] for row in rows)


def _tables(stream: BinaryIO, reading: Reading) -> Iterator[Rows]:
    yield text_rows(stream, reading, _rows)


def _write(stream: BinaryIO, columns: list[str], rows: Sequence[Cells]) -> None:
    with as_text(stream, ENCODING) as text:
        _write_text(text, columns, rows)


CONTAINER = Container("CSV", (".csv", ".tsv", ".txt"), _tables, _write)
