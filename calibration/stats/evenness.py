"""Whether labels fell on items evenly."""

from typing import Literal

import numpy as np

from calibration.stats.measures import Floats

_ONE_IN_A_THOUSAND = 3.09


def unevenness(labelled: Floats, sizes: Floats) -> float:
    """Chi-squared over the value that luck passes once in 1,000 (Wilson-Hilferty). Above 1, rates differ."""
    freedom = len(sizes) - 1
    if freedom < 1 or labelled.sum() in (0, sizes.sum()):
        return 0.0
    rate = labelled.sum() / sizes.sum()
    chi_squared = ((labelled - sizes * rate) ** 2 / (sizes * rate * (1 - rate))).sum()
    spread = 2 / (9 * freedom)
    return float(chi_squared / (freedom * (1 - spread + _ONE_IN_A_THOUSAND * spread**0.5) ** 3))


def is_another_spread(sample: Floats, rest: Floats, tests: int) -> bool:
    """Whether luck would part two sets of numbers so far less than once in 1,000, over `tests` (Kolmogorov-Smirnov)."""
    if not len(sample) or not len(rest):
        return False
    points = np.unique(sample)
    distance = max(
        np.abs(_shares_below(sample, points, side) - _shares_below(rest, points, side)).max()
        for side in ("left", "right")
    )
    size = len(sample) * len(rest) / (len(sample) + len(rest))
    return bool(2 * np.exp(-2 * size * distance**2) < 0.001 / tests)


def _shares_below(numbers: Floats, points: Floats, side: Literal["left", "right"]) -> Floats:
    return np.asarray(np.searchsorted(np.sort(numbers), points, side) / len(numbers))
