"""The ratings file: one row is one rating, as the rater saw it."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from calibration.core.criteria import PREFERENCE
from calibration.core.errors import CellError
from calibration.core.identity import Content, is_item_id
from calibration.core.judges import canonical_config
from calibration.core.languages import language_tag, parse_slice
from calibration.core.names import key_of, visible
from calibration.core.scale import Scale
from calibration.core.shell import shell_word
from calibration.formats import cells, columns, lists
from calibration.formats.cases import Case
from calibration.formats.conversations import ConversationReader
from calibration.formats.design import read_design
from calibration.formats.headers import IGNORE, METADATA, column_key, columns_by_header, mapped_columns, metadata_name
from calibration.formats.nesting import inner_paths
from calibration.formats.raters import RaterColumn
from calibration.formats.rating import RaterRole, Rating
from calibration.formats.reading import Reading
from calibration.formats.scores import ScoreReader
from calibration.formats.table import Cells, Place


def _error_text(cell: object) -> str | None:
    """An `error` column may hold a message, an object, or just true and false."""
    read = cells.as_written(cell)
    return None if read.word in ("false", "no", "{}", "[]") or read.number == 0 else read.text


def _repeat(cell: object) -> str:
    read = cells.value(cell)
    return read.text if read.number is None else cells.text(read.number)


# Ids, names and notes are taken whenever they are not blank: "NA" and "None" may be meant.
_NAMES = ("item", "id", "run", "case")
_TAKEN_AS_TYPED = (*_NAMES, "reason")
_READERS: dict[str, Callable[[object], object]] = {
    **dict.fromkeys(("item", "id", "case"), cells.own_id),
    **dict.fromkeys(("run", "judge_model", "judge_family", "data_notice"), cells.name),
    **dict.fromkeys(columns.GENERATORS, cells.name),
    **dict.fromkeys(columns.PASSAGE_IDS, lists.names),
    **dict.fromkeys(("reversed", "blind", "lower_is_better", "language_detected"), cells.flag),
    "language": lambda cell: parse_slice(cells.name(cell)),
    "context_language": lambda cell: language_tag(cells.name(cell)),
    "criterion": lambda cell: key_of(cells.text(cell)),
    "reason": cells.text,
    "value_scale": lambda cell: Scale.parse(cells.name(cell)),
    "threshold": cells.number,
    "created_at": cells.moment,
    "judge_config": lambda cell: canonical_config(cells.mapping(cell)),
    "error": _error_text,
    "repeat": _repeat,
    "causes": lambda cell: tuple(dict.fromkeys(key_of(cause) for cause in lists.names(cell))),
    "claims": lists.entries,
    "design": read_design,
}
_DETAILS = frozenset((*columns.GENERATORS, *columns.PASSAGE_IDS))
_BLANK = object()
_NOTHING: Cells = {}
_ONLY_TEXT = frozenset([str])
_MOST_SHARED, _MOST_PASSAGES = 1000, 8192
_TOTALS = re.compile(r"(?:totals?|sum|mean|average|avg|סה[\"״]כ|ממוצע|المجموع|المتوسط|میانگین|جمع):?")


class _Plan(NamedTuple):
    """Where the cells go, in all the rows that have the same headers. `joined` columns have several of those."""

    layout: dict[str, str]
    known: list[tuple[str, str]]
    joined: list[str]
    metadata: list[tuple[str, str]]

    @classmethod
    def of(cls, layout: dict[str, str]) -> "_Plan":
        known = [(header, column) for header, column in layout.items() if column not in (METADATA, IGNORE)]
        joined = [column for column, count in Counter(column for _, column in known).items() if count > 1]
        metadata = [(header, metadata_name(header)) for header, column in layout.items() if column == METADATA]
        return cls(layout, known, joined, metadata)


class RatingsReader:
    """Reads the cases of one table."""

    def __init__(self, reading: Reading, raters: Mapping[str, RaterColumn], scores: ScoreReader | None) -> None:
        self._reading, self._flags, self._raters, self._scores = reading, reading.flags, raters, scores
        self._conversations = ConversationReader(reading)
        self._plans: dict[tuple[object, ...], _Plan] = {}
        # Rows of one item share one `Content`, so its text is held and hashed once.
        self._contents: dict[Content, Content] = {}
        # So do the items that were given one passage.
        self._passages: dict[str, str] = {}
        self._last: tuple[dict[str, Any], Content | None] = {}, None
        self._metadata: dict[tuple[object, ...], Cells] = {}
        # In a file that names its judges, a row with no rater and no value is an item, whatever --judge says.
        self._names_a_judge = False
        self._blank_rows_of_flag_judge: list[Rating] = []

    def read(self, cases: Iterable[Case]) -> list[Rating]:
        ratings: list[Rating] = []
        for case in cases:
            try:
                ratings.extend(self._ratings(case))
            except _WrongCellError as error:
                raise case.place.error(self._with_way_in(error, case.cells)) from None
            except CellError as error:
                raise case.place.error(error) from None
        if self._names_a_judge:
            for rating in self._blank_rows_of_flag_judge:
                rating.role, rating.rater = None, ""
        return ratings

    def _with_way_in(self, error: "_WrongCellError", row: Cells) -> str:
        """The error, with the flag that reads a field of the cell, if it has any."""
        layout = columns_by_header(row, self._reading, kept=self._raters)
        header = next((header for header, column in layout.items() if column == error.column), "")
        if not (paths := inner_paths(header, row.get(header))):
            return str(error)
        flag = shell_word(f"{paths[0] if len(paths) == 1 else 'FIELD'}={error.column}")
        return f"{error} Or read one of its fields with --map {flag}. They are: {', '.join(paths[:20])}."

    def _by_column(self, row: Cells) -> tuple[Cells, Cells]:
        """The row's cells under miyar's names, and its metadata."""
        is_export = "item" in row and is_item_id(str(row["item"]))
        if (plan := self._plans.get((is_export, *row))) is None:
            layout = columns_by_header(row, self._reading, kept=self._raters, is_export=is_export)
            plan = self._plans[is_export, *row] = _Plan.of(layout)
            self._remember(layout)
        known = {column: row[header] for header, column in plan.known}
        for column in plan.joined:
            known[column] = self._joined(row, plan.layout, column)
        return known, {name: row[header] for header, name in plan.metadata if not cells.is_blank(row[header])}

    def _joined(self, row: Cells, layout: dict[str, str], column: str) -> str:
        """A key that spans several columns. Their order is that of --map, so files may have them in any."""
        by_key = {column_key(header): row[header] for header, each in layout.items() if each == column}
        parts = [_read(column, cells.own_id, by_key[key]) for key in mapped_columns(self._flags) if key in by_key]
        return " | ".join(parts) if any(parts) else ""

    def _remember(self, layout: dict[str, str]) -> None:
        self._reading.columns.update(layout.values())
        self._reading.headers.update(dict.fromkeys(layout))
        for header, column in layout.items():
            if column in (METADATA, IGNORE):
                (self._reading.ignored if column == IGNORE else self._reading.metadata)[visible(header)] = None
            elif column != column_key(header):
                self._reading.renamed[visible(header)] = column

    def _ratings(self, case: Case) -> Iterator[Rating]:
        row, metadata = self._by_column(case.cells)
        values = {key: row.pop(key, None) for key in self._raters}
        if metadata and not case.scores and all(map(cells.is_blank, (*row.values(), *values.values()))):
            self._reading.tally("Left out {} with no text, id or rating.", "row")
            return
        if _is_totals(row):
            self._reading.tally("Left out {} of totals or averages.", "row")
            return
        rating = self._rating(case.place, row, metadata)
        if case.names_its_rater:
            rating.column = case.asked
            yield self._rated(rating, row) if "reviewer" in row else rating
            return
        if self._scores:
            yield from (self._scores.rating(rating, score) for score in case.scores)
            yield from (self._scores.label(rating, override) for override in case.overrides)
        if not values and not case.scores:
            yield rating if self._scores else self._rated(rating, row)
        for key, column in self._raters.items():
            own = replace(rating, value=cells.value(values[key]), criterion=column.criterion or rating.criterion)
            own.column = key
            yield self._of_column(own, row, column) if column.role else self._rated(own, row)

    def _of_column(self, rating: Rating, row: Cells, column: RaterColumn) -> Rating:
        """With one such rater, the row or a flag may name them. Otherwise their header does."""
        role = column.role or "judge"
        alone = len({each.name for each in self._raters.values() if each.role == role}) == 1
        named = (cells.name(row.get(role)) or getattr(self._flags, role)) if alone else None
        rating.role, rating.rater, rating.is_of_column = role, named or column.name, True
        # Beside a score, such a column may well be someone's note on the judge's mistake.
        if rating.error and not rating.value.is_missing:
            rating.metadata, rating.error = {**rating.metadata, "own_error": rating.error}, None
        rating.reason = rating.reason if alone and role == self._whose_reason else None
        return rating

    @cached_property
    def _whose_reason(self) -> RaterRole:
        """Beside both sides' columns, a reason is the judge's and a comment the person's."""
        roles = {each.role for each in self._raters.values()}
        headers = [header for header, column in self._reading.renamed.items() if column == "reason"]
        is_comment = any(key_of(header) not in ("explanation", "rationale", "reasoning") for header in headers)
        return "reviewer" if "judge" not in roles or (is_comment and "reviewer" in roles) else "judge"

    def _rating(self, place: Place, row: Cells, metadata: Cells) -> Rating:
        fields: dict[str, Any] = {}
        details: dict[str, object] = {}
        self._conversations.sort_turns(row, metadata)
        for key, cell in row.items():
            if key in _READERS:
                read = _remembered_field(key, cell) if type(cell) is str and len(cell) < 200 else _field(key, cell)
                if read is not _BLANK:
                    (details if key in _DETAILS else fields)[key] = read
        content = self._content(row, fields.get("criterion", self._flags.criterion))
        return Rating(
            place,
            content,
            cells.value(row.get("value")),
            details=details or _NOTHING,
            metadata=self._shared(metadata),
            **fields,
        )

    def _shared(self, metadata: Cells) -> Cells:
        """One dictionary for all the rows that have the same few words there."""
        if len(self._metadata) > _MOST_SHARED or not _ONLY_TEXT.issuperset(map(type, metadata.values())):
            return metadata
        return self._metadata.setdefault(tuple(metadata.items()), metadata)

    def _content(self, row: Mapping[str, object], criterion: str | None) -> Content | None:
        given: dict[str, Any] = {}
        for key in columns.TEXT:
            if key in row and not cells.is_blank(cell := row[key]):
                given[key] = _read(key, _TEXT_READERS.get(key, cells.text), cell)
        if not any(given.values()):
            return None
        if criterion == PREFERENCE and "answer_b" in row:
            given.setdefault("answer_b", "")
        # An item's rows mostly stand together, and text is quicker to compare than to look up.
        if given != self._last[0]:
            self._last = given, self._shared_content(given)
        return self._last[1]

    def _shared_content(self, given: dict[str, Any]) -> Content:
        if passages := given.get("contexts"):
            if len(self._passages) > _MOST_PASSAGES:
                self._passages.clear()
            given["contexts"] = tuple(map(self._passages.setdefault, passages, passages))
        content = Content(**given)
        if content.contexts and content.contexts[-1].endswith(lists.CUT_OFF) and content not in self._contents:
            self._reading.tally(
                "Excel cut the passages of {} short. To keep them whole, save the results as JSON Lines.", "item"
            )
        return self._contents.setdefault(content, content)

    def _rated(self, rating: Rating, row: Cells) -> Rating:
        rating.role, rating.rater = self._rater(rating, row)
        if rating.role == "judge" and rating.error and not rating.value.is_missing and rating.value.number != 0:
            self._reading.tally(
                "Counted {} as unscored in spite of a value, since the column `error` is filled in.", "verdict"
            )
        return rating

    def _rater(self, rating: Rating, row: Cells) -> tuple[RaterRole | None, str]:
        judge = sys.intern(_read("judge", cells.name, row["judge"])) if "judge" in row else ""
        reviewer = _read("reviewer", cells.name, row["reviewer"]) if "reviewer" in row else ""
        if judge and reviewer:
            judge, reviewer = ("" if cells.is_missing(rater) else rater for rater in (judge, reviewer))
        if judge and reviewer:
            raise CellError("this row names both a judge and a reviewer. Give each rating a row of its own.")
        if judge or reviewer:
            self._names_a_judge |= bool(judge)
            return ("judge", judge) if judge else ("reviewer", reviewer)
        # Only people's rows say whether they are blind, so a --todo sheet is never taken for verdicts.
        if self._flags.judge and rating.blind is None and not ("reviewer" in row and self._flags.reviewer):
            if self._flags.reviewer and "judge" not in row:
                raise CellError(
                    "this row does not say who rated it, and both --judge and --reviewer are given. Give only one of "
                    "them."
                )
            if rating.value.is_missing:
                self._blank_rows_of_flag_judge.append(rating)
            return "judge", self._flags.judge
        if self._flags.reviewer or (rating.blind is not None and rating.value.is_missing):
            return "reviewer", self._flags.reviewer or ""
        if not rating.value.is_missing:
            raise CellError(
                "this row has a rating, but does not say who gave it. Fill in the judge or reviewer column, or pass "
                "--reviewer NAME for people's labels or --judge NAME for verdicts."
            )
        return None, ""


