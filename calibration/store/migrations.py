"""The schema's history. A released step is never edited.

A change is a new function at the end, and one more in `database.SCHEMA_VERSION`.
"""

import sqlite3
from importlib.resources import files

from sqlite_utils import Database, Migrations

from calibration.core.identity import Content

migrations = Migrations("miyar")


def apply_missing(connection: sqlite3.Connection) -> None:
    migrations.apply(Database(connection, execute_plugins=False))


@migrations()
def first_schema(db: Database) -> None:
    _run_script(db, "schema_1.sql")


@migrations()
def rounds(db: Database) -> None:
    """Stored decisions become rounds when they are first read, like those that come with the decisions file."""
    db.conn.create_function("question_key_of", 1, lambda question: Content(question).question_key)
    _run_script(db, "schema_2.sql")


def _run_script(db: Database, name: str) -> None:
    statement = ""
    # `executescript` would take 40 ms to find where each ends.
    for line in files("calibration.store").joinpath(name).read_text(encoding="utf-8").splitlines(True):
        statement += line
        if sqlite3.complete_statement(statement):
            db.conn.execute(statement)
            statement = ""
