"""When a team that looks at the report after every 10 labels first reads "trusted"."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from benchmarks.coverage import rerun_five_times
from benchmarks.replay import USUAL_SHARES, Replay, Run
from benchmarks.worlds import World
from calibration.model.config import Policy
from calibration.model.criteria import FAIL, PASS
from calibration.sampling.allocation import verdict_shares
from calibration.sampling.draw import Shares
from calibration.stats.checkpoints import FIRST_TRUSTING, next_trusting_checkpoint
from calibration.stats.measures import kappa

BAR = Policy().kappa
DOUBTED = "doubted"
NEVER = 10_000


def first_trusted(replay: Replay, most: int) -> int:
    """The labels at that look, or NEVER. The team goes on even after "not trusted"."""
    labels = FIRST_TRUSTING
    while labels <= most:
        cell = replay.cell(labels)
        if cell.ruling.outcome == "trusted":
            return labels
        checkpoint, fresh = cell.findings.checkpoint, cell.findings.fresh
        if checkpoint and checkpoint.labels >= FIRST_TRUSTING and (checkpoint.kappa.low or 0) >= BAR:
            labels += 10
        else:
            # Until the next checkpoint, every look would rest on the same first labels.
            labels += 10 * -(-((next_trusting_checkpoint(fresh) or NEVER) - fresh) // 10)
    return NEVER


def is_ever_trusted(world: World, seed: int) -> bool:
    replay = Replay(seed)
    replay.add_run(world.run(np.random.default_rng(seed), 2500))
    replay.sample(fraction=0.2)
    return first_trusted(replay, 500) < NEVER


def is_ever_trusted_over_reruns(world: World, seed: int) -> bool:
    return first_trusted(rerun_five_times(world, seed, same_verdicts=False, questions=300), 300) < NEVER


def point_kappa_ever_clears(world: World, seed: int) -> bool:
    """The usual rule: uniform labels, and trust as soon as kappa itself reaches the bar."""
    run = world.run(np.random.default_rng(seed), 500)
    cells = np.eye(4)[2 * ~run.passes + (run.scores[0] < 0.5)]
    return bool((kappa(cells.cumsum(axis=0)[9::10].reshape(-1, 2, 2)) >= BAR).any())


def _with_doubted(sizes: Mapping[str, int]) -> dict[str, float]:
    return {name: {FAIL: 0.3, DOUBTED: 0.2, PASS: 0.5}[name] for name in sizes}


DESIGNS: dict[str, Shares] = {
    "uniform": partial(verdict_shares, failure_share=0),
    "failures get a fifth": partial(verdict_shares, failure_share=0.2),
    "failures get a third": USUAL_SHARES,
    "failures get half": partial(verdict_shares, failure_share=0.5),
    "and low-scoring passes a fifth": _with_doubted,
    "and passes that a second judge fails a fifth": _with_doubted,
}


def labels_to_trust(world: World, seed: int, design: str) -> int:
    rng = np.random.default_rng(seed)
    run = world.run(rng, 2500)
    scores, strata = run.scores[0], None
    if DESIGNS[design] is _with_doubted:
        is_low = scores < np.quantile(scores[scores >= 0.5], 0.1)
        doubted = is_low if "low-scoring" in design else World(0.7, world.pass_rate).scores(rng, run.passes) < 0.5
        strata = np.where(scores < 0.5, FAIL, np.where(doubted, DOUBTED, PASS)).tolist()
    replay = Replay(seed, DESIGNS[design])
    replay.add_run(Run(run.passes, run.scores, run.cases, strata))
    replay.sample(more=500)
    return first_trusted(replay, 500)
