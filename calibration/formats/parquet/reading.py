"""Parquet. A few bytes of it can stand for gigabytes, so a file is measured before any row is given."""

import io
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from calibration.core.errors import MiyarError, quoted
from calibration.formats.archives import damaged, megabytes
from calibration.formats.parquet.arrays import VALUE_SIZE, Sizes, converted, sizes_of
from calibration.formats.parquet.pages import Thrift, pages_of, thrift_struct
from calibration.formats.table import Place, Rows

# In bytes, unpacked. A value counts as its text and `VALUE_SIZE` more.
MOST_UNPACKED = 1_000_000_000
LARGEST_CELL = 20_000_000
LARGEST_ROW = 50_000_000
# A page is unpacked whole, and one of each column is held at a time, with two copies of its dictionary.
MOST_IN_PAGES = 200_000_000
LARGEST_FOOTER = 20_000_000
MOST_ROWS = 5_000_000
MOST_COLUMNS = 2_000
# In one row group, where a single row might hold them all.
MOST_LIST_ENTRIES = 10_000_000

_BATCH_ROWS, _BATCH_SIZE = 1024, 32_000_000
# The numbers that parquet.thrift gives to fields, and to one encoding.
_ROW_GROUPS, _ENCRYPTION, _CHUNKS, _GROUP_ROWS, _CHUNK_METADATA = 4, 8, 1, 3, 3
_ENCODINGS, _DELTA_ENCODING = 2, 7
_SPLIT = "Leave out the columns that miyar does not need, or split the file."
_REGROUP = "Shorten its longest cells, or write it with a smaller row_group_size."


def read(stream: IO[bytes], source: str) -> Rows:
    _check_signature(stream, source)
    try:
        file = _File(stream, source)
        batch_rows = file.measure()
        number = 0
        for group, rows in enumerate(batch_rows):
            for batch in file.batches(group, rows):
                for cells in converted(batch):
                    number += 1
                    yield Place(source, "row", number), cells
    except (pa.ArrowException, ArithmeticError, LookupError, OSError, RecursionError, TypeError, ValueError):
        raise damaged(source) from None


def _check_signature(stream: IO[bytes], source: str) -> None:
    stream.seek(0)
    signature = stream.read(4)
    if signature == b"PARE":
        raise MiyarError(f"{source} is encrypted. Write a copy that is not.")
    if signature != b"PAR1":
        raise MiyarError(f"{source} is not a Parquet file. Give it the ending of what it holds.")


def _check(amount: float, most: int, where: object, what: str, remedy: str = _SPLIT) -> None:
    if amount > most:
        limit = what.format(count=f"{most:,}", size=megabytes(most))
        raise MiyarError(f"{where}: {limit}, the most that miyar reads. {remedy}")


