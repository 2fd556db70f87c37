"""Reads a large query into typed Arrow columns, a part at a time, so that its rows are never all Python objects."""

from collections.abc import Mapping, Sequence
from itertools import chain, islice
from typing import Literal

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from calibration.store.database import Database

# A `category` is text with few values. Only a `number` may be null, and null text becomes "".
ColumnKind = Literal["text", "category", "integer", "number", "flag"]

_TYPES = {"text": pa.large_string(), "category": pa.large_string(), "number": pa.float64()}
_ROWS_AT_ONCE = 4_000


def read_columns(
    db: Database, source: str, parameters: Sequence[object], columns: Mapping[str, tuple[str, ColumnKind]]
) -> pa.Table:
    """Run a query. `source` is all that follows FROM, and `columns` gives each one's SQL expression and kind."""
    types = [_TYPES.get(kind, pa.int64()) for _, kind in columns.values()]
    cursor = db.execute(f"SELECT {', '.join(sql for sql, _ in columns.values())} FROM {source}", parameters)
    parts: list[list[pa.Array]] = [[] for _ in columns]
    while cells := list(chain.from_iterable(islice(cursor, _ROWS_AT_ONCE))):
        for number, (own, cell_type) in enumerate(zip(parts, types, strict=True)):
            own.append(pa.array(cells[number :: len(parts)], cell_type))
    whole = map(pa.chunked_array, parts, types)
    return pa.table({name: _typed(column, columns[name][1]) for name, column in zip(columns, whole, strict=True)})


def _typed(cells: pa.ChunkedArray, kind: ColumnKind) -> pa.ChunkedArray:
    if kind == "category":
        # Grouping and sorting go by the order of the categories.
        values = cells.fill_null("").unique().sort()
        return pa.DictionaryArray.from_arrays(pc.index_in(cells.fill_null(""), values).combine_chunks(), values)
    return cells.cast(pa.bool_()) if kind == "flag" else cells


def as_frame(table: pa.Table) -> pd.DataFrame:
    return pd.DataFrame(table.to_pandas(split_blocks=True), copy=False)


def as_table(frame: pd.DataFrame) -> pa.Table:
    """In one piece, and with NaN as a number, so that `as_frame` has nothing to copy."""
    columns = {name: pa.array(cells, from_pandas=cells.dtype.kind != "f") for name, cells in frame.items()}
    return pa.table(columns).combine_chunks()
