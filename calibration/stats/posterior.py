"""The one estimator behind every interval: a Dirichlet posterior over the people × judge table."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from calibration.stats.measures import Floats
from calibration.stats.remembering import remembered

DRAWS = 20_000
# Fifty draws lie beyond it.
FINEST_TAIL = 0.0025
_COARSE_TAIL = 0.1


@dataclass(frozen=True)
class Stratum:
    """Items that share a group and the judge's verdict, and the labels drawn from them.

    `shares` is the weighted share of each class among its labels, and `size` their effective number.
    Where the judge rated only a `rated_share` of the items, `pool` is itself an estimate.
    """

    group: Hashable
    verdict: int
    pool: float
    shares: Floats
    size: float
    rated_share: float = 1.0

    @property
    def key(self) -> Hashable:
        """Equal for strata that give the same draws."""
        return self.group, self.verdict, self.pool, self.shares.tobytes(), self.size, self.rated_share


def stratum(
    group: Hashable,
    verdict: int,
    pool: float,
    labels: NDArray[np.int64],
    weights: Floats,
    cluster_sizes: NDArray[np.number],
    classes: int,
    rated_share: float = 1.0,
) -> Stratum:
    """Summarise a stratum's labels.

    Unequal weights cut their worth to Kish's effective size, (Σw)² / Σw². Labels of one case are taken to
    move together, so each of m such labels is worth 1/m: the size is (Σw)² / Σ(m·w²).
    """
    if not len(labels):
        return Stratum(group, verdict, pool, np.zeros(classes), 0.0, rated_share)
    total = weights.sum()
    shares = np.bincount(labels, weights=weights, minlength=classes) / total
    return Stratum(group, verdict, pool, shares, float(total**2 / (cluster_sizes * weights**2).sum()), rated_share)


def weighted_table(strata: Sequence[Stratum], shape: tuple[int, ...]) -> Floats:
    """The pool's table as the labels estimate it.

    A stratum with no label takes its group's labels, which gives the judge no credit there. Failing
    that, it takes its verdict's.
    """
    labelled = [each for each in strata if each.size]
    table = np.zeros(shape)
    for each in strata:
        if each.size:
            table[:, each.verdict] += each.pool * each.shares
            continue
        like = [other for other in labelled if other.group == each.group]
        if like := like or [other for other in labelled if other.verdict == each.verdict]:
            shares = np.average([other.shares for other in like], axis=0, weights=[other.pool for other in like])
            table[:, each.verdict] += each.pool * shares
    return table


def prior(classes: int) -> Floats:
    """Mass 2, half of it on the diagonal: 0.5 a cell for pass and fail."""
    diagonal = np.eye(classes)
    return diagonal / classes + (1 - diagonal) / (classes * (classes - 1))


def joint_prior(classes: int) -> Floats:
    """A prior over label × (verdict A, verdict B) that leaves each judge alone with the usual one."""
    single = prior(classes)
    joint = single[:, :, None] * single[:, None, :] / single.sum(axis=1)[:, None, None]
    return np.asarray(joint.reshape(classes, -1))


def draw_tables(strata: Sequence[Stratum], table_prior: Floats, *, seed: int) -> Floats:
    """`DRAWS` tables from the posterior, each shaped like the prior.

    Each stratum's labels are Dirichlet(counts + prior), and its weight is Gamma(pool + prior mass). The
    strata of a verdict share that column of the prior by their pools.
    """
    # The draws of a table of pass and fail take 640 kB. Those of a table of grades are too large to keep.
    return (_remembered_tables if table_prior.size <= 4 else _drawn_tables)(strata, table_prior, seed)


def _drawn_tables(strata: Sequence[Stratum], table_prior: Floats, seed: int) -> Floats:
    generator = np.random.default_rng(seed)
    classes = len(table_prior)
    # With the draws last in memory, sums over a table's cells are several times as fast.
    tables = np.zeros((*table_prior.shape, DRAWS))
    for verdict, column_prior in enumerate(table_prior.T):
        # A verdict that the judge never gave keeps its prior: the next item could still get it.
        column = [each for each in strata if each.verdict == verdict] or [
            Stratum(None, verdict, 0.0, np.zeros(classes), 0.0)
        ]
        column_pool = sum(each.pool for each in column)
        for each in column:
            own_prior = column_prior * (each.pool / column_pool if column_pool else 1)
            shares = generator.dirichlet(each.shares * each.size + own_prior, DRAWS)
            weights = generator.gamma(each.pool * each.rated_share + own_prior.sum(), 1 / each.rated_share, DRAWS)
            tables[:, verdict] += shares.T * weights
    return np.moveaxis(tables, -1, 0)


_remembered_tables = remembered(12)(_drawn_tables)


def draw_share(count: float, total: float, *, seed: int) -> Floats:
    """Draws of a single share, under the same prior of 0.5 a side."""
    return np.random.default_rng(seed).beta(count + 0.5, total - count + 0.5, DRAWS)


def draw_counted_tables(counts: Floats, *, seed: int) -> Floats:
    """Posterior draws of a table with no known totals, such as that of reviewers against each other."""
    return np.random.default_rng(seed).gamma(counts + prior(len(counts)), size=(DRAWS, *counts.shape))


def interval(point: float, draws: Floats, tails: tuple[float, float] = (0.025, 0.025)) -> tuple[float, float]:
    """The draws' percentiles, widened to hold the point estimate."""
    # Sorting is faster here than numpy's own selection of percentiles.
    ordered = np.sort(draws)
    ordered = ordered[: np.searchsorted(ordered, np.nan)]

    def percentile(share: float) -> float:
        below = int(place := share * (len(ordered) - 1))
        return float(np.interp(place - below, (0, 1), ordered.take([below, below + 1], mode="clip")))

    return min(percentile(tails[0]), point), max(percentile(1 - tails[1]), point)


def far_upper_bound(errors: Floats, tail: float) -> float:
    """The size that an error passes with a chance of `tail`, which is too small for any of its draws to show.

    An error's size is near a gamma, whose cube root is near normal (Wilson-Hilferty). The line through two percentiles
    that the draws do show is carried on from there.
    """
    near, far, wanted = (NormalDist().inv_cdf(1 - each) for each in (_COARSE_TAIL, FINEST_TAIL, tail))
    inner, outer = np.cbrt(np.nanquantile(errors, [1 - _COARSE_TAIL, 1 - FINEST_TAIL]))
    return float((outer + (outer - inner) * (wanted - far) / (far - near)) ** 3)
