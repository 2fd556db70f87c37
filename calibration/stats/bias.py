"""Effects and their tests, for the bias checks."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from calibration.stats.beta import beta_cdf
from calibration.stats.measures import Flags, Floats
from calibration.stats.posterior import DRAWS

_Z = NormalDist().inv_cdf(0.975)
# With none seen among n, two imagined differences leave room for about 3/n, as an exact bound does.
_IMAGINED = 2


class Effect(NamedTuple):
    """An estimate, its 95% interval, and the two-sided p-value of there being no effect."""

    estimate: float
    low: float
    high: float
    p: float

    def halved(self) -> "Effect":
        return Effect(self.estimate / 2, self.low / 2, self.high / 2, self.p)

    def allowing_for(self, unseen: float) -> "Effect":
        """Widen the interval for the share of items that was `unseen`, and might all go either way."""
        low, high = (1 - unseen) * self.low - unseen, (1 - unseen) * self.high + unseen
        return Effect(self.estimate, low, high, 1.0 if low <= 0 <= high else self.p) if unseen else self


def sign_test(one_way: float, other_way: float) -> float:
    """The two-sided p-value of a fair coin falling this unevenly. It is exact for whole counts."""
    if one_way == other_way:
        return 1.0
    return min(2 * beta_cdf(max(one_way, other_way), min(one_way, other_way) + 1, 0.5), 1.0)


def imbalance(one_way: float, other_way: float, total: float, *, seed: int) -> Effect:
    """(one_way - other_way) / total, with a Dirichlet interval. Exchanging the two only changes the sign."""
    more, fewer = max(one_way, other_way), min(one_way, other_way)
    shares = np.random.default_rng(seed).dirichlet([more + 0.5, fewer + 0.5, total - more - fewer + 1], DRAWS)
    estimate = (more - fewer) / total
    low, high = np.quantile(shares[:, 0] - shares[:, 1], [0.025, 0.975]).tolist()
    low, high = (-high, high) if more == fewer else (min(low, estimate), max(high, estimate))
    p = sign_test(more, fewer)
    return Effect(estimate, low, high, p) if one_way >= other_way else Effect(-estimate, -high, -low, p)


def as_counts(weights: Floats, events: Floats | Flags) -> Floats:
    """Weights scaled so that sums over the `events` are as uncertain as plain counts. Equal weights become 1.

    One imagined event of the usual weight keeps a few light ones from speaking for the heavy items.
    """
    usual = (weights**2).sum() / weights.sum()
    return np.asarray(weights * ((weights * events).sum() + usual) / ((weights**2 * events).sum() + usual**2))


def weighted_imbalance(one_way: Flags, other_way: Flags, weights: Floats, *, seed: int) -> Effect:
    counts = as_counts(weights, one_way | other_way)
    # Rounded, so that the order of a sum cannot change the draws.
    sums = (round(float(each.sum()), 9) for each in (counts[one_way], counts[other_way], counts))
    return imbalance(*sums, seed=seed)


def gap_within(
    values: Floats, in_first: Flags, strata: NDArray[np.intp], weights: Floats, cases: NDArray[np.intp]
) -> Effect | None:
    """The first group's weighted mean less the other's, within strata. None where no stratum has both groups.

    Strata combine with w = n₁n₀/(n₁+n₀), on Kish's effective sizes. The variance is the larger of two: Σ(w·s²)/(Σw)²,
    which takes the groups to be alike, and the sum of each group's own, which a small group needs.
    """
    shares, residuals, own_residuals = np.zeros((3, len(values)))
    total = pooled = 0.0
    for stratum in np.flatnonzero(np.bincount(strata)):
        inside = np.flatnonzero(strata == stratum)
        first, other = inside[in_first[inside]], inside[~in_first[inside]]
        if not len(first) or not len(other):
            continue
        shares[first], shares[other] = weights[first] / weights[first].sum(), -weights[other] / weights[other].sum()
        worth = 1 / (shares[inside] ** 2).sum()
        shares[inside] *= worth
        total += worth
        residuals[inside] = _residuals(values[inside], weights[inside])
        # A sample rich in failures has weights that go with the values, so each counts by its squared weight.
        pooled += worth * _mean(residuals[inside] ** 2, weights[inside] ** 2)
        for group in (first, other):
            own_residuals[group] = _residuals(values[group], weights[group])
    if not total:
        return None
    imagined = sum(_mean(own**2, abs(own)) for own in (shares[shares > 0], shares[shares < 0]))
    variance = max(pooled, ((shares * own_residuals) ** 2).sum() + _IMAGINED * imagined)
    # Rounded, so that the order of a sum cannot give a gap of nothing a direction.
    estimate = round(float((shares * values).sum() / total), 12) + 0.0
    error = math.sqrt(variance * _clustering(shares * residuals, cases)) / total
    return Effect(estimate, estimate - _Z * error, estimate + _Z * error, 2 * NormalDist().cdf(-abs(estimate) / error))


def _mean(values: Floats, weights: Floats) -> float:
    return float(values @ weights / weights.sum())


def _residuals(values: Floats, weights: Floats) -> Floats:
    """Scaled up for the degree of freedom that their mean takes."""
    return (values - _mean(values, weights)) * math.sqrt(len(values) / max(len(values) - 1, 1))


def _clustering(influence: Floats, cases: NDArray[np.intp]) -> float:
    """How much the variance grows because labels on one question move together."""
    by_case = np.bincount(cases, weights=influence)
    return max(float((by_case**2).sum() / (influence**2).sum()), 1) if abs(influence).max() > 1e-9 else 1
