"""The first opening of a project of 0.1.0 is killed, while it backs the project up or migrates it."""

import random
import shutil
import sqlite3
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from benchmarks.crashes.jobs import Jobs, Outcome, damage, query
from calibration import Project
from calibration.store.backups import BACKUPS_FOLDER
from calibration.store.migrations import SCHEMA_VERSION

_RELEASED = Path(__file__).parents[2] / "tests" / "released" / "0.1.0"
# The release's own project is migrated too quickly to be caught at it, so its first label is given on many more items.
_MORE_LABELS = """
CREATE TEMP TABLE more AS WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 30000)
SELECT 'mi_' || n AS id, n FROM numbers;
INSERT INTO items SELECT id, 2, NULL, 'en', 0, 1, '' FROM more;
INSERT INTO texts SELECT id, 2, 'Question ' || n, '[]', 'Answer ' || n, NULL, '' FROM more;
INSERT INTO origins SELECT id, 'first', 2, NULL, id, NULL, NULL FROM more;
INSERT INTO labels (batch, criterion, version, item, subject, reviewer, value, causes, claims, note, drawn, swapped,
                    flags, adjudicated, created_at)
SELECT 2, criterion, version, more.id, n, reviewer, value, causes, claims, note, drawn, swapped, flags, adjudicated,
       created_at
FROM more, labels WHERE labels.id = 1;
"""
_LABELS = "SELECT id, item, reviewer, value, created_at FROM labels"


def _open(folder: Path, _: str) -> None:
    (folder / "opening").touch()
    Project(folder)


def stress(folder: Path, seconds: float) -> Outcome:
    old, chance = shutil.copytree(_RELEASED, folder / "old"), random.Random(0)
    with closing(sqlite3.connect(old / "miyar.db")) as db:
        db.executescript(_MORE_LABELS)
    labels, start = query(old, _LABELS), time.monotonic()
    Project(shutil.copytree(old, folder / "timed"))
    takes, kills, faults = time.monotonic() - start, Counter[str](), []
    while time.monotonic() < start + seconds:
        shutil.rmtree(copy := folder / "copy", ignore_errors=True)
        jobs = Jobs(shutil.copytree(old, copy), {"opening": _open})
        while not (copy / "opening").exists():
            time.sleep(0.001)
        time.sleep(chance.uniform(0, takes))
        jobs.kill("opening")
        [(version,)], is_backed_up = query(copy, "PRAGMA user_version"), any(copy.glob(f"{BACKUPS_FOLDER}/[0-9]*"))
        if version not in (1, SCHEMA_VERSION):
            faults.append(f"The database was left at version {version}.")
        elif version == 1:
            kills["migration" if is_backed_up else "backup"] += 1
        Project(copy)
        kept = [copy, *copy.glob(f"{BACKUPS_FOLDER}/[0-9]*")]
        faults += [f"{each.name} has lost labels." for each in kept if query(each, _LABELS) != labels]
        faults += [*jobs.faults, *damage(copy), *(["There is no backup."] if len(kept) < 2 else [])]
    return Outcome(len(labels), kills, f"An opening takes {takes:.1f} s.", faults)
