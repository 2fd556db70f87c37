"""JSON: a list of rows, a table as pandas writes one, another tool's results, or a row on each line."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import BinaryIO, TextIO

from calibration.core.errors import CellError, MiyarError, quoted
from calibration.formats.containers import Container
from calibration.formats.json_text import parse_json
from calibration.formats.limits import LARGEST_DOCUMENT, LONGEST_RECORD, MOST_BRACKETS, MOST_COMMAS, bounded_lines
from calibration.formats.reading import Reading
from calibration.formats.table import Cells, Place, Rows
from calibration.formats.text_files import text_rows

_CHUNK = 1 << 20


def _rows(stream: TextIO, reading: Reading) -> Rows:
    """Either kind is saved under either ending, so the first line says which this is."""
    first = next((line for line in iter(lambda: stream.readline(LONGEST_RECORD + 1), "") if not line.isspace()), "")
    is_lines = not first.lstrip().startswith("[") and first.strip() != "{"
    if is_lines and first and reading.container == "JSON":
        is_lines = False
        with suppress(CellError):
            is_lines = len(first) <= LONGEST_RECORD and isinstance(parse_json(first), dict)
    if first and not first.lstrip("\ufeff \t").startswith(("{", "[")) and any(sign in first for sign in ",;\t"):
        raise MiyarError(
            f"{reading.source} is not JSON: it starts {quoted(first.strip())}. If it is CSV, end its name in .csv."
        )
    stream.seek(0)
    return _lines(stream, reading.source) if is_lines else _document(stream, reading.source)


def _lines(stream: TextIO, source: str) -> Rows:
    for number, line in enumerate(bounded_lines(stream, source), 1):
        if line.isspace():
            continue
        place = Place(source, "line", number)
        try:
            # Files joined with `cat` keep each one's byte-order mark.
            row = parse_json(line.strip().removeprefix("\ufeff"))
        except CellError as error:
            raise place.error(f"{error} Each line must be one whole JSON object.") from None
        if number == 1 and (table := _table(row)) is not None:
            yield from _listed(table, source)
        else:
            yield place, _cells(row, place)


def _document(stream: TextIO, source: str) -> Rows:
    check_size(iter(lambda: stream.buffer.read(_CHUNK), b""), source)
    stream.seek(0)
    try:
        parsed = parse_json(stream.read())
    except CellError as error:
        raise MiyarError(f"{source}: {error}") from None
    table = parsed if isinstance(parsed, list) else _table(parsed)
    return _listed([parsed] if table is None else table, source)


def check_size(chunks: Iterable[bytes], source: str) -> None:
    """Refuses, before it is held, a document that is too large or that plainly breaks off."""
    size = commas = brackets = 0
    last = b""
    for chunk in chunks:
        size, commas, last = size + len(chunk), commas + chunk.count(b","), chunk.rstrip(b"\0 \t\r\n")[-1:] or last
        brackets += chunk.count(b"[") + chunk.count(b"{")
        if size > LARGEST_DOCUMENT or commas > MOST_COMMAS or brackets > MOST_BRACKETS:
            raise MiyarError(
                f"{source} is over the limit for one JSON document: {LARGEST_DOCUMENT // 10**6} MB, {MOST_COMMAS:,} "
                f"commas and {MOST_BRACKETS:,} opening brackets. Split it, or save JSON Lines, which has no such limit."
            )
    if size > LONGEST_RECORD and last not in b"]}":
        raise MiyarError(f"{source}: the JSON is cut off before its end. Write the file again.")


def _table(parsed: object) -> list[object] | None:
    """The rows of an object that holds a whole table, in the ways that pandas and `datasets` write one."""
    if not isinstance(parsed, dict) or len(parsed) < 2:
        return None
    header, data, parts = parsed.get("columns"), parsed.get("data"), list(parsed.values())
    if isinstance(data, list) and "schema" in parsed:
        return data
    if isinstance(data, list) and isinstance(header, list):
        fits = all(isinstance(row, list) and len(row) == len(header) for row in data)
        return [dict(zip(map(str, header), row, strict=True)) for row in data] if fits else None
    if all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts):
        if all(key.isdigit() for key in parsed):
            return list(parts)
        return [{column: cells[index] for column, cells in parsed.items()} for index in parts[0]]
    if all(isinstance(part, list) and part and len(part) == len(parts[0]) for part in parts):
        return [dict(zip(parsed, row, strict=True)) for row in zip(*parts, strict=True)]
    return None


def _listed(rows: list[object], source: str) -> Rows:
    for number, row in enumerate(rows, 1):
        place = Place(source, "record", number)
        yield place, _cells(row, place)


def _cells(row: object, place: Place) -> Cells:
    if not isinstance(row, dict):
        raise place.error('this is not a JSON object. Write each rating as {"question": ..., "value": ...}.')
    return row


def _tables(stream: BinaryIO, reading: Reading) -> Iterator[Rows]:
    yield text_rows(stream, reading, _rows)


# DeepEval has saved its results under a bare date, with no ending.
CONTAINER = Container("JSON", (".json", ""), _tables)
