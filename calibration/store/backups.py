"""Backups. Each is a project folder of its own, and appears whole or not at all."""

import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from calibration.core import clock
from calibration.core.config import CONFIG_FILE, DECISIONS_FILE
from calibration.core.errors import MiyarError, unwritable

BACKUPS_FOLDER = "miyar-backups"
# On macOS a plain fsync leaves a commit in the drive's cache, where a power cut loses it. Elsewhere this does nothing.
FULL_FSYNC = "PRAGMA fullfsync = ON"
_UNFINISHED, _DRAFT, _LOCK = ".unfinished-", "backup", "lock"
# A backup takes its lock within this many seconds of making its folder.
_TIME_TO_LOCK = 60


class Backup(NamedTuple):
    """A backup being written in `draft`, which becomes `folder` once it is whole."""

    folder: Path
    draft: Path

    def copy(self, db: sqlite3.Connection, database: Path) -> None:
        """Copy the project's files. `db` is in a transaction, so no decision can come between two of them."""
        try:
            with closing(sqlite3.connect(self.draft / database.name)) as copy:
                copy.execute(FULL_FSYNC)
                db.backup(copy)
        except sqlite3.OperationalError as error:
            raise unwritable(self.folder, str(error)) from None
        for name in (CONFIG_FILE, DECISIONS_FILE):
            if (database.parent / name).exists():
                shutil.copyfile(database.parent / name, self.draft / name)

    def check(self, database: Path) -> None:
        """A copy of a damaged database must not pass for a backup."""
        with closing(sqlite3.connect(self.draft / database.name)) as copy:
            if copy.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
                raise MiyarError(f"{database} is damaged, so no backup was made. {how_to_restore(database)}")


@contextmanager
def new_backup(project: Path, out: Path | None) -> Iterator[Backup]:
    folder = out or _dated_folder(project / BACKUPS_FOLDER)
    if folder.exists():
        raise MiyarError(f"{folder} exists. A backup needs a new folder.")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        if out is None:
            # Backups hold users' text, and the project's folder is often in git.
            (folder.parent / ".gitignore").write_bytes(b"*\n")
        _clear_unfinished(folder.parent)
        with (
            tempfile.TemporaryDirectory(prefix=_UNFINISHED, dir=folder.parent, ignore_cleanup_errors=True) as scratch,
            _locked(Path(scratch), wait=True),
        ):
            (draft := Path(scratch, _DRAFT)).mkdir()
            yield Backup(folder, draft)
            draft.rename(folder)
    except OSError as error:
        raise unwritable(folder, error.strerror) from None


def _locked(scratch: Path, *, wait: bool) -> AbstractContextManager[object]:
    """The system frees the lock of a process that is killed."""
    from filelock import FileLock

    return FileLock(scratch / _LOCK, timeout=-1 if wait else 0)


def _clear_unfinished(parent: Path) -> None:
    """Delete what killed backups left here. One that is under way holds its lock, and stays."""
    for scratch in parent.glob(f"{_UNFINISHED}*"):
        with suppress(OSError):
            names = {each.name for each in scratch.iterdir()}
            has_begun = _DRAFT in names or time.time() - scratch.stat().st_mtime > _TIME_TO_LOCK
            if has_begun and names <= {_DRAFT, _LOCK}:
                # Windows deletes no open file, so the lock is let go first. No backup takes it twice.
                with _locked(scratch, wait=False):
                    pass
                shutil.rmtree(scratch)


def newest(database: Path) -> Path | None:
    return max(database.parent.glob(f"{BACKUPS_FOLDER}/[0-9]*/{database.name}"), default=None)


def how_to_restore(database: Path) -> str:
    source = f"{found}, the newest backup," if (found := newest(database)) else "a backup's"
    return f"Stop miyar, move {database.name} and any {database.name}-journal away, and copy {source} in their place."


def _dated_folder(parent: Path) -> Path:
    name = f"{clock.now():%Y-%m-%d-%H%M%S}"
    return next(each for number in count(1) if not (each := parent / f"{name}-{number}").exists())
