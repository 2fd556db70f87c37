"""Fits a panel's weights and cuts to labels. Votes are shaped (items, members), with 0 for an unscored verdict."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from calibration.core.languages import ALL
from calibration.stats import measures
from calibration.stats.measures import Flags, Floats
from calibration.stats.thresholds import tables_of

MAJORITY_OF = 3
# Of each class. With fewer, the weights would be noise.
LEAST_OF_A_CLASS = 3
# Strong shrinking suits the 60 to 150 labels that a panel is fitted on.
_INVERSE_PENALTY = 0.03
# A language's own labels move its cut as far as they outnumber these.
_POOLED_LABELS = 10
# A tied vote fails.
_OVER_A_TIE = 0.01


class Items(NamedTuple):
    """Items that every member has rated."""

    votes: Floats
    languages: NDArray[np.str_]


class Labelled(NamedTuple):
    """Labelled items. Each stands for its weight in items, which is 0 if it was not drawn at random."""

    votes: Floats
    languages: NDArray[np.str_]
    passes: Flags
    weights: Floats

    def only(self, chosen: NDArray[np.intp] | Flags) -> "Labelled":
        return Labelled(self.votes[chosen], self.languages[chosen], self.passes[chosen], self.weights[chosen])

    @property
    def can_fit(self) -> bool:
        return min(int(self.passes.sum()), int((~self.passes).sum())) >= LEAST_OF_A_CLASS


class Numbers(NamedTuple):
    """Each member's weight, and each language's cut."""

    weights: Floats
    cuts: dict[str, float]

    def leads(self, votes: Floats, languages: NDArray[np.str_]) -> Floats:
        """How far each item's weighted vote is over its cut."""
        return np.asarray(votes @ self.weights - [self.cuts.get(each, self.cuts[ALL]) for each in languages.tolist()])


def weighted(labelled: Labelled, items: Items) -> Numbers:
    """Logistic regression on all languages together, cut in each where the panel passes as many items as people do.

    A cut at a probability of one half would pass everything where failures are rare.
    """
    from sklearn.linear_model import LogisticRegression

    coefficients = LogisticRegression(C=_INVERSE_PENALTY).fit(labelled.votes, labelled.passes).coef_[0]
    weights = (coefficients / max(np.abs(coefficients).sum(), 1e-12)).round(4)
    of_labels, of_items = labelled.votes @ weights, items.votes @ weights
    worth = labelled.weights if labelled.weights.any() else np.ones(len(of_labels))
    cuts = {ALL: _cut(of_items, float(np.average(labelled.passes, weights=worth)))}
    for language in np.unique(labelled.languages[worth > 0]).tolist():
        own, scores = (labelled.languages == language) & (worth > 0), of_items[items.languages == language]
        # The few labels of one language tell how far people differ from the pooled cut better than they tell a rate.
        gap = np.average(labelled.passes[own] * 1.0 - (of_labels[own] >= cuts[ALL]), weights=worth[own])
        rate = np.mean(scores >= cuts[ALL]) + gap * own.sum() / (own.sum() + _POOLED_LABELS)
        cuts[language] = _cut(scores, float(rate))
    return Numbers(weights, cuts)


def _cut(scores: Floats, pass_rate: float) -> float:
    """The point between two scores that passes most nearly this share of them."""
    values, counts = np.unique(scores.round(4), return_counts=True)
    if len(values) < 2:
        return 0.0
    above = 1 - np.cumsum(counts)[:-1] / counts.sum()
    nearest = int(np.argmin(np.abs(above - pass_rate)))
    return round(float(values[nearest : nearest + 2].mean()), 5)


def majority(labelled: Labelled) -> Numbers:
    """An equal vote for the three members with the best kappa, and none for the others."""
    tables = tables_of(labelled.passes, labelled.votes.T > 0, np.ones(len(labelled.passes)))
    best = np.argsort(-np.nan_to_num(measures.kappa(tables), nan=-1), kind="stable")[:MAJORITY_OF]
    weights = np.zeros(labelled.votes.shape[1])
    weights[best] = round(1 / len(best), 4)
    return Numbers(weights, {ALL: _OVER_A_TIE})
