import gc
import itertools
import os
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from click.testing import CliRunner
from filelock import FileLock
from hypothesis import settings

from calibration import Project
from calibration.cli.main import cli
from calibration.core import clock
from calibration.store import migrations
from tests.helpers import read_jsonl, write_jsonl

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")

# As in a command: miyar makes millions of objects and few cycles.
gc.set_threshold(100_000)


@pytest.fixture(scope="session", autouse=True)
def _new_databases_skip_the_old_schemas():
    """Renaming the first schema's columns takes a tenth of a second, and the tests make thousands of databases."""
    migrate = migrations.migrate
    with closing(sqlite3.connect(":memory:")) as made:
        migrate(made, 0)
        schema = [
            sql for [sql] in made.execute("SELECT sql FROM sqlite_master WHERE name NOT LIKE 'sqlite_%' ORDER BY rowid")
        ]
    first_row = next(line for line in migrations.script_of(1).splitlines() if line.startswith("INSERT INTO project"))
    first_row = first_row.replace("project", "project (id, content, work)")

    def at_once(db, version):
        if version:
            return migrate(db, version)
        for statement in (*schema, first_row, f"PRAGMA user_version = {migrations.SCHEMA_VERSION}"):
            db.execute(statement)
        return None

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(migrations, "migrate", at_once)
        gc.freeze()
        yield


@pytest.fixture
def project(tmp_path):
    return Project.init(tmp_path / "project")


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    """Made once for all the workers, since that takes ten seconds. Tests copy it."""
    root = tmp_path_factory.getbasetemp()
    folder = (root.parent if os.environ.get("PYTEST_XDIST_WORKER") else root) / "shared-demo"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            Project.demo(folder)
    return folder


@pytest.fixture
def jsonl(tmp_path):
    """Writes rows to a new file, and gives its path."""
    numbers = itertools.count()
    return lambda rows: write_jsonl(tmp_path / f"ratings-{next(numbers)}.jsonl", rows)


@pytest.fixture
def exported(tmp_path):
    """Gives a project's export as rows."""

    def rows(project, *, todo=False):
        project.export(tmp_path / "exported.jsonl", todo=todo)
        return read_jsonl(tmp_path / "exported.jsonl")

    return rows


@pytest.fixture
def miyar(tmp_path, monkeypatch):
    """Runs the command in a scratch folder. An exception that would be a traceback fails the test."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")

    def run(*arguments, exits=0):
        result = CliRunner().invoke(cli, [str(each) for each in arguments], catch_exceptions=False)
        assert result.exit_code == exits, result.output
        return result

    return run


@pytest.fixture(scope="session")
def public_data():
    folder = os.environ.get("MIYAR_PUBLIC_DATA")
    if not folder:
        pytest.skip("set MIYAR_PUBLIC_DATA to a folder that holds a clone of nomiracl")
    return Path(folder)


@pytest.fixture
def days_pass(monkeypatch):
    def skip(days):
        earlier = clock.now
        monkeypatch.setattr(clock, "now", lambda: earlier() + timedelta(days=days))

    return skip
