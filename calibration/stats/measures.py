"""Agreement measures on people × judge tables.

Each takes tables shaped (..., K, K), with people's classes as rows and the judge's as columns, so one
call measures one table or 20,000 draws. An undefined measure is NaN. In a pass/fail table, pass is first.
"""

import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
# 20,000 draws of a larger table would take too much memory.
MOST_CLASSES = 21


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.asarray(part / np.where(whole > 0, whole, np.nan))


def agreement(tables: Floats) -> Floats:
    """The share of items on the diagonal."""
    return _ratio(np.einsum("...ii", tables), np.einsum("...ij->...", tables))


def kappa(tables: Floats, *, quadratic: bool = False) -> Floats:
    """Cohen's kappa: 1 - observed disagreement / the disagreement expected by chance.

    With `quadratic`, a disagreement costs its squared distance. The table must then hold the whole scale.

    >>> round(float(kappa(np.array([[40.0, 9.0], [6.0, 45.0]]))), 6)
    0.699519
    """
    steps = np.arange(tables.shape[-1])
    costs = (steps[:, None] - steps) ** 2.0 if quadratic else 1 - np.eye(len(steps))
    people, judge = np.einsum("...ij->...i", tables), np.einsum("...ij->...j", tables)
    # Summing disagreements, and not subtracting from 1, keeps the chance term exactly 0 with one class.
    by_chance = np.einsum("...j,...j", people @ costs, judge)
    observed = np.einsum("...ij,ij", tables, costs) * np.einsum("...i->...", people)
    return 1 - _ratio(observed, by_chance)


def kappa_loss(tables: Floats) -> Floats:
    """How far kappa falls short of 1."""
    return 1 - kappa(tables)


def alpha(tables: Floats, *, values: float, ordinal: bool = False) -> Floats:
    """Krippendorff's alpha. `values` is the number of ratings that could be paired: two an item for two raters.

    On an ordinal scale, the distance between two grades is the share of ratings that lie between them.
    """
    coincidences = tables + np.swapaxes(tables, -1, -2)
    totals = np.einsum("...ij->...i", coincidences)
    ranks = np.cumsum(totals, axis=-1) - totals / 2
    costs = (ranks[..., :, None] - ranks[..., None, :]) ** 2 if ordinal else 1 - np.eye(tables.shape[-1])
    observed = np.einsum("...ij,...ij", coincidences, costs) * np.einsum("...i->...", totals)
    by_chance = np.einsum("...i,...j,...ij", totals, totals, costs)
    return 1 - (1 - 1 / max(values, 1)) * _ratio(observed, by_chance)


def missed_failures(tables: Floats) -> Floats:
    """Of what people fail, the share that the judge passes."""
    return _ratio(tables[..., 1, 0], tables[..., 1, 0] + tables[..., 1, 1])


def false_alarms(tables: Floats) -> Floats:
    """Of what people pass, the share that the judge fails."""
    return _ratio(tables[..., 0, 1], tables[..., 0, 0] + tables[..., 0, 1])


def balanced_accuracy(tables: Floats, *, classes: NDArray[np.bool_]) -> Floats:
    """The judge's mean accuracy over the chosen classes of people's labels. It needs two of them."""
    if classes.sum() < 2:
        return np.full(tables.shape[:-2], np.nan)
    recalls = _ratio(np.einsum("...ii->...i", tables), np.einsum("...ij->...i", tables))
    return np.asarray(recalls[..., classes].mean(axis=-1))
