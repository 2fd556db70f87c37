"""The share of a run that people would pass, from the judge's verdicts on all of it and labels on some."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from calibration.core.results import ErrorCounts
from calibration.stats import measures, posterior
from calibration.stats.error_counts import draws_of, table_of
from calibration.stats.measures import Floats

# The correction divides by Youden's J, so below this it would multiply all noise more than threefold.
_LEAST_SEPARATION = 1 / 3
_LEAST_CHANCE = 0.005


class Rate(NamedTuple):
    """A rate's point estimate, and its posterior draws."""

    point: float
    draws: Floats


def _peoples_pass_rate(tables: Floats) -> Floats:
    return np.asarray(tables[..., 0, :].sum(axis=-1) / tables.sum(axis=(-2, -1)))


def from_own_labels(counts: ErrorCounts, *, seed: int) -> Rate:
    """For the items that the labels were drawn from. It holds however weak the judge is."""
    return Rate(float(_peoples_pass_rate(table_of(counts))), _peoples_pass_rate(draws_of(counts, seed=seed)))


def _separation(tables: Floats) -> Floats:
    """Youden's J: how much more often the judge passes a good answer than a bad one."""
    return 1 - measures.missed_failures(tables) - measures.false_alarms(tables)


def _rogan_gladen(judge_pass_rate: Floats, tables: Floats) -> Floats:
    """
    >>> round(float(_rogan_gladen(np.array(0.76), np.array([[90.0, 10.0], [20.0, 80.0]]))), 6)
    0.8
    """
    corrected = (judge_pass_rate - measures.missed_failures(tables)) / np.maximum(_separation(tables), 1e-9)
    return np.asarray(np.clip(corrected, 0, 1))


def _chances(good: Floats, tables: Floats) -> tuple[Floats, Floats]:
    """Bayes's rule. A verdict that could not have been given is taken at its word."""
    missed, alarms = measures.missed_failures(tables), measures.false_alarms(tables)
    passed, failed = good * (1 - alarms) + (1 - good) * missed, good * alarms + (1 - good) * (1 - missed)
    return 1 - (1 - good) * missed / np.maximum(passed, 1e-12), good * alarms / np.maximum(failed, 1e-12)


class ErrorRates:
    """Corrects runs that have no labels of their own, on the assumption that the judge errs there as it did."""

    def __init__(self, counts: ErrorCounts, *, seed: int) -> None:
        self._counts, self._seed, self._table = counts, seed, table_of(counts)

    @cached_property
    def _draws(self) -> Floats:
        return draws_of(self._counts, seed=self._seed)

    @property
    def are_known(self) -> bool:
        return not np.isnan(_separation(self._table))

    @cached_property
    def can_correct(self) -> bool:
        return bool(_separation(self._table) >= _LEAST_SEPARATION and np.quantile(_separation(self._draws), 0.025) > 0)

    def can_explain(self, judge_pass_rate: float, size: float) -> bool:
        """Whether a judge with these error rates could pass this much of a run, even of a flawless one."""
        drawn = posterior.draw_share(judge_pass_rate * size, size, seed=self._seed + 1)
        return bool(np.mean(drawn <= 1 - measures.false_alarms(self._draws)) >= _LEAST_CHANCE)

    def corrected(self, judge_pass_rate: float, size: float) -> Rate:
        """The true pass rate (Rogan-Gladen). `size` is the effective number of verdicts behind the judge's."""
        drawn = posterior.draw_share(judge_pass_rate * size, size, seed=self._seed + 1)
        # Draws pile up at 1, but even a run in which people passed everything would leave some doubt.
        surest = posterior.draw_share(size, size, seed=self._seed + 2)
        point = float(_rogan_gladen(np.array(judge_pass_rate), self._table))
        return Rate(point, np.minimum(_rogan_gladen(drawn, self._draws), surest))

    def can_miss(self, missed: int, failures: int) -> bool:
        """Whether the judge that made these errors could pass that many of so many bad answers."""
        drawn = np.random.default_rng(self._seed + 3).binomial(failures, measures.missed_failures(self._draws))
        return bool(np.mean(drawn >= missed) >= _LEAST_CHANCE)

    def chances_of_good(self, judge_pass_rate: float, size: float) -> tuple[Rate, Rate]:
        """The chance that an answer of such a run is good if the judge passed it, and if it failed it."""
        rate = self.corrected(judge_pass_rate, size)
        points, draws = _chances(np.array(rate.point), self._table), _chances(rate.draws, self._draws)
        return Rate(float(points[0]), draws[0]), Rate(float(points[1]), draws[1])
