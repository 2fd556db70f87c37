"""Weighs labels back to the pool, and groups them into the estimator's strata."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from calibration.agreement.evidence import LabelledVerdict, Labels, StratumKey, StratumSize
from calibration.core.criteria import NO_CLAIMS, UNSCORED
from calibration.stats.measures import Floats
from calibration.stats.posterior import Stratum, stratum


class _Group(NamedTuple):
    """A stratum of the estimator. Pools and quota groups merge in it: thin strata give too narrow an interval."""

    language: str
    sampled_verdict: str
    verdict: str


def _group(place: StratumKey) -> _Group:
    return _Group(place.language, place.sampled_verdict, place.verdict)


def _draw(place: StratumKey) -> tuple[object, ...]:
    return place.language, place.pool, place.imported_run


def _sampled_stratum(place: StratumKey) -> tuple[object, ...]:
    return place[:-1]


class _Part(NamedTuple):
    """The labels of one place, each of which has this weight: so many `compared`, and so many refusals."""

    code: int
    weight: float
    compared: int
    others: int


class _Weighted(NamedTuple):
    """A scored group, its size less refusals, and the share of it that the judge has rated."""

    group: _Group
    size: float
    rated_share: float
    parts: list[_Part]


def _weighted_groups(pool: Mapping[StratumKey, StratumSize], labels: Labels) -> Iterator[_Weighted]:
    """A label's weight is its sampled stratum's size over that stratum's completed labels."""
    counts, refusals = (
        np.bincount(codes, minlength=len(labels.places)).tolist()
        for codes in (labels.place_codes, labels.place_codes[labels.is_class(NO_CLAIMS)])
    )
    labelled = {code: place for code, place in enumerate(labels.places) if counts[code]}
    draws = set(map(_draw, labelled.values()))
    sampled_sizes: dict[tuple[object, ...], float] = defaultdict(float)
    sizes: dict[_Group, float] = defaultdict(float)
    rated: Counter[_Group] = Counter()
    for place, size in sorted(pool.items()):
        if _draw(place) in draws:
            sampled_sizes[_sampled_stratum(place)] += size.items
            sizes[group := _group(place)] += size.items
            rated[group] += size.rated
    completed: Counter[tuple[object, ...]] = Counter()
    for code, place in labelled.items():
        completed[_sampled_stratum(place)] += counts[code]
    parts: dict[_Group, list[_Part]] = defaultdict(list)
    for code, place in labelled.items():
        weight = sampled_sizes[key := _sampled_stratum(place)] / completed[key]
        parts[_group(place)].append(_Part(code, weight, counts[code] - refusals[code], refusals[code]))
    for group, items in sorted(sizes.items()):
        if group.verdict != UNSCORED and (with_claims := _size_with_claims(items, parts[group])):
            yield _Weighted(group, with_claims, rated[group] / items, parts[group])


def _size_with_claims(size: float, parts: list[_Part]) -> float:
    """A stratum's size less its refusals, as its labels estimate them."""
    if with_claims := sum(part.weight * part.compared for part in parts):
        return size * (with_claims / (with_claims + sum(part.weight * part.others for part in parts)))
    # A few labels that are all refusals do not show that the unlabelled rest are.
    count = sum(part.others for part in parts)
    return max(size - count, 0) * 0.5 / (count + 1) if count else size


def strata(
    pool: Mapping[StratumKey, StratumSize], labels: Labels, classes: Sequence[str], verdicts: Sequence[str]
) -> list[Stratum]:
    groups = list(_weighted_groups(pool, labels))
    group_of, weight_of = np.full(len(labels.places), -1), np.zeros(len(labels.places))
    for number, group in enumerate(groups):
        for part in group.parts:
            group_of[part.code], weight_of[part.code] = number, part.weight
    counted = np.flatnonzero(labels.is_compared & (group_of[labels.place_codes] >= 0))
    places, clusters = labels.place_codes[counted], labels.clusters[counted]
    numbered = np.array([classes.index(name) if name in classes else -1 for name in labels.items.class_names], np.int64)
    said, weights, cluster_sizes = numbered[labels.classes[counted]], weight_of[places], np.bincount(clusters)[clusters]
    in_groups = (np.flatnonzero(group_of[places] == number) for number in range(len(groups)))
    return [
        stratum(
            group[:-1],
            verdicts.index(group.verdict),
            size,
            labels=said[own],
            weights=weights[own],
            cluster_sizes=cluster_sizes[own],
            classes=len(classes),
            rated_share=rated_share,
        )
        for (group, size, rated_share, _), own in zip(groups, in_groups, strict=True)
    ]


def weighed(pool: Mapping[StratumKey, StratumSize], labels: Labels) -> tuple[Labels, Floats]:
    """The compared labels, and the number of items that each stands for."""
    weight_of = np.full(len(labels.places), np.nan)
    for _, size, _, parts in _weighted_groups(pool, labels):
        total = sum(part.weight * part.compared for part in parts)
        for part in parts if total else ():
            weight_of[part.code] = size * part.weight / total
    weights = weight_of[labels.place_codes]
    counted = labels.is_compared & ~np.isnan(weights)
    return labels.where(counted), weights[counted]


def label_weights(pool: Mapping[StratumKey, StratumSize], labels: Labels) -> list[tuple[LabelledVerdict, float]]:
    """Each compared label, beside the number of items that it stands for."""
    compared, weights = weighed(pool, labels)
    return list(zip(compared, weights.tolist(), strict=True))
