"""Where ratings come from: files, uploads and DataFrames, in miyar's own columns or as another tool wrote them."""

import io
import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeAlias, TypeVar

from calibration.core.config import Config
from calibration.core.errors import CellError, MiyarError, quoted
from calibration.core.progress import OnProgress, unwatched
from calibration.formats import cells, files
from calibration.formats.cases import Case
from calibration.formats.completeness import check_complete, tell_rows_apart
from calibration.formats.headers import column_key
from calibration.formats.options import Flags
from calibration.formats.raters import rater_columns
from calibration.formats.rating import Rating
from calibration.formats.ratings import RatingsReader
from calibration.formats.reading import Reading
from calibration.formats.scores import ScoreReader
from calibration.formats.table import Cells, Place, Rows
from calibration.formats.tools import tool_of

if TYPE_CHECKING:
    import pandas as pd


# A BytesIO is an upload, and has a `name`.
Source: TypeAlias = "str | os.PathLike[str] | pd.DataFrame | io.BytesIO"
Row = TypeVar("Row")
_FRAME = "the DataFrame"
_ROWS_A_REPORT = 500


def read_ratings(
    sources: Sequence[Source], flags: Flags, config: Config, on_progress: OnProgress = unwatched
) -> tuple[list[Rating], list[Reading]]:
    ratings, readings = [], []
    for source in sources:
        reading = Reading(_name(source), flags, config, on_progress)
        try:
            ratings += _read(_tables(source, reading), reading)
        except OSError as error:
            raise MiyarError(f"{reading.source} cannot be read: {error.strerror}. Check the path.") from None
        readings.append(reading)
    return ratings, readings


def _name(source: Source) -> str:
    if isinstance(source, str | os.PathLike):
        # The name is stored and printed, and the system hands over bytes that it cannot decode as lone surrogates.
        return str(Path(source)).encode(errors="surrogateescape").decode(errors="replace")
    return str(source.name) if isinstance(source, io.BytesIO) else _FRAME


def _tables(source: Source, reading: Reading) -> Iterator[Rows]:
    if isinstance(source, str | os.PathLike):
        with Path(source).open("rb") as stream:
            yield from _watched(stream, reading)
    elif isinstance(source, io.BytesIO):
        yield from _watched(source, reading)
    else:
        reading.container = "DataFrame"
        yield _frame_rows(source)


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


def _frame_rows(frame: "pd.DataFrame") -> Rows:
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
    columns = [str(column) for column in table["columns"]]
    if repeated := [column for column in columns if columns.count(column) > 1]:
        raise MiyarError(f"{_FRAME}: two columns are named {quoted(repeated[0])}. Rename or remove one.")
    for number, row in enumerate(table["data"], 1):
        yield Place(_FRAME, "row", number), dict(zip(columns, row, strict=True))


def _read(tables: Iterable[Rows], reading: Reading) -> list[Rating]:
    ratings: list[Rating] = []
    for table in tables:
        rows = ((place, row) for place, row in table if not all(map(cells.is_blank, row.values())))
        for first in rows:
            try:
                ratings += _table_ratings(first, rows, reading)
            except CellError as error:
                raise first[0].error(error) from None
    check_complete(ratings, reading)
    tell_rows_apart(ratings, reading)
    return ratings


def _table_ratings(first: tuple[Place, Cells], rest: Rows, reading: Reading) -> list[Rating]:
    rows: Rows = chain([first], rest)
    flags, sample, scores, raters = reading.flags, first[1], None, {}
    # A file that plainly has one row per rating is never held whole. Nor are a tool's own records, which are nested.
    is_long = "value" in map(column_key, sample) and not flags.judge_columns and not flags.reviewer_columns
    if not is_long and not any(isinstance(cell, dict) for cell in sample.values()):
        held = list(rows)
        rows, sample = iter(held), {header: cell for _, row in reversed(held) for header, cell in row.items()}
    reading.headers.update(dict.fromkeys(first[1]))
    cases: Iterable[Case] = (Case(place, row) for place, row in rows)
    if tool := tool_of(sample, reading):
        cases = list(tool.cases(rows, reading))
        if any(case.scores for case in cases):
            reading.tool, scores = tool.TITLE, ScoreReader(tool.TITLE, cases, reading)
    if scores or not is_long:
        all_cases = list(cases)
        raters = rater_columns([case.cells for case in all_cases], reading, has_scores=scores is not None)
        cases = _told(all_cases, reading, "Sorting out", lambda count: count / len(all_cases))
    if raters or scores:
        reading.columns.add("value")
    return RatingsReader(reading, raters, scores).read(cases)
