"""Draws and extends a criterion's queue."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from calibration.model.identity import lot
from calibration.model.records import Member, Pool
from calibration.sampling import allocation

LEAST_PER_LANGUAGE = 10

_Groups = dict[tuple[Pool, str], list[Member]]


def extend_queue(members: Sequence[Member], fraction: float) -> list[Member]:
    """The members to add so that each pool has `fraction` queued, each with its place in the queue."""
    groups: _Groups = defaultdict(list)
    for member in members:
        groups[member.pool, member.language].append(member)
    added = [
        member
        for key, target in _targets(groups, fraction).items()
        for member in _first_of_each_stratum(groups[key], target)
        if member.position is None
    ]
    # A second lot orders the queue, so that an item's place says nothing of its verdict.
    added.sort(key=lambda member: lot(member.pool.seed, "order", member.subject))
    start = 1 + max((member.position or 0 for member in members), default=0)
    return [replace(member, position=position) for position, member in enumerate(added, start)]


def _targets(groups: _Groups, fraction: float) -> dict[tuple[Pool, str], int]:
    targets: dict[tuple[Pool, str], int] = {}
    for pool in dict.fromkeys(pool for pool, _ in groups):
        sizes = {language: len(group) for (owner, language), group in groups.items() if owner == pool}
        wanted = allocation.by_language(math.floor(fraction * sum(sizes.values()) + 0.5), sizes)
        for language in sizes:
            queued = sum(member.position is not None for member in groups[pool, language])
            targets[pool, language] = max(wanted[language], queued)
    # The floor holds for a language's whole queue. For each pool, it would have small runs labelled in full.
    totals: Counter[str] = Counter()
    for (_, language), target in targets.items():
        totals[language] += target
    for key in reversed(targets):
        language = key[1]
        extra = min(max(LEAST_PER_LANGUAGE - totals[language], 0), len(groups[key]) - targets[key])
        targets[key] += extra
        totals[language] += extra
    return targets


def _first_of_each_stratum(group: list[Member], target: int) -> Iterator[Member]:
    strata: dict[str, list[Member]] = defaultdict(list)
    for member in group:
        strata[member.verdict].append(member)
    counts = allocation.by_verdict(target, {verdict: len(stratum) for verdict, stratum in strata.items()})
    for verdict, stratum in strata.items():
        yield from sorted(stratum, key=lambda member: lot(member.pool.seed, "draw", member.subject))[: counts[verdict]]
