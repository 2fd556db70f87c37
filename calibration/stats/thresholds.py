"""Choosing the score at which a judge passes."""

from heapq import heapreplace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from calibration.core.scale import Scale
from calibration.stats import measures
from calibration.stats.measures import Flags, Floats
from calibration.stats.remembering import remembered

_STEPS = 20
_FOLDS = 5
_CURVE_BINS = 5


class Tuning(NamedTuple):
    """The best threshold, the scores' ROC AUC, and the weighted table of cross-validated verdicts, `held_out`."""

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


def tables_of(passes: Flags, verdicts: Flags, weights: Floats) -> Floats:
    """People × judge tables, one for each row of `verdicts`."""
    people = np.stack([passes, ~passes]) * weights
    return np.stack([verdicts @ people.T, ~verdicts @ people.T], axis=-1)


def _best(passes: Flags, scores: Floats, weights: Floats, options: Floats) -> float:
    kappas = np.nan_to_num(measures.kappa(tables_of(passes, scores >= options[:, None], weights)), nan=-1).round(9)
    tied = options[kappas == kappas.max()]
    return float(tied[len(tied) // 2])


@remembered(64)
def tune(passes: Flags, scores: Floats, weights: Floats, cases: NDArray[np.intp], options: Floats) -> Tuning:
    """The option with the highest weighted kappa. A question's answers stay in one fold."""
    verdicts, folds = np.zeros(len(scores), dtype=bool), folds_of(cases)
    for test in (folds == fold for fold in range(_FOLDS)):
        verdicts[test] = scores[test] >= _best(passes[~test], scores[~test], weights[~test], options)
    best = _best(passes, scores, weights, options)
    return Tuning(best, tables_of(passes, verdicts, weights), area_under_curve(passes, scores, weights))


# scikit-learn has the next two, and the tests hold them to it. Loading it would double the time of a report.
def folds_of(cases: NDArray[np.intp]) -> NDArray[np.intp]:
    """Each label's fold. The largest case goes first, and each into the fold that is then the smallest."""
    sizes, smallest = np.bincount(cases), [(0, fold) for fold in range(_FOLDS)]
    order, folds = np.argsort(sizes, kind="stable")[::-1], np.zeros(len(sizes), dtype=np.intp)
    folds[order] = [heapreplace(smallest, (smallest[0][0] + size, smallest[0][1]))[1] for size in sizes[order].tolist()]
    return folds[cases]


def area_under_curve(passes: Flags, scores: Floats, weights: Floats) -> float:
    """The chance that a pass scores higher than a failure, with ties as half."""
    ranks = np.unique(scores, return_inverse=True)[1]
    passed, failed = np.bincount(ranks, weights * passes), np.bincount(ranks, weights * ~passes)
    return float(passed @ (np.cumsum(failed) - failed / 2) / (passed.sum() * failed.sum()))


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
