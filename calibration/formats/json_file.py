"""JSON Lines, and a JSON list of the same rows."""

import json
from collections.abc import Collection, Iterable
from itertools import chain
from typing import TextIO

from calibration.formats.cells import parse_json
from calibration.formats.table import Cells, Place, Rows
from calibration.model.errors import CellError, MiyarError

ENCODING = "utf-8"


def read(stream: TextIO, source: str, known_columns: Collection[str]) -> Rows:
    lines = ((number, line) for number, line in enumerate(stream, 1) if not line.isspace())
    for first_number, first in lines:
        if first.lstrip().startswith("["):
            yield from _read_list("\n" * (first_number - 1) + first + stream.read(), source)
            return
        for number, line in chain([(first_number, first)], lines):
            place = Place(source, "line", number)
            try:
                # Files joined with `cat` keep each one's byte-order mark.
                row = parse_json(line.strip().removeprefix("\ufeff"))
            except CellError as error:
                raise place.error(f"{error} Each line must be one whole JSON object.") from None
            yield place, _cells(row, place)


def _read_list(whole: str, source: str) -> Rows:
    try:
        rows = parse_json(whole)
    except CellError as error:
        raise MiyarError(f"{source}: {error}") from None
    for number, row in enumerate(rows if isinstance(rows, list) else [], 1):
        place = Place(source, "record", number)
        yield place, _cells(row, place)


def _cells(row: object, place: Place) -> Cells:
    if not isinstance(row, dict):
        raise place.error('this is not a JSON object. Write each rating as {"question": ..., "value": ...}.')
    return row


def write(stream: TextIO, columns: list[str], rows: Iterable[Cells]) -> None:
    for row in rows:
        ordered = {column: row[column] for column in columns if column in row}
        stream.write(json.dumps(ordered, ensure_ascii=False) + "\n")
