"""The schema's history: one SQL script for each version. A released script is never edited."""

import sqlite3
from importlib.resources import files

from calibration.core.identity import Content

# The number of scripts. A database keeps the number that it has had in its `user_version`.
SCHEMA_VERSION = 4


def script_of(version: int) -> str:
    """The SQL that takes a database to `version` from the one before."""
    return files("calibration.store").joinpath(f"schema_{version}.sql").read_text(encoding="utf-8")


def migrate(db: sqlite3.Connection, version: int) -> None:
    """Bring a database from `version` to the newest, inside the caller's transaction."""
    db.create_function("question_key_of", 1, lambda question: Content(question).question_key)
    statement = ""
    # `executescript` would commit the transaction.
    for line in "".join(map(script_of, range(version + 1, SCHEMA_VERSION + 1))).splitlines(True):
        statement += line
        if sqlite3.complete_statement(statement):
            db.execute(statement)
            statement = ""
    db.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
