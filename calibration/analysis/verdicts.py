"""From a judge's stored outputs to the one verdict an item that is certified."""

from typing import NamedTuple

import pandas as pd

from calibration.model.config import JudgeTable
from calibration.model.criteria import FAIL, NO_CLAIMS, PASS, UNSCORED, Criterion, mirrored
from calibration.model.errors import MiyarError
from calibration.model.identity import lot
from calibration.model.records import Scoring
from calibration.model.scale import Scale


class ScoreReading(NamedTuple):
    """The range of a judge's numbers, and the lowest that passes."""

    scale: Scale
    threshold: float


def score_reading(
    scoring: Scoring, criterion: Criterion, declared: JudgeTable, pass_at: float | None = None
) -> ScoreReading:
    """The threshold comes from the flag, then miyar.toml, then the file, then the criterion's default."""
    scale = scoring.scale or declared.scale or criterion.scale
    flag_stands = declared.threshold in (None, scoring.overruled_threshold)
    sources = {
        "--pass-at": pass_at if pass_at is not None else scoring.flag_threshold if flag_stands else None,
        "miyar.toml": declared.threshold,
        "its file": scoring.file_threshold,
    }
    for source, threshold in sources.items():
        if threshold is None:
            continue
        if not scale.holds(threshold):
            raise MiyarError(
                f"The judge {scoring.judge.name} is on the scale {scale}, and its threshold in {source} is "
                f"{threshold:g}. Change the threshold, or give the judge's range with --scale."
            )
        return ScoreReading(scale, threshold)
    return ScoreReading(scale, criterion.default_threshold(scale))


def certified(verdicts: pd.DataFrame, seed: int) -> pd.DataFrame:
    """One call an item, as in daily use. Among repeats and swapped orders, a lot chooses.

    A call with reversed passages is a check, and stands in only where there is no other.
    """
    is_repeated = verdicts["subject"].duplicated(keep=False)
    if not is_repeated.any():
        return verdicts
    repeats = verdicts[is_repeated]
    repeats = repeats.assign(lot=[lot(seed, "call", key) for key in repeats["key"]])
    chosen = repeats.sort_values(["reversed", "lot"]).drop_duplicates("subject").drop(columns="lot")
    return pd.concat([verdicts[~is_repeated], chosen], ignore_index=True)


def verdict_classes(
    verdicts: pd.DataFrame, criterion: Criterion, reading: ScoreReading, rule: str | None = None
) -> "pd.Series[str]":
    """Each verdict as a class or `unscored`. A preference is in the order that the judge saw."""
    named = {value: criterion.class_of(value, rule) for value in verdicts["value"].unique() if value}
    classes = verdicts["value"].map({**named, "": UNSCORED, NO_CLAIMS: UNSCORED}).astype("str")
    if criterion.kind == "preference":
        return classes.mask(verdicts["swapped"], classes.map(mirrored))
    scores = verdicts["score"]
    on_scale = scores.between(*reading.scale)
    return classes.mask(on_scale, FAIL).mask(on_scale & (scores >= reading.threshold), PASS)