def _is_totals(row: Cells) -> bool:
    """Whether a row has only a word such as "Average" where the others have their id and text."""
    if row.get("answer") or row.get("contexts"):
        return False
    given = [
        cell for key in ("item", "id", "question", "language") if (cell := row.get(key)) and not cells.is_blank(cell)
    ]
    return len(given) == 1 and isinstance(given[0], str) and bool(_TOTALS.fullmatch(column_key(given[0][:20])))


def _reference(cell: object) -> str:
    """Early Ragas has a list of references."""
    return "\n".join(lists.passages(cell)) if isinstance(cell, list) else cells.text(cell)


_TEXT_READERS: dict[str, Callable[[object], object]] = {
    "contexts": lists.passages,
    "reference": _reference,
    "history": lambda turns: turns,
}


def _field(column: str, cell: object) -> object:
    is_blank = cells.is_blank(cell) if column in _TAKEN_AS_TYPED else cells.is_missing(cell)
    return _BLANK if is_blank else _read(column, _READERS[column], cell)


# Most rows repeat the language, judge and settings of those before them.
_remembered_field = lru_cache(maxsize=1024)(_field)


def _read(column: str, reader: Callable[[object], Any], cell: object) -> Any:
    try:
        return reader(cell)
    except CellError as error:
        raise _WrongCellError(column, error) from None


class _WrongCellError(CellError):
    def __init__(self, column: str, cause: CellError) -> None:
        super().__init__(f"in the column {column}, {cause}")
        self.column = column
