"""Starts and kills the jobs of a stress test, and checks the labels that they saved."""

import json
import multiprocessing
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Mapping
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
PAUSE = 0.5

Job = Callable[[Path, str], None]


class Outcome(NamedTuple):
    """`labels` counts those that had to survive."""

    labels: int
    kills: Counter[str]
    remark: str
    faults: list[str]


class Jobs:
    """Processes by name, each of which runs its job on the project in `folder`."""

    def __init__(self, folder: Path, jobs: Mapping[str, Job]) -> None:
        self._folder, self._jobs = folder, jobs
        self.running: dict[str, BaseProcess] = {}
        self.kills: Counter[str] = Counter()
        self.faults: list[str] = []
        _PROCESSES.set_forkserver_preload(_PRELOADED)
        for name in jobs:
            self.start(name)

    def start(self, name: str) -> None:
        self.running[name] = _PROCESSES.Process(target=self._jobs[name], args=(self._folder, name))
        self.running[name].start()

    def kill(self, name: str) -> None:
        self.kills[name.partition("-")[0]] += self.running[name].is_alive()
        self._end(name)

    def restart(self, name: str) -> None:
        self.kill(name)
        self.start(name)

    def end_all(self) -> None:
        for name in self.running:
            self._end(name)

    def _end(self, name: str) -> None:
        self.running[name].kill()
        self.running[name].join()
        if (self.running[name].exitcode or 0) > 0:
            self.faults.append(f"{name} failed with an error.")


def label(folder: Path, name: str) -> None:
    """Writes down each label once it is acknowledged. Like the card, it sends every label a second time."""
    project = Project(folder)
    with (folder / f"{name}.saved").open("ab", buffering=0) as saved:
        while True:
            lease = ReviewSession(project.workspace, name).lease(Wanted(criterion="faithfulness"))
            for task in lease.tasks:
                about = {"criterion": "faithfulness", "version": lease.version, "item": task.item.id, "swapped": False}
                is_good = traffic.is_good(traffic.number_of({"question": task.item.question}))
                value = "supported" if is_good else "unsupported"
                given, start = Submission.model_validate({"event": uuid4().hex, "value": value, **about}), time.time()
                ReviewSession(project.workspace, name).save(given)
                saved.write(json.dumps([given.event, given.item, time.time() - start]).encode() + b"\n")
                ReviewSession(project.workspace, name).save(given)
                time.sleep(PAUSE)
            time.sleep(PAUSE)


def checked(folder: Path, jobs: Jobs, faults: list[str], remark: str) -> Outcome:
    """The outcome, with a fault for each acknowledged label that is not there exactly once."""
    saved = [json.loads(line) for path in folder.glob("*.saved") for line in path.read_bytes().splitlines()]
    stored = Counter(query(folder, "SELECT event, item FROM active_labels"))
    lost = [f"Label {event} is there {count} times." for event, item, _ in saved if (count := stored[event, item]) != 1]
    slowest = f"The slowest save took {max(took for *_, took in saved):.1f} s."
    return Outcome(len(saved), jobs.kills, f"{remark} {slowest}", [*jobs.faults, *faults, *lost, *damage(folder)])


def damage(folder: Path) -> list[str]:
    checks = query(folder, "PRAGMA integrity_check") + query(folder, "PRAGMA foreign_key_check")
    return [f"The database is damaged: {each}" for each in checks if each != ("ok",)]


def query(folder: Path, sql: str) -> list[Any]:
    with closing(sqlite3.connect(folder / "miyar.db", timeout=60)) as db:
        return db.execute(sql).fetchall()
