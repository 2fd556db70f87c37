import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from calibration import MiyarError, Project
from calibration.labelling.session import ReviewSession
from calibration.store.backups import new_backup
from tests.helpers import cell, label, table_rows, verdict
from tests.labelling.sessions import as_judged, queue_up, work_through

OPEN_WITH_A_LATER_SCHEMA = """
import sys
from calibration import Project
from calibration.store import migrations

def script_of(version):
    print("migrated")
    return "CREATE TABLE later (id INTEGER);"

migrations.script_of = script_of
migrations.SCHEMA_VERSION += 1
print("ready", flush=True)
sys.stdin.read()
print(Project(sys.argv[1]).status().labels)
"""


def backups_of(project):
    return sorted((project.folder / "miyar-backups").glob("[!.]*"))


@pytest.mark.parametrize("remains", [b"not a database" * 100, b""], ids=["damaged", "emptied"])
def test_a_project_is_restored_as_the_message_says(miyar, project, jsonl, exported, remains):
    project.import_(jsonl([verdict(1, 1), verdict(2, 0), label(1, "supported")]), model="m", blind=True)
    project.decide("j")
    before = exported(project), project.status()
    made = json.loads(miyar("backup", "--project", project.folder, "--json").stdout)
    assert (made["verdicts"], made["labels"]) == (2, 1)
    (project.folder / "miyar.db").write_bytes(remains)
    assert str(Path(made["path"], "miyar.db")) in miyar("status", "--project", project.folder, exits=1).output
    shutil.copy(Path(made["path"], "miyar.db"), project.folder)
    assert (exported(project), project.status()) == before
    assert Path(made["path"], "miyar-decisions.json").exists()


def test_nothing_that_was_read_before_a_restore_outlives_it(project, jsonl):
    empty, outcomes = Path(project.backup().path, "miyar.db"), []
    for table in ([[60, 0], [0, 60]], [[0, 60], [60, 0]]):
        shutil.copy(empty, project.folder)
        project.import_(jsonl(table_rows(table)), as_is=True)
        outcomes.append(cell(project.report()).outcome)
    assert outcomes == ["trusted", "not_trusted"]


def test_each_backup_taken_while_people_label_holds_all_that_was_saved_before_it(project, jsonl):
    queue_up(project, jsonl, 60)
    with ThreadPoolExecutor(2) as threads:
        work = [threads.submit(work_through, ReviewSession(project.workspace, name), as_judged) for name in "ab"]
        while True:
            is_last, saved = all(each.done() for each in work), project.status().labels
            copy = Project(project.backup().path).status()
            assert saved <= copy.labels == sum(each.done for each in copy.queue)
            if is_last:
                break
    assert copy.labels == sum(len(each.result()) for each in work) == 60


def test_a_backup_replaces_nothing(project, tmp_path):
    assert project.backup().path != project.backup().path
    with pytest.raises(MiyarError, match="needs a new folder"):
        project.backup(project.folder)
    assert project.backup(tmp_path / "far" / "away").path == str(tmp_path / "far" / "away")


def test_hidden_damage_is_not_backed_up(project, jsonl):
    project.import_(jsonl([verdict(1, 1, answer="Long. " * 5000)]))
    database = project.folder / "miyar.db"
    data = bytearray(database.read_bytes())
    page = data.index(b"Long. " * 600) // 4096 * 4096
    data[page : page + 4096] = b"\xff" * 4096
    database.write_bytes(data)
    with pytest.raises(MiyarError, match="no backup was made"):
        project.backup()
    assert [each.name for each in (project.folder / "miyar-backups").iterdir()] == [".gitignore"]


def test_processes_that_start_together_back_up_and_migrate_once(project, jsonl):
    project.import_(jsonl([verdict(1, 1), label(1, "supported")]))
    before, command = project.status(), [sys.executable, "-c", OPEN_WITH_A_LATER_SCHEMA, project.folder]
    started = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) for _ in range(4)]
    assert [each.stdout.readline() for each in started] == ["ready\n"] * 4
    for each in started:
        each.stdin.close()
    said = []
    for each in started:
        with each:
            said += each.stdout.read().split()
    assert sorted(said) == ["1", "1", "1", "1", "migrated"]
    [backup] = backups_of(project)
    assert Project(backup).status() == before


def test_the_next_backup_clears_what_a_killed_one_left_and_nothing_else(project):
    parent = project.folder / "miyar-backups"
    with new_backup(project.folder, parent / "under-way") as under_way:
        # What a kill leaves: the files as they stand, and no process that holds the lock.
        (under_way.draft / "miyar.db").write_bytes(b"half")
        shutil.copytree(under_way.draft.parent, parent / ".unfinished-killed")
        for name in ("killed-at-once", "starting", "thesis/chapter"):
            (parent / f".unfinished-{name}").mkdir(parents=True)
        for name in ("killed-at-once", "thesis"):
            os.utime(parent / f".unfinished-{name}", (0, 0))
        project.backup()
    assert sorted(each.name for each in parent.glob(".unfinished-*")) == [".unfinished-starting", ".unfinished-thesis"]
    assert (parent / "under-way" / "miyar.db").read_bytes() == b"half"


def test_a_commit_is_flushed_from_the_drive_s_cache_on_macos(project):
    with project.workspace.store.writing() as db:
        assert db.execute("PRAGMA fullfsync").fetchall() == [(1,)]
