"""Estimates with intervals, from a cell's evidence."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

from calibration.analysis.evidence import Evidence, Labelled, Place
from calibration.analysis.weighting import strata
from calibration.model.criteria import NO_CLAIMS, UNSCORED, Criterion
from calibration.model.results import Checkpoint, Estimate
from calibration.stats import checkpoints, measures, posterior
from calibration.stats.measures import Floats


class Estimator:
    """The weighted table of some labels, and its posterior."""

    def __init__(self, pool: Counter[Place], labels: Sequence[Labelled], criterion: Criterion, seed: int) -> None:
        self._strata = strata(pool, labels, criterion.classes)
        self._classes = len(criterion.classes)
        self._seed = seed
        self.table = posterior.weighted_table(self._strata, self._classes)

    @cached_property
    def _draws(self) -> Floats:
        return posterior.draw_tables(self._strata, self._classes, seed=self._seed)

    def estimate(self, measure: Callable[[Floats], Floats], *, tail: float = 0.025) -> Estimate:
        point = float(measure(self.table))
        return Estimate() if math.isnan(point) else _estimate(point, measure(self._draws), tail)


def _estimate(point: float, draws: Floats, tail: float) -> Estimate:
    low, high = posterior.interval(point, draws, tail=tail)
    # Rounding drops the dust of summing in another order, so equal evidence gives equal figures.
    return Estimate(estimate=round(point, 10) + 0.0, low=round(low, 10), high=round(high, 10))


def one_label_a_case(labels: Sequence[Labelled]) -> list[Labelled]:
    """Answers to one question succeed and fail together, so only the first is fresh evidence."""
    compared_cases: set[tuple[str, str]] = set()
    kept = []
    for each in labels:
        case = each.place.language, each.case
        if case not in compared_cases:
            kept.append(each)
            if each.is_compared:
                compared_cases.add(case)
    return kept


def at_checkpoint(
    pool: Counter[Place], fresh: Sequence[Labelled], criterion: Criterion, seed: int
) -> Checkpoint | None:
    """Kappa's bounds on the first labels, up to the largest checkpoint reached."""
    compared = [index for index, each in enumerate(fresh) if each.is_compared]
    count = checkpoints.checkpoint_reached(len(compared))
    if count is None:
        return None
    tail = checkpoints.tail_at(count, ordinal=criterion.kind == "ordinal")
    kappa = Estimator(pool, fresh[: compared[count - 1] + 1], criterion, seed).estimate(measures.kappa, tail=tail)
    return Checkpoint(labels=count, kappa_low=kappa.low, kappa_high=kappa.high)


def unscored_share(evidence: Evidence, criterion: Criterion, seed: int) -> Estimate:
    """The share of items that the judge failed to score, less those with nothing to score."""
    point = evidence.unscored / evidence.verdicts
    draws = posterior.draw_share(evidence.unscored, evidence.verdicts, seed=seed)
    if NO_CLAIMS in criterion.values:
        labels = [each.label_class for each in evidence.labels if each.place.verdict == UNSCORED]
        with_claims = len(labels) - labels.count(NO_CLAIMS)
        point *= with_claims / len(labels) if labels else 1
        draws *= posterior.draw_share(with_claims, len(labels), seed=seed + 1)
    return _estimate(point, draws, 0.025)
