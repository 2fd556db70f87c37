"""Backups. Each is a project folder of its own, and appears whole or not at all."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from typing import NamedTuple

from calibration.core import clock
from calibration.core.config import CONFIG_FILE, DECISIONS_FILE
from calibration.core.errors import MiyarError, unwritable

BACKUPS_FOLDER = "miyar-backups"


class Backup(NamedTuple):
    """A backup being written in `draft`, which becomes `folder` once it is whole."""

    folder: Path
    draft: Path

    def copy(self, db: sqlite3.Connection, database: Path) -> None:
        """Copy the project's files. `db` is in a transaction, so no decision can come between two of them."""
        try:
            with closing(sqlite3.connect(self.draft / database.name)) as copy:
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
        with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder.parent) as scratch:
            (draft := Path(scratch, "backup")).mkdir()
            yield Backup(folder, draft)
            draft.rename(folder)
    except OSError as error:
        raise unwritable(folder, error.strerror) from None


def newest(database: Path) -> Path | None:
    return max(database.parent.glob(f"{BACKUPS_FOLDER}/[0-9]*/{database.name}"), default=None)


def how_to_restore(database: Path) -> str:
    source = f"{found}, the newest backup," if (found := newest(database)) else "a backup's"
    return f"Stop miyar, move {database.name} and any {database.name}-journal away, and copy {source} in their place."


def _dated_folder(parent: Path) -> Path:
    name = f"{clock.now():%Y-%m-%d-%H%M%S}"
    return next(each for number in count(1) if not (each := parent / f"{name}-{number}").exists())
