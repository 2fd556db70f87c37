"""Where ratings come from: files, uploads and DataFrames, in miyar's own columns or as another tool wrote them."""

import io
import json
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeAlias, TypeVar

from calibration.core.config import Config
from calibration.core.errors import CellError, MiyarError
from calibration.core.progress import OnProgress, unwatched
from calibration.formats import cells, files
from calibration.formats.cases import Case
from calibration.formats.columns import COLUMN_OF, TEXT, squeezed
from calibration.formats.completeness import check_complete
from calibration.formats.headers import column_key, flagged_keys, flagged_paths
from calibration.formats.layouts import Layout
from calibration.formats.meanings import Meanings
from calibration.formats.nesting import inner_paths, with_nested
from calibration.formats.options import Flags
from calibration.formats.raters import rater_columns
from calibration.formats.rating import Rating
from calibration.formats.ratings import RatingsReader
from calibration.formats.reading import Reading
from calibration.formats.repeats import tell_rows_apart
from calibration.formats.scores import ScoreReader
from calibration.formats.table import Cells, Place, Rows
from calibration.formats.tools import in_snake_case, tool_of, tool_with_headers_retyped
from calibration.formats.twins import check_twins, numbered

if TYPE_CHECKING:
    import pandas as pd


# A BytesIO is an upload, and has a `name`.
Source: TypeAlias = "str | os.PathLike[str] | pd.DataFrame | io.BytesIO"
Row = TypeVar("Row")
_FRAME = "the DataFrame"
_ROWS_A_REPORT = 500


def read_ratings(
    sources: Sequence[Source],
    flags: Flags,
    config: Config,
    on_progress: OnProgress = unwatched,
    layouts: Mapping[str, Layout] | None = None,
) -> tuple[list[Rating], list[Reading]]:
    ratings, readings = [], []
    for source in sources:
        reading = Reading(name_of(source), flags, config, on_progress, layouts or {})
        try:
            ratings += _read(tables_of(source, reading), reading)
        except OSError as error:
            raise MiyarError(f"{reading.source} cannot be read: {error.strerror}. Check the path.") from None
        readings.append(reading)
    return ratings, readings


def name_of(source: Source) -> str:
    if isinstance(source, str | os.PathLike):
        # The name is stored and printed, and the system hands over bytes that it cannot decode as lone surrogates.
        return str(Path(source)).encode(errors="surrogateescape").decode(errors="replace")
    return str(source.name) if isinstance(source, io.BytesIO) else _FRAME


def tables_of(source: Source, reading: Reading) -> Generator[Rows, None, None]:
    if isinstance(source, str | os.PathLike):
        with Path(source).open("rb") as stream:
            yield from _watched(stream, reading)
    elif isinstance(source, io.BytesIO):
        yield from _watched(source, reading)
    else:
        reading.container = "DataFrame"
        yield _frame_rows(source, reading)


def _watched(stream: BinaryIO, reading: Reading) -> Iterator[Rows]:
    size = stream.seek(0, os.SEEK_END) or 1
    stream.seek(0)
    reading.on_progress(f"Reading {reading.source}", 0)
    return (_told(rows, reading, "Reading", lambda _: stream.tell() / size) for rows in files.tables(stream, reading))


def _told(rows: Iterable[Row], reading: Reading, step: str, share_at: Callable[[int], float]) -> Iterator[Row]:
    for count, row in enumerate(rows):
        if not count % _ROWS_A_REPORT:
            reading.on_progress(f"{step} {reading.source}", share_at(count))
        yield row


def _frame_rows(frame: "pd.DataFrame", reading: Reading) -> Rows:
    if not hasattr(frame, "columns") or not hasattr(frame, "to_json"):
        raise TypeError(f"expected a path or a pandas DataFrame, not {type(frame).__name__}")
    if levels := [name for name in frame.index.names if name and name not in frame.columns]:
        frame = frame.reset_index(levels)
    try:
        # Through JSON, numpy's numbers, arrays, dates and missing values all become plain ones.
        written = frame.to_json(
            orient="split", date_format="iso", date_unit="us", double_precision=15, default_handler=str
        )
    except (UnicodeError, OverflowError):
        raise MiyarError(f"{_FRAME} has a cell that is neither text nor a number. Decode or remove it.") from None
    table = json.loads(written)
    columns = numbered(map(str, table["columns"]), Place(_FRAME, "row", 1), reading)
    for number, row in enumerate(table["data"], 1):
        yield Place(_FRAME, "row", number), dict(zip(columns, row, strict=True))


