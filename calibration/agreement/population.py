"""All the items that any judge has rated, and how labels came to fall on them.

One judge's verdicts cannot show that: it may have been run on the labelled items alone.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from calibration.core.records import Label
from calibration.ratings.categories import combinations
from calibration.stats.evenness import unevenness
from calibration.stats.measures import Floats


def population(verdicts: Sequence[pd.DataFrame], members: pd.DataFrame, labels: Mapping[int, Label]) -> pd.DataFrame:
    """One row per content key, with its member's columns and two that describe labels made elsewhere.

    Each of `verdicts` has a judge's `first_verdict`. `imported_run` is "" where the item's run has no such
    label; it names the run only where runs were plainly labelled at different rates. `steered_by` is the verdict
    of the judge, if any, whose verdicts plainly steered which items were labelled.
    """
    widest = sorted(verdicts, key=len, reverse=True)
    others = [frame for frame in widest[1:] if not frame["content_key"].equals(widest[0]["content_key"])]
    items = pd.concat([frame[["content_key", "language", "run"]] for frame in (widest[0], *others)])
    items = (items.drop_duplicates("content_key") if others else items).merge(members, on="content_key", how="left")
    imported_run, steered_by = (pd.Series("", items.index, dtype="str") for _ in range(2))
    is_imported = items["content_key"].isin(
        [content_key for content_key, label in labels.items() if label.drawn == "random"]
    )
    for language in items["language"][is_imported].unique():
        in_language = items["language"] == language
        inside = in_language & items["run"].isin(items["run"][is_imported & in_language].unique())
        runs, content_keys, labelled = items["run"][inside], items["content_key"][inside], is_imported[inside]
        imported_run[inside] = "run " + runs.astype("str") if _unevenness(labelled, runs) > 1 else "any"
        classes = [content_keys.map(frame.set_index("content_key")["first_verdict"]) for frame in widest]
        strength, steering = max(((_unevenness(labelled, each), each) for each in classes), key=lambda pair: pair[0])
        if strength > 1:
            steered_by[inside] = steering.astype("str").fillna("none")
    return items.drop(columns="run").assign(
        imported_run=imported_run.astype("category"), steered_by=steered_by.astype("category")
    )


def _unevenness(labelled: "pd.Series[bool]", groups: "pd.Series[str]") -> float:
    counts = labelled.groupby(groups).agg(["sum", "size"])
    return unevenness(counts["sum"].to_numpy(dtype=float), counts["size"].to_numpy(dtype=float))


def with_reach(items: pd.DataFrame, everything: pd.DataFrame) -> pd.DataFrame:
    """Add how many items of its stratum each of a judge's verdicts stands for: 1 if the judge rated them all.

    `reach` is for labels made elsewhere, and `pool_reach` for a pool with labels of its own.
    """
    if len(items) == len(everything):
        return items.assign(reach=1.0, pool_reach=1.0)
    rows = pd.Index(everything["content_key"]).get_indexer(items["content_key"])
    is_rated = np.bincount(rows, minlength=len(everything)).clip(max=1).astype(float)

    def totals_by(columns: list[str]) -> Callable[[Floats], Floats]:
        groups, _ = combinations([everything[name] for name in ("language", *columns)])
        return lambda values: np.bincount(groups, values).astype(float)[groups]

    def reach(draw: list[str], stratum: list[str]) -> Floats:
        in_draw, in_stratum, in_both = map(totals_by, (draw, stratum, draw + stratum))
        in_reach, first = (in_draw(is_rated) > 0).astype(float), np.zeros(len(everything))
        first[rows] = in_both(in_reach)[rows] / in_both(is_rated)[rows]
        # A stratum that the judge missed in one draw is made up for by the same stratum of the others.
        return np.asarray(first[rows] * in_stratum(in_reach)[rows] / in_stratum(first)[rows])

    return items.assign(
        reach=reach(["imported_run"], ["steered_by"]),
        pool_reach=reach(["pool", "imported_run"], ["pool_language", "pool_groups", "pool_verdict", "steered_by"]),
    )
