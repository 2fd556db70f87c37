"""Weighs labels back to the pool, and groups them into the estimator's strata."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from calibration.analysis.evidence import Labelled, Place
from calibration.model.criteria import UNSCORED
from calibration.stats.posterior import Stratum, stratum


class _Group(NamedTuple):
    """A stratum of the estimator. Pools merge in it, since many thin strata give too narrow an interval."""

    language: str
    quota_groups: str
    sampled_verdict: str
    verdict: str


def _group(place: Place) -> _Group:
    return _Group(place.language, place.pool_groups, place.pool_verdict, place.verdict)


def _draw(place: Place) -> tuple[object, ...]:
    return place.language, place.pool, place.has_imported


def _sampled_stratum(place: Place) -> tuple[object, ...]:
    return place[:-1]


def _weighted_groups(
    pool: Counter[Place], labels: Sequence[Labelled]
) -> Iterator[tuple[_Group, float, list[tuple[Labelled, float]]]]:
    """Each scored group, its size less refusals, and its compared labels with their weights.

    A label's weight is its sampled stratum's size over that stratum's completed labels.
    """
    draws = {_draw(each.place) for each in labels}
    sampled_sizes: Counter[tuple[object, ...]] = Counter()
    sizes: Counter[_Group] = Counter()
    for place, size in pool.items():
        if _draw(place) in draws:
            sampled_sizes[_sampled_stratum(place)] += size
            sizes[_group(place)] += size
    completed = Counter(_sampled_stratum(each.place) for each in labels)
    weighted: dict[_Group, list[tuple[Labelled, float]]] = defaultdict(list)
    for each in labels:
        key = _sampled_stratum(each.place)
        weighted[_group(each.place)].append((each, sampled_sizes[key] / completed[key]))
    for group, size in sorted(sizes.items()):
        if group.verdict != UNSCORED and (with_claims := _size_with_claims(size, weighted[group])):
            yield group, with_claims, [(each, weight) for each, weight in weighted[group] if each.is_compared]


def _size_with_claims(size: int, weighted: list[tuple[Labelled, float]]) -> float:
    """A stratum's size less its refusals, as its labels estimate them."""
    with_claims = sum(weight for each, weight in weighted if each.is_compared)
    if with_claims:
        return size * with_claims / sum(weight for _, weight in weighted)
    # A few labels that are all refusals do not show that the unlabelled rest are.
    return (size - len(weighted)) * 0.5 / (len(weighted) + 1) if weighted else size


def strata(
    pool: Counter[Place], labels: Sequence[Labelled], classes: Sequence[str], verdicts: Sequence[str]
) -> list[Stratum]:
    case_sizes = Counter(each.question for each in labels if each.is_compared)
    return [
        stratum(
            group[:-1],
            verdicts.index(group.verdict),
            size,
            labels=np.array([classes.index(each.label_class) for each, _ in compared], dtype=np.int64),
            weights=np.array([weight for _, weight in compared]),
            cluster_sizes=np.array([case_sizes[each.question] for each, _ in compared]),
            classes=len(classes),
        )
        for group, size, compared in _weighted_groups(pool, labels)
    ]


def label_weights(pool: Counter[Place], labels: Sequence[Labelled]) -> list[tuple[Labelled, float]]:
    """The compared labels, each with the number of items that it stands for."""
    result = []
    for _, size, compared in _weighted_groups(pool, labels):
        total = sum(weight for _, weight in compared)
        result += [(each, size * weight / total) for each, weight in compared]
    return result
