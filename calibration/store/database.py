"""Connections and transactions."""

import sqlite3
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from queue import Empty, SimpleQueue

from filelock import FileLock
from sqlite_utils import Database

from calibration.model.errors import MiyarError
from calibration.store import migrations

__all__ = ["DATABASE_FILE", "Database", "Store"]

DATABASE_FILE = "miyar.db"
_APPLICATION_ID = int.from_bytes(b"miyr")
_BUSY_SECONDS = 60

_REMEDIES = {
    sqlite3.SQLITE_BUSY: "Another program has held it for a minute. Close that program and try again.",
    sqlite3.SQLITE_FULL: "Free some disk space and try again.",
    sqlite3.SQLITE_READONLY: "Make the file and its folder writable.",
    sqlite3.SQLITE_CANTOPEN: "Make the file and its folder writable.",
    sqlite3.SQLITE_IOERR: "Check the disk and try again.",
    sqlite3.SQLITE_NOTADB: "Restore it from a copy, or move it away to start again.",
    sqlite3.SQLITE_CORRUPT: "Restore it from a copy.",
}


class Store:
    """A project's database or, with no path, one in memory.

    Transactions that overlap have connections of their own, so threads may share a `Store`. The journal is SQLite's
    default: WAL could lose a commit before SQLite 3.51.3, and most Pythons ship an older one.
    """

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._in_memory = None if path else sqlite3.connect(":memory:", isolation_level=None)
        # A new connection reads the whole schema first, which takes longer than most queries.
        self._idle: SimpleQueue[sqlite3.Connection] = SimpleQueue()
        weakref.finalize(self, _close_all, self._idle)
        with self._transaction("BEGIN") as db:
            is_current = self._version(db) == migrations.SCHEMA_VERSION
        if not is_current:
            self._migrate()

    def close(self) -> None:
        if self._in_memory is not None:
            self._in_memory.close()
        _close_all(self._idle)

    def reading(self) -> AbstractContextManager[Database]:
        """One consistent view. Writers wait for it, so fetch inside it, keep no cursor, and compute outside."""
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[Database]:
        # A deferred BEGIN fails at once when two readers both turn writer. This one waits its turn.
        return self._transaction("BEGIN IMMEDIATE")

    def one_long_job(self) -> AbstractContextManager[object]:
        """Lets one import or draw run at a time, without holding up reviewers."""
        return FileLock(f"{self._path}.lock") if self._path else nullcontext()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Database]:
        try:
            with self._connection() as connection:
                connection.execute("PRAGMA foreign_keys = ON")
                db = Database(connection, execute_plugins=False)
                connection.execute(begin)
                with connection:
                    self._version(db)
                    yield db
        except sqlite3.Error as error:
            remedy = _REMEDIES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
            if remedy is None:
                raise
            raise MiyarError(f"{self._path}: {error}. {remedy}") from error

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        if self._in_memory is not None:
            yield self._in_memory
            return
        try:
            connection = self._idle.get_nowait()
        except Empty:
            connection = sqlite3.connect(
                str(self._path), timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
        try:
            yield connection
        except BaseException:
            # A query that was left half read would keep its lock.
            connection.close()
            raise
        self._idle.put(connection)

    def _version(self, db: Database) -> int:
        version: int = db.execute("PRAGMA user_version").fetchone()[0]
        is_ours = db.execute("PRAGMA application_id").fetchone()[0] == _APPLICATION_ID
        if not is_ours and db.table_names():
            raise MiyarError(f"{self._path} is not a miyar database. Move it away, or use another folder.")
        if version > migrations.SCHEMA_VERSION:
            raise MiyarError(
                f"{self._path} was written by a newer miyar (schema {version}; this one reads up to "
                f"{migrations.SCHEMA_VERSION}). It has not been touched. Upgrade miyar to open it."
            )
        return version

    def _migrate(self) -> None:
        # Under the write lock, processes that start together migrate once.
        with self.writing() as db:
            migrations.migrations.apply(db)
            db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {migrations.SCHEMA_VERSION}")


def _close_all(idle: SimpleQueue[sqlite3.Connection]) -> None:
    while not idle.empty():
        idle.get().close()
