"""What a release promised: its names, and the projects that it stored."""

import json
import re
import shutil
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing
from datetime import datetime

import pytest

from calibration import Project
from calibration.core import clock
from calibration.labelling.session import ReviewSession
from tests.certification.daily import judged
from tests.labelling import sessions
from tests.released.project import stored
from tests.released.surface import LISTED, surface

RELEASES = sorted(each.parent for each in LISTED.parent.glob("*/stored.json"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
# Nothing ever read them. The backup that is taken before a migration still has them.
UNREAD_TABLES = {"configs", "_sqlite_migrations"}
RENAMED_COLUMNS = {"subject": "content_key"}
# They are worked out again, or lapse.
DERIVED_TABLES = {"project", "tallies", "tally_rules", "leases"}


def test_the_first_release_is_kept():
    assert RELEASES[0].name == "0.1.0"


def test_the_public_surface_is_the_listed_one():
    assert surface() == LISTED.read_text(encoding="utf-8").splitlines()


def names_in(listed):
    lines = (line.partition(":") for line in listed.read_text(encoding="utf-8").splitlines())
    return {owner: names.split() for owner, _, names in lines}


@each_release
def test_no_released_name_has_gone_and_no_parameter_has_moved(release):
    today = names_in(LISTED)
    for owner, listed in names_in(release / "surface.txt").items():
        if listed and today[owner][0].startswith("/") and f"*{listed[0]}=" in today[owner]:
            # It is still taken in its place and by its name, though as two parameters.
            today[owner][0] = f"{listed[0]}="
        # A parameter may gain a default.
        names = [f"{name}=" if f"{name}=" in today[owner] else name for name in listed]
        assert set(names) <= set(today[owner]), owner
        if owner.endswith("()"):
            positional = [name for name in names if not name.startswith("*")]
            assert today[owner][: len(positional)] == positional, owner
            assert all(name.endswith("=") for name in set(today[owner]) - set(names)), owner


def query(folder, sql):
    with closing(sqlite3.connect(f"{(folder / 'miyar.db').as_uri()}?mode=ro", uri=True)) as db:
        return db.execute(sql).fetchall()


@each_release
def test_a_released_database_keeps_every_row_and_gains_today_s_schema(release, project, tmp_path):
    opened = Project(shutil.copytree(release, tmp_path / "released")).folder
    schema = "SELECT type, name, sql FROM sqlite_master ORDER BY name"
    assert query(opened, schema) == query(project.folder, schema)
    tables = {name for kind, name, _ in query(release, schema) if kind == "table"}
    for table in sorted(tables - DERIVED_TABLES - UNREAD_TABLES):
        columns = [name for _, name, *_ in query(release, f"PRAGMA table_info({table})")]
        before, after = (
            Counter(query(folder, f"SELECT [{'], ['.join(names)}] FROM {table}"))
            for folder, names in ((release, columns), (opened, [RENAMED_COLUMNS.get(each, each) for each in columns]))
        )
        assert before, table
        assert before == after, table


def test_the_manual_names_every_json_key():
    manual = " ".join(page.read_text(encoding="utf-8") for page in LISTED.parents[2].glob("docs/**/*.md"))
    named = set(re.findall(r"\w+", " ".join(re.findall("`+([^`]+)`+", manual))))
    listed = LISTED.read_text(encoding="utf-8").splitlines()
    keys = {key for line in listed if line.startswith("JSON ") for key in line.partition(": ")[2].split()}
    assert "kappa" in keys
    assert keys - named == set()


def as_far_as(known, found):
    """`found`, without the keys that a later release has added."""
    if isinstance(known, dict) and isinstance(found, dict):
        return {key: as_far_as(known[key], found.get(key)) for key in known}
    if isinstance(known, list) and isinstance(found, list) and len(known) == len(found):
        return list(map(as_far_as, known, found))
    return found


@each_release
def test_a_released_project_opens_whole_and_goes_on(release, tmp_path, jsonl, monkeypatch):
    known = json.loads((release / "stored.json").read_bytes())
    monkeypatch.setattr(clock, "now", lambda: datetime.fromisoformat(known["imports"][-1]["created_at"]))
    project = Project(shutil.copytree(release, tmp_path / "released"))
    assert as_far_as(known, stored(project, tmp_path)) == known
    assert project.gate(jsonl(judged(1000)), judge="j", model="m", fail_under=0.7).passed
    assert project.import_(jsonl(judged(0, 60)), run="first", model="m").new_verdicts == 0
    before, session = project.status().labels, ReviewSession(project.workspace, "r5")
    sessions.save(session, sessions.held(session)[0], "supported")
    assert project.status().labels == before + 1
    judges = {row["judge"] for row in known["ratings"] if "judge" in row}
    assert {row.judge for row in project.report().agreement} == judges >= {"j", "k", "local"}


@each_release
def test_metadata_under_a_name_that_became_a_column_is_exported(release, tmp_path, project, exported, jsonl):
    folder = shutil.copytree(release, tmp_path / "released")
    with closing(sqlite3.connect(folder / "miyar.db")) as db, db:
        db.execute("UPDATE origins SET metadata = ?", [json.dumps({"history": "a regular"})])
    rows = exported(Project(folder))
    assert {(row.get("own_history"), row.get("history")) for row in rows} == {("a regular", None)}
    shutil.copy(folder / "miyar.toml", project.folder)
    project.import_(jsonl(rows))
    assert {row.get("own_history") for row in exported(project)} == {"a regular"}


def test_status_loads_no_heavy_library(project, jsonl):
    project.import_(jsonl(judged(0, 2)))
    program = "import sys; from calibration.cli.main import cli\n"
    program += "for each in ('--help', 'status'): cli([each], standalone_mode=False)\nprint(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=project.folder, text=True).split()
    assert {"numpy", "pandas", "pyarrow", "scipy", "sklearn", "openai", "streamlit", "jinja2"}.isdisjoint(loaded)
