"""miyar's SQL on the SQLite that is loaded. `.ci/run` also runs these on the oldest, by `tests.oldest_sqlite`."""

import ast
import re
import sqlite3
from contextlib import suppress
from pathlib import Path

import calibration
from tests.released.project import fill, stored

STATEMENT = re.compile(r"\s*(SELECT|INSERT|UPDATE|DELETE|WITH) ")


def literal_statements():
    for path in Path(calibration.__file__).parent.rglob("*.py"):
        if "execute" in (source := path.read_text(encoding="utf-8")) or "SELECT" in source:
            nodes = list(ast.walk(ast.parse(source)))
            pieces = {part for node in nodes if isinstance(node, ast.JoinedStr) for part in node.values}
            texts = (node.value for node in nodes if isinstance(node, ast.Constant) and node not in pieces)
            yield from (text for text in texts if isinstance(text, str) and STATEMENT.match(text))


def test_every_literal_statement_compiles(project):
    statements = list(literal_statements())
    assert len(statements) > 50
    with project.workspace.store.reading() as db:
        for statement in statements:
            # Its parameters are missed only once it has compiled.
            with suppress(sqlite3.ProgrammingError):
                db.execute(f"EXPLAIN {statement}").fetchall()


if sqlite3.sqlite_version_info < (3, 35):

    def test_a_project_gets_something_in_every_table(project, jsonl, tmp_path):
        """For statements that are put together as miyar runs. On a newer SQLite, the other tests cover them."""
        fill(project, jsonl)
        found = stored(project, tmp_path)
        assert all(found.values())
        assert project.backup().labels == project.status().labels
