"""A workbook's sheets as rows of plain cells.

The XML is streamed here because openpyxl's reader drops "x005F_" from text, gives a formula or its result
but never both, sees no merged cells when it streams, and has no bound on its memory.
"""

import posixpath
import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import IO, NamedTuple
from urllib.parse import unquote

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.cell import column_index_from_string
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from calibration.core.errors import CellError, MiyarError
from calibration.formats.archives import ZipFile, damaged, member_chunks, open_archive
from calibration.formats.table import Place
from calibration.formats.xlsx import cell_text
from calibration.formats.xlsx.elements import Element, Elements, over
from calibration.formats.xlsx.number_formats import shown_number

# In bytes. Excel keeps all of a workbook's text in one table, which has to be held in memory.
MOST_UNPACKED = 1_000_000_000
LARGEST_TEXT_TABLE = 700_000_000
LARGEST_SETTINGS = 30_000_000
# In characters. A sheet's text counts each time that a cell repeats it.
LONGEST_ROW = 50_000_000
MOST_SHEET_TEXT = 1_000_000_000
# In a sheet, with the empty cells that stand before a row's last.
MOST_CELLS = 20_000_000
MOST_MERGES = 1_000_000
# In a workbook.
MOST_DISTINCT_TEXTS = 5_000_000
MOST_SHEETS = 1_000

_TAGS_A_CELL = 6
_MERGE = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]{1,3})(\d{1,7}):([A-Z]{1,3})(\d{1,7})["']""")
_TRUE = ("1", "true")


class Worksheet(NamedTuple):
    """Rows without any value are left out, and a row ends at its last value."""

    name: str
    is_hidden: bool
    rows: Iterator[tuple[Place, list[object]]]


def worksheets(stream: IO[bytes], source: str) -> Iterator[Worksheet]:
    stream.seek(0)
    with open_archive(stream, source, most_unpacked=MOST_UNPACKED) as archive:
        try:
            workbook = _Workbook(archive, source)
        except CellError as error:
            raise MiyarError(f"{source}: {error}") from None
        except (LookupError, ValueError):
            raise damaged(source) from None
        for name, is_hidden, part in workbook.sheets:
            yield Worksheet(name, is_hidden, _Sheet(workbook, part, f"{source}, sheet {name!r}").rows())