def _read(tables: Iterable[Rows], reading: Reading) -> list[Rating]:
    ratings: list[Rating] = []
    for table in tables:
        rows = ((place, row) for place, row in unwrapped(table, reading) if not all(map(cells.is_blank, row.values())))
        for first in rows:
            try:
                ratings += _table_ratings(first, rows, reading)
            except CellError as error:
                raise first[0].error(error) from None
    check_complete(ratings, reading)
    check_twins(reading)
    tell_rows_apart(ratings, reading)
    # A judge's empty cell is a failed call, and so a verdict. A person's is no label.
    reading.has_ratings = any(
        each.role == "judge" or each.design.skipped or (each.role and not each.value.is_missing) for each in ratings
    )
    reading.has_fixed_raters = "criterion" not in reading.columns and all(
        each.is_of_column or each.metric for each in ratings if each.role
    )
    if reading.flags.values:
        meanings = Meanings(reading.flags.values)
        for rating in ratings:
            rating.meanings = meanings
            if not rating.metric:
                rating.value_scale = rating.value_scale or reading.recalled_scale
    return ratings


def unwrapped(table: Rows, reading: Reading) -> Rows:
    """The rows of a table or, where it is one object such as `{"date": ..., "rows": [...]}`, those of its list."""
    top = list(islice(table, 2))
    if len(top) == 1 and not _has_text(record := top[0][1], reading):
        lists = [
            cell
            for cell in record.values()
            if isinstance(cell, list) and cell and all(isinstance(each, dict) for each in cell)
        ]
        lists = [rows for rows in lists if _has_text(rows[0], reading) or reading.knows_shape(rows[0])] or lists
        is_table = len(lists) == 1 and "role" not in lists[0][0] and COLUMN_OF.keys().isdisjoint(map(squeezed, record))
        if is_table and tool_of(record, reading) is None:
            return ((Place(reading.source, "record", number), row) for number, row in enumerate(lists[0], 1))
    return chain(top, table)


def _has_text(row: Cells, reading: Reading) -> bool:
    named = {key.partition(".")[0] for key in flagged_keys(reading.flags)}
    return any(COLUMN_OF.get(squeezed(header)) in TEXT or column_key(header) in named for header in row)


def _table_ratings(first: tuple[Place, Cells], rest: Rows, reading: Reading) -> list[Rating]:
    reading.recall(first[1])
    reading.nested.update({header: inner_paths(header, cell) for header, cell in first[1].items()})
    if paths := flagged_paths(reading.flags):
        first, rest = (first[0], with_nested(first[1], paths)), ((at, with_nested(row, paths)) for at, row in rest)
    rows: Rows = chain([first], rest)
    flags, sample, scores, raters = reading.flags, first[1], None, {}
    # A file that plainly has one row per rating is never held whole. Nor are a tool's own records, which are nested.
    is_long = "value" in map(column_key, sample) and not flags.judge_columns and not flags.reviewer_columns
    if not is_long and not any(isinstance(cell, dict) for cell in sample.values()):
        held = list(rows)
        rows, sample = iter(held), {header: cell for _, row in reversed(held) for header, cell in row.items()}
    reading.headers.update(dict.fromkeys(first[1]))
    # A table may have been through a spreadsheet, or a warehouse that writes its headers in capitals.
    if tool := tool_with_headers_retyped(sample, reading):
        rows = ((place, in_snake_case(row)) for place, row in rows)
    cases: Iterable[Case] = (Case(place, row) for place, row in rows)
    if tool := tool or tool_of(sample, reading):
        cases = list(tool.cases(rows, reading))
        for case in cases if paths else ():
            case.cells = with_nested(case.cells, paths)
        if any(case.scores for case in cases):
            reading.tool, scores = tool.TITLE, ScoreReader(tool.TITLE, cases, reading)
    if scores or not is_long:
        all_cases = list(cases)
        raters = rater_columns([case.cells for case in all_cases], reading, has_scores=scores is not None)
        cases = _told(all_cases, reading, "Sorting out", lambda count: count / len(all_cases))
    if raters or scores:
        reading.columns.add("value")
    return RatingsReader(reading, raters, scores).read(cases)
