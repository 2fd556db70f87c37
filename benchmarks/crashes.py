"""Kill real processes at random while people label: python -m benchmarks.crashes [--seconds N] [--rows N]"""

import argparse
import json
import multiprocessing
import random
import sqlite3
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from benchmarks.speed import traffic
from calibration import Project
from calibration.labelling.messages import Submission, Wanted
from calibration.labelling.session import ReviewSession

# Starting afresh after each kill would leave little time for anything else.
_PROCESSES = multiprocessing.get_context("forkserver")
_PRELOADED = ["calibration.project", "calibration.reports.report", "calibration.labelling.session"]
_PAUSE = 0.5


class Outcome(NamedTuple):
    acknowledged: int
    kills: Counter[str]
    slowest_save: float
    faults: list[str]


def _label(folder: Path, name: str) -> None:
    """Writes down each label once it is acknowledged. Like the card, it sends every label a second time."""
    project = Project(folder)
    with (folder / f"{name}.saved").open("ab", buffering=0) as saved:
        while True:
            lease = ReviewSession(project.workspace, name).lease(Wanted(criterion="faithfulness"))
            for task in lease.tasks:
                about = {"criterion": "faithfulness", "version": lease.version, "item": task.item.id, "swapped": False}
                label, start = (
                    Submission.model_validate({"event": uuid4().hex, "value": "supported", **about}),
                    time.time(),
                )
                ReviewSession(project.workspace, name).save(label)
                saved.write(json.dumps([label.event, label.item, time.time() - start]).encode() + b"\n")
                ReviewSession(project.workspace, name).save(label)
                time.sleep(_PAUSE)
            time.sleep(_PAUSE)


def _import(folder: Path, _: str) -> None:
    Project(folder).import_(folder / "large.jsonl", run="large")


def _report(folder: Path, name: str) -> None:
    """Writes down how many verdicts each report saw."""
    with (folder / f"{name}.seen").open("ab", buffering=0) as seen:
        while True:
            rows = Project(folder).report().agreement
            seen.write(b"%d\n%d\n" % (rows[-1].verdicts, Project(folder).status().verdicts))


def stress(folder: Path, *, writers: int, rows: int, seconds: float, seed: int = 0) -> Outcome:
    """The import is killed only once it has begun to write. The last one is left to finish."""
    project, queued, chance = Project.init(folder), round(writers * (seconds + 60) / _PAUSE), random.Random(seed)
    project.import_(traffic.write(folder / "first.jsonl", traffic.verdicts(range(queued), passages=1)))
    project.sample(1)
    traffic.write(folder / "large.jsonl", traffic.verdicts(range(queued, queued + rows)))
    jobs: dict[str, Callable[[Path, str], None]] = {f"writer-{number}": _label for number in range(writers)}
    jobs |= {"import": _import, "report": _report}
    running: dict[str, BaseProcess] = {}
    kills: Counter[str] = Counter()
    faults = []

    def start(name: str) -> None:
        running[name] = _PROCESSES.Process(target=jobs[name], args=(folder, name))
        running[name].start()

    def kill(name: str) -> None:
        running[name].kill()
        running[name].join()
        if (running[name].exitcode or 0) > 0:
            faults.append(f"{name} failed with an error.")

    _PROCESSES.set_forkserver_preload(_PRELOADED)
    for name in jobs:
        start(name)
    end, killed_batch = time.monotonic() + seconds, 0
    while running["import"].is_alive():
        time.sleep(chance.uniform(0, 1))
        [(batch,)] = _query(folder, "SELECT coalesce(max(id), 0) FROM batches WHERE state = 'pending'")
        name = "report" if chance.random() < 0.02 else f"writer-{chance.randrange(writers)}"
        if batch > killed_batch and (time.monotonic() < end or not kills["import"]):
            time.sleep(chance.uniform(0, rows / 20_000))
            name, killed_batch = "import", batch
        elif chance.random() < 0.5:
            continue
        kill(name)
        kills[name.partition("-")[0]] += 1
        start(name)
    for name in jobs:
        kill(name)

    saved = [json.loads(line) for path in folder.glob("*.saved") for line in path.read_bytes().splitlines()]
    stored = Counter(_query(folder, "SELECT event, item FROM active_labels"))
    faults += [
        f"Label {event} is there {stored[event, item]} times." for event, item, _ in saved if stored[event, item] != 1
    ]
    seen = {int(count) for path in folder.glob("*.seen") for count in path.read_bytes().split()}
    faults += [f"A reader saw {count} verdicts." for count in seen - {queued, queued + rows}]
    if project.status().verdicts != queued + rows:
        faults.append("The last import did not arrive whole.")
    checks = _query(folder, "PRAGMA integrity_check") + _query(folder, "PRAGMA foreign_key_check")
    faults += [f"The database is damaged: {each}" for each in checks if each != ("ok",)]
    return Outcome(len(saved), kills, max((took for *_, took in saved), default=0), faults)


def _query(folder: Path, sql: str) -> list[Any]:
    with closing(sqlite3.connect(folder / "miyar.db", timeout=60)) as db:
        return db.execute(sql).fetchall()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.crashes", description="Kill processes at random.")
    parser.add_argument("--seconds", type=float, default=180, help="how long imports are killed; default: 180")
    parser.add_argument("--rows", type=int, default=100_000, help="the size of the import; default: 100000")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        found = stress(Path(folder), writers=20, rows=arguments.rows, seconds=arguments.seconds)
    print(f"Killed: {dict(found.kills)}. Acknowledged: {found.acknowledged:,}. Slowest: {found.slowest_save:.1f} s.")
    print("\n".join(found.faults) or "Every label is there once, no import was half seen, and the database is sound.")
    sys.exit(bool(found.faults))


if __name__ == "__main__":
    main()
