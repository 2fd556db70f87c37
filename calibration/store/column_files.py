"""A copy of a large project's columns, which opens at once where SQLite takes seconds to hand over its rows.

Each file is named after the version of the database that it was read from, so a stale one is never opened. Any of them
may be deleted at any time.
"""

import mmap
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

import pandas as pd
import pyarrow as pa

from calibration.core.errors import MiyarError
from calibration.core.files import replacing
from calibration.core.identity import digest
from calibration.store.database import DATABASE_FILE
from calibration.store.frames import as_frame, as_table
from calibration.store.migrations import SCHEMA_VERSION

COLUMNS_FOLDER = f"{DATABASE_FILE}.columns"
# Fewer rows are read from the database in a few hundredths of a second.
LEAST_ROWS = 20_000


class ColumnFiles:
    """The files of a project at one version of its `content`. A project in memory has no `folder`, and keeps none."""

    def __init__(self, folder: Path | None, content: int) -> None:
        self._folder = folder and folder / COLUMNS_FOLDER
        self._content = _short(_layout(), content)

    def frame(self, name: str, read: Callable[[], pd.DataFrame], version: int = 0) -> pd.DataFrame:
        """The frame that `read` gives. `version` is that of anything but the content that it depends on."""
        if self._folder is None:
            return read()
        path = self._folder / f"{self._content}-{_short(name)}-{_short(version)}.arrow"
        with suppress(OSError, ValueError):
            return _opened(path)
        frame = read()
        if len(frame) >= LEAST_ROWS:
            # A folder that is full or read-only makes the next report slower, and nothing else.
            with suppress(OSError, ValueError, MiyarError):
                self._write(path, frame)
                return _opened(path)
        return frame

    def _write(self, path: Path, frame: pd.DataFrame) -> None:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        for other in path.parent.iterdir():
            if not other.name.startswith(self._content) or other.name.startswith(path.name.rpartition("-")[0]):
                # Windows deletes no file that is open; a later write does. A writer that loses its draft reads on.
                with suppress(OSError):
                    other.unlink()
        table = as_table(frame)
        with replacing(path) as stream, pa.ipc.new_file(stream, table.schema) as writer:
            writer.write_table(table)


@cache
def _layout() -> str:
    """Another miyar may put other things in a frame."""
    return f"{metadata.version('miyar')} {SCHEMA_VERSION}"


def _opened(path: Path) -> pd.DataFrame:
    """Mapped into memory, so that a column which nothing reads takes none."""
    with path.open("rb") as stream:
        mapped = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    return as_frame(pa.ipc.open_file(pa.py_buffer(mapped)).read_all())


def _short(*parts: str | int) -> str:
    return digest("columns/1", *parts)[:16]
