"""Pairs two runs' items by case, and measures what changed."""

from collections.abc import Iterator

import pandas as pd

from calibration.causes.shares import as_estimate, by_language
from calibration.comparison.results import Change, Trend
from calibration.core.languages import split_slice
from calibration.core.results import Estimate
from calibration.stats.means import paired_change

# Two languages may number their cases alike. The passages' language is no part of a case: a run may change it.
CASE = ["asked_in", "case"]


def with_case_keys(items: pd.DataFrame) -> pd.DataFrame:
    languages = {each: split_slice(each)[0] for each in items["language"].unique()}
    return items.assign(asked_in=items["language"].map(languages).astype("str"))


def shared_cases(placed: pd.DataFrame, runs: tuple[str, str]) -> pd.DataFrame:
    """A row for each case of both runs, with its `language` in the first, and an `item_a` and `item_b`."""
    first, second = (placed[placed["run"] == run].sort_values("item").drop_duplicates(CASE) for run in runs)
    return first[[*CASE, "language", "item"]].merge(second[[*CASE, "item"]], on=CASE, suffixes=("_a", "_b"))


def paired(shared: pd.DataFrame, items: pd.DataFrame, column: str, runs: tuple[str, str]) -> pd.DataFrame:
    """The shared cases with the column's mean in each run, as `a` and `b`. One that a run lacks is NaN."""
    pairs = shared[[*CASE, "language"]]
    for side, run in zip("ab", runs, strict=True):
        own = items[items["run"] == run].astype({column: float}).groupby(CASE)[column].mean().round(10)
        pairs = pairs.merge(own.rename(side).reset_index(), on=CASE, how="left")
    return pairs.sort_values(CASE)


def changes(pairs: pd.DataFrame, *, higher_is_better: bool = True) -> Iterator[tuple[Change, pd.DataFrame]]:
    """Each language's change with all its pairs, and last that of the languages together."""
    for language, own in by_language(pairs):
        both = own.dropna(subset=["a", "b"])
        change = as_estimate(paired_change((both["b"] - both["a"]).to_numpy(dtype=float))) if len(both) else Estimate()
        a, b = (round(float(both[side].mean()), 10) if len(both) else None for side in "ab")
        finding = _trend(change, higher_is_better)
        yield Change(language=language, n=len(both), a=a, b=b, change=change, finding=finding), own


def _trend(change: Estimate, higher_is_better: bool) -> Trend:
    rose, fell = (change.low or 0) > 0, (change.high or 0) < 0
    return "no_clear_change" if rose == fell else "better" if rose == higher_is_better else "worse"
