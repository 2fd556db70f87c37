"""Parquet. A column is written in its own type where it has one, and otherwise as text."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

from calibration.core.errors import MiyarError, quoted
from calibration.formats.containers import Container
from calibration.formats.limits import LARGEST_TABLE, check_unpacked
from calibration.formats.reading import Reading
from calibration.formats.table import Cells, Place, Rows, plain_cell, unreadable

_ROWS_A_BATCH, _ROWS_A_GROUP = 128, 5_000
# An empty cell takes no room in Parquet, and some in a row.
_BYTES_A_CELL = 16
_PANDAS_INDEX = re.compile(r"__index_level_\d+__")


def _tables(stream: BinaryIO, reading: Reading) -> Iterator[Rows]:
    yield _rows(stream, reading.source)


def _rows(stream: BinaryIO, source: str) -> Rows:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(stream, page_checksum_verification=True, arrow_extensions_enabled=False)
        names = [name for name in file.schema_arrow.names if not _PANDAS_INDEX.fullmatch(name)]
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise MiyarError(f"{source}: two columns are named {quoted(repeated[0])}. Rename or remove one.")
        # The footer counts a repeated text once, so the size is taken from the batches themselves.
        size = _BYTES_A_CELL * file.metadata.num_rows * len(names)
        for batch in file.iter_batches(_ROWS_A_BATCH, use_threads=False):
            check_unpacked(size := size + sum(map(_unpacked_size, batch.columns)), LARGEST_TABLE, source)
        batches = file.iter_batches(_ROWS_A_BATCH, use_threads=False)
        for number, row in enumerate((row for each in batches for row in each.to_pylist(maps_as_pydicts="strict")), 1):
            yield Place(source, "row", number), {name: plain_cell(row[name]) for name in names}
    except (pa.ArrowException, ArithmeticError, LookupError, OSError, ValueError) as error:
        raise unreadable(source, "Parquet", error) from None


def _unpacked_size(column: Any) -> int:
    """Each batch of a categorical column carries all its categories."""
    return int((column.dictionary_decode() if hasattr(column, "dictionary") else column).nbytes)


def _write(stream: BinaryIO, columns: list[str], rows: Sequence[Cells]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    native = {column: _native_type([row.get(column) for row in rows]) for column in columns}
    try:
        schema = pa.schema([(column, kind or pa.string()) for column, kind in native.items()])
        with pq.ParquetWriter(stream, schema, write_page_checksum=True) as writer:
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
    import pyarrow as pa

    present = [cell for cell in cells if cell is not None]
    kinds = set(map(type, present)) or {str}
    if may_nest and kinds <= {list, tuple}:
        entries = [entry for cell in present if isinstance(cell, list | tuple) for entry in cell]
        of_entries = _native_type(entries, may_nest=False)
        return None if of_entries is None else pa.list_(of_entries)
    widest = max((abs(cell) for cell in present if isinstance(cell, int)), default=0)
    if kinds == {int, float}:
        return pa.float64() if widest <= 2**53 else None
    native = {str: pa.string(), bool: pa.bool_(), int: pa.int64(), float: pa.float64()}
    return native.get(kinds.pop()) if len(kinds) == 1 and widest < 2**63 else None


def _as_text(cell: object) -> str | None:
    return cell if cell is None or isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)


CONTAINER = Container("Parquet", (".parquet",), _tables, _write)
