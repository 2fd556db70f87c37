"""The same replay on NoMIRACL, with the kappa of all its labels as the truth."""

import math
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.coverage import holds
from benchmarks.replay import Replay, Run
from benchmarks.stopping import NEVER, first_trusted
from calibration.stats.measures import kappa
from examples.nomiracl import ratings

LANGUAGES = ("ar", "fa", "en")
LABEL_COUNTS = (30, 60, 100)


def nomiracl_runs(clone: Path) -> dict[tuple[str, str], Run]:
    """A run for each language and judge."""
    values: dict[tuple[str, str], list[float]] = defaultdict(list)
    for row in ratings(clone, LANGUAGES, [], with_labels=True):
        values[row["language"], row.get("judge", "")].append({"pass": 1, "fail": 0}.get(row["value"], math.nan))
    return {
        (language, judge): Run(np.array(values[language, ""]) == 1, [np.array(scores, dtype=float)], range(len(scores)))
        for (language, judge), scores in values.items()
        if judge
    }


def on_real_verdicts(run: Run, seed: int) -> list[bool]:
    """Whether the interval holds the truth at each number of labels, and last, whether the judge was ever trusted."""
    table = [[np.sum((run.passes == label) & (run.scores[0] == verdict)) for verdict in (1, 0)] for label in (1, 0)]
    truth, replay = float(kappa(np.array(table, dtype=float))), Replay(seed)
    replay.add_run(run)
    cells = []
    for before, count in zip((0, *LABEL_COUNTS), LABEL_COUNTS, strict=False):
        replay.sample(more=count - before)
        cells.append(replay.cell())
    return [
        *(holds(cell.kappa, truth) for cell in cells),
        first_trusted(replay, max(LABEL_COUNTS)) < NEVER,
    ]
