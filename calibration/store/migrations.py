"""The schema's history. A change is a new function at the end; a released one is never edited."""

from importlib.resources import files

from sqlite_utils import Database, Migrations

migrations = Migrations("miyar")
# The number of migrations below. It is kept in the database's `user_version`.
SCHEMA_VERSION = 1


@migrations()
def first_schema(db: Database) -> None:
    db.executescript(files("calibration.store").joinpath("schema_1.sql").read_text(encoding="utf-8"))
