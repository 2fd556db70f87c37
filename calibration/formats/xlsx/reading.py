"""A workbook's sheets as rows of plain cells, read by openpyxl."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils import range_boundaries
from openpyxl.worksheet._reader import WorkSheetParser
from openpyxl.xml.constants import ARC_STYLE, SHARED_STRINGS, SHEET_MAIN_NS
from openpyxl.xml.functions import iterparse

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
    with _explaining_errors(source):
        workbook = _Workbook(stream, source)
    for sheet, path in workbook.sheets:
        name = cell_text.unescaped(sheet.name)
        yield Worksheet(name, sheet.state not in (None, "visible"), workbook.rows(path, f"{source}, sheet {name!r}"))


@contextmanager
def _explaining_errors(source: str) -> Iterator[None]:
    try:
        yield
    except MiyarError:
        raise
    # zipfile, the XML parser and openpyxl have no common error for a damaged workbook.
    except Exception as error:
        raise unreadable(source, "an Excel workbook", error) from None


class _Workbook:
    """Only the parts that hold values.

    `load_workbook` also builds every merged cell, refuses a font or a chart that it does not know, and removes "x005F_"
    from text.
    """

    def __init__(self, stream: IO[bytes], source: str) -> None:
        reader: Any = ExcelReader(stream, read_only=True, keep_links=False)
        self._archive: zipfile.ZipFile = reader.archive
        check_unpacked(sum(member.file_size for member in self._archive.infolist()), LARGEST_TABLE, source)
        reader.read_manifest()
        reader.read_workbook()
        self.sheets = [(sheet, link.target) for sheet, link in reader.parser.find_sheets() if "chart" not in link.Type]
        if not self.sheets:
            raise MiyarError(f"{source} has no sheet that miyar can read. Save it as an ordinary Excel Workbook.")
        self._epoch, strings = reader.wb.epoch, reader.package.find(SHARED_STRINGS)
        shared = self._elements(strings.PartName[1:], "si") if strings else ()
        self._strings = [(Text.from_tree(each) or Text()).content for each in shared]
        self._formats = self._number_formats() if ARC_STYLE in reader.valid_files else []
        # XlsxWriter stores 0 for every formula, and sets this. openpyxl reads it as set where it is absent.
        settings = self._elements(reader.parser.workbook_part_name, "calcPr")
        self._zero_is_placeholder = any(each.get("fullCalcOnLoad") in ("1", "true") for each in settings)

    def rows(self, path: str, source: str) -> Iterator[tuple[Place, list[object]]]:
        """A merged cell's value is repeated down the rows that it spans, unless it is a title."""
        with _explaining_errors(source):
            stored, merges = self._cells(path, source)
        continuations, filling = cell_text.Continuations(), dict[int, tuple[int, object]]()
        for number, own in stored:
            cells = {column: value for column, (last_row, value) in filling.items() if last_row >= number} | own
            for column, value in cells.items():
                last_row, last_column = merges.get((number, column), (0, 0))
                if last_row and not (len(cells) == 1 and last_column > column):
                    filling[column] = last_row, value
            yield Place(source, "row", number), continuations.joined(cells)

    def _elements(self, path: str, *tags: str) -> Iterator[Any]:
        wanted = {f"{{{SHEET_MAIN_NS}}}{tag}" for tag in tags}
        with self._archive.open(path) as part:
            for _, element in iterparse(part):
                if element.tag in wanted:
                    yield element
                    element.clear()

    def _number_formats(self) -> list[str]:
        """The format of each cell style, by its number."""
        codes, styles = dict(BUILTIN_FORMATS), []
        for element in self._elements(ARC_STYLE, "numFmts", "cellXfs"):
            if element.tag.endswith("numFmts"):
                codes |= {int(each.get("numFmtId")): each.get("formatCode") for each in element}
            else:
                styles = [int(each.get("numFmtId", 0)) for each in element]
        return [codes.get(each, "") for each in styles]

    def _cells(
        self, path: str, source: str
    ) -> tuple[list[tuple[int, dict[int, object]]], dict[tuple[int, int], tuple[int, int]]]:
        """Each row's number and values, and the last row and column of each merge by its first. Columns start at 0."""
        parser: Any = WorkSheetParser(path, self._strings, data_only=True)
        rows, merges = [], {}
        for element in self._elements(path, "row", "mergeCell"):
            if element.tag.endswith("mergeCell"):
                left, top, right, bottom = (each or 1 for each in range_boundaries(element.get("ref")))
                merges[top, left - 1] = bottom, right - 1
                continue
            number, cells = parser.parse_row(element)
            try:
                values = {cell["column"] - 1: self._value(cell, xml) for cell, xml in zip(cells, element, strict=True)}
            except CellError as error:
                raise Place(source, "row", number).error(error) from None
            if values := {column: value for column, value in values.items() if value is not None}:
                rows.append((number, values))
        return rows, merges

    def _value(self, cell: dict[str, Any], xml: Any) -> object:
        value, formula = cell["value"], xml.findtext(f"{{{SHEET_MAIN_NS}}}f")
        if value is None and cell["data_type"] in ("str", "inlineStr"):
            return ""
        if formula and (value is None or (self._zero_is_placeholder and value == 0)):
            value = f"={formula}"
        number_format = self._formats[cell["style_id"]] if cell["style_id"] in range(len(self._formats)) else ""
        if isinstance(value, str):
            is_integer = number_format == cell_text.LONG_INTEGER_FORMAT and cell_text.LONG_INTEGER.fullmatch(value)
            return int(value) if is_integer else cell_text.unescaped(value)
        if value is None or isinstance(value, bool):
            return value
        return shown_number(value, number_format, self._epoch) if isinstance(value, int | float) else plain_cell(value)
