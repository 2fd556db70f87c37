"""Nothing is lost, and nothing is half there."""

import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from calibration import MiyarError, Project
from calibration.importing import storing as batches
from calibration.labelling import queue
from calibration.store import migrations
from calibration.store.frames import read_columns
from tests.helpers import label, verdict

DIE_BEFORE_COMMIT = """
import os, sys
from calibration import Project
from calibration.importing import storing
storing._commit_settings = lambda *_: os._exit(9)
Project(sys.argv[1]).import_(sys.argv[2])
"""


def sql(project, statement):
    with closing(sqlite3.connect(project.folder / "miyar.db", isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def test_a_newer_database_is_refused_untouched(project, jsonl):
    sql(project, f"PRAGMA user_version = {migrations.SCHEMA_VERSION + 1}")
    before = (project.folder / "miyar.db").read_bytes()
    for attempt in (lambda: Project(project.folder), project.report, lambda: project.import_(jsonl([verdict(1, 1)]))):
        with pytest.raises(MiyarError, match=r"newer miyar.*Upgrade"):
            attempt()
    assert (project.folder / "miyar.db").read_bytes() == before


def test_the_schema_version_counts_the_migrations(project):
    scripts = list(Path(migrations.__file__).parent.glob("schema_*.sql"))
    assert sql(project, "PRAGMA user_version") == [(len(scripts),)]


@pytest.mark.parametrize("fails", [False, True])
def test_a_later_migration_applies_whole_or_not_at_all(project, jsonl, monkeypatch, fails):
    project.import_(jsonl([verdict(1, 1), label(1, "supported")]))
    version = migrations.SCHEMA_VERSION
    script = "CREATE TABLE later (id INTEGER);\n" + "SELECT stopped;\n" * fails
    monkeypatch.setattr(migrations, "script_of", {version + 1: script}.get)
    monkeypatch.setattr(migrations, "SCHEMA_VERSION", version + 1)
    if fails:
        with pytest.raises(sqlite3.OperationalError, match="stopped"):
            project.status()
    else:
        assert project.status().labels == 1
    assert sql(project, "PRAGMA user_version") == [(version + (not fails),)]
    assert sql(project, "SELECT count(*) FROM sqlite_master WHERE name = 'later'") == [(int(not fails),)]


def test_starting_together_migrates_once(tmp_path):
    (tmp_path / "miyar.toml").touch()
    with ThreadPoolExecutor(8) as threads:
        project, *_ = threads.map(Project, [tmp_path] * 8)
    assert len(sql(project, "SELECT * FROM project")) == 1


def test_a_file_that_is_not_ours_is_left_alone(project):
    sql(project, "PRAGMA application_id = 1")
    with pytest.raises(MiyarError, match="not a miyar database"):
        project.status()
    (project.folder / "miyar.db").write_text("not a database at all, and long enough to have a header")
    with pytest.raises(MiyarError, match="copy a backup's in their place"):
        project.status()


@pytest.mark.parametrize("statement", ["UPDATE labels SET value = 'fail'", "DELETE FROM labels"])
def test_labels_are_append_only(project, jsonl, statement):
    project.import_(jsonl([label(1, "supported")]))
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        sql(project, statement)


def test_an_interrupted_import_leaves_nothing(project, jsonl, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(batches, "_commit_settings", interrupt)
    with pytest.raises(KeyboardInterrupt):
        project.import_(jsonl([verdict(1, 1), label(1, "supported")]))
    assert [sql(project, f"SELECT * FROM {table}") for table in ("items", "verdicts", "labels", "batches")] == [[]] * 4


def test_a_killed_import_is_never_seen_and_can_be_repeated(project, jsonl):
    ratings, empty = jsonl([verdict(1, 1), label(1, "supported")]), project.status()
    died = subprocess.run([sys.executable, "-c", DIE_BEFORE_COMMIT, project.folder, ratings], check=False)
    assert (died.returncode, len(sql(project, "SELECT * FROM verdicts"))) == (9, 1)
    assert (project.status(), project.report().agreement) == (empty, [])
    result = project.import_(ratings)
    assert (result.new_items, result.new_verdicts, result.new_labels) == (1, 1, 1)
    assert sql(project, "PRAGMA foreign_key_check") == []


def test_imports_at_the_same_time_all_arrive_once(project, jsonl):
    files = [
        jsonl([row for n in range(start, start + 20) for row in (verdict(n, 1), label(n, "pass"))])
        for start in (0, 10, 20, 0)
    ]
    with ThreadPoolExecutor(4) as threads:
        assert sum(result.new_labels for result in threads.map(project.import_, files)) == 40
    status = project.status()
    assert (status.items, status.verdicts, status.labels) == (40, 40, 40)


@pytest.mark.parametrize("most_merged", [1, 100])
def test_unsampled_items_are_those_that_a_draw_could_take(project, jsonl, monkeypatch, most_merged):
    monkeypatch.setattr(queue, "_MOST_MERGED", most_merged)

    def after(rows):
        imported = project.import_(jsonl(rows))
        return imported.id, project.status().unsampled.get("faithfulness", 0)

    assert after([verdict(number, 1) for number in range(10)])[1] == 10
    project.sample()
    assert after([verdict(number, 1, judge=judge) for number in range(5, 20) for judge in "jk"])[1] == 10
    assert after([label(0, "supported"), label(19, "supported"), label(50, "supported")])[1] == 9
    assert after([{"id": "no-text", "criterion": "faithfulness", "judge": "j", "value": 1}])[1] == 9
    late, count = after([verdict(number, 1, judge="late") for number in range(18, 25)])
    assert count == 14
    project.withdraw(late)
    assert (project.status().unsampled, project.status().verdicts) == ({"faithfulness": 9}, 36)


def test_kept_frames_follow_a_draw_that_another_process_made(project, jsonl):
    project.import_(jsonl([verdict(number, number % 2) for number in range(100)]))
    other = Project(project.folder)
    for draw in ({"fraction": 0.1}, {"more": 60}):
        before = project.report()
        other.sample(**draw)
        assert before != project.report() == Project(project.folder).report()


@pytest.mark.parametrize("copies", [0, 1, 11_000])
def test_a_query_s_columns_keep_their_values(copies):
    rows = [("ב\x1f", 0.123456, 2**60 - 1, 1), (None, None, -1, 0)] * copies
    kinds = {"a": ("a", "category"), "b": ("b", "number"), "c": ("c", "integer"), "d": ("d", "flag")}
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE TABLE t (a, b, c, d)")
        db.executemany("INSERT INTO t VALUES (?, ?, ?, ?)", rows)
        found = read_columns(db, "t", [], kinds).to_pylist()
    assert [tuple(row.values()) for row in found] == [(a or "", b, c, bool(d)) for a, b, c, d in rows]
