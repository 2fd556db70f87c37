"""A workbook's sheets as rows of plain cells, read by openpyxl."""

import warnings
import zipfile
from collections.abc import Iterator
from itertools import groupby
from typing import IO, Any, NamedTuple

import openpyxl

from calibration.core.errors import CellError, MiyarError
from calibration.formats.limits import LARGEST_TABLE, check_unpacked
from calibration.formats.table import Place, plain_cell, unreadable
from calibration.formats.xlsx import cell_text
from calibration.formats.xlsx.number_formats import shown_number


class Worksheet(NamedTuple):
    """One sheet. Rows without any value are left out, and a row ends at its last value."""

    name: str
    is_hidden: bool
    rows: Iterator[tuple[Place, list[object]]]


def worksheets(stream: IO[bytes], source: str) -> Iterator[Worksheet]:
    """The workbook's sheets in order. A formula gives its stored result or, with none, its own text."""
    try:
        workbook = _load(stream, source)
    except MiyarError:
        raise
    # zipfile, the XML parser and openpyxl have no common error for a damaged workbook.
    except Exception as error:
        raise unreadable(source, "an Excel workbook", error) from None
    for sheet in workbook.worksheets:
        name = cell_text.unescaped(sheet.title)
        yield Worksheet(name, sheet.sheet_state != "visible", _rows(sheet, f"{source}, sheet {name!r}"))


def _load(stream: IO[bytes], source: str) -> Any:
    # openpyxl warns of each feature that it would drop on saving.
    with zipfile.ZipFile(stream) as archive, warnings.catch_warnings(action="ignore"):
        check_unpacked(sum(member.file_size for member in archive.infolist()), LARGEST_TABLE, source)
        workbook = openpyxl.load_workbook(stream, keep_links=False)
        if formulas := [
            cell for sheet in workbook.worksheets for cell in _stored_cells(sheet) if cell.data_type == "f"
        ]:
            # XlsxWriter stores 0 for every formula, and sets this. openpyxl reads it as set where it is absent.
            zero_is_placeholder = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
            results = openpyxl.load_workbook(stream, keep_links=False, data_only=True)
            for cell in formulas:
                result = results[cell.parent.title][cell.coordinate]
                if result.value is None and result.data_type == "str":
                    cell.value = ""
                elif result.value is not None and not (zero_is_placeholder and result.value == 0):
                    cell.value = result.value
    return workbook


def _stored_cells(sheet: Any) -> Iterator[Any]:
    """In the order of rows. `iter_rows` would create every empty cell up to a stray one in the last row or column."""
    cells = (cell for _, cell in sorted(sheet._cells.items()))
    return (cell for cell in cells if cell.value is not None or cell.data_type == "inlineStr")


def _rows(sheet: Any, source: str) -> Iterator[tuple[Place, list[object]]]:
    """A merged cell's value is repeated down the rows that it spans, unless it is a title."""
    continuations = cell_text.Continuations()
    merges = {(each.min_row, each.min_col - 1): each for each in sheet.merged_cells.ranges}
    filling: dict[int, tuple[int, object]] = {}
    for number, stored in groupby(_stored_cells(sheet), key=lambda cell: cell.row):
        place = Place(source, "row", number)
        try:
            cells = {cell.column - 1: _value(cell) for cell in stored}
        except CellError as error:
            raise place.error(error) from None
        cells |= {column: value for column, (last_row, value) in filling.items() if last_row >= number}
        for column, value in cells.items():
            if (merge := merges.get((number, column))) and not (len(cells) == 1 and merge.max_col > merge.min_col):
                filling[column] = merge.max_row, value
        yield place, continuations.joined(cells)


def _value(cell: Any) -> object:
    # An array formula is an object.
    value = "" if cell.value is None else getattr(cell.value, "text", cell.value)
    if isinstance(value, str):
        is_integer = cell.number_format == cell_text.LONG_INTEGER_FORMAT and cell_text.LONG_INTEGER.fullmatch(value)
        return int(value) if is_integer else cell_text.unescaped(value)
    if isinstance(value, int | float):
        return value if isinstance(value, bool) else shown_number(value, cell.number_format)
    return str(plain_cell(value)).removesuffix("T00:00:00")
