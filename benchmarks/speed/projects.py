"""Large projects, built by miyar's own commands."""

import json
import shutil
from pathlib import Path

from benchmarks.speed import traffic
from benchmarks.speed.processes import timed

RUNS, LABELS, JUDGE, REVIEWER = 10, 10_000, "judge-1", "simulated"
_VALUES = ("unsupported", "supported")


def unsampled(parent: Path, verdicts: int, judges: int) -> Path:
    """Ten runs, each of which every judge has rated. One that is already in `parent` is used again."""
    if not (folder := parent / f"{verdicts}-by-{judges}").exists():
        draft, size = fresh_copy(None, parent / "draft"), verdicts // judges // RUNS
        for run in range(RUNS):
            rows = traffic.verdicts(range(run * size, (run + 1) * size), judges, passages=1)
            timed("miyar", "import", traffic.write(parent / "run.jsonl", rows), "--run", run + 1, "--project", draft)
        draft.rename(folder)
    return folder


def labelled(parent: Path, verdicts: int, judges: int) -> Path:
    """The same, with a queue that has been labelled, and a decision."""
    if not (folder := parent / f"{verdicts}-by-{judges}-labelled").exists():
        draft, todo = fresh_copy(unsampled(parent, verdicts, judges), parent / "draft"), parent / "todo.jsonl"
        timed("miyar", "sample", "--judge", JUDGE, "--fraction", LABELS * judges / verdicts, "--project", draft)
        timed("miyar", "export", "--todo", "--force", "--out", todo, "--project", draft)
        with todo.open("rb") as lines:
            rows = (row | {"value": _VALUES[traffic.is_good(traffic.number_of(row))]} for row in map(json.loads, lines))
            filled = traffic.write(folder.with_suffix(".jsonl"), rows)
        timed("miyar", "import", filled, "--reviewer", REVIEWER, "--project", draft)
        timed("miyar", "decide", "--judge", JUDGE, "--project", draft)
        draft.rename(folder)
    return folder


def fresh_copy(project: Path | None, folder: Path) -> Path:
    """Of a project, or of an empty one."""
    if folder.exists():
        shutil.rmtree(folder)
    if project is None:
        timed("miyar", "init", "--project", folder)
    else:
        shutil.copytree(project, folder)
    return folder
