"""Rows as Parquet: in a column's own type where it has one, and otherwise as text."""

import json
from collections.abc import Sequence
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from calibration.core.errors import MiyarError
from calibration.formats.table import Cells

_ROWS_A_GROUP = 5_000
_NATIVE = {str: pa.string(), bool: pa.bool_(), int: pa.int64(), float: pa.float64()}


def write(stream: IO[bytes], columns: list[str], rows: Sequence[Cells]) -> None:
    native = {column: _native_type([row.get(column) for row in rows]) for column in columns}
    try:
        schema = pa.schema([(column, kind or pa.string()) for column, kind in native.items()])
        # pyarrow weighs a page only between batches, so small batches keep long text from making huge pages.
        with pq.ParquetWriter(stream, schema, write_page_checksum=True, write_batch_size=64) as writer:
            for start in range(0, len(rows), _ROWS_A_GROUP):
                group = rows[start : start + _ROWS_A_GROUP]
                cells = {
                    column: [_as_text(row.get(column)) if kind is None else row.get(column) for row in group]
                    for column, kind in native.items()
                }
                writer.write_table(pa.table(cells, schema))
    except UnicodeError:
        raise MiyarError(
            "A text has half of an emoji (a lone \\ud800-\\udfff), which Parquet cannot hold. Remove it."
        ) from None


def _native_type(cells: Sequence[object], *, may_nest: bool = True) -> Any:
    """The Arrow type that holds every cell exactly, or None."""
    present = [cell for cell in cells if cell is not None]
    kinds = set(map(type, present)) or {str}
    if may_nest and kinds <= {list, tuple}:
        entries = [entry for cell in present if isinstance(cell, list | tuple) for entry in cell]
        of_entries = _native_type(entries, may_nest=False)
        return None if of_entries is None else pa.list_(of_entries)
    widest = max((abs(cell) for cell in present if isinstance(cell, int)), default=0)
    if kinds == {int, float}:
        return pa.float64() if widest <= 2**53 else None
    return _NATIVE.get(kinds.pop()) if len(kinds) == 1 and widest < 2**63 else None


def _as_text(cell: object) -> str | None:
    return cell if cell is None or isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)
