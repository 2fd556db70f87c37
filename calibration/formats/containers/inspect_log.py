"""Inspect's `.eval` archive, as records: the log's header, and then each sample."""

import sys
from collections.abc import Iterator
from typing import BinaryIO

from calibration.core.errors import CellError, MiyarError
from calibration.formats.containers import Container
from calibration.formats.json_text import parse_json
from calibration.formats.limits import LARGEST_LOG, check_unpacked
from calibration.formats.reading import Reading
from calibration.formats.table import Place, Rows, unreadable

# A run that has not ended has only the second.
_HEADERS = ("header.json", "_journal/start.json")


def _tables(stream: BinaryIO, reading: Reading) -> Iterator[Rows]:
    yield _records(stream, reading.source)


def _records(stream: BinaryIO, source: str) -> Rows:
    for number, (name, text) in enumerate(_members(stream, source)):
        try:
            record = parse_json(text)
        except CellError as error:
            raise MiyarError(f"{source}, {name}: {error}") from None
        if not isinstance(record, dict):
            raise MiyarError(f"{source}, {name}: this is not a JSON object. Write the log again.")
        yield Place(source, "sample", number), record


def _members(stream: BinaryIO, source: str) -> Iterator[tuple[str, str]]:
    # Inspect compresses with Zstandard, which the standard library reads only since Python 3.14.
    if sys.version_info >= (3, 14):
        import zipfile
    else:
        from backports.zstd import zipfile

    try:
        with zipfile.ZipFile(stream) as archive:
            check_unpacked(sum(member.file_size for member in archive.infolist()), LARGEST_LOG, source)
            names = dict.fromkeys(archive.namelist())
            header = next((name for name in _HEADERS if name in names), None)
            if header is None:
                raise MiyarError(
                    f"{source} is a zip archive, but not an Inspect log. Give a file that `inspect eval` wrote."
                )
            for name in [header, *(name for name in names if name.startswith("samples/") and name.endswith(".json"))]:
                yield name, archive.read(name).decode()
    except MiyarError:
        raise
    # zipfile and its codecs have no common error for a damaged archive.
    except Exception as error:
        raise unreadable(source, "an Inspect log", error) from None


CONTAINER = Container("eval", (".eval",), _tables)
