"""Which worksheets of a workbook hold ratings."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import BinaryIO

from calibration.core.errors import CellError, MiyarError, quoted
from calibration.core.languages import parse_slice
from calibration.core.names import key_of, visible
from calibration.formats import columns, grid
from calibration.formats.headers import columns_by_header, mapped_columns
from calibration.formats.reading import Reading
from calibration.formats.table import Rows
from calibration.formats.xlsx.reading import Worksheet, worksheets

RUBRIC_SHEET = "Rubric"
_MOST_NAMED = 20


def tables(stream: BinaryIO, reading: Reading) -> Iterator[Rows]:
    """Each visible sheet that has a header for items, or the sheets that the user named."""
    wanted, names, passed_over = {key_of(name): name for name in reading.flags.sheets}, [], []
    unread: list[str] = []
    for sheet in worksheets(stream, reading.source):
        names.append(sheet.name)
        if key_of(sheet.name) not in wanted if wanted else sheet.name == RUBRIC_SHEET:
            continue
        top = list(islice(sheet.rows, grid.HEADER_WITHIN))
        known, index = grid.find_header((record for _, record in top), reading)
        if known and reading.knows_shape(top[index][1]):
            reading.recall(top[index][1])
        found = _columns(top[index], reading) if known else set()
        has_items = bool(known and reading.takes_any_header) or not found.isdisjoint((*columns.TEXT, "item", "id"))
        if has_items and (wanted or not sheet.is_hidden):
            reading.sheet_names[top[index][0].source] = visible(sheet.name)
            rows = grid.under_header(chain(top[index:], sheet.rows), reading)
            yield rows if "language" in found else _in_language_of(sheet, rows, reading)
        elif top:
            passed_over.append(quoted(sheet.name))
            widest = max((record for _, record in top), key=lambda record: sum(map(bool, record)))
            unread = unread or [visible(str(cell)) for cell in widest if cell][:_MOST_NAMED]
    if missing := [name for key, name in wanted.items() if key not in map(key_of, names)]:
        raise MiyarError(f"{reading.source} has no sheet {quoted(missing[0])}. Its sheets are: {', '.join(names)}.")
    if passed_over:
        reading.note(
            f"Left out the sheets {', '.join(passed_over)}, which are hidden or have no question, answer or id column "
            f"in their first {grid.HEADER_WITHIN} rows. The first has the columns {', '.join(unread)}. Bring one in "
            "with --sheet NAME, or with --map HEADER=question or --map HEADER=id."
        )


def _columns(header: grid.GridRow, reading: Reading) -> set[str]:
    try:
        names = {key_of(cell): cell for cell in header[1] if isinstance(cell, str) and cell}
        # A path into a cell is no header, and can still be the question.
        paths = {column for path, column in mapped_columns(reading.flags).items() if path.partition(".")[0] in names}
        return {*columns_by_header(names.values(), reading).values(), *paths}
    except CellError as error:
        raise header[0].error(error) from None


def _in_language_of(sheet: Worksheet, rows: Rows, reading: Reading) -> Rows:
    """A sheet that is named after one of the project's languages is in that language."""
    with suppress(CellError):
        if not reading.flags.language and (tag := parse_slice(visible(sheet.name))) in reading.config.languages:
            reading.renamed[f"the name of the sheet {sheet.name}"] = "language"
            return ((place, {**cells, "language": tag}) for place, cells in rows)
    return rows
