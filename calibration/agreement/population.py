"""All the items that any judge has rated, and how labels came to fall on them.

One judge's verdicts cannot show that: it may have been run on the labelled items alone.
"""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibration.agreement.item_sets import ItemSet
from calibration.core.criteria import Criterion
from calibration.core.memo import Memo
from calibration.core.score_mapping import ScoreMapping
from calibration.ratings.categories import Codes, coded, combinations, from_codes
from calibration.ratings.keys import KeyIndex
from calibration.ratings.verdicts import verdict_classes
from calibration.stats.evenness import unevenness
from calibration.stats.measures import Floats


class Population:
    """Each judge's verdicts beside the pools' `members`. Of the labels, it knows only which were `imported`."""

    def __init__(
        self,
        criterion: Criterion,
        judges: Sequence[tuple[pd.DataFrame, ScoreMapping]],
        members: pd.DataFrame,
        imported: Collection[int],
    ) -> None:
        self._criterion, self._mappings, self._memo = criterion, [mapping for _, mapping in judges], Memo()
        # Labels made elsewhere were drawn before any threshold was tuned on them.
        self._verdicts = [
            frame.assign(first_verdict=verdict_classes(frame, criterion, mapping.as_first())).reset_index(drop=True)
            for frame, mapping in judges
        ]
        self._everything = _everything(self._verdicts, members, imported)

    def items(self, judge: int) -> pd.DataFrame:
        return self._memo.get(("items", judge), lambda: self._items(self._verdicts[judge], self._mappings[judge]))

    def item_set(self, judge: int) -> ItemSet:
        return self._memo.get(("set", judge), lambda: ItemSet.of(self.items(judge)))

    def with_reach(self, items: pd.DataFrame) -> pd.DataFrame:
        """Add how many items of its stratum each of a judge's verdicts stands for: 1 if the judge rated them all.

        `reach` is for labels made elsewhere, and `pool_reach` for a pool with labels of its own.
        """
        if len(items) == len(self._everything):
            # A view of one number takes no memory.
            ones = pd.Series(np.broadcast_to(1.0, len(items)), items.index, copy=False)
            return items.assign(reach=ones, pool_reach=ones)
        return _with_reach(items, self._everything, self._keys.rows_of(items["content_key"]))

    @cached_property
    def _keys(self) -> KeyIndex:
        return KeyIndex(self._everything["content_key"])

    def _items(self, own: pd.DataFrame, mapping: ScoreMapping) -> pd.DataFrame:
        of_draws = self._everything.drop(columns=["content_key", "language"])
        if not np.array_equal(own["content_key"], self._everything["content_key"]):
            of_draws = of_draws.take(self._keys.rows_of(own["content_key"])).reset_index(drop=True)
        verdict = verdict_classes(own, self._criterion, mapping) if mapping.has_tuned else own["first_verdict"]
        return self.with_reach(pd.concat([own, of_draws], axis=1).assign(verdict=verdict))


def _everything(verdicts: Sequence[pd.DataFrame], members: pd.DataFrame, imported: Collection[int]) -> pd.DataFrame:
    """One row per content key, with its member's columns and two that describe labels made elsewhere.

    Each of `verdicts` has a judge's `first_verdict`. `imported_run` is "" where the item's run has no such
    label; it names the run only where runs were plainly labelled at different rates. `steered_by` is the verdict
    of the judge, if any, whose verdicts plainly steered which items were labelled.
    """
    widest = sorted(verdicts, key=len, reverse=True)
    others = [frame for frame in widest[1:] if not np.array_equal(frame["content_key"], widest[0]["content_key"])]
    items = pd.concat([frame[["content_key", "language", "run"]] for frame in (widest[0], *others)])
    items = (items.drop_duplicates("content_key") if others else items).reset_index(drop=True)
    of_members = members.drop(columns="content_key").reset_index(drop=True)
    if not np.array_equal(items["content_key"], members["content_key"]):
        of_members = of_members.reindex(KeyIndex(members["content_key"]).rows_of(items["content_key"]))
    items = pd.concat([items, of_members.reset_index(drop=True)], axis=1)
    is_imported = KeyIndex(items["content_key"]).among(imported)
    (languages, _), (runs, run_names) = coded(items["language"]), coded(items["run"])
    # Each row's place in these lists of names.
    run_texts, steering_texts = ["", "any", *(f"run {name}" for name in run_names)], [""]
    imported_run, steered_by = np.zeros((2, len(items)), dtype=np.int32)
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
    (codes, classes), rows = coded(frame["first_verdict"]), KeyIndex(frame["content_key"]).rows_of(content_keys)
    return np.append(codes, -1)[rows], classes


def _unevenness(labelled: NDArray[np.bool_], groups: Codes) -> float:
    """Rows whose group is -1 are left out."""
    is_known = groups >= 0
    sizes, counts = np.bincount(groups[is_known]), np.bincount(groups[is_known], labelled[is_known])
    return unevenness(counts[sizes > 0].astype(float), sizes[sizes > 0].astype(float))


def _with_reach(items: pd.DataFrame, everything: pd.DataFrame, rows: Codes) -> pd.DataFrame:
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
