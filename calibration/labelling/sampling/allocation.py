"""In what order strata take their turns."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from calibration.core.criteria import FAIL


def order_of_turns(sizes: Mapping[str, int], shares: Mapping[str, float], *, one_each: bool) -> NDArray[np.intp]:
    """The groups' items, numbered in the order of `sizes`, so that any first few keep to `shares` (Sainte-Laguë).

    A larger sample therefore holds every smaller one. With `one_each`, no group waits for its first turn.
    """
    turns = [(np.arange(size) + 0.5) / shares[group] for group, size in sizes.items()]
    for group, own in zip(sizes, turns, strict=True) if one_each else ():
        own[:1] = -shares[group]
    return np.argsort(np.concatenate([np.arange(0), *turns]), kind="stable")


def first_turns(total: int, sizes: Mapping[str, int], shares: Mapping[str, float], *, one_each: bool) -> Counter[str]:
    """How many of the first turns each group has."""
    sizes = dict(sorted(sizes.items()))
    groups = np.repeat(np.arange(len(sizes)), list(sizes.values()))[order_of_turns(sizes, shares, one_each=one_each)]
    return Counter(dict(zip(sizes, np.bincount(groups[:total], minlength=len(sizes)).tolist(), strict=True)))


def by_language(total: int, sizes: Mapping[str, int]) -> Counter[str]:
    return first_turns(total, sizes, sizes, one_each=False)


def verdict_shares(sizes: Mapping[str, int], *, failure_share: float) -> dict[str, float]:
    """Failures are rare and kappa turns on them, so they get `failure_share`, or their natural share if larger."""
    shares: dict[str, float] = dict(sizes)
    if FAIL in sizes:
        others = sum(sizes.values()) - sizes[FAIL]
        shares[FAIL] = max(sizes[FAIL], others * failure_share / (1 - failure_share))
    return shares
