"""Connections and transactions."""

import sqlite3
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from queue import Empty, SimpleQueue

from calibration.core.errors import MiyarError, unwritable
from calibration.store import backups, migrations

Database = sqlite3.Connection

DATABASE_FILE = "miyar.db"
_APPLICATION_ID = int.from_bytes(b"miyr")
_BUSY_SECONDS = 60
# A write that outgrows the cache shuts readers out until it commits.
_CACHE_KILOBYTES = 8_000

_REMEDIES = {
    sqlite3.SQLITE_BUSY: (
        "Another program has kept the database locked for a minute. Close that program and try again."
    ),
    sqlite3.SQLITE_FULL: "Free some disk space and try again.",
    sqlite3.SQLITE_READONLY: "Make the file and its folder writable.",
    sqlite3.SQLITE_CANTOPEN: "Make the file and its folder writable.",
    sqlite3.SQLITE_IOERR: "Check that the disk has room and is sound, and try again.",
}
_DAMAGED = (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT)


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

    @contextmanager
    def job_lock(self, kind: str = "") -> Iterator[None]:
        """Lets one job of a kind run at a time, without holding up reviewers. Imports and draws are of one kind."""
        from filelock import FileLock

        with ExitStack() as held:
            if self._path:
                try:
                    held.enter_context(FileLock(f"{self._path}{kind and '.'}{kind}.lock"))
                except OSError as error:
                    raise unwritable(self._path, error.strerror) from None
            yield

    def back_up(self, out: Path | None = None) -> Path:
        """Copy the project, as it stands at one moment, to a new folder."""
        with backups.new_backup(self._file.parent, out) as backup:
            with self.reading() as db:
                backup.copy(db, self._file)
            with self._explaining_errors():
                backup.check(self._file)
        return backup.folder

    @property
    def _file(self) -> Path:
        return self._path or Path(DATABASE_FILE)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Database]:
        with self._explaining_errors(), self._connection() as db:
            db.execute("PRAGMA foreign_keys = ON")
            db.execute(begin)
            with db:
                self._version(db)
                yield db

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            remedy = backups.how_to_restore(self._file) if code in _DAMAGED else _REMEDIES.get(code)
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
            connection.execute(backups.FULL_FSYNC)
            connection.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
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
        if not is_ours and db.execute("SELECT 1 FROM sqlite_master").fetchall():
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
            if not self._version(db) and self._path and backups.newest(self._path):
                # Its next backup would be empty too, and pass for the newest.
                raise MiyarError(
                    f"{self._path} is missing or empty, and the project has backups. "
                    f"{backups.how_to_restore(self._path)} To start afresh, move {backups.BACKUPS_FOLDER} away."
                )
            if 0 < self._version(db) < migrations.SCHEMA_VERSION:
                self.back_up()
            migrations.migrate(db, self._version(db))
            db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")


def _close_all(idle: SimpleQueue[sqlite3.Connection]) -> None:
    while not idle.empty():
        idle.get().close()
