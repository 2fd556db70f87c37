"""All the items that any judge has rated, and how labels came to fall on them.

One judge's verdicts cannot show that: it may have been run on the labelled items alone.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibration.core.records import Label
from calibration.ratings.categories import Codes, coded, combinations, from_codes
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
    imported = [content_key for content_key, label in labels.items() if label.drawn == "random"]
    is_imported = items["content_key"].isin(imported).to_numpy()
    (languages, _), (runs, run_names) = coded(items["language"]), coded(items["run"])
    # Each row's place in these lists of names.
    run_texts, steering_texts = ["", "any", *(f"run {name}" for name in run_names)], [""]
    imported_run, steered_by = np.zeros((2, len(items)), dtype=np.intp)
    verdicts_of = [_first_verdicts(frame, items["content_key"]) for frame in widest] if is_imported.any() else []
    for language in np.unique(languages[is_imported]):
        in_language = languages == language
        inside = in_language & np.isin(runs, runs[is_imported & in_language])
        labelled = is_imported[inside]
        imported_run[inside] = runs[inside] + 2 if _unevenness(labelled, runs[inside]) > 1 else 1
        strengths = [_unevenness(labelled, codes[inside]) for codes, _ in verdicts_of]
        if max(strengths) > 1:
            codes, classes = verdicts_of[int(np.argmax(strengths))]
            steered_by[inside] = np.maximum(codes[inside], 0) + len(steering_texts)
            steering_texts += ["none", *classes[1:]]
    return items.drop(columns="run").assign(
        imported_run=from_codes(imported_run, run_texts, items.index),
        steered_by=from_codes(steered_by, steering_texts, items.index),
    )


def _first_verdicts(frame: pd.DataFrame, content_keys: "pd.Series[int]") -> tuple[Codes, list[str]]:
    """As `coded` gives them. An item that the judge has not rated has -1."""
    (codes, classes), rows = coded(frame["first_verdict"]), pd.Index(frame["content_key"]).get_indexer(content_keys)
    return np.append(codes, -1)[rows], classes


def _unevenness(labelled: NDArray[np.bool_], groups: Codes) -> float:
    """Rows whose group is -1 are left out."""
    is_known = groups >= 0
    sizes, counts = np.bincount(groups[is_known]), np.bincount(groups[is_known], labelled[is_known])
    return unevenness(counts[sizes > 0].astype(float), sizes[sizes > 0].astype(float))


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
