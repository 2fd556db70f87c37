"""JSON Lines. It shares its reader with JSON, since either is saved under the other's ending."""

from collections.abc import Sequence
from typing import BinaryIO

from calibration.formats.containers import json_document
from calibration.formats.containers import json_document as containers_json_document
from calibration.formats.containers.json_document import ENCODING
from calibration.formats.table import Cells
from calibration.formats.text_files import as_text


def _write(stream: BinaryIO, columns: list[str], rows: Sequence[Cells]) -> None:
    with as_text(stream, ENCODING) as text:
        containers_json_document.write(text, columns, rows)


CONTAINER = json_document.CONTAINER._replace(name="JSON Lines", endings=(".jsonl", ".ndjson"), write=_write)
