"""A file's bytes as text, for the containers that are text."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import BinaryIO, TextIO

from calibration.core.errors import MiyarError
from calibration.formats.reading import Reading
from calibration.formats.table import Rows


def text_rows(stream: BinaryIO, reading: Reading, read: Callable[[TextIO, Reading], Rows]) -> Rows:
    """What `read` finds in the text, in the encoding that the user named."""
    encoding = reading.flags.encoding
    try:
        with as_text(stream, encoding) as text:
            yield from read(text, reading)
    except UnicodeError as error:
        if getattr(error, "reason", "") == "unexpected end of data":
            raise MiyarError(f"{reading.source} is cut off in the middle of a letter. Save or copy it again.") from None
        raise MiyarError(
            f"{reading.source} is not {encoding.removesuffix('-sig').upper()} text. Save it as UTF-8, or name its "
            "encoding with --encoding: utf-16, cp1255 (Hebrew) or cp1256 (Arabic and Persian), for example. If it is a "
            "workbook or a Parquet file, end its name in .xlsx or .parquet. If it is compressed, unpack it."
        ) from None


@contextmanager
def as_text(stream: BinaryIO, encoding: str) -> Iterator[TextIO]:
    """The stream stays open."""
    text = io.TextIOWrapper(stream, encoding=encoding, newline="")
    try:
        yield text
    finally:
        if not stream.closed:
            text.detach()
