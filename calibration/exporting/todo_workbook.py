"""The workbook that a reviewer labels in: the open items, then the rubric."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import IO, NamedTuple

from openpyxl import Workbook
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from calibration.core.config import Cause
from calibration.core.criteria import Criterion
from calibration.core.errors import CellError, MiyarError
from calibration.core.identity import Turn
from calibration.core.languages import UNKNOWN, direction
from calibration.exporting.wrapping import CONTINUED_WIDTH, ONE_LINE, row_height, screenfuls
from calibration.formats.messages import transcript
from calibration.formats.table import Cells, columns_of
from calibration.formats.xlsx import cell_text
from calibration.formats.xlsx.tables import RUBRIC_SHEET
from calibration.formats.xlsx.writing import Look, SheetWriter, check_fits, scalar

# Widths are in characters. The texts share what the other columns leave of a laptop's screen.
_SCREEN = 178
_TEXT_SHARES = {"history": 7, "question": 3, "contexts": 9, "answer": 4, "answer_b": 4, "reference": 4}
_TO_FILL = {"value": 14, "causes": 16, "reason": 15, "reviewer": 12}
_CRITERION_WIDTH, _BOOKKEEPING_WIDTH = 14, 16
_RUBRIC_WIDTHS = (24, 44, 80)

_GOES_ON = "\n[continues on the right →]"

_RULED = Look(wraps=True, indent=1, frame="D0D5DD")
_HEADER = _RULED._replace(direction="ltr", is_bold=True, wraps=False, ink="FFFFFF", fill="344054")
_INPUT = _RULED._replace(fill="FFF8DB")
_INPUT_HEADER = _HEADER._replace(ink="000000", fill="FFD54F")
_BOOKKEEPING = _RULED._replace(direction="ltr", wraps=False, ink="667085", fill="F2F4F7")
_CUT = "D9730D"
_NOTE = Look(wraps=True)
_TITLE = Look(size=13, is_bold=True, wraps=True)

_SLOTS = {"a": "The one under answer is better.", "b": "The one under answer_b is better."}
_LONGEST_PROMPT = 250
_INSTRUCTIONS = (
    "Work down the first sheet from the top, and fill in the yellow cells. Only value is needed: pick it from the "
    "cell's list. Leave it empty if you cannot decide. Put your name under reviewer.",
    "A text with a thick orange line under it is too long for its cell, and continues in the columns on the right.",
    "Leave the header and the grey columns as they are: they tie each row to its item.",
)
_OF_CONVERSATIONS = (
    "The column history has the earlier turns of a conversation. Rate only the answer that follows them. Where a row "
    "has a history and no question or answer, rate the assistant's turns as a whole."
)


class _Column(NamedTuple):
    name: str
    width: float
    # Which piece of the text it holds, where one cell cannot show it all.
    piece: int = 0


def write(
    stream: IO[bytes], rows: Sequence[Cells], criteria: Mapping[str, Criterion], causes: Mapping[str, Cause]
) -> None:
    asked = {str(row["criterion"]): criteria[str(row["criterion"])] for row in rows}
    columns = _columns(rows, shows_criterion=len(asked) > 1)
    split_rows = [{column.name: _pieces(row, column) for column in columns} for row in rows]
    columns, headings = _with_continuations(columns, split_rows)
    check_fits(len(rows), len(columns))

    workbook = Workbook(write_only=True)
    items = SheetWriter(workbook, "Items", (column.width for column in columns))
    items.sheet.freeze_panes = "A2"
    items.sheet.auto_filter.ref = f"A1:{get_column_letter(len(columns))}{len(rows) + 1}"
    looks = (_INPUT_HEADER if column.name in _TO_FILL else _HEADER for column in columns)
    items.append(zip(headings, looks, strict=True), ONE_LINE)
    for row, split_row in zip(rows, split_rows, strict=True):
        _append_item(items, columns, row, split_row)

    rubric = _Rubric(workbook)
    letters = {column.name: get_column_letter(number) for number, column in enumerate(columns, 1) if not column.piece}
    for name, criterion in asked.items():
        values = _drop_down(rubric.add_criterion(criterion), _runs(rows, name, letters["value"]))
        values.showErrorMessage, values.error = True, "Pick a value from the list. The Rubric sheet explains each."
        values.showInputMessage, values.prompt = True, cell_text.escaped(criterion.asks)[:_LONGEST_PROMPT]
        items.sheet.data_validations.append(values)
    # A reviewer is not shown the judge, so cannot say why it erred.
    offered = {key: cause for key, cause in causes.items() if cause.stage != "judge"}
    if offered and rows:
        cells = f"{letters['causes']}2:{letters['causes']}{len(rows) + 1}"
        items.sheet.data_validations.append(_drop_down(rubric.add_causes(offered), cells))
    notices = dict.fromkeys(str(row["data_notice"]) for row in rows if row.get("data_notice"))
    of_turns = [_OF_CONVERSATIONS] if any("history" in row for row in rows) else []
    rubric.add_notes("How to fill it in", *_INSTRUCTIONS, *of_turns, *notices)
    workbook.save(stream)


def _columns(rows: Sequence[Cells], *, shows_criterion: bool) -> list[_Column]:
    present = columns_of(rows, ("language", "context_language", "criterion", "item")) or ["question", "item"]
    shares = {name: share for name, share in _TEXT_SHARES.items() if name in present}
    beside = ({"criterion": _CRITERION_WIDTH} if shows_criterion else {}) | _TO_FILL
    unit = (_SCREEN - sum(beside.values())) / max(sum(shares.values()), 1)
    widths = {name: int(share * unit) for name, share in shares.items()} | beside
    widths |= {name: _BOOKKEEPING_WIDTH for name in present if name not in widths}
    return [_Column(name, width) for name, width in widths.items()]


def _with_continuations(
    columns: list[_Column], split_rows: list[dict[str, Sequence[object]]]
) -> tuple[list[_Column], list[str]]:
    """The columns with their headings. Those that continue a text come after the cells to fill in."""
    headings, further = {}, []
    for name, *_ in columns:
        count = max((len(row[name]) for row in split_rows), default=1)
        headings[name] = cell_text.headings(name, count)
        further += [_Column(name, CONTINUED_WIDTH, piece) for piece in range(1, len(headings[name]))]
    end = 1 + max(number for number, column in enumerate(columns) if column.name in _TO_FILL)
    # A continuation must stand to the right of what it continues.
    of_texts = [column for column in further if column.name in _TEXT_SHARES]
    ordered = [*columns[:end], *of_texts, *columns[end:], *(column for column in further if column not in of_texts)]
    return ordered, [headings[column.name][column.piece] for column in ordered]


def _pieces(row: Cells, column: _Column) -> Sequence[object]:
    cell = row.get(column.name)
    if column.name == "contexts" and isinstance(cell, list | tuple):
        cell = "\n\n".join(f"{number}. {passage}" for number, passage in enumerate(cell, 1))
    if column.name == "history" and isinstance(cell, tuple):
        cell = transcript(Turn(**each) for each in cell)
    cell = scalar(cell)
    if not isinstance(cell, str):
        return [cell]
    if column.name in _TO_FILL and not cell:
        return [None]
    shown = screenfuls(cell, column.width) if column.name in _TEXT_SHARES else [cell]
    # The answers may not be added to: an import compares them with the item's.
    if column.name in ("history", "contexts"):
        shown = [*(text + _GOES_ON for text in shown[:-1]), shown[-1]]
    try:
        return [piece for text in shown for piece in cell_text.pieces(text)]
    except CellError as error:
        raise MiyarError(f"The {column.name} of {row.get('item')} cannot be written: {error}") from None


def _append_item(items: SheetWriter, columns: list[_Column], row: Cells, split: dict[str, Sequence[object]]) -> None:
    language = str(row.get("language") or UNKNOWN)
    cells, texts = [], []
    for name, width, piece in columns:
        value = split[name][piece] if piece < len(split[name]) else None
        look = _INPUT if name in _TO_FILL else _BOOKKEEPING
        if name in _TEXT_SHARES:
            written_in = str(row.get("context_language") or language) if name == "contexts" else language
            is_cut = piece + 1 < len(split[name])
            look = _RULED._replace(direction=direction(written_in), underscore=_CUT if is_cut else None)
            texts.append((value, width))
        elif name == "criterion":
            look = look._replace(wraps=True)
            texts.append((value, width))
        cells.append((value, look))
    items.append(cells, row_height(*texts))


def _runs(rows: Sequence[Cells], criterion: str, letter: str) -> str:
    """The cells of one column in the rows of a criterion."""
    ranges, first = [], 2
    for name, run in groupby(row["criterion"] for row in rows):
        after = first + len(list(run))
        if name == criterion:
            ranges.append(f"{letter}{first}:{letter}{after - 1}")
        first = after
    return " ".join(ranges)


def _drop_down(choices: str, cells: str) -> DataValidation:
    return DataValidation(type="list", formula1=choices, sqref=cells, allow_blank=True)


class _Rubric:
    """Its tables are the drop-downs' lists too: one written out in place allows no commas, and 255 characters."""

    def __init__(self, workbook: Workbook) -> None:
        self._writer = SheetWriter(workbook, RUBRIC_SHEET, _RUBRIC_WIDTHS)
        self._writer.sheet.sheet_view.showGridLines = False

    def add_criterion(self, criterion: Criterion) -> str:
        self.add_notes(f"{criterion.name}: {criterion.asks}", criterion.rubric)
        meanings = (_SLOTS if criterion.kind == "preference" else {}) | criterion.meanings
        lines = [
            (value, meanings.get(value, ""), "\n".join(criterion.examples.get(value, ()))) for value in criterion.values
        ]
        return self._add_table(("Value", "Meaning", "Examples"), lines)

    def add_causes(self, causes: Mapping[str, Cause]) -> str:
        self.add_notes(
            "Causes", "If something is wrong, you may say why. Pick one, or type several with commas between."
        )
        lines = [(key, cause.description, cause.stage) for key, cause in causes.items()]
        return self._add_table(("Cause", "Meaning", "Stage"), lines)

    def add_notes(self, title: str, *notes: str) -> None:
        width = sum(_RUBRIC_WIDTHS)
        self._add_across(title, _TITLE, row_height((title, width * 0.7)) * 1.2)
        for note in filter(None, notes):
            for piece in screenfuls(note, width):
                self._add_across(piece, _NOTE, row_height((piece, width)))

    def _add_across(self, text: str, look: Look, height: float) -> None:
        self._writer.append([(text, look)], height)
        self._writer.sheet.merged_cells.add(f"A{self._writer.row_count}:C{self._writer.row_count}")

    def _add_table(self, headings: Sequence[str], lines: Sequence[Sequence[str]]) -> str:
        """Gives the range of its first column."""
        self._writer.append(((heading, _HEADER) for heading in headings), ONE_LINE)
        first = self._writer.row_count + 1
        for line in lines:
            looks = (_RULED._replace(is_bold=True), _RULED, _RULED)
            self._writer.append(zip(line, looks, strict=True), row_height(*zip(line, _RUBRIC_WIDTHS, strict=True)))
        self._writer.append([])
        return f"{RUBRIC_SHEET}!$A${first}:$A${first + len(lines) - 1}"
