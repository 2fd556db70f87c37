"""How many labels each way of sampling takes to earn trust."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from benchmarks.replay import USUAL_SHARES, Replay, Run
from benchmarks.worlds import World
from calibration.certification.rule import rule_on_look
from calibration.core.config import Policy
from calibration.core.criteria import FAIL, PASS
from calibration.labelling.sampling.allocation import verdict_shares
from calibration.labelling.sampling.draw import Shares
from calibration.stats.checkpoints import CHECKPOINTS, FIRST_TRUSTING, trusting_tail
from calibration.stats.measures import kappa

BAR = Policy().kappa
DOUBTED = "doubted"
ADAPTIVE = "a third, then by the errors in the first 50"
NEVER = 10_000


def first_trusted(replay: Replay, most: int) -> int:
    """The labels at which a first round trusts the judge, or NEVER. Each label is on a new question."""
    for count in (each for each in CHECKPOINTS if FIRST_TRUSTING <= each <= most):
        cell = replay.cell(count)
        checkpoint = cell.checkpoint(trusting_tail([count], 1, ordinal=False))
        if rule_on_look(cell, checkpoint, Policy(), replay.criterion).outcome == "trusted":
            return count
    return NEVER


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
