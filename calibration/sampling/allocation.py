"""How many labels each language and each verdict gets."""

import heapq
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice

from calibration.model.criteria import FAIL

# Failures are rare, and kappa's interval turns on them.
FAILURE_SHARE = 1 / 3


def apportion(total: int, sizes: Mapping[str, int], shares: Mapping[str, float], *, one_each: bool) -> Counter[str]:
    """Split `total` by `shares`, with no group over its size, by the Sainte-Laguë method.

    A larger total never takes from a group, so a sample can be extended.
    """

    def turns(group: str) -> Iterator[tuple[float, str]]:
        for taken in range(sizes[group]):
            yield (-shares[group] if one_each and not taken else (taken + 0.5) / shares[group]), group

    return Counter(group for _, group in islice(heapq.merge(*map(turns, sizes)), total))


def by_language(total: int, sizes: Mapping[str, int]) -> Counter[str]:
    return apportion(total, sizes, sizes, one_each=False)


def by_verdict(total: int, sizes: Mapping[str, int]) -> Counter[str]:
    """The judge's failures get a third, or their natural share if that is larger. No verdict goes unseen."""
    shares: dict[str, float] = dict(sizes)
    others = sum(size for verdict, size in sizes.items() if verdict != FAIL)
    if FAIL in sizes:
        shares[FAIL] = max(sizes[FAIL], others * FAILURE_SHARE / (1 - FAILURE_SHARE))
    return apportion(total, sizes, shares, one_each=True)
