"""Long queries on two cores. SQLite and Arrow work without Python's lock."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from queue import SimpleQueue
from typing import TypeVar

from calibration.store.database import Database
from calibration.store.project import versions
from calibration.store.rows import one

Found = TypeVar("Found")


def read_together(db: Database, readers: Sequence[Callable[[Database], Found]]) -> list[Found]:
    """What each reader finds, all as the open transaction of `db` sees the project."""
    # As bytes, since a path need not be text in any encoding.
    path = one(db, "SELECT CAST(file AS BLOB) FROM pragma_database_list WHERE name = 'main'")
    if not path or len(readers) < 2:
        return [read(db) for read in readers]
    idle: SimpleQueue[Database] = SimpleQueue()

    def in_turn(read: Callable[[Database], Found]) -> Found:
        own = idle.get()
        try:
            return read(own)
        finally:
            idle.put(own)

    with _same_view(db, path) as connections, ThreadPoolExecutor(len(connections)) as threads:
        for each in connections:
            idle.put(each)
        try:
            return list(threads.map(in_turn, readers))
        except BaseException:
            # After Ctrl-C nobody waits for a scan, and a connection must not be closed in the middle of one.
            for each in connections:
                each.interrupt()
            raise


@contextmanager
def _same_view(db: Database, path: bytes) -> Iterator[list[Database]]:
    """`db`, and a second connection if one can be had at once. It would wait for a writer who waits for `db`."""
    seen = versions(db)
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)) as other:
        try:
            other.execute("BEGIN")
            is_same = versions(other) == seen
        except sqlite3.OperationalError:
            is_same = False
        yield [db, other] if is_same else [db]
