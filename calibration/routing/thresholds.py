"""How far from its cut a judge's score must be for an error bound to hold."""

import math
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from calibration.stats.beta import beta_quantile
from calibration.stats.measures import Flags, Floats
from calibration.stats.thresholds import area_under_curve

SideName = Literal["missed_failures", "false_alarms"]
SIDES: tuple[SideName, ...] = ("missed_failures", "false_alarms")
# Each bound has a risk of 5%. Most goes to the first look, and each later one takes half of what is left.
_FIRST_TAIL, _LATER_TAILS = 0.04, 0.01
# A few heavy labels must not stand for a whole class.
_LEAST_OF_A_CLASS = 10
# In standard errors. A coin passes this once in 200 tries.
_PLAINLY_OVER_CHANCE = 2.58


def tail_of(look: int) -> float:
    """
    >>> [tail_of(look) for look in (1, 2, 3)]
    [0.04, 0.005, 0.0025]
    """
    return _FIRST_TAIL if look == 1 else _LATER_TAILS / 2.0 ** (look - 1)


def labels_needed(bound: float, look: int) -> int:
    """The labels of one class on which a judge with no error would keep this bound.

    >>> labels_needed(0.1, 1), labels_needed(0.2, 1), labels_needed(0.1, 2)
    (31, 15, 51)
    """
    return max(math.ceil(math.log(tail_of(look)) / math.log(1 - bound)), _LEAST_OF_A_CLASS)


class Scored(NamedTuple):
    """Labelled items. `scores` are turned so that higher is better, and each item stands for its weight in others."""

    scores: Floats
    judge_passes: Flags
    people_pass: Flags
    weights: Floats
    questions: NDArray[np.int64]

    def side(self, name: SideName) -> "Side":
        """People's failures beside the judge's passes or, mirrored, their passes beside its failures."""
        is_missed = name == "missed_failures"
        can_err, own = self.judge_passes == is_missed, self.people_pass != is_missed
        sureness = self.scores if is_missed else -self.scores
        # An error must never count for more than one label. It can only be among the items with this verdict.
        weights = self.weights[own] / self.weights[can_err if can_err.any() else ...].max(initial=1e-12)
        _, question, repeats = np.unique(self.questions[own], return_inverse=True, return_counts=True)
        # Labels on one question are taken to move together.
        weights *= weights.sum() / max((weights * repeats[question]).sum(), 1e-12)
        size = float(weights.sum()) if len(repeats) >= _LEAST_OF_A_CLASS else min(float(weights.sum()), len(repeats))
        return Side(sureness[own], can_err[own], weights, round(size, 6), float(sureness.max(initial=-math.inf)))

    def settled(self, pass_above: float | None, fail_below: float | None) -> Flags:
        passed, failed = settled_as(self.scores, self.judge_passes, ~self.judge_passes, pass_above, fail_below)
        return passed | failed

    def share(self, chosen: Flags, among: Flags | None = None) -> float:
        weights = self.weights if among is None else self.weights * among
        return round(float((weights * chosen).sum() / max(weights.sum(), 1e-12)), 4)

    @property
    def beats_chance(self) -> bool:
        """Whether the scores plainly rank people's passes over their failures (Mann-Whitney)."""
        classes = self.weights[self.people_pass], self.weights[~self.people_pass]
        if not all(map(len, classes)):
            return False
        passes, failures = (each.sum() ** 2 / (each**2).sum() for each in classes)
        auc = area_under_curve(self.people_pass, self.scores, self.weights)
        return bool(auc - 0.5 > _PLAINLY_OVER_CHANCE * math.sqrt((passes + failures + 1) / (12 * passes * failures)))


class Side(NamedTuple):
    """The labels of one class. One is an error if it `can_err`, and its `sureness` is above the threshold.

    `size` is their weighted number, and `surest` the highest sureness of any label, of either class.
    """

    sureness: Floats
    can_err: Flags
    weights: Floats
    size: float
    surest: float

    def errors(self, threshold: float) -> float:
        return round(float(self.weights[self.can_err & (self.sureness > threshold)].sum()), 6)

    def at_most(self, errors: float, tail: float) -> float:
        """The upper confidence bound on the error rate (Clopper-Pearson)."""
        return beta_quantile(errors + 1, self.size - errors, 1 - tail) if errors < self.size else 1.0

    def at_least(self, errors: float, tail: float) -> float:
        return beta_quantile(errors, max(self.size - errors, 0) + 1, tail) if errors else 0.0

    def threshold(self, bound: float, tail: float) -> float | None:
        """The lowest that keeps the bound. Thresholds are tried from the top, so trying many costs nothing."""
        found = None
        for each in np.unique(self.sureness)[::-1].tolist():
            if self.at_most(self.errors(each), tail) > bound:
                break
            found = each
        return None if found is None or found >= self.surest else found

    def is_hopeless(self, bound: float) -> bool:
        """Whether even the judge's surest verdicts err more than the bound."""
        return bool(self.weights[self.can_err & (self.sureness >= self.surest)].sum() > bound * self.size)


def settled_as(
    scores: Floats, judge_passes: Flags, judge_fails: Flags, pass_above: float | None, fail_below: float | None
) -> tuple[Flags, Flags]:
    """Which items are settled as passes, and which as failures."""
    return (
        judge_passes & (scores > (math.inf if pass_above is None else pass_above)),
        judge_fails & (scores < (-math.inf if fail_below is None else fail_below)),
    )


def turned(threshold: float | None, name: SideName) -> float | None:
    """A score as a side's sureness, or back."""
    return threshold if threshold is None or name == "missed_failures" else 0.0 - threshold
