"""A file's columns with a few of their cells, for someone who must say which is which."""

from contextlib import closing, suppress
from itertools import islice
from typing import NamedTuple

from calibration.core.config import Config
from calibration.core.errors import CellError, MiyarError
from calibration.formats import cells
from calibration.formats.cases import as_text
from calibration.formats.headers import column_key
from calibration.formats.nesting import field_names, with_nested
from calibration.formats.options import Flags
from calibration.formats.reading import Reading
from calibration.formats.sources import Source, name_of, tables_of, unwrapped
from calibration.formats.table import Cells
from calibration.formats.tools import ragas, tool_of, tool_with_headers_retyped

_ROWS, _SAMPLES, _MOST_COLUMNS, _LONGEST_SAMPLE = 50, 3, 40, 80


class ColumnSample(NamedTuple):
    header: str
    cells: list[str]


def sample_columns(source: Source, flags: Flags, config: Config) -> list[ColumnSample]:
    """Empty for a file that cannot be opened, and for a tool's own records, whose fields need no explaining."""
    for takes_any_header in (False, True):
        reading = Reading(name_of(source), flags, config, takes_any_header=takes_any_header)
        with suppress(MiyarError, CellError):
            if rows := _first_rows(source, reading):
                tool = tool_with_headers_retyped(rows[0], reading) or tool_of(rows[0], reading)
                return _samples(rows) if tool in (None, ragas) else []
    return []


def _first_rows(source: Source, reading: Reading) -> list[Cells]:
    with closing(tables_of(source, reading)) as tables:
        for table in tables:
            if rows := [row for _, row in islice(unwrapped(table, reading), _ROWS)]:
                return rows
    return []


def _samples(rows: list[Cells]) -> list[ColumnSample]:
    names = list(dict.fromkeys(name for row in rows for name in field_names(row)))[:_MOST_COLUMNS]
    full = [with_nested(row, [column_key(name) for name in names]) for row in rows[:_SAMPLES]]
    return [ColumnSample(name, [_shown(row.get(name, row.get(column_key(name)))) for row in full]) for name in names]


def _shown(cell: object) -> str:
    text = "" if cells.is_blank(cell) else " ".join(as_text(cell).split())
    return text if len(text) <= _LONGEST_SAMPLE else text[:_LONGEST_SAMPLE] + "…"
