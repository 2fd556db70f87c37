"""Moving rows into SQLite."""

import sqlite3
from contextlib import closing

from calibration.store.rows import bulk_insert


def test_a_bulk_insert_keeps_every_cell_whether_or_not_its_column_varies():
    names = ["key", "never", "always", "seldom", "mostly"]
    rows = [("a", None, True, None, False), ("b", None, True, 0.5, False), ("c", None, True, None, True)]
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE TABLE cells (batch, {', '.join(names)})")
        db.executemany(*bulk_insert("cells", 7, names, rows, "DO NOTHING"))
        assert db.execute("SELECT * FROM cells").fetchall() == [(7, *row) for row in rows]
