"""Weighs labels back to the pool, and groups them into the estimator's strata."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from calibration.agreement.evidence import LabelledVerdict, StratumKey, StratumSize
from calibration.core.criteria import NO_CLAIMS, UNSCORED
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
    """The labels of one place, each of which has this weight."""

    weight: float
    compared: list[LabelledVerdict]
    others: int


class _Weighted(NamedTuple):
    """A scored group, its size less refusals, and the share of it that the judge has rated."""

    group: _Group
    size: float
    rated_share: float
    parts: list[_Part]

    @property
    def compared(self) -> list[LabelledVerdict]:
        return list(chain.from_iterable(part.compared for part in self.parts))


def _weighted_groups(pool: Mapping[StratumKey, StratumSize], labels: Sequence[LabelledVerdict]) -> Iterator[_Weighted]:
    """A label's weight is its sampled stratum's size over that stratum's completed labels."""
    by_place: dict[StratumKey, list[LabelledVerdict]] = defaultdict(list)
    for each in labels:
        by_place[each.place].append(each)
    draws = set(map(_draw, by_place))
    sampled_sizes: dict[tuple[object, ...], float] = defaultdict(float)
    sizes: dict[_Group, float] = defaultdict(float)
    rated: Counter[_Group] = Counter()
    for place, size in sorted(pool.items()):
        if _draw(place) in draws:
            sampled_sizes[_sampled_stratum(place)] += size.items
            sizes[_group(place)] += size.items
            rated[_group(place)] += size.rated
    completed: Counter[tuple[object, ...]] = Counter()
    for place, own in by_place.items():
        completed[_sampled_stratum(place)] += len(own)
    parts: dict[_Group, list[_Part]] = defaultdict(list)
    for place, own in by_place.items():
        key, compared = _sampled_stratum(place), [each for each in own if each.label_class != NO_CLAIMS]
        parts[_group(place)].append(_Part(sampled_sizes[key] / completed[key], compared, len(own) - len(compared)))
    for group, items in sorted(sizes.items()):
        if group.verdict != UNSCORED and (with_claims := _size_with_claims(items, parts[group])):
            yield _Weighted(group, with_claims, rated[group] / items, parts[group])


def _size_with_claims(size: float, parts: list[_Part]) -> float:
    """A stratum's size less its refusals, as its labels estimate them."""
    if with_claims := sum(part.weight * len(part.compared) for part in parts):
        return size * (with_claims / (with_claims + sum(part.weight * part.others for part in parts)))
    # A few labels that are all refusals do not show that the unlabelled rest are.
    count = sum(part.others for part in parts)
    return max(size - count, 0) * 0.5 / (count + 1) if count else size


def strata(
    pool: Mapping[StratumKey, StratumSize],
    labels: Sequence[LabelledVerdict],
    classes: Sequence[str],
    verdicts: Sequence[str],
) -> list[Stratum]:
    groups = [(weighted, weighted.compared) for weighted in _weighted_groups(pool, labels)]
    case_sizes: dict[str, Counter[int]] = defaultdict(Counter)
    for weighted, compared in groups:
        case_sizes[weighted.group.language].update([each.question for each in compared])
    return [
        stratum(
            group[:-1],
            verdicts.index(group.verdict),
            size,
            labels=np.array([classes.index(each.label_class) for each in compared], dtype=np.int64),
            weights=np.repeat([part.weight for part in parts], [len(part.compared) for part in parts]),
            cluster_sizes=np.array([case_sizes[group.language][each.question] for each in compared]),
            classes=len(classes),
            rated_share=rated_share,
        )
        for (group, size, rated_share, parts), compared in groups
    ]


def label_weights(
    pool: Mapping[StratumKey, StratumSize], labels: Sequence[LabelledVerdict]
) -> list[tuple[LabelledVerdict, float]]:
    """The compared labels, each with the number of items that it stands for."""
    result = []
    for _, size, _, parts in _weighted_groups(pool, labels):
        total = sum(part.weight * len(part.compared) for part in parts)
        result += [(each, size * part.weight / total) for part in parts for each in part.compared]
    return result
