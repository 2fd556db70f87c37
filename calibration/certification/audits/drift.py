"""Whether a trusted judge errs more than it did.

One audit has few labels, so it is also weighed together with those before it, against all that came earlier.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from calibration.certification.audits.schedule import LEAST_LABELS
from calibration.core.results import ErrorCounts
from calibration.stats.error_counts import draws_of, merged, table_of
from calibration.stats.forecast import Bar
from calibration.stats.measures import Floats

# How many audits, the newest among them, are weighed together.
_WINDOWS = (1, 2, 4, 8, 16)
# Trust is put to these tests every week, so each must be very sure. benchmarks/daily_runs.py measures the total.
_SURE_ENOUGH_TO_END = 0.9999
_DOUBT_OF_A_RISE, _DOUBT_OF_THE_BAR = 0.995, 0.9
# A smaller rise in an error rate is not worth a team's trust, however certain.
_MATERIAL_RISE = 0.05

Measure = Callable[[Floats], Floats]


class DriftSignal(NamedTuple):
    """Over the last `audits`, a measure is `now`: worse than it was, or than a bar, which is `against`."""

    measure: str
    is_of_bar: bool
    audits: int
    now: float
    against: float
    certainty: float

    @property
    def ends_trust(self) -> bool:
        return self.certainty >= _SURE_ENOUGH_TO_END


def with_audit(parts: Sequence[ErrorCounts], fresh: ErrorCounts) -> list[ErrorCounts]:
    """Audits that no window can reach any more join the labels that earned trust."""
    too_old = max(len(parts) - _WINDOWS[-1] + 1, 1)
    return [merged(parts[:too_old]), *parts[too_old:], fresh]


def gap_in(fresh: ErrorCounts) -> Literal["one_value", "one_verdict"] | None:
    """What keeps an audit's labels from showing how the judge errs, however well they agree with it."""
    labels, items = np.array(fresh.labels), np.array(fresh.items)
    least = np.maximum(np.floor(items / items.sum() * LEAST_LABELS / 2), items > 0)
    if (labels.sum(axis=0) < least).any():
        return "one_verdict"
    return "one_value" if (labels.sum(axis=1) > 0).sum() < 2 else None


def strongest_signal(
    parts: Sequence[ErrorCounts], errors: Mapping[str, Measure], bars: Sequence[Bar], *, seed: int
) -> DriftSignal | None:
    """The surest sign that casts doubt on the judge. `parts` start with the labels that earned trust."""
    signs = [
        sign
        for audits in sorted({min(window, len(parts) - 1) for window in _WINDOWS})
        for sign in _signs(merged(parts[:-audits]), merged(parts[-audits:]), audits, errors, bars, seed)
    ]
    return max(signs, key=lambda sign: sign.certainty, default=None)


def _signs(
    before: ErrorCounts, lately: ErrorCounts, audits: int, errors: Mapping[str, Measure], bars: Sequence[Bar], seed: int
) -> Iterator[DriftSignal]:
    old, new = table_of(before), table_of(lately)
    new_draws = cache(lambda: draws_of(lately, seed=seed + 1, prior=_leaning(len(new), to_errors=False)))
    old_draws = cache(lambda: draws_of(before, seed=seed, prior=_leaning(len(old), to_errors=True)))
    for name, measure in errors.items():
        was, now = float(measure(old)), float(measure(new))
        if now - was >= _MATERIAL_RISE:
            certainty = float(np.mean(measure(new_draws()) > measure(old_draws())))
            if certainty >= _DOUBT_OF_A_RISE:
                yield DriftSignal(name, False, audits, now, was, certainty)
    for bar in bars:
        shown = bar.measure(_mixed_like(old, new))
        if not np.isnan(shown) and not bar.is_met(shown):
            certainty = 1 - float(np.mean(bar.is_met(bar.measure(_mixed_like(old, new_draws())))))
            if certainty >= _DOUBT_OF_THE_BAR:
                yield DriftSignal(bar.name, True, audits, float(shown), bar.bound, certainty)


def _leaning(classes: int, *, to_errors: bool) -> Floats:
    """A prior of one label a verdict, right or wrong. Right now and wrong before is Fisher's exact test.

    The usual prior adds half an error, which on 20 labels is enough to accuse a sound judge.
    """
    right = np.eye(classes)
    return np.asarray(((1 - right) / (classes - 1) if to_errors else right) + 1e-3)


def _mixed_like(model: Floats, tables: Floats) -> Floats:
    """The same error rates at the model's mix of classes. Kappa falls as failures get rare, through no fault."""
    totals = tables.sum(axis=-1, keepdims=True)
    return np.asarray(tables / np.where(totals > 0, totals, 1) * model.sum(axis=-1, keepdims=True))
