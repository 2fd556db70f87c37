"""A judge's errors as a decision freezes them: small enough for git, and enough to draw from again."""

from collections.abc import Sequence

import numpy as np

from calibration.core.results import ErrorCounts
from calibration.stats import posterior
from calibration.stats.measures import Floats


def error_counts(labels: Floats, items: Floats) -> ErrorCounts:
    return ErrorCounts(labels=labels.round(4).tolist(), items=items.round(4).tolist())


def merged(rounds: Sequence[ErrorCounts]) -> ErrorCounts:
    """Each round weighs as much as its labels do, however much traffic it was drawn from."""
    rounds = [each for each in rounds if np.sum(each.labels)] or rounds[:1]
    if len(rounds) == 1:
        return rounds[0]
    labels, items = np.array([each.labels for each in rounds]), np.array([each.items for each in rounds])
    sizes, traffic = labels.sum(axis=1), items.sum(axis=1)
    weights = sizes.sum(axis=1) / sizes.sum()
    shares = items * (weights / traffic)[:, None]
    label_weights = np.divide(shares, sizes, out=np.zeros_like(shares), where=sizes > 0)
    squares = (label_weights**2 * sizes).sum(axis=0)
    # This leaves each column at Kish's effective size.
    scale = np.divide((label_weights * sizes).sum(axis=0), squares, out=np.zeros_like(squares), where=squares > 0)
    weighted = np.einsum("rij,rj->ij", labels, label_weights)
    return error_counts(weighted * scale, shares.sum(axis=0) / (weights**2 / traffic).sum())


def table_of(counts: ErrorCounts) -> Floats:
    """The weighted table. A verdict that was given and never labelled leaves its column undefined."""
    labels, items = np.array(counts.labels), np.array(counts.items)
    sizes = labels.sum(axis=0)
    return np.where(items > 0, labels * items / np.where(sizes > 0, sizes, np.nan), 0)


def draws_of(counts: ErrorCounts, *, seed: int, prior: Floats | None = None) -> Floats:
    strata = [
        posterior.Stratum(None, verdict, items, column / (column.sum() or 1), column.sum())
        for verdict, (column, items) in enumerate(zip(np.array(counts.labels).T, counts.items, strict=True))
    ]
    return posterior.draw_tables(strata, posterior.prior(len(strata)) if prior is None else prior, seed=seed)
