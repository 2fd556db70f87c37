"""Weighs labels back to the pool, and groups them into the estimator's strata."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from calibration.analysis.evidence import Labelled, Place, Size
from calibration.model.criteria import UNSCORED
from calibration.stats.posterior import Stratum, stratum


class _Group(NamedTuple):
    """A stratum of the estimator. Pools and quota groups merge in it: thin strata give too narrow an interval."""

    language: str
    sampled_verdict: str
    verdict: str


def _group(place: Place) -> _Group:
    return _Group(place.language, place.sampled_verdict, place.verdict)


def _draw(place: Place) -> tuple[object, ...]:
    return place.language, place.pool, place.imported_run


def _sampled_stratum(place: Place) -> tuple[object, ...]:
    return place[:-1]


def _weighted_groups(
    pool: Mapping[Place, Size], labels: Sequence[Labelled]
) -> Iterator[tuple[_Group, float, float, list[tuple[Labelled, float]]]]:
    """Each scored group, its size less refusals, its rated share, and its compared labels with their weights.

    A label's weight is its sampled stratum's size over that stratum's completed labels.
    """
    draws = {_draw(each.place) for each in labels}
    sampled_sizes: dict[tuple[object, ...], float] = defaultdict(float)
    sizes: dict[_Group, float] = defaultdict(float)
    rated: Counter[_Group] = Counter()
    for place, size in sorted(pool.items()):
        if _draw(place) in draws:
            sampled_sizes[_sampled_stratum(place)] += size.items
            sizes[_group(place)] += size.items
            rated[_group(place)] += size.rated
    completed = Counter(_sampled_stratum(each.place) for each in labels)
    weighted: dict[_Group, list[tuple[Labelled, float]]] = defaultdict(list)
    for each in labels:
        key = _sampled_stratum(each.place)
        weighted[_group(each.place)].append((each, sampled_sizes[key] / completed[key]))
    for group, items in sorted(sizes.items()):
        if group.verdict != UNSCORED and (with_claims := _size_with_claims(items, weighted[group])):
            yield (
                group,
                with_claims,
                rated[group] / items,
                [(each, weight) for each, weight in weighted[group] if each.is_compared],
            )


def _size_with_claims(size: float, weighted: list[tuple[Labelled, float]]) -> float:
    """A stratum's size less its refusals, as its labels estimate them."""
    with_claims = sum(weight for each, weight in weighted if each.is_compared)
    if with_claims:
        return size * with_claims / sum(weight for _, weight in weighted)
    # A few labels that are all refusals do not show that the unlabelled rest are.
    return max(size - len(weighted), 0) * 0.5 / (len(weighted) + 1) if weighted else size


def strata(
    pool: Mapping[Place, Size], labels: Sequence[Labelled], classes: Sequence[str], verdicts: Sequence[str]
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
            rated_share=rated_share,
        )
        for group, size, rated_share, compared in _weighted_groups(pool, labels)
    ]


def label_weights(pool: Mapping[Place, Size], labels: Sequence[Labelled]) -> list[tuple[Labelled, float]]:
    """The compared labels, each with the number of items that it stands for."""
    result = []
    for _, size, _, compared in _weighted_groups(pool, labels):
        total = sum(weight for _, weight in compared)
        result += [(each, size * weight / total) for each, weight in compared]
    return result
