"""People label while a large import and reports are killed."""

import random
import time
from pathlib import Path

from benchmarks.crashes.jobs import PAUSE, Job, Jobs, Outcome, checked, label, query
from benchmarks.speed import traffic
from calibration import Project

WRITERS, ROWS = 20, 100_000


def _import(folder: Path, _: str) -> None:
    Project(folder).import_(folder / "large.jsonl", run="large")


def _report(folder: Path, name: str) -> None:
    """Writes down how many verdicts each report saw."""
    with (folder / f"{name}.seen").open("ab", buffering=0) as seen:
        while True:
            rows = Project(folder).report().agreement
            seen.write(b"%d\n%d\n" % (rows[-1].verdicts, Project(folder).status().verdicts))


def stress(folder: Path, seconds: float) -> Outcome:
    """The import is killed only once it has begun to write. The last one is left to finish."""
    project, queued, chance = Project.init(folder), round(WRITERS * (seconds + 60) / PAUSE), random.Random(0)
    project.import_(traffic.write(folder / "first.jsonl", traffic.verdicts(range(queued), passages=1)))
    project.sample(1)
    traffic.write(folder / "large.jsonl", traffic.verdicts(range(queued, queued + ROWS)))
    writers: dict[str, Job] = {f"writer-{number}": label for number in range(WRITERS)}
    jobs = Jobs(folder, writers | {"import": _import, "report": _report})
    end, killed_batch = time.monotonic() + seconds, 0
    while jobs.running["import"].is_alive():
        time.sleep(chance.uniform(0, 1))
        [(batch,)] = query(folder, "SELECT coalesce(max(id), 0) FROM batches WHERE state = 'pending'")
        if batch > killed_batch and (time.monotonic() < end or not jobs.kills["import"]):
            time.sleep(chance.uniform(0, 2))
            jobs.restart("import")
            killed_batch = batch
        elif chance.random() < 0.5:
            jobs.restart("report" if chance.random() < 0.05 else chance.choice(list(writers)))
    jobs.end_all()
    seen = {int(count) for path in folder.glob("*.seen") for count in path.read_bytes().split()}
    faults = [f"A reader saw {count} verdicts." for count in seen - {queued, queued + ROWS}]
    if project.status().verdicts != queued + ROWS:
        faults.append("The last import did not arrive whole.")
    return checked(folder, jobs, faults, f"Readers saw {' or '.join(f'{each:,}' for each in sorted(seen))} verdicts.")
