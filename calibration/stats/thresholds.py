"""Choosing the score at which a judge passes.

scikit-learn has the folds and the area, and loading it would add two seconds to most reports.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from calibration.core.scale import Scale
from calibration.stats import measures
from calibration.stats.measures import Floats

Flags = NDArray[np.bool_]
_STEPS = 20
_FOLDS = 5
_CURVE_BINS = 5


class Tuning(NamedTuple):
    """`held_out` is the weighted table of verdicts whose threshold was chosen without their own label."""

    best: float
    held_out: Floats
    auc: float


def grid(scale: Scale) -> Floats:
    steps = len(scale.grades) - 1 if 0 < len(scale.grades) <= _STEPS else _STEPS
    return np.linspace(scale.high, scale.low, steps + 1).round(6)


def candidates(scores: Floats, scale: Scale) -> Floats:
    """The round thresholds that split these scores differently: grades, or twentieths of the scale.

    Keeping them few keeps down the price of having tried them.
    """
    failed = np.searchsorted(np.sort(scores), grid(scale))
    splits, first = np.unique(failed, return_index=True)
    return np.asarray(grid(scale)[first[(splits > 0) & (splits < len(scores))]])


def _tables(passes: Flags, verdicts: Flags, weights: Floats) -> Floats:
    """People × judge tables, one for each row of `verdicts`."""
    people = np.stack([passes, ~passes]) * weights
    return np.asarray(np.einsum("ln,v...n->...lv", people, np.stack([verdicts, ~verdicts])))


def _best(passes: Flags, scores: Floats, weights: Floats, options: Floats) -> float:
    kappas = np.nan_to_num(measures.kappa(_tables(passes, scores >= options[:, None], weights)), nan=-1).round(9)
    tied = options[kappas == kappas.max()]
    return float(tied[len(tied) // 2])


def tune(passes: Flags, scores: Floats, weights: Floats, cases: NDArray[np.str_], options: Floats) -> Tuning:
    """The option with the highest weighted kappa. A question's answers stay in one fold."""
    verdicts, folds = np.zeros(len(scores), dtype=bool), _folds(cases)
    for test in (folds == fold for fold in range(_FOLDS)):
        verdicts[test] = scores[test] >= _best(passes[~test], scores[~test], weights[~test], options)
    best = _best(passes, scores, weights, options)
    return Tuning(best, _tables(passes, verdicts, weights), _area_under_roc(passes, scores, weights))


def _folds(cases: NDArray[np.str_]) -> NDArray[np.intp]:
    """The questions are dealt out in turn, those with most answers first."""
    _, of_label, sizes = np.unique(cases, return_inverse=True, return_counts=True)
    return np.asarray(np.argsort(np.argsort(sizes, kind="stable")[::-1])[of_label] % _FOLDS)


def _area_under_roc(passes: Flags, scores: Floats, weights: Floats) -> float:
    """The chance that a passing item outscores a failing one. A tie counts half."""
    ranks = np.unique(scores, return_inverse=True)[1]
    good, bad = (np.bincount(ranks, weights * side) for side in (passes, ~passes))
    return float(good @ (bad.cumsum() - bad / 2) / (good.sum() * bad.sum()))


def calibration_curve(passes: Flags, scores: Floats, weights: Floats, scale: Scale) -> list[tuple[float, float, int]]:
    """For each fifth of the scale: the mean score, the share that people pass, and the labels."""
    bins = np.digitize(scores, np.linspace(scale.low, scale.high, _CURVE_BINS + 1)[1:-1].round(6))
    return [
        (
            float(np.average(scores[inside], weights=weights[inside])),
            float(np.average(passes[inside], weights=weights[inside])),
            int(inside.sum()),
        )
        for inside in (bins == number for number in np.unique(bins))
    ]
