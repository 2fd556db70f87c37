"""The ratings file: one row is one rating, as the rater saw it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Literal

from calibration.formats import cells, columns
from calibration.formats.design import Design, read_design
from calibration.formats.table import Cells, Place, Rows
from calibration.model.criteria import PREFERENCE
from calibration.model.errors import CellError, NoRowsError, quoted
from calibration.model.identity import Content, is_item_id
from calibration.model.judges import canonical_config
from calibration.model.languages import language_tag, parse_slice
from calibration.model.names import key_of, visible
from calibration.model.options import Flags
from calibration.model.scale import Scale

Role = Literal["judge", "reviewer"]


@dataclass(slots=True)
class Rating:
    """A row, read but not yet matched to a project. With no `role` it is an item waiting for a judge."""

    place: Place
    content: Content | None
    value: cells.Value
    role: Role | None = None
    rater: str = ""
    details: dict[str, object] = field(default_factory=dict)
    metadata: dict[str, object] = field(default_factory=dict)
    item: str | None = None
    id: str | None = None
    run: str | None = None
    case: str | None = None
    language: str | None = None
    context_language: str | None = None
    criterion: str | None = None
    reason: str | None = None
    value_scale: Scale | None = None
    threshold: cells.Value | None = None
    created_at: str | None = None
    judge_model: str | None = None
    judge_family: str | None = None
    judge_config: str | None = None
    error: str | None = None
    repeat: str | None = None
    reversed: bool = False
    causes: tuple[str, ...] = ()
    claims: tuple[object, ...] = ()
    blind: bool | None = None
    design: Design = Design()  # noqa: RUF009 - it is frozen
    data_notice: str | None = None


def _error_text(cell: object) -> str | None:
    """An `error` column may hold a message, an object, or just true and false."""
    read = cells.value(cell)
    return None if read.word in ("false", "no", "{}", "[]") or read.number == 0 else read.text


def _repeat(cell: object) -> str:
    read = cells.value(cell)
    return read.text if read.number is None else cells.text(read.number)


# Ids, names and notes are taken whenever they are not blank: "NA" and "None" may be meant.
_NAMES = ("item", "id", "run", "case")
_TAKEN_AS_TYPED = (*_NAMES, "reason")
_READERS: dict[str, Callable[[object], object]] = {
    **dict.fromkeys((*_NAMES, "judge_model", "judge_family", "data_notice"), cells.name),
    **dict.fromkeys(columns.GENERATORS, cells.name),
    **dict.fromkeys(columns.PASSAGE_IDS, cells.names),
    **dict.fromkeys(("reversed", "blind"), cells.flag),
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
    "causes": lambda cell: tuple(dict.fromkeys(key_of(cause) for cause in cells.names(cell))),
    "claims": cells.entries,
    "design": read_design,
}
_KNOWN = frozenset(columns.COLUMNS)
_column_key = lru_cache(maxsize=4096)(key_of)


def known_columns(flags: Flags) -> frozenset[str]:
    return _KNOWN.union(columns.OTHER_NAMES) | {
        key_of(column) for column in (*flags.judge_columns, *flags.reviewer_columns)
    }


class RatingsReader:
    """Reads the rows of one file or frame."""

    def __init__(self, source: str, flags: Flags) -> None:
        self._source = source
        self._flags = flags
        self._headers: dict[str, str] = {}
        # Rows of one item share one `Content`, so its text is held and hashed once.
        self._contents: dict[Content, Content] = {}
        # In a file that names its judges, a row with no rater and no value is an item, whatever --judge says.
        self._names_a_judge = False
        self._blank_rows_of_flag_judge: list[Rating] = []
        self._rater_columns: dict[str, Role] = {
            **{key_of(column): "judge" for column in flags.judge_columns},
            **{key_of(column): "reviewer" for column in flags.reviewer_columns},
        }

    def read(self, rows: Rows) -> list[Rating]:
        ratings: list[Rating] = []
        for place, row in rows:
            if all(cells.is_blank(cell) for cell in row.values()):
                continue
            try:
                ratings.extend(self._ratings(place, self._by_key(row)))
            except CellError as error:
                raise place.error(error) from None
        if self._names_a_judge:
            for rating in self._blank_rows_of_flag_judge:
                rating.role, rating.rater = None, ""
        self._check_columns(ratings)
        return ratings

    def _by_key(self, row: Cells) -> Cells:
        by_key: Cells = {}
        for header, cell in row.items():
            key = _column_key(header)
            if key in by_key:
                raise CellError(f"two columns are named {quoted(key)}. Rename or remove one.")
            by_key[key] = cell
            if key not in self._headers:
                self._headers[key] = visible(header)
        # In an export, a column of such a name is the user's metadata.
        if not is_item_id(str(by_key.get("item"))):
            for key, usual in columns.OTHER_NAMES.items():
                if key in by_key and usual not in by_key and key not in self._rater_columns:
                    by_key[usual] = by_key.pop(key)
                    self._headers.setdefault(usual, self._headers[key])
        return by_key

    def _ratings(self, place: Place, row: Cells) -> Iterator[Rating]:
        values = {key: row.pop(key, None) for key in self._rater_columns}
        rating = self._rating(place, row)
        if not values:
            rating.role, rating.rater = self._rater(rating, row)
            yield rating
        for key, role in self._rater_columns.items():
            # With one such column, the row or a flag may name the rater. Otherwise its header does.
            alone = list(self._rater_columns.values()).count(role) == 1
            named = (cells.name(row.get(role)) or getattr(self._flags, role)) if alone else None
            has_reason = alone and (role == "judge" or not self._flags.judge_columns)
            yield replace(
                rating,
                role=role,
                rater=named or self._headers.get(key, key),
                value=cells.value(values[key]),
                reason=rating.reason if has_reason else None,
            )

    def _rating(self, place: Place, row: Cells) -> Rating:
        fields: dict[str, Any] = {}
        metadata: Cells = {}
        for key, cell in row.items():
            if key in _READERS:
                if not (cells.is_blank(cell) if key in _TAKEN_AS_TYPED else cells.is_missing(cell)):
                    fields[key] = _read(key, _READERS[key], cell)
            elif key not in _KNOWN and not cells.is_blank(cell):
                metadata[self._headers[key]] = cell
        details = {key: fields.pop(key) for key in columns.GENERATORS + columns.PASSAGE_IDS if key in fields}
        content = self._content(row, fields.get("criterion", self._flags.criterion))
        return Rating(place, content, cells.value(row.get("value")), details=details, metadata=metadata, **fields)

    def _content(self, row: Mapping[str, object], criterion: str | None) -> Content | None:
        given: dict[str, Any] = {
            key: _read(key, cells.passages if key == "contexts" else cells.text, row[key])
            for key in columns.TEXT
            if not cells.is_blank(row.get(key))
        }
        if not any(given.values()):
            return None
        if criterion == PREFERENCE and "answer_b" in row:
            given.setdefault("answer_b", "")
        content = Content(**given)
        return self._contents.setdefault(content, content)

    def _rater(self, rating: Rating, row: Cells) -> tuple[Role | None, str]:
        judge, reviewer = (_read(role, cells.name, row.get(role)) for role in ("judge", "reviewer"))
        if judge and reviewer:
            judge, reviewer = ("" if cells.is_missing(rater) else rater for rater in (judge, reviewer))
        if judge and reviewer:
            raise CellError("it names both a judge and a reviewer. Give each rating a row of its own.")
        if judge or reviewer:
            self._names_a_judge |= bool(judge)
            return ("judge", judge) if judge else ("reviewer", reviewer)
        # Only people's rows say whether they are blind, so a --todo sheet is never taken for verdicts.
        if self._flags.judge and rating.blind is None and not ("reviewer" in row and self._flags.reviewer):
            if self._flags.reviewer and "judge" not in row:
                raise CellError("--judge and --reviewer could both have rated it. Give only one of them.")
            if rating.value.is_missing:
                self._blank_rows_of_flag_judge.append(rating)
            return "judge", self._flags.judge
        if self._flags.reviewer or (rating.blind is not None and rating.value.is_missing):
            return "reviewer", self._flags.reviewer or ""
        if not rating.value.is_missing:
            raise CellError(
                "it has a value, and nobody who gave it. Fill in the judge or reviewer column, "
                "or pass --reviewer NAME for people's labels or --judge NAME for verdicts."
            )
        return None, ""

    def _check_columns(self, ratings: list[Rating]) -> None:
        if not ratings:
            raise NoRowsError(f"{self._source} has no rows. Give a file with a row for each rating.")
        found = f"Its columns are: {', '.join(list(dict.fromkeys(self._headers.values()))[:20])}."
        first = ratings[0].place
        for key, role in self._rater_columns.items():
            if key not in self._headers:
                raise first.error(f"there is no column {quoted(key)} for --{role}-column. {found}")
        if self._headers.keys().isdisjoint((*columns.TEXT, "item", "id")):
            raise first.error(
                f"the file has no question, answer or item column. Add the text that was rated, or an id. {found}"
            )
        if not self._rater_columns and "value" not in self._headers and any(each.role for each in ratings):
            raise first.error(
                "the file has no value column. Name the column of ratings value, "
                f"or point to it with --judge-column or --reviewer-column. {found}"
            )
        for rating in ratings:
            if rating.content is None and not (rating.item or rating.id):
                raise rating.place.error("it has no text and no id. Fill in its question, or its item.")


def _read(column: str, reader: Callable[[object], Any], cell: object) -> Any:
    try:
        return reader(cell)
    except CellError as error:
        raise CellError(f"in the column {column}, {error}") from None
