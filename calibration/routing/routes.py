"""Applies a split to a judge's verdicts, and allows for its errors in a run's pass rate."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibration.certification.decisions.splits import Split, SplitSide
from calibration.core.criteria import FAIL, PASS
from calibration.core.score_mapping import ScoreMapping
from calibration.routing.results import PEOPLE
from calibration.routing.thresholds import settled_as
from calibration.stats import posterior, run_rate
from calibration.stats.beta import beta_cdf
from calibration.stats.measures import Floats

# How unlikely a run must be, for the judge that earned the split, to count as a sign that it has changed.
_LEAST_CHANCE = 0.005


def upward_scores(scores: Floats, judge_passes: NDArray[np.bool_], mapping: ScoreMapping) -> Floats:
    """Scores with the best ones highest. A verdict in words stands at its end of the scale."""
    ends = np.where(judge_passes, mapping.scale.high, mapping.scale.low)
    return np.asarray(np.where(np.isnan(scores), ends, mapping.upward(scores)).round(6))


def routes_of(verdicts: pd.DataFrame, mapping: ScoreMapping, split: Split | None) -> NDArray[np.str_]:
    """`pass`, `fail` or `people`, for each row with a `verdict` and a `score`. People get what `is_refusal`."""
    if split is None:
        return np.full(len(verdicts), PEOPLE)
    passes, fails = (((verdicts["verdict"] == name) & ~verdicts["is_refusal"]).to_numpy() for name in (PASS, FAIL))
    scores = upward_scores(verdicts["score"].to_numpy(dtype=float), passes, mapping)
    settled = settled_as(scores, passes, fails, split.missed_failures.threshold, split.false_alarms.threshold)
    return np.select(settled, [PASS, FAIL], PEOPLE)


def settled_part(
    others: Sequence[run_rate.RatePart], passed: int, failed: int, together: float, split: Split, seed: int
) -> run_rate.RatePart:
    """The unlabelled answers that the split `passed` and `failed`, beside the run's `others`.

    So many answers move `together`, since they share a question.
    """

    def rate(side: SplitSide, imagined: int) -> run_rate.BoundedError:
        # A threshold stops just short of an error, so the labels' own rate is a little low.
        expected = (side.errors + imagined) / (side.size + imagined) if side.size else 0
        return run_rate.BoundedError(min(expected, side.at_most), side.at_most)

    missed, alarms = rate(split.missed_failures, 1), rate(split.false_alarms, 0)
    return run_rate.settled(others, passed, failed, together, missed, alarms, np.random.default_rng(seed))


def can_settle_so_many(passed: float, size: float, split: Split, seed: int) -> bool:
    """Whether the judge that earned the split could settle this share of a run as passes, even of a flawless one."""
    of_run = posterior.draw_share(passed * size, size, seed=seed)
    of_passes = posterior.draw_share(split.passes_settled * split.labelled_passes, split.labelled_passes, seed=seed + 1)
    return bool(np.mean(of_run <= np.maximum(of_passes, split.missed_failures.at_most)) >= _LEAST_CHANCE)


def can_miss_so_many(missed: int, found: int, checked: float, split: Split) -> bool:
    """Whether a judge that keeps the split's bound could have `missed` so many failures beside those `found`.

    People have labelled the share `checked` of its settled passes, so only that share of its misses can be seen.
    """
    bound = split.missed_failures.bound
    seen_as_missed = bound * checked / (bound * checked + 1 - bound)
    return not missed or beta_cdf(missed, found + 1, seen_as_missed) >= _LEAST_CHANCE
