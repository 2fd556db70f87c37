"""Whether a run is plainly worse than an earlier one, on the cases that both have."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from calibration.core.criteria import FAIL, NO_CLAIMS, PASS
from calibration.gating.answers import NONE
from calibration.gating.results import Ruling
from calibration.stats.bias import sign_test

_BY_CHANCE = 0.05
# To stop answering is worse than a good answer, and better than a bad one.
_WORTH = {PASS: 1.0, NO_CLAIMS: 0.5, FAIL: 0.0}


class BaselineChange(NamedTuple):
    """How a run differs from its baseline, case by case.

    `flipped` has the `case`, `item`, `before` and `after` of each that did. `unknown` are the content keys to label.
    """

    cases: int
    missing: int
    worse: int
    better: int
    ruling: Ruling
    flipped: pd.DataFrame
    unknown: set[int]
    unknown_before: set[int]
    dropped: int


def worth(answers: pd.DataFrame, *, trusts_judge: bool) -> pd.DataFrame:
    """Adds what each answer is known to be worth, and the key that matches it to another run's."""
    said = answers["verdict"].where(~answers["left_out"], NO_CLAIMS) if trusts_judge else NONE
    said = answers["label"].where(answers["label"] != NONE, said).where(~answers["plainly_left_out"], NO_CLAIMS)
    keys = (
        answers["question_key"]
        .astype("str")
        .where(answers["question_key"] != 0, "case " + answers["case"].astype("str"))
    )
    return answers.assign(worth=said.map(_WORTH).astype(float), key=keys)


def _by_case(answers: pd.DataFrame) -> pd.DataFrame:
    """The least and the most that each case's answers are worth on average."""
    weighed = answers.assign(
        least=answers["worth"].fillna(0) * answers["times"], most=answers["worth"].fillna(1) * answers["times"]
    )
    cases = weighed.groupby("key")
    means = cases[["least", "most"]].sum().div(cases["times"].sum(), axis="index").round(9)
    return means.join(cases[["case", "item"]].first())


def is_plainly_worse(worse: int, better: int) -> bool:
    """The sign test, one-sided.

    >>> is_plainly_worse(4, 0), is_plainly_worse(5, 0), is_plainly_worse(12, 6)
    (False, True, False)
    """
    return worse > better and sign_test(worse, better) / 2 < _BY_CHANCE


def change(before: pd.DataFrame, after: pd.DataFrame) -> BaselineChange:
    """Compare two frames from `worth`. An answer with the same text has not changed, whatever the judge says now."""
    cases = _by_case(before).add_suffix("_before").join(_by_case(after), how="inner")
    # An id with no text is the same content key for any answer.
    alike = before[before["has_text"]][["key", "content_key", "times"]].merge(
        after[["key", "content_key", "times"]], how="outer", indicator=True
    )
    changed = cases[cases.index.isin(alike["key"][alike["_merge"] != "both"])]
    is_worse, is_better = changed["most"] < changed["least_before"], changed["least"] > changed["most_before"]
    may_be_worse, may_be_better = changed["least"] < changed["most_before"], changed["most"] > changed["least_before"]
    worse, better = int(is_worse.sum()), int(is_better.sum())
    at_best, at_worst = (
        is_plainly_worse(worse, int(may_be_better.sum())),
        is_plainly_worse(int(may_be_worse.sum()), better),
    )
    ruling: Ruling = "under_bound" if at_best else "no_evidence" if at_worst else "passed"
    flipped = pd.concat([changed[is_worse], changed[is_better]])
    unknown_before, unknown = (
        set(
            each["content_key"][
                each["key"].isin(changed.index) & each["worth"].isna() & (each["verdict"] != NONE)
            ].tolist()
        )
        for each in (before, after)
    )
    return BaselineChange(
        cases=len(cases),
        missing=before["key"].nunique() - len(cases),
        worse=worse,
        better=better,
        ruling=ruling,
        flipped=flipped[["case", "item"]].assign(before=_words(flipped, "_before"), after=_words(flipped, "")),
        unknown=unknown,
        unknown_before=unknown_before,
        dropped=sum(int((each["worth"].isna() & (each["verdict"] == NONE)).sum()) for each in (before, after)),
    )


def _words(cases: pd.DataFrame, suffix: str) -> list[str]:
    names = {worth: name for name, worth in _WORTH.items()}
    means = np.where(cases["least" + suffix] == cases["most" + suffix], cases["least" + suffix], math.nan)
    return [names.get(mean, "mixed") for mean in means.tolist()]
