"""In what order strata take their turns."""

import heapq
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice

from calibration.model.criteria import FAIL


def turns(sizes: Mapping[str, int], shares: Mapping[str, float], *, one_each: bool) -> Iterator[str]:
    """Each group's name `sizes` times, ordered so that any first few keep to `shares` (Sainte-Laguë).

    A larger sample therefore holds every smaller one. With `one_each`, no group waits for its first turn.
    """

    def own_turns(group: str) -> Iterator[tuple[float, str]]:
        for taken in range(sizes[group]):
            yield (-shares[group] if one_each and not taken else (taken + 0.5) / shares[group]), group

    return (group for _, group in heapq.merge(*map(own_turns, sizes)))


def by_language(total: int, sizes: Mapping[str, int]) -> Counter[str]:
    return Counter(islice(turns(sizes, sizes, one_each=False), total))


def verdict_shares(sizes: Mapping[str, int], *, failure_share: float) -> dict[str, float]:
    """Failures are rare and kappa turns on them, so they get `failure_share`, or their natural share if larger."""
    shares: dict[str, float] = dict(sizes)
    if FAIL in sizes:
        others = sum(sizes.values()) - sizes[FAIL]
        shares[FAIL] = max(sizes[FAIL], others * failure_share / (1 - failure_share))
    return shares
