"""Rows as a workbook, in which any text stays text and comes back unchanged."""

import json
import math
from collections.abc import Iterable, Sequence
from typing import IO, Any, Literal, NamedTuple

from openpyxl import Workbook
from openpyxl.cell import Cell, WriteOnlyCell
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter

from calibration.core.errors import CellError, MiyarError, quoted
from calibration.formats.table import Cells
from calibration.formats.xlsx import cell_text
from calibration.formats.xlsx.cell_text import EXCEL_COLUMNS, EXCEL_ROWS

_TEXT_FORMAT = "@"
# Older versions of Excel show longer text as ##### under the text format.
_LONGEST_IN_TEXT_FORMAT = 255
_FORMULA_STARTS = ("=", "+", "-", "@", "'")
_NARROWEST, _WIDEST, _ROWS_MEASURED = 9, 50, 200
_ALIGNMENT: dict[str, tuple[Literal["left", "right"] | None, int]] = {
    "ltr": ("left", 1),
    "rtl": ("right", 2),
    "auto": (None, 0),
}


class Look(NamedTuple):
    """How a cell is drawn. Colours are RRGGBB."""

    direction: str = "auto"
    wraps: bool = False
    indent: int = 0
    is_bold: bool = False
    size: int = 11
    ink: str = "000000"
    fill: str | None = None
    frame: str | None = None
    underscore: str | None = None


_PLAIN, _HEADER = Look(), Look(is_bold=True)


class SheetWriter:
    """Adds a sheet to a write-only workbook. Set up `sheet` before the first row."""

    def __init__(self, workbook: Workbook, title: str, widths: Iterable[float]) -> None:
        self.sheet: Any = workbook.create_sheet(title)
        self.row_count = 0
        self._cells: dict[tuple[Look, str, bool], Cell] = {}
        for number, width in enumerate(widths, 1):
            self.sheet.column_dimensions[get_column_letter(number)].width = width

    def append(self, cells: Iterable[tuple[object, Look]], height: float | None = None) -> None:
        """Each value must fit one cell, and not be a list or an object."""
        self.row_count += 1
        if height:
            self.sheet.row_dimensions[self.row_count].height = height
        # Styling a cell is slow, so one is kept for each style. openpyxl writes it before it asks for the next.
        self.sheet.append(
            None if value is None and look is _PLAIN else self._cell(value, look) for value, look in cells
        )

    def _cell(self, value: object, look: Look) -> Cell:
        stored: str | bool | None
        kind: Literal["s", "n", "b"]
        if value is None or isinstance(value, str):
            # An empty cell takes the text format too, so that what is typed into it is kept as typed.
            stored, kind = (None, "n") if value is None else (cell_text.escaped(value), "s")
            is_formula_like = bool(value and value.lstrip().startswith(_FORMULA_STARTS))
            is_short = len(value or "") <= _LONGEST_IN_TEXT_FORMAT
            style = (look, _TEXT_FORMAT if is_short or is_formula_like else "General", is_formula_like)
        elif isinstance(value, bool):
            stored, kind, style = value, "b", (look, "General", False)
        elif cell_text.LONG_INTEGER.fullmatch(str(value)):
            stored, kind, style = str(value), "s", (look, cell_text.LONG_INTEGER_FORMAT, True)
        else:
            # Given a float, openpyxl would round it to 16 digits.
            stored, kind, style = str(value), "n", (look, "General", False)
        if style not in self._cells:
            self._cells[style] = self._styled(*style)
        cell = self._cells[style]
        cell.value = stored
        cell.data_type = kind
        return cell

    def _styled(self, look: Look, number_format: str, stays_text: bool) -> Cell:
        cell = WriteOnlyCell(self.sheet)
        side, order = _ALIGNMENT[look.direction]
        cell.alignment = Alignment(
            horizontal=side, vertical="top", wrap_text=look.wraps, readingOrder=order, indent=look.indent if side else 0
        )
        # Arial has Hebrew and Arabic letters on every system.
        cell.font = Font(name="Arial", size=look.size, bold=look.is_bold, color=look.ink)
        cell.number_format, cell.quotePrefix = number_format, stays_text
        if look.fill:
            cell.fill = PatternFill("solid", fgColor=look.fill)
        if look.frame:
            line = Side("thin", look.frame)
            cell.border = Border(line, line, line, Side("thick", look.underscore) if look.underscore else line)
        return cell


def write(stream: IO[bytes], columns: list[str], rows: Sequence[Cells]) -> None:
    check_fits(len(rows), len(columns))
    headings = {column: _headings(column, rows) for column in columns}
    check_fits(len(rows), sum(map(len, headings.values())))
    workbook = Workbook(write_only=True)
    widths = (width for column in columns for width in [_width(column, rows)] * len(headings[column]))
    writer = SheetWriter(workbook, "Ratings", widths)
    writer.sheet.freeze_panes = "A2"
    writer.append((heading, _HEADER) for column in columns for heading in headings[column])
    for row in rows:
        writer.append(
            (piece, _PLAIN) for column in columns for piece in _spread(scalar(row.get(column)), len(headings[column]))
        )
    workbook.save(stream)


def check_fits(rows: int, columns: int) -> None:
    for count, most, unit in ((rows, EXCEL_ROWS - 1, "rows"), (columns, EXCEL_COLUMNS, "columns")):
        if count > most:
            raise MiyarError(
                f"There are {count:,} {unit} to write, and a worksheet holds {most:,}. Export to .parquet or .jsonl."
            )


def scalar(cell: object) -> object:
    """A list or an object as JSON. Excel has no number for NaN or infinity."""
    if isinstance(cell, list | tuple | dict):
        return json.dumps(cell, ensure_ascii=False)
    if isinstance(cell, float) and not math.isfinite(cell):
        return None if math.isnan(cell) else str(cell)
    return cell if cell is None or isinstance(cell, str | int | float) else str(cell)


def _headings(column: str, rows: Sequence[Cells]) -> list[str]:
    cells = (scalar(row.get(column)) for row in rows)
    try:
        most_pieces = max((len(cell_text.pieces(cell)) for cell in cells if isinstance(cell, str)), default=1)
        return cell_text.headings(column, most_pieces)
    except CellError as error:
        raise MiyarError(f"The column {quoted(column)} cannot be written: {error}") from None


def _spread(cell: object, columns: int) -> Sequence[object]:
    found = cell_text.pieces(cell) if columns > 1 and isinstance(cell, str) else [cell]
    return [*found, *[None] * (columns - len(found))]


def _width(column: str, rows: Sequence[Cells]) -> int:
    texts = [column, *(str(scalar(row.get(column, ""))) for row in rows[:_ROWS_MEASURED])]
    return min(max(_NARROWEST, *(len(text) * 6 // 5 + 2 for text in texts)), _WIDEST)
