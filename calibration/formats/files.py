"""Picks the format by the file's ending, and opens the file."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from calibration.formats import csv_file, json_file
from calibration.formats.columns import COLUMNS
from calibration.formats.table import Cells, Rows, columns_of
from calibration.model.errors import MiyarError

_READERS: dict[str, Callable[[TextIO, str, Collection[str]], Rows]] = {
    **dict.fromkeys((".csv", ".tsv"), csv_file.read),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), json_file.read),
}
_WRITERS: dict[str, tuple[Callable[[TextIO, list[str], Iterable[Cells]], None], str]] = {
    ".csv": (csv_file.write, csv_file.ENCODING),
    ".jsonl": (json_file.write, json_file.ENCODING),
}


def read_file(path: Path, encoding: str, known_columns: Collection[str]) -> Rows:
    try:
        with path.open(encoding=encoding, newline="") as stream:
            if path.suffix.lower() not in _READERS:
                raise MiyarError(f"{path}: miyar reads {', '.join(_READERS)} files. Save it as one of those.")
            yield from _READERS[path.suffix.lower()](stream, str(path), known_columns)
    except UnicodeError:
        raise MiyarError(
            f"{path} is not {encoding.removesuffix('-sig').upper()} text. Save it as UTF-8, or name its "
            "encoding with --encoding: utf-16, cp1255 (Hebrew) or cp1256 (Arabic and Persian), for example."
        ) from None
    except OSError as error:
        raise MiyarError(f"{path} cannot be read: {error.strerror}. Check the path.") from None


def write_file(path: Path, rows: Sequence[Cells], *, empty_columns: Sequence[str]) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise MiyarError(f"{path}: miyar writes {' and '.join(_WRITERS)} files. End the name in one of those.")
    write, encoding = _WRITERS[path.suffix.lower()]
    with replacing(path, encoding) as stream:
        write(stream, columns_of(rows, COLUMNS) or list(empty_columns), rows)


@contextmanager
def replacing(path: Path, encoding: str) -> Iterator[TextIO]:
    """Write the whole file or nothing: what stood at `path` survives a failure."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("w", encoding=encoding, newline="") as stream:
            yield stream
        draft.replace(path)
    except OSError as error:
        raise MiyarError(f"{path} cannot be written: {error.strerror}. Choose another place.") from None
    finally:
        if draft.exists():
            draft.unlink()
