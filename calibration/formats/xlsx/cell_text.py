"""How text is kept in a worksheet's cell: its escapes, and the columns that continue a long text."""

import re

from openpyxl.utils.escape import unescape

from calibration.core.errors import CellError

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CELL = 1_048_576, 16_384, 32_767

# Excel keeps 15 digits of a number. A longer integer is written as text, and known again by this format.
LONG_INTEGER_FORMAT = "0"
LONG_INTEGER = re.compile(r"-?[1-9][0-9]{15,3999}")

_CONTINUES = "⤷ continues: "
_LABEL_LENGTH = 40
# What a piece leaves free, for the mark and the escaped label of a heading.
_HEADING_ROOM = 400

_NOT_IN_XML = "\x00-\x08\x0b-\x1f\ufffe\uffff"
# What XML cannot hold or would change, and an underscore that could be taken for the start of an escape.
_NEEDS_ESCAPE = re.compile(f"[_{_NOT_IN_XML}](?:(?<!_)|(?=x[0-9A-Fa-f]{{1,4}}[_{_NOT_IN_XML}]))")
_HALF_AN_EMOJI = "the text has half of an emoji (a lone \\ud800-\\udfff). Remove it."


def escaped(text: str) -> str:
    # openpyxl marks outer spaces as meant only around other text.
    if text.isspace():
        return f"_x{ord(text[0]):04X}_{escaped(text[1:] + '.')[:-1]}"
    return _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    try:
        return unescape(text).encode("utf-16-le", "surrogatepass").decode("utf-16-le")
    except UnicodeError:
        raise CellError(_HALF_AN_EMOJI) from None


def pieces(text: str, room: int = EXCEL_CELL) -> list[str]:
    """Text cut so that each piece fits a cell. Escapes count in full, since openpyxl would cut them off."""
    found, start = [], 0
    while True:
        piece = text[start : start + room]
        while (length := _stored_length(piece)) > room:
            piece = piece[: len(piece) * room // length]
        found.append(piece)
        start += len(piece)
        if start == len(text):
            return found


def _stored_length(text: str) -> int:
    try:
        return len(escaped(text).encode("utf-16-le")) // 2
    except UnicodeError:
        raise CellError(_HALF_AN_EMOJI) from None


def headings(column: str, at_least: int) -> list[str]:
    """A column's name, then the headings of the columns that continue it."""
    # A name that itself starts with the mark is cut inside the mark.
    cut = 1 if column.startswith(_CONTINUES) else 0
    first, *rest = [*column[:cut], *pieces(column[cut:], EXCEL_CELL - _HEADING_ROOM)]
    rest += [""] * (at_least - 1 - len(rest))
    return [first, *(_CONTINUES + _label(first) + (piece and "\n" + piece) for piece in rest)]


def _label(heading: object) -> str:
    return " ".join(str(heading)[:_LABEL_LENGTH].split())


class Continuations:
    """Joins the columns that `headings` added, in a sheet's rows as they come. Cells are keyed by column."""

    def __init__(self) -> None:
        self._labels: dict[int, str] = {}
        self._continued: dict[int, int] = {}

    def joined(self, cells: dict[int, object]) -> list[object]:
        for column in sorted(cells.keys() - self._labels.keys() - self._continued.keys()):
            self._meet(column, cells)
        parts: dict[int, list[object]] = {}
        for column in sorted(cells.keys() & self._continued.keys()):
            first = self._continued[column]
            parts.setdefault(first, [cells.get(first, "")]).append(cells.pop(column))
        cells.update((column, "".join(map(str, texts))) for column, texts in parts.items())
        return [cells.get(column) for column in range(max(cells) + 1) if column not in self._continued]

    def _meet(self, column: int, cells: dict[int, object]) -> None:
        """Only a column's first cell can mark it, so no answer is ever taken for a mark."""
        heading = cells[column]
        is_numbered = isinstance(heading, str) and heading.startswith(_CONTINUES)
        before = [other for other in self._labels if other < column] if is_numbered else []
        if not before:
            self._labels[column] = _label(heading)
            return
        label, _, cells[column] = str(heading).removeprefix(_CONTINUES).partition("\n")
        # By name if possible, since someone may have put a column of their own in between.
        self._continued[column] = max([other for other in before if self._labels[other] == label] or before)
