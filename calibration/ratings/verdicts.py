"""From a judge's stored outputs to the one verdict an item that is certified."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

import numpy as np
import pandas as pd

from calibration.core.criteria import FAIL, NO_CLAIMS, PASS, UNSCORED, Criterion, mirrored
from calibration.core.identity import HASH_RANGE, seeded_hash, seeded_hashes
from calibration.core.judges import Judge
from calibration.core.records import Verdict
from calibration.core.score_mapping import ScoreMapping
from calibration.ratings.categories import coded, from_codes
from calibration.ratings.keys import is_repeated


class Averaging(NamedTuple):
    """How many calls daily use takes the mean of."""

    both_orders: bool = False
    mean_of: int = 1


class VerdictRule(NamedTuple):
    """All that says which verdict a judge gives an item in daily use."""

    judge: Judge
    criterion: Criterion
    mapping: ScoreMapping
    seed: int


class _Call(NamedTuple):
    rank: int
    value: str | None
    score: float | None
    swapped: bool
    reversed: bool


def averaging_of(judge: Judge) -> Averaging:
    settings = judge.settings
    count = settings.get("mean_of")
    return Averaging(settings.get("both_orders") is True, count if isinstance(count, int) and count > 1 else 1)


def calls_an_item(judge: Judge) -> int:
    """How many calls one verdict takes in daily use. A panel takes one from each member."""
    averaging = averaging_of(judge)
    return len(judge.members) or averaging.mean_of * (1 + averaging.both_orders)


def daily_verdicts(verdicts: pd.DataFrame, verdict_rule: VerdictRule) -> pd.DataFrame:
    """One verdict an item, as in daily use. Among repeats and swapped orders, a seeded hash chooses, unless it is their
    mean.

    A call with reversed passages is a check, and stands in only where there is no other. So does one that was made
    after the label: judging the disagreements again would else mend half of them.
    """
    has_several = is_repeated(verdicts["content_key"]) | (averaging_of(verdict_rule.judge) != Averaging())
    if not has_several.any():
        return verdicts
    repeats = verdicts[has_several]
    repeats = repeats.assign(
        rank=seeded_hashes(verdict_rule.seed, "call", repeats["key"]) + HASH_RANGE * repeats["after_label"].to_numpy()
    )
    return pd.concat([verdicts[~has_several], _chosen_by_hash(repeats, verdict_rule)], ignore_index=True)


def _chosen_by_hash(repeats: pd.DataFrame, verdict_rule: VerdictRule) -> pd.DataFrame:
    """Each content key's verdict, from its calls with the lowest `seeded_hash`."""
    averaging = averaging_of(verdict_rule.judge)
    repeats = repeats.sort_values(["content_key", "reversed", "rank"])
    chosen = repeats.drop_duplicates("content_key").drop(columns="rank")
    if averaging != Averaging():
        calls = zip(*(repeats[name].tolist() for name in ("content_key", "language", *_Call._fields)), strict=True)
        means = [
            _mean([_Call(*call[2:]) for call in own], language, averaging, verdict_rule)
            for (_, language), own in groupby(calls, key=lambda call: call[:2])
        ]
        scores = [math.nan if score is None else score for _, score in means]
        chosen = chosen.assign(value=[value or "" for value, _ in means], score=scores)
    return chosen


def mean_preference(values: Iterable[str]) -> str:
    """A flip is a tie."""
    lead = sum({"a": 1, "b": -1}.get(value, 0) for value in values)
    return "a" if lead > 0 else "b" if lead < 0 else "tie"


def _mean(
    calls: Sequence[_Call], language: str, averaging: Averaging, verdict_rule: VerdictRule
) -> tuple[str | None, float | None]:
    """The value or the score of the calls that daily use makes. It has neither if one of them failed."""
    is_pair = verdict_rule.criterion.kind == "preference"
    calls = sorted(calls, key=lambda call: (call.reversed, call.rank))
    orders = {(call.swapped, call.reversed) for call in calls if not (is_pair and call.reversed)}
    orders = orders if averaging.both_orders else {(calls[0].swapped, calls[0].reversed)}
    by_order = [[call for call in calls if (call.swapped, call.reversed) == order] for order in sorted(orders)]
    # An order with more calls must not outvote the other.
    count = min([averaging.mean_of, *map(len, by_order)])
    made = [call for own in by_order for call in own[:count]]
    classes = [class_of_call(call.value, call.score, language, verdict_rule) for call in made]
    if UNSCORED in classes or (is_pair and averaging.both_orders and len(orders) < 2):
        return None, None
    if is_pair:
        return mean_preference(classes), None
    if not any(call.value for call in made):
        return None, round(fmean(call.score or 0 for call in made), 6)
    # Words have no mean. The majority's stands, and half and half is a failure.
    majority = PASS if 2 * classes.count(PASS) > len(classes) else FAIL
    return min(call.value or majority for call, own in zip(made, classes, strict=True) if own == majority), None


def class_of_call(value: str | None, score: float | None, language: str, verdict_rule: VerdictRule) -> str:
    if score is not None and verdict_rule.criterion.kind != "preference" and verdict_rule.mapping.scale.holds(score):
        return PASS if verdict_rule.mapping.passes(score, language) else FAIL
    return verdict_rule.criterion.class_of(value) if value and value != NO_CLAIMS else UNSCORED


def verdict_classes(
    verdicts: pd.DataFrame, criterion: Criterion, mapping: ScoreMapping, rule: str | None = None
) -> "pd.Series[str]":
    """Each verdict as a class or `unscored`. A preference is in the order that the judge saw."""

    def class_of(value: str) -> str:
        return UNSCORED if value in ("", NO_CLAIMS) else criterion.class_of(value, rule)

    codes, values = coded(verdicts["value"])
    classes = list(map(class_of, values))
    if criterion.kind == "preference":
        return mirrored_where(verdicts["swapped"], from_codes(codes, classes, verdicts.index))
    scores, thresholds = verdicts["score"].to_numpy(), np.array(mapping.threshold)
    if mapping.by_language:
        languages, tags = coded(verdicts["language"])
        thresholds = np.array(list(map(mapping.threshold_in, tags))).take(languages)
    on_scale = (scores >= mapping.scale.low) & (scores <= mapping.scale.high)
    passes = scores <= thresholds if mapping.lower_is_better else scores >= thresholds
    codes = np.where(on_scale, passes + codes.dtype.type(len(classes)), codes)
    return from_codes(codes, [*classes, FAIL, PASS], verdicts.index)


def mirrored_where(swapped: "pd.Series[bool]", verdicts: "pd.Series[str]") -> "pd.Series[str]":
    codes, classes = coded(verdicts)
    return from_codes(codes + swapped.to_numpy() * len(classes), [*classes, *map(mirrored, classes)], verdicts.index)


def daily_verdict(calls: Sequence[Verdict], language: str, verdict_rule: VerdictRule) -> tuple[Verdict, str]:
    """One item's verdict and its class, as `daily_verdicts` and `verdict_classes` give them, with no frame."""

    def turn(call: Verdict) -> int:
        return seeded_hash(verdict_rule.seed, "call", call.key) + HASH_RANGE * call.after_label

    call = min(calls, key=lambda each: (each.reversed, turn(each)))
    if (averaging := averaging_of(verdict_rule.judge)) != Averaging():
        plain = [_Call(turn(each), each.value, each.score, each.swapped, each.reversed) for each in calls]
        value, score = _mean(plain, language, averaging, verdict_rule)
        call = replace(call, value=value, score=score)
    named = class_of_call(call.value, call.score, language, verdict_rule)
    return call, mirrored(named) if call.swapped else named