class _File:
    def __init__(self, stream: IO[bytes], source: str) -> None:
        self._stream, self._source = stream, source
        self._groups = _footer(stream, source).get(_ROW_GROUPS, [])
        self._file = self._opened()
        self._metadata = self._file.metadata
        _check(self._metadata.num_rows, MOST_ROWS, source, "it has over {count} rows")
        _check(self._metadata.num_columns, MOST_COLUMNS, source, "it has over {count} columns")
        for name, count in Counter(self._file.schema_arrow.names).items():
            if count > 1:
                raise MiyarError(f"{source}: two columns are named {quoted(name)}. Rename or remove one.")
        self._unexpanded = self._opened(metadata=self._metadata, read_dictionary=range(self._metadata.num_columns))
        self._rows_before = [0, *accumulate(group[_GROUP_ROWS] for group in self._groups)]
        self._stored_size = self._values_size = 0

    def _opened(self, **options: object) -> Any:
        return pq.ParquetFile(
            self._stream,
            buffer_size=2**16,
            pre_buffer=False,
            page_checksum_verification=True,
            arrow_extensions_enabled=False,
            **options,
        )

    def batches(self, group: int, rows: int) -> Iterator[Any]:
        yield from self._file.iter_batches(rows, row_groups=[group], use_threads=False)

    def measure(self) -> list[int]:
        """Refuses a file past the limits. Gives the number of rows to unpack at once, in each row group."""
        batch_rows = [self._safe_batch_rows(group) for group in range(self._metadata.num_row_groups)]
        number = total = 0
        for group, rows in enumerate(batch_rows):
            for batch in self.batches(group, rows):
                batch.validate(full=True)
                sizes = np.zeros(len(batch), np.int64)
                for name, column in zip(batch.schema.names, batch.columns, strict=True):
                    sizes += self._checked_cells(column, name, number)
                place = Place(self._source, "row", number + int(sizes.argmax()) + 1)
                _check(sizes.max(), LARGEST_ROW, place, "it holds over {size}", "Shorten it.")
                number, total = number + len(batch), total + int(sizes.sum())
                _check(total, MOST_UNPACKED, self._source, "it unpacks to over {size}")
        if number != self._metadata.num_rows:
            raise ValueError("rows are missing")
        return batch_rows

    def _checked_cells(self, column: Any, name: str, rows_before: int) -> Sizes:
        sizes = sizes_of(column)
        place = Place(self._source, "row", rows_before + int(sizes.argmax()) + 1)
        _check(sizes.max(), LARGEST_CELL, f"{place}, column {quoted(name)}", "it holds over {size}", "Shorten it.")
        return sizes

    def _safe_batch_rows(self, group: int) -> int:
        """From the pages' own headers, since the footer can understate what they unpack to."""
        row_group = self._groups[group]
        held = entries = 0
        row_size = 1.0
        for leaf in range(self._metadata.num_columns):
            chunk, column = row_group[_CHUNKS][leaf][_CHUNK_METADATA], self._metadata.schema.column(leaf)
            pages = list(pages_of(self._stream, chunk))
            data = [page for page in pages if page.values]
            dictionary = sum(page.size for page in pages if not page.values)
            values = sum(page.values for page in data)
            width = max(column.length, 0) if column.physical_type == "FIXED_LEN_BYTE_ARRAY" else 0
            self._stored_size += sum(page.size for page in pages)
            self._values_size += values * (width + VALUE_SIZE)
            held += 2 * dictionary + max((page.size for page in data), default=0)
            if column.max_repetition_level:
                entries += values * (1 + width // VALUE_SIZE)
            _check(max(self._stored_size, self._values_size), MOST_UNPACKED, self._source, "it unpacks to over {size}")
            _check(held, MOST_IN_PAGES, self._source, "over {size} of it would be unpacked at once", _REGROUP)
            _check(entries, MOST_LIST_ENTRIES, self._source, "a row group has over {count} entries in lists")
            # In the delta encoding each value can repeat the one before it, and so be as long as its page.
            repeats = _DELTA_ENCODING in chunk[_ENCODINGS]
            value_size = width + max((page.size / (1 if repeats else page.values) for page in data), default=0)
            row_size += value_size * values / max(row_group[_GROUP_ROWS], 1)
            _check(row_size, MOST_UNPACKED, self._source, "one row could unpack to over {size}")
            if column.physical_type == "BYTE_ARRAY" and dictionary * values > _BATCH_SIZE / self._metadata.num_columns:
                known = sum(page.dictionary_entries for page in pages)
                row_size += self._largest_dictionary_cell(group, leaf, known, max(int(_BATCH_SIZE / row_size), 1))
        return min(max(int(_BATCH_SIZE / row_size), 1), _BATCH_ROWS)

    def _largest_dictionary_cell(self, group: int, leaf: int, dictionary_entries: int, rows: int) -> int:
        """Measured on the indices, with no text written out."""
        number, largest = self._rows_before[group], 0
        for batch in self._unexpanded.reader.iter_batches(rows, [group], column_indices=[leaf], use_threads=False):
            column = batch.column(0)
            largest = max(largest, int(self._checked_cells(column, batch.schema.names[0], number).max()))
            number += len(batch)
            while column.type.num_fields:
                column = column.field(0) if pa.types.is_struct(column.type) else column.values
            # A writer gives up its dictionary when it is full. What follows is written out in full.
            if pa.types.is_dictionary(column.type) and len(column.dictionary) > dictionary_entries:
                break
        return largest


def _footer(stream: IO[bytes], source: str) -> Thrift:
    """Read here because pyarrow aborts the process when it is asked about a damaged column chunk."""
    stream.seek(-8, io.SEEK_END)
    length = int.from_bytes(stream.read(4), "little")
    if stream.read(4) != b"PAR1" or length > stream.tell():
        raise ValueError("no footer")
    _check(length, LARGEST_FOOTER, source, "its footer is over {size}", "Write it with fewer columns or row groups.")
    stream.seek(-8 - length, io.SEEK_END)
    footer = thrift_struct(io.BytesIO(stream.read(length)))
    if isinstance(footer.get(_ENCRYPTION), dict):
        raise MiyarError(f"{source} has encrypted columns. Write a copy without encryption.")
    return footer