def _about(tag: bytes, chunk: bytes) -> int:
    """How many such elements a chunk holds, without parsing it. A flood of other tags counts too."""
    named = sum(chunk.count(b"<" + tag + after) for after in (b" ", b">", b"/"))
    return max(named, chunk.count(b"<") // _TAGS_A_CELL)


class _Workbook:
    """What the sheets share: their list, the table of text, and the number formats."""

    def __init__(self, archive: ZipFile, source: str) -> None:
        self._archive, self._source = archive, source
        self._parts = {name.casefold().replace("\\", "/"): name for name in archive.namelist()}
        self.sheets: list[tuple[str, bool, str]] = []
        self._epoch, self._is_uncalculated = WINDOWS_EPOCH, False
        self._formats: list[str] = []
        # As UTF-8, since one emoji makes a string four times the size.
        self._shared, self._shared_ends = bytearray(), array("L", [0])
        self._shared_text = lru_cache(maxsize=32)(self._decoded)

        main = dict(self._links("").values()).get("officeDocument", "") if "_rels/.rels" in self._parts else ""
        links = self._links(main) if main.endswith(".xml") else {}
        if links:
            self._read_sheets(main, links)
        if not self.sheets:
            raise MiyarError(f"{source} is not an Excel workbook with a worksheet. Save it as .xlsx or CSV.")
        by_kind = dict(links.values())
        if "styles" in by_kind:
            self._read_formats(by_kind["styles"])
        if "sharedStrings" in by_kind:
            self._read_shared_text(by_kind["sharedStrings"])

    def chunks(self, part: str, most: int) -> Iterator[bytes]:
        return member_chunks(self._archive, self._parts.get(part.casefold(), part), self._source, most=most)

    def _settings(self, part: str, *wanted: str) -> Iterator[Element]:
        return Elements(wanted).of(self.chunks(part, LARGEST_SETTINGS))

    def _links(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and the name of each part that this one refers to, by its id."""
        folder, name = posixpath.split(part)
        links = {}
        for element in self._settings(posixpath.join(folder, "_rels", f"{name}.rels"), "Relationship"):
            link = element.attributes
            target = posixpath.normpath(posixpath.join("/", folder, unquote(link["Target"]))).lstrip("/")
            links[link["Id"]] = (posixpath.basename(link["Type"]), target)
        return links

    def _read_sheets(self, main: str, links: dict[str, tuple[str, str]]) -> None:
        for tag, parent, attributes, *_ in self._settings(main, "sheet", "workbookPr", "calcPr"):
            if attributes.get("date1904") in _TRUE:
                self._epoch = MAC_EPOCH
            self._is_uncalculated |= attributes.get("fullCalcOnLoad") in _TRUE
            if (tag, parent) == ("sheet", "sheets"):
                link = next((value for key, value in attributes.items() if key.endswith(":id")), "")
                kind, part = links[link] if link else ("", "")
                if kind == "worksheet":
                    is_hidden = attributes.get("state", "visible") != "visible"
                    self.sheets.append((cell_text.unescaped(attributes["name"]), is_hidden, part))
                if len(self.sheets) > MOST_SHEETS:
                    raise over(MOST_SHEETS, "worksheets")
        if len({part.casefold() for *_, part in self.sheets}) < len(self.sheets):
            raise ValueError("two sheets share a part")

    def _read_formats(self, part: str) -> None:
        codes, used = dict(BUILTIN_FORMATS), []
        for tag, parent, attributes, *_ in self._settings(part, "numFmt", "xf"):
            if (tag, parent) == ("numFmt", "numFmts"):
                codes[int(attributes["numFmtId"])] = attributes.get("formatCode", "")[:255]
            elif parent == "cellXfs":
                used.append(int(attributes.get("numFmtId", 0)))
        self._formats = [codes.get(number, "") for number in used]

    def _read_shared_text(self, part: str) -> None:
        if sum(_about(b"si", chunk) for chunk in self.chunks(part, LARGEST_TEXT_TABLE)) > MOST_DISTINCT_TEXTS:
            raise over(MOST_DISTINCT_TEXTS, "different texts")
        for element in Elements(["si"]).of(self.chunks(part, LARGEST_TEXT_TABLE)):
            self._shared += (element.text or "").encode()
            self._shared_ends.append(len(self._shared))

    def _decoded(self, index: int) -> str:
        if index < 0:
            raise IndexError(index)
        return self._shared[self._shared_ends[index] : self._shared_ends[index + 1]].decode()

    def value(self, cell: Element) -> object:
        kind, stored = cell.attributes.get("t", "n"), cell.text
        if cell.formula is not None:
            # XlsxWriter stores 0 for every formula, and asks Excel to work them out on opening.
            is_placeholder = self._is_uncalculated and stored in ("0", "")
            if is_placeholder or stored is None or (not stored and kind != "str"):
                return cell.formula
        if kind not in ("inlineStr", "str") and not stored:
            return None
        stored = stored or ""
        if kind == "b":
            return stored.strip() in _TRUE
        style = int(cell.attributes.get("s", 0))
        format_code = self._formats[style] if 0 <= style < len(self._formats) else ""
        if kind == "n":
            return shown_number(stored.strip(), format_code, self._epoch)
        text = self._shared_text(int(stored)) if kind == "s" else stored
        is_integer = format_code == cell_text.LONG_INTEGER_FORMAT and cell_text.LONG_INTEGER.fullmatch(text)
        return int(text) if is_integer else text


class _Merge(NamedTuple):
    column: int
    last_row: int
    is_wide: bool


class _Sheet:
    def __init__(self, workbook: _Workbook, part: str, source: str) -> None:
        self._workbook, self._part, self._source = workbook, part, source
        self._number = 0
        self._merges: dict[int, list[_Merge]] = defaultdict(list)
        self._filling: dict[int, tuple[int, object]] = {}

    def rows(self) -> Iterator[tuple[Place, list[object]]]:
        continuations = cell_text.Continuations()
        cell_count = text_length = 0
        try:
            self._survey()
            for cells in self._stored_rows():
                self._fill_merged(cells)
                cell_count += max(cells) + 1
                text_length += sum(len(cell) for cell in cells.values() if isinstance(cell, str))
                if cell_count > MOST_CELLS:
                    raise over(MOST_CELLS, "cells up to here, counting the empty ones within rows")
                if text_length > MOST_SHEET_TEXT:
                    raise over(MOST_SHEET_TEXT, "characters up to here")
                yield self._place(), continuations.joined(cells)
        except CellError as error:
            raise MiyarError(f"{self._place() if self._number else self._source}: {error}") from None
        except (LookupError, ValueError):
            raise damaged(self._source) from None

    def _place(self) -> Place:
        return Place(self._source, "row", self._number)

    def _survey(self) -> None:
        """A fast pass that parses nothing. Merges are listed after the rows, and so is the checksum."""
        tail, cells, merges = b"", 0, 0
        for chunk in self._workbook.chunks(self._part, MOST_UNPACKED):
            cells += _about(b"c", chunk)
            window = tail + chunk
            for found in _MERGE.finditer(window) if b"mergeCell" in window else ():
                left, top, right, bottom = found.groups()
                if found.end() > len(tail) and int(bottom) > int(top):
                    merges += 1
                    self._merges[int(top)].append(_Merge(_column(left.decode()), int(bottom), left != right))
            tail = window[-200:]
            if cells > MOST_CELLS:
                raise over(MOST_CELLS, "cells")
            if merges > MOST_MERGES:
                raise over(MOST_MERGES, "merged ranges")

    def _stored_rows(self) -> Iterator[dict[int, object]]:
        cells: dict[int, object] = {}
        column, length = -1, 0
        for element in Elements(("row", "c")).of(self._workbook.chunks(self._part, MOST_UNPACKED)):
            reference = element.attributes.get("r")
            if element.tag == "c":
                column = _column(reference) if reference else column + 1
                if column >= cell_text.EXCEL_COLUMNS:
                    raise ValueError("past the last column")
                if (value := self._workbook.value(element)) is not None:
                    cells[column] = value
                    length += len(value) if isinstance(value, str) else 0
                if length > LONGEST_ROW:
                    raise over(LONGEST_ROW, "characters")
            elif element.parent == "sheetData":
                if cells:
                    yield cells
                cells, column, length = {}, -1, 0
                self._number = int(reference) if reference else self._number + 1
        if cells:
            yield cells

    def _fill_merged(self, cells: dict[int, object]) -> None:
        self._filling = {column: fill for column, fill in self._filling.items() if fill[0] >= self._number}
        cells.update((column, value) for column, (_, value) in self._filling.items())
        for column, last_row, is_wide in self._merges.pop(self._number, ()):
            is_title = is_wide and len(cells) == 1
            if column in cells and not is_title:
                self._filling[column] = (last_row, cells[column])


def _column(reference: str) -> int:
    return column_index_from_string(reference.rstrip("0123456789")) - 1
