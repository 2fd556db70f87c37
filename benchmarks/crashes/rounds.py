"""People label while a lead's draws and decisions, which store the rounds, are killed."""

import random
import time
from collections import Counter
from pathlib import Path

from benchmarks.crashes.jobs import PAUSE, Job, Jobs, Outcome, checked, label, query
from benchmarks.speed import traffic
from benchmarks.speed.projects import JUDGE
from calibration import Project
from calibration.certification.decisions.file import read_decisions
from calibration.certification.decisions.history import decision_history
from calibration.certification.rounds.ledger import Ledger
from calibration.core.config import DECISIONS_FILE

WRITERS = 8


def _lead(folder: Path, name: str) -> None:
    """Writes down each decision once it is acknowledged."""
    project = Project(folder)
    with (folder / f"{name}.decided").open("ab", buffering=0) as decided:
        while True:
            project.sample(more=1, judge=JUDGE)
            decided.write(b"".join(f"{each.decided_at}\n".encode() for each in project.decide(JUDGE).decisions))


def stress(folder: Path, seconds: float) -> Outcome:
    project, queued, chance = Project.init(folder), round(WRITERS * seconds / PAUSE), random.Random(0)
    project.import_(traffic.write(folder / "first.jsonl", traffic.verdicts(range(2 * queued), judges=2, passages=1)))
    project.sample(0.5, judge=JUDGE, overlap=0)
    writers: dict[str, Job] = {f"writer-{number}": label for number in range(WRITERS)}
    jobs, end = Jobs(folder, writers | {"lead": _lead}), time.monotonic() + seconds
    faults, records = [], query(folder, "SELECT * FROM round_records")
    while time.monotonic() < end:
        time.sleep(chance.uniform(0, 1.5))
        jobs.restart("lead" if chance.random() < 0.7 else chance.choice(list(writers)))
        earlier, records = records, query(folder, "SELECT * FROM round_records")
        if records[: len(earlier)] != earlier:
            faults.append("A round's record was changed or lost.")
        # It raises if the file is half written.
        read_decisions(folder / DECISIONS_FILE)
    jobs.end_all()
    project.decide(JUDGE)
    with project.workspace.store.reading() as db:
        trials = list(Ledger(db, "faithfulness").trials.values())
    labelled = {content_key for (content_key,) in query(folder, "SELECT content_key FROM active_labels")}
    for judge in {log.trial.judge for log in trials}:
        entered = Counter(content_key for log in trials if log.trial.judge == judge for content_key in log.entries)
        if entered != Counter(labelled):
            faults.append(f"The rounds of {judge} do not hold each label once.")
    if any(len({look.checkpoint.labels for look in log.looks}) < len(log.looks) for log in trials):
        faults.append("A round took a look twice.")
    decided = {moment for path in folder.glob("*.decided") for moment in path.read_text(encoding="utf-8").split()}
    if lost := decided - {each.decided_at for each in decision_history(project.workspace)}:
        faults.append(f"{len(lost)} decisions were lost.")
    looks = sum(len(log.looks) for log in trials)
    return checked(folder, jobs, faults, f"Looks: {looks}. Acknowledged decisions: {len(decided)}.")
