"""A judge's verdicts by run and language, counted. No label changes them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibration.agreement.item_sets import ItemSet
from calibration.core.criteria import FAIL, NO_CLAIMS, PASS, UNSCORED, Criterion
from calibration.ratings.categories import coded, is_one_of
from calibration.ratings.keys import ascending, is_repeated
from calibration.stats.measures import Flags

_Rows = NDArray[np.integer]


class VerdictCounts(NamedTuple):
    """A run's verdicts in one language. `size` is the effective number of those that are scored."""

    verdicts: int
    passed: int
    failed: int
    unscored: int
    refusals: int
    unscored_refusals: int
    size: float

    @property
    def scored(self) -> int:
        return self.passed + self.failed

    @property
    def pass_rate(self) -> float | None:
        return self.passed / self.scored if self.scored else None


class _Answers(NamedTuple):
    """The columns of a frame from `run_verdicts` that are counted."""

    is_passed: Flags
    is_failed: Flags
    is_unscored: Flags
    is_refusal: Flags
    is_left_out: Flags
    cases: _Rows

    @classmethod
    def of(cls, verdicts: pd.DataFrame, criterion: Criterion) -> "_Answers":
        """A refusal claims nothing, so it is no faithful answer. On other criteria it is judged like any answer."""
        passed, failed, unscored = (is_one_of(verdicts["verdict"], [name]) for name in (PASS, FAIL, UNSCORED))
        refusals, cases = verdicts["is_refusal"].to_numpy(dtype=bool), verdicts["case_code"].to_numpy()
        return cls(passed, failed, unscored, refusals, refusals & (NO_CLAIMS in criterion.values), cases)

    def counts(self, rows: _Rows) -> VerdictCounts:
        is_passed, is_failed, is_unscored, is_refusal, is_left_out, cases = (column[rows] for column in self)
        is_scored = ~is_left_out & ~is_unscored
        # Answers to one question are taken to move together, as their labels are.
        by_case = np.unique(cases[is_scored], return_counts=True)[1].astype(float)
        return VerdictCounts(
            verdicts=len(cases),
            passed=int((is_passed & is_scored).sum()),
            failed=int((is_failed & is_scored).sum()),
            unscored=int((is_unscored & ~is_left_out).sum()),
            refusals=int(is_refusal.sum()),
            unscored_refusals=int((is_unscored & is_left_out).sum()),
            size=by_case.sum() ** 2 / (by_case**2).sum() if len(by_case) else 0,
        )


class RunPart(NamedTuple):
    """One language of one run: its `rows` among the verdicts, and the judge's `items` that its pass rate is of.

    `by_age` has the item of each of those answers: first those that are new in this run, then the repeated ones.
    """

    tally: VerdictCounts
    rows: _Rows
    items: ItemSet
    by_age: tuple[_Rows, _Rows]


def run_parts(
    verdicts: pd.DataFrame, items: ItemSet, criterion: Criterion, runs: Sequence[str]
) -> dict[str, dict[str, RunPart]]:
    """By run, in the order of `runs`, and by language. `items` are all the judge's."""
    answers, content_keys = _Answers.of(verdicts, criterion), verdicts["content_key"].to_numpy()
    (run_codes, names), (languages, tags) = coded(verdicts["run"]), coded(verdicts["language"])
    age_of = {run: age for age, run in enumerate(runs)}
    ages = np.array([age_of.get(name, len(runs)) for name in names], dtype=np.int32).take(run_codes)
    is_old = is_repeated(content_keys).copy()
    is_old[is_old] = ages[is_old] > pd.Series(ages[is_old]).groupby(content_keys[is_old]).transform("min")
    item_rows = items.index.keys.rows_of(content_keys).astype(np.int32)
    parts = (ages * len(tags) + languages).astype(np.min_scalar_type((len(runs) + 1) * len(tags)))
    order, sizes = np.argsort(parts, kind="stable").astype(np.int32), np.bincount(parts)
    found: dict[str, dict[str, RunPart]] = {}
    for part, rows in enumerate(np.split(order, np.cumsum(sizes)[:-1])):
        age, language = divmod(part, len(tags))
        if len(rows) and age < len(runs):
            kept = rows[~answers.is_left_out[rows] & (item_rows[rows] >= 0)]
            own, old = item_rows[kept], is_old[kept]
            chosen = items.where(ascending(own))
            found.setdefault(runs[age], {})[tags[language]] = RunPart(
                answers.counts(rows), rows, chosen, (own[~old], own[old])
            )
    return {run: dict(sorted(own.items())) for run, own in found.items()}
