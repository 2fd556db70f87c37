"""Excel's workbooks."""

from collections.abc import Iterator, Sequence
from typing import BinaryIO

from calibration.formats.containers import Container
from calibration.formats.reading import Reading
from calibration.formats.table import Cells, Rows


def _tables(stream: BinaryIO, reading: Reading) -> Iterator[Rows]:
    from calibration.formats.xlsx.tables import tables

    return tables(stream, reading)


def _write(stream: BinaryIO, columns: list[str], rows: Sequence[Cells]) -> None:
    from calibration.formats.xlsx.writing import write

    write(stream, columns, rows)


CONTAINER = Container("xlsx", (".xlsx", ".xlsm"), _tables, _write)
