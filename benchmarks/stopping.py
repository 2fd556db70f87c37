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
ADAPTIVE = "a third, then by the errors in the first 50"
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


def is_ever_trusted(world: World, seed: int, most: int = 500) -> bool:
    replay = Replay(seed)
    replay.add_run(world.run(np.random.default_rng(seed), 2000 + most))
    replay.sample(more=most)
    return first_trusted(replay, most) < NEVER


def is_ever_trusted_over_reruns(world: World, seed: int) -> bool:
    """Half of the teams' judges repeat their errors, and half make them afresh."""
    return first_trusted(rerun_five_times(world, seed, same_verdicts=seed % 2 == 0, questions=300), 300) < NEVER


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
    ADAPTIVE: USUAL_SHARES,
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
    replay.sample(more=50 if design == ADAPTIVE else 500)
    if design == ADAPTIVE:
        # Neyman's allocation: each verdict by its size times the spread of its labels.
        spreads = np.sqrt(replay.cell().estimator.draws.mean(axis=0).prod(axis=0))
        replay.shares = partial(verdict_shares, failure_share=float(spreads[1] / spreads.sum()))
        replay.sample(more=450)
    return first_trusted(replay, 500)
