"""Reads a large query into typed Arrow columns, a part at a time, so that its rows are never all Python objects."""

from collections.abc import Mapping, Sequence
from typing import Literal

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from calibration.store.database import Database

# A `category` is text with few values. Only a `number` may be null, and null text becomes "".
ColumnKind = Literal["text", "category", "integer", "number", "flag"]

_TYPES = {"text": pa.large_string(), "category": pa.large_string(), "number": pa.float64()}
_ROWS_AT_ONCE = 20_000


def read_columns(
    db: Database, source: str, parameters: Sequence[object], columns: Mapping[str, tuple[str, ColumnKind]]
) -> pa.Table:
    """Run a query. `source` is all that follows FROM, and `columns` gives each one's SQL expression and kind."""
    row_type = pa.struct([(name, _TYPES.get(kind, pa.int64())) for name, (_, kind) in columns.items()])
    cursor = db.execute(f"SELECT {', '.join(sql for sql, _ in columns.values())} FROM {source}", parameters)
    parts = [pa.array(rows, row_type) for rows in iter(lambda: cursor.fetchmany(_ROWS_AT_ONCE), [])]
    whole = pa.chunked_array(parts, row_type).flatten()
    return pa.table({name: _typed(cells, columns[name][1]) for name, cells in zip(columns, whole, strict=True)})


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
