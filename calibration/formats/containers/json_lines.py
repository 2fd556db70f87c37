"""JSON Lines. It shares its reader with JSON, since either is saved under the other's ending."""

import json
from collections.abc import Sequence
from typing import BinaryIO

from calibration.formats.containers import json_document
from calibration.formats.table import Cells, EncodedList

# Keeps the place of an `EncodedList` in a line. It is half of a character, so no text that can be written has it.
_GAP = "\ud800"


def _write(stream: BinaryIO, columns: list[str], rows: Sequence[Cells]) -> None:
    encoded: list[bytes] = []

    def leave_gap(cell: EncodedList) -> str:
        encoded.append(cell.utf8)
        return _GAP

    encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, default=leave_gap).encode
    for row in rows:
        line = encode({column: row[column] for column in columns if column in row})
        for cell in encoded:
            before, _, line = line.partition(f'"{_GAP}"')
            stream.write(before.encode() + cell)
        stream.write(f"{line}\n".encode())
        encoded.clear()


CONTAINER = json_document.CONTAINER._replace(
    name="JSON Lines", endings=(".jsonl", ".ndjson"), write=_write, takes_encoded=True
)
