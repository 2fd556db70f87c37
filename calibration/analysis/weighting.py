"""Weighs labels back to the pool, and groups them into the estimator's strata."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from calibration.analysis.evidence import Labelled, Place
from calibration.model.criteria import UNSCORED
from calibration.stats.posterior import Stratum, stratum


def _draw(place: Place) -> tuple[str, str]:
    return place.language, place.pool


def _sampled_stratum(place: Place) -> tuple[str, ...]:
    return place.language, place.pool, place.pool_language, place.pool_verdict


def _estimated_stratum(place: Place) -> tuple[str, str, str]:
    # Pools merge, since many thin strata give too narrow an interval. The verdict used for sampling stays.
    return place.language, place.pool_verdict, place.verdict


def strata(pool: Counter[Place], labels: Sequence[Labelled], classes: Sequence[str]) -> list[Stratum]:
    """A label's weight is its stratum's size over the stratum's completed labels."""
    draws = {_draw(each.place) for each in labels}
    sampled_sizes: Counter[tuple[str, ...]] = Counter()
    sizes: Counter[tuple[str, str, str]] = Counter()
    for place, size in pool.items():
        if _draw(place) in draws:
            sampled_sizes[_sampled_stratum(place)] += size
            sizes[_estimated_stratum(place)] += size
    completed = Counter(_sampled_stratum(each.place) for each in labels)
    case_sizes = Counter((each.place.language, each.case) for each in labels if each.is_compared)
    weighted: dict[tuple[str, str, str], list[tuple[Labelled, float]]] = defaultdict(list)
    for each in labels:
        key = _sampled_stratum(each.place)
        weighted[_estimated_stratum(each.place)].append((each, sampled_sizes[key] / completed[key]))

    result = []
    for estimated, size in sorted(sizes.items()):
        verdict = estimated[-1]
        if verdict == UNSCORED or not (with_claims := _size_with_claims(size, weighted[estimated])):
            continue
        compared = [(each, weight) for each, weight in weighted[estimated] if each.is_compared]
        result.append(
            stratum(
                estimated[:-1],
                classes.index(verdict),
                with_claims,
                labels=np.array([classes.index(each.label_class) for each, _ in compared], dtype=np.int64),
                weights=np.array([weight for _, weight in compared]),
                cluster_sizes=np.array([case_sizes[each.place.language, each.case] for each, _ in compared]),
                classes=len(classes),
            )
        )
    return result


def _size_with_claims(size: int, weighted: list[tuple[Labelled, float]]) -> float:
    """A stratum's size less its refusals, as its labels estimate them."""
    with_claims = sum(weight for each, weight in weighted if each.is_compared)
    if with_claims:
        return size * with_claims / sum(weight for _, weight in weighted)
    # A few labels that are all refusals do not show that the unlabelled rest are.
    return (size - len(weighted)) * 0.5 / (len(weighted) + 1) if weighted else size
