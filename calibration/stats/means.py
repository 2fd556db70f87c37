"""Intervals for shares, means and paired changes. They have closed forms, since a page holds hundreds of them."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from calibration.stats.beta import beta_quantile
from calibration.stats.measures import Floats
from calibration.stats.posterior import Stratum

_Z = NormalDist().inv_cdf(0.975)


class Bounded(NamedTuple):
    """An estimate and its 95% interval."""

    estimate: float
    low: float
    high: float


def _beta_interval(point: float, mean: float, variance: float) -> Bounded:
    """That of the Beta with this mean and variance, widened to hold the point estimate."""
    size = mean * (1 - mean) / variance - 1
    low, high = (beta_quantile(mean * size, (1 - mean) * size, chance) for chance in (0.025, 0.975))
    return Bounded(point, min(low, point), max(high, point))


def stratified_share(strata: Sequence[Stratum]) -> Bounded:
    """The share of class 1, where some stratum has labels.

    Each stratum is a Beta, and the strata of a verdict share a prior of 0.5 a side, as in `draw_tables`. One with no
    label could hold anything: it widens the interval, and has no part in the estimate.
    """
    pools, sizes = np.array([each.pool for each in strata]), np.array([each.size for each in strata])
    shares, verdicts = np.array([each.shares[1] for each in strata]), np.array([each.verdict for each in strata])
    priors = 0.5 * pools / np.bincount(verdicts, weights=pools)[verdicts]
    masses, weights = sizes + 2 * priors, pools / pools.sum()
    means = (shares * sizes + priors) / masses
    variance = (weights**2 * means * (1 - means) / (masses + 1)).sum()
    point = np.average(shares, weights=pools * (sizes > 0))
    return _beta_interval(float(point), float(weights @ means), float(variance))


def unit_mean(values: Floats) -> Bounded:
    """The mean of independent values on 0..1. Half a value is imagined at each end, so 0s and 1s get Jeffreys's."""
    mass = len(values) + 1
    mean, square = (float(values.sum()) + 0.5) / mass, (float((values**2).sum()) + 0.5) / mass
    return _beta_interval(float(values.mean()), mean, (square - mean**2) / (mass + 1))


def paired_change(changes: Floats) -> Bounded:
    """The mean of independent changes on -1..1.

    One whole change is imagined in each direction. For passes and failures that is Bonett and Price's interval, which
    needs about as many flips as an exact sign test to leave zero out.
    """
    padded, point = np.append(changes, [-1.0, 1.0]), float(changes.mean())
    middle, reach = float(padded.mean()), _Z * float(padded.std()) / math.sqrt(len(padded))
    return Bounded(point, max(min(middle - reach, point), -1.0), min(max(middle + reach, point), 1.0))
