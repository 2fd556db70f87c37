"""How many labels trust will take, by playing out the later checkpoints on judges drawn from the posterior."""

from collections.abc import Callable, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from calibration.stats.measures import Floats
from calibration.stats.posterior import prior

FUTURES = 200
_DRAWS_A_FUTURE = 100


class Bar(NamedTuple):
    """A measure that must be shown to be at least `bound` or, with `is_ceiling`, at most."""

    name: str
    measure: Callable[[Floats], Floats]
    bound: float
    is_ceiling: bool

    def is_met(self, values: Floats) -> Floats:
        return np.asarray(values <= self.bound if self.is_ceiling else values >= self.bound)


class FutureLook(NamedTuple):
    """A later checkpoint: its labels, the effective labels that each verdict has gained by then, and its tail."""

    labels: int
    gained: Floats
    tail: float


class Forecast(NamedTuple):
    """The `chance` of trust by the last checkpoint, and the median `labels` among the futures that reach it."""

    chance: float
    labels: int | None


def forecast(
    truths: Floats, counts: Floats, steps: Sequence[FutureLook], shown: Sequence[Bar], met: Sequence[Bar], *, seed: int
) -> Forecast:
    """Simulate the later looks, for judges whose true tables are `truths`.

    `counts` are the effective labels so far. A bar in `shown` needs its whole interval; one in `met` does not.
    """
    generator = np.random.default_rng(seed)
    truths = truths[:FUTURES]
    truths = truths[np.all([bar.is_met(bar.measure(truths)) for bar in (*shown, *met)], axis=0)]
    verdict_shares = truths.sum(axis=1, keepdims=True)
    given_verdict = np.swapaxes(truths / verdict_shares, 1, 2)
    tables = np.broadcast_to(counts + prior(len(counts)), truths.shape).copy()
    waiting = np.ones(len(truths), dtype=bool)
    reached: list[int] = []
    gained = np.zeros(len(counts), dtype=int)
    for step in steps:
        if not waiting.any():
            break
        new = np.maximum(step.gained.round().astype(int) - gained, 0)
        gained += new
        tables += np.swapaxes(generator.multinomial(new, given_verdict), 1, 2)
        draws = generator.gamma(tables[waiting], size=(_DRAWS_A_FUTURE, *tables[waiting].shape))
        draws *= verdict_shares[waiting] / draws.sum(axis=2, keepdims=True)
        trusted = np.all([bar.is_met(_percentile(bar, draws, step.tail)) for bar in shown], axis=0)
        reached += [step.labels] * int(trusted.sum())
        waiting[waiting] = ~trusted
    return Forecast(len(reached) / FUTURES, reached[(len(reached) - 1) // 2] if reached else None)


def _percentile(bar: Bar, draws: Floats, tail: float) -> Floats:
    """The bar's worse end. An error's size is near a gamma, whose cube root is near normal (Wilson-Hilferty)."""
    roots = np.cbrt(bar.measure(draws) if bar.is_ceiling else 1 - bar.measure(draws))
    worst = (roots.mean(axis=0) + NormalDist().inv_cdf(1 - tail) * roots.std(axis=0)) ** 3
    return np.asarray(worst if bar.is_ceiling else 1 - worst)
