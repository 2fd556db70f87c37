"""Choosing the score at which a judge passes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from calibration.core.scale import Scale
from calibration.stats import measures
from calibration.stats.measures import Floats
from calibration.stats.remembering import remembered

Flags = NDArray[np.bool_]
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
    return np.asarray(np.einsum("ln,v...n->...lv", people, np.stack([verdicts, ~verdicts])))


def _best(passes: Flags, scores: Floats, weights: Floats, options: Floats) -> float:
    kappas = np.nan_to_num(measures.kappa(tables_of(passes, scores >= options[:, None], weights)), nan=-1).round(9)
    tied = options[kappas == kappas.max()]
    return float(tied[len(tied) // 2])


@remembered(64)
def tune(passes: Flags, scores: Floats, weights: Floats, cases: NDArray[np.str_], options: Floats) -> Tuning:
    """The option with the highest weighted kappa. A question's answers stay in one fold."""
    # Loading scikit-learn takes over a second, and a judge that gives no numbers never needs it.
    from sklearn.metrics import roc_auc_score
    from sklearn.model_selection import GroupKFold

    verdicts = np.zeros(len(scores), dtype=bool)
    for train, test in GroupKFold(_FOLDS).split(scores, groups=cases):
        verdicts[test] = scores[test] >= _best(passes[train], scores[train], weights[train], options)
    best, auc = _best(passes, scores, weights, options), roc_auc_score(passes, scores, sample_weight=weights)
    return Tuning(best, tables_of(passes, verdicts, weights), float(auc))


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
