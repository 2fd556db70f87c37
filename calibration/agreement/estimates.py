"""Estimates with intervals, from a cell's evidence."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import product
from weakref import WeakKeyDictionary

import numpy as np

from calibration.agreement.evidence import Evidence, Labels, StratumKey, StratumSize
from calibration.agreement.weighting import strata
from calibration.core.criteria import NO_CLAIMS, UNSCORED, Criterion
from calibration.core.results import ErrorCounts, Estimate
from calibration.stats import posterior
from calibration.stats.error_counts import error_counts
from calibration.stats.measures import Floats
from calibration.stats.threads import side_by_side

Measure = Callable[[Floats], Floats]
Tails = tuple[float, float]
_USUAL_TAILS = (0.025, 0.025)


def joint_verdict(first: str, second: str) -> str:
    return UNSCORED if UNSCORED in (first, second) else f"{first} {second}"


@lru_cache(4096)
def _estimates_of(_posterior: Hashable) -> WeakKeyDictionary[Measure, dict[Tails, Estimate]]:
    """All that has been estimated from one posterior. After a new label, most cells of a report are as they were."""
    return WeakKeyDictionary()


class Estimator:
    """The weighted table of some labels, and its posterior. With `joint`, a column is two judges' verdicts."""

    def __init__(
        self,
        pool: Mapping[StratumKey, StratumSize],
        labels: Labels,
        classes: Sequence[str],
        seed: int,
        *,
        joint: bool = False,
    ) -> None:
        verdicts = [joint_verdict(*pair) for pair in product(classes, classes)] if joint else classes
        self._strata = strata(pool, labels, classes, verdicts)
        self._prior = posterior.joint_prior(len(classes)) if joint else posterior.prior(len(classes))
        self._seed = seed
        self._draws: Floats | None = None
        self.table = posterior.weighted_table(self._strata, self._prior.shape)
        self._known = _estimates_of((seed, self._prior.shape, *(each.key for each in self._strata)))

    @property
    def draws(self) -> Floats:
        # Python 3.11's `cached_property` would let only one thread draw at a time.
        if self._draws is None:
            self._draws = posterior.draw_tables(self._strata, self._prior, seed=self._seed)
        return self._draws

    @cached_property
    def effective_counts(self) -> Floats:
        """The table as unweighted labels would give it: each verdict's column at its effective size."""
        counts = np.zeros_like(self.table)
        for verdict, column in enumerate(self.table.T):
            if own := [each for each in self._strata if each.verdict == verdict and each.size]:
                size = sum(each.pool for each in own) ** 2 / sum(each.pool**2 / each.size for each in own)
                counts[:, verdict] = size * column / column.sum()
        return counts

    @cached_property
    def error_counts(self) -> ErrorCounts:
        items = np.zeros(self.table.shape[1])
        for each in self._strata:
            items[each.verdict] += each.pool
        return error_counts(self.effective_counts, items)

    def work_for(self, measures: Iterable[Measure]) -> int:
        """How many strata it must still draw to estimate these."""
        return 0 if all(each in self._known for each in measures) else len(self._strata)

    def estimate(self, measure: Measure, tails: Tails = _USUAL_TAILS) -> Estimate:
        known = self._known.setdefault(measure, {})
        if tails not in known:
            point = float(measure(self.table))
            known[tails] = Estimate() if math.isnan(point) else estimate_from(point, measure(self.draws), tails)
        return known[tails]

    def error_bounds(self, error: Measure, tails: Tails, *, most: float) -> Estimate:
        """Estimate an error measure that runs from 0 to `most`. Its upper tail may be finer than the draws show."""
        shown = self.estimate(error, tails)
        if shown.high is None or tails[1] >= posterior.FINEST_TAIL:
            return shown
        high = max(min(posterior.far_upper_bound(error(self.draws), tails[1]), most), shown.estimate or 0)
        return shown.model_copy(update={"high": round(high, 10)})


def estimate_from(point: float, draws: Floats, tails: Tails = _USUAL_TAILS) -> Estimate:
    if math.isnan(point):
        return Estimate()
    low, high = posterior.interval(point, draws, tails)
    # Rounding drops the dust of summing in another order, so equal evidence gives equal figures.
    return Estimate(estimate=round(point, 10) + 0.0, low=round(low, 10), high=round(high, 10))


def estimate_together(wanted: Iterable[tuple[Estimator, Sequence[Measure]]]) -> None:
    """Make these estimates now, side by side. Each has a generator of its own, which works without Python's lock."""
    jobs = [(work, estimator, own) for estimator, own in dict(wanted).items() if (work := estimator.work_for(own))]
    jobs.sort(key=lambda job: -job[0])
    side_by_side(lambda job: list(map(job[1].estimate, job[2])), jobs)


def unscored_share(evidence: Evidence, unrated: int, criterion: Criterion, seed: int) -> Estimate:
    """The share of items that the judge failed to score, less those with nothing to score.

    Of the items with no verdict at all, only the labelled ones are known: they are `unrated`.
    """
    point, draws = 0.0, np.zeros(1)
    if evidence.unscored:
        point = evidence.unscored / evidence.verdicts
        draws = posterior.draw_share(evidence.unscored, evidence.verdicts, seed=seed)
    if evidence.unscored and NO_CLAIMS in criterion.values:
        labels = sum(count for (_, verdict), count in evidence.labels.counts.items() if verdict == UNSCORED)
        with_claims = labels - evidence.labels.counts[NO_CLAIMS, UNSCORED]
        # The unlabelled rest go by the posterior mean, so that one refusal does not excuse them all.
        rest = (with_claims + 0.5) / (labels + 1) if labels else 1
        point = (with_claims + rest * (evidence.unscored - labels)) / evidence.verdicts
        draws *= posterior.draw_share(with_claims, labels, seed=seed + 1)
    if unrated:
        labelled = unrated + len(evidence.labels)
        point += (1 - point) * unrated / labelled
        draws = draws + (1 - draws) * posterior.draw_share(unrated, labelled, seed=seed + 2)
    return estimate_from(point, draws)
