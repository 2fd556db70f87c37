"""Inspect's `.eval` archive, as records: the log's header, and then each sample."""

from collections.abc import Iterator
from typing import BinaryIO

from calibration.core.errors import CellError, MiyarError
from calibration.formats.archives import member_bytes, open_archive
from calibration.formats.cells import parse_json
from calibration.formats.containers import ZIP_START, Container
from calibration.formats.containers.json_document import check_size
from calibration.formats.limits import LARGEST_DOCUMENT, LARGEST_LOG
from calibration.formats.reading import Reading
from calibration.formats.table import Place, Rows

# A run that has not ended has only the second.
_HEADERS = ("header.json", "_journal/start.json")


def _records(stream: BinaryIO, source: str) -> Rows:
    with open_archive(stream, source, most_unpacked=LARGEST_LOG) as archive:
        names = dict.fromkeys(archive.namelist())
        header = next((name for name in _HEADERS if name in names), None)
        if header is None:
            raise MiyarError(f"{source} is a zip archive, and no Inspect log. Give a file that `inspect eval` wrote.")
        samples = [name for name in names if name.startswith("samples/") and name.endswith(".json")]
        for number, name in enumerate([header, *samples]):
            packed = member_bytes(archive, name, source, most=LARGEST_DOCUMENT)
            check_size([packed], f"{source}, {name}")
            try:
                record = parse_json(packed.decode())
            except (CellError, UnicodeError) as error:
                raise MiyarError(f"{source}, {name}: {error}") from None
            if not isinstance(record, dict):
                raise MiyarError(f"{source}, {name}: this is not a JSON object. Write the log again.")
            yield Place(source, "sample", number), record


def _tables(stream: BinaryIO, reading: Reading) -> Iterator[Rows]:

    yield _records(stream, reading.source)


CONTAINER = Container("eval", (".eval",), _tables, starts=(ZIP_START,))
