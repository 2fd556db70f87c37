"""Sets of a judge's items, counted by stratum. No label changes a count, so each is made once for all the labels."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property, partial
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray

from calibration.agreement.evidence import StratumKey, StratumSize
from calibration.core.criteria import UNSCORED, Criterion
from calibration.core.memo import Memo, Same
from calibration.core.score_mapping import ScoreMapping
from calibration.ratings.categories import Codes, categorical, coded, combinations
from calibration.ratings.keys import KeyIndex, Keys, as_keys, ascending
from calibration.ratings.verdicts import verdict_classes
from calibration.stats.measures import Flags

_KIND = (
    "language",
    "imported_run",
    "steered_by",
    "first_verdict",
    "pool",
    "pool_language",
    "pool_groups",
    "pool_verdict",
)


class ItemIndex:
    """A frame like that of `Study.items`, with each item's kind: all that sets its stratum, but for its verdict."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame, self.keys, self._memo = frame, KeyIndex(frame["content_key"]), Memo()
        kinds, self.kind_values = combinations([frame[name] for name in _KIND])
        self.kinds = kinds.astype(np.min_scalar_type(len(self.kind_values)))
        self.pools = sorted({values[_KIND.index("pool")] for values in self.kind_values})
        self.pool_of_kind = np.array([self.pools.index(each[_KIND.index("pool")]) for each in self.kind_values], int)
        self.cells = cache(partial(_cells, frame))
        self.column: Callable[[str], NDArray[Any]] = cache(lambda name: frame[name].to_numpy())

    def rows_with(self, content_keys: Iterable[int]) -> Codes:
        """The ascending rows that have these content keys."""
        return ascending(self.keys.matches(np.sort(as_keys(content_keys)))[1])

    def kept_rows_with(self, name: str, content_keys: Keys) -> Codes:
        """The same, for keys that every language asks about."""
        return self._memo.get(name, lambda: self.rows_with(content_keys), Same(content_keys))

    @cached_property
    def is_all_rated(self) -> bool:
        """Whether each verdict stands for its own item alone."""
        return all((self.column(name) == 1).all() for name in ("reach", "pool_reach"))


class ItemSet:
    """Some `rows` of an index, in order. `verdicts` has each one's place in `classes`.

    With a `language`, all of them count as being in it. `memo` keeps what else is worked out from the set.
    """

    def __init__(
        self,
        index: ItemIndex,
        rows: NDArray[np.integer],
        verdicts: NDArray[np.integer],
        classes: Sequence[str],
        language: str | None = None,
    ) -> None:
        self.index, self.classes, self.language, self.memo = index, classes, language, Memo()
        # A project has several sets of its million rows.
        self.rows = rows.astype(np.int32, copy=False)
        self.verdicts = verdicts.astype(np.min_scalar_type(len(classes)), copy=False)
        self._places: dict[int, StratumKey] = {}

    @classmethod
    def of(cls, frame: pd.DataFrame, language: str | None = None) -> "ItemSet":
        return cls(ItemIndex(frame), np.arange(len(frame), dtype=np.int32), *coded(frame["verdict"]), language)

    def __len__(self) -> int:
        return len(self.rows)

    def column(self, name: str) -> NDArray[Any]:
        whole = self.index.column(name)
        return whole if len(whole) == len(self) else whole.take(self.rows)

    def column_at(self, name: str, places: Codes) -> NDArray[Any]:
        return self.index.column(name).take(self.rows[places])

    def frame(self, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """These columns of its items, or all, with the set's own `verdict` and `language`."""
        names = self.index.frame.columns.tolist() if columns is None else [*columns, "verdict"]
        return pd.DataFrame({name: self.cells(name) for name in names}, copy=False)

    def cells(self, name: str) -> ExtensionArray:
        if name == "verdict":
            return categorical(self.verdicts, self.classes)
        if name == "language" and self.language:
            return categorical(np.zeros(len(self), dtype=np.int8), [self.language])
        return self.index.cells(name).take(self.rows)

    def where(self, chosen: Flags | NDArray[np.integer], language: str | None = None) -> "ItemSet":
        """The items that a mask marks, or that are at these ascending places."""
        places = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        return ItemSet(self.index, self.rows[places], self.verdicts[places], self.classes, language or self.language)

    def with_verdicts(self, verdicts: "pd.Series[str]") -> "ItemSet":
        return ItemSet(self.index, self.rows, *coded(verdicts), self.language)

    def read_under(self, criterion: Criterion, mapping: ScoreMapping, rule: str | None = None) -> "ItemSet":
        """The same items, with the verdicts that this threshold and rule give."""

        def read() -> ItemSet:
            frame = self.frame(["value", "score", "swapped", "language"])
            return self.with_verdicts(verdict_classes(frame, criterion, mapping, rule))

        return self.memo.get(("rule", rule), read, criterion, mapping)

    def locate(self, rows: NDArray[np.integer]) -> Codes:
        """The places in the set of those of these ascending rows of the index that are in it."""
        places = np.searchsorted(self.rows, rows.astype(np.int32, copy=False))
        return places[self.rows.take(places, mode="clip") == rows] if len(self) else places[:0]

    def places_of(self, content_keys: Iterable[int]) -> Codes:
        """The ascending places of its items that have these content keys."""
        return self.locate(self.index.rows_with(content_keys))

    def among(self, content_keys: Iterable[int]) -> Flags:
        """Whether each of its items has one of these content keys."""
        is_among = np.zeros(len(self), dtype=bool)
        is_among[self.places_of(content_keys)] = True
        return is_among

    @cached_property
    def by_language(self) -> Mapping[str, "ItemSet"]:
        """The items by their own language."""
        tags = sorted({values[0] for values in self.index.kind_values})
        of_kind = np.array([tags.index(values[0]) for values in self.index.kind_values], np.min_scalar_type(len(tags)))
        languages = of_kind.take(self.index.kinds.take(self.rows))
        found = {tag: self.where(languages == number, tag) for number, tag in enumerate(tags)}
        return {tag: own for tag, own in found.items() if len(own)}

    def in_language(self, language: str) -> "ItemSet":
        return self.by_language.get(language) or self.where(np.arange(0), language)

    @cached_property
    def unscored(self) -> int:
        return sum(int((self.verdicts == code).sum()) for code, name in enumerate(self.classes) if name == UNSCORED)

    def strata_at(self, places: Codes | slice) -> Codes:
        """A number for the kind and verdict of each of these items."""
        kinds = self.index.kinds.take(self.rows[places]).astype(np.intp)
        return np.asarray(kinds * len(self.classes) + self.verdicts[places])

    def place(self, stratum: int, is_pooled: bool) -> StratumKey:
        """Each kind of item has two places: outside a pool with labels, and inside one."""
        if (number := 2 * stratum + is_pooled) not in self._places:
            kind, verdict = divmod(stratum, len(self.classes))
            language, *rest = self.index.kind_values[kind]
            self._places[number] = _place(is_pooled, self.classes[verdict], self.language or language, *rest)
        return self._places[number]

    def sizes(self, labelled_pools: Sequence[int]) -> Mapping[StratumKey, StratumSize]:
        """The strata that labels can speak for: those in these pools, and those with labels made elsewhere."""
        return self.memo.get("sizes", lambda: self._sizes(labelled_pools), labelled_pools)

    def _sizes(self, labelled_pools: Sequence[int]) -> dict[StratumKey, StratumSize]:
        rated, reach, pool_reach = self._counts
        sizes: dict[StratumKey, StratumSize] = defaultdict(lambda: StratumSize(0, 0))
        for stratum in np.flatnonzero(rated).tolist():
            is_pooled = self.index.pool_of_kind[stratum // len(self.classes)] in labelled_pools
            if (place := self.place(stratum, is_pooled)).imported_run or is_pooled:
                size, items = sizes[place], float((pool_reach if is_pooled else reach)[stratum])
                sizes[place] = StratumSize(size.items + items, size.rated + int(rated[stratum]))
        # Rounded, so that the order of a sum cannot change the draws.
        return {place: StratumSize(round(size.items, 6), size.rated) for place, size in sizes.items()}

    @cached_property
    def _counts(self) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """By stratum: the verdicts, and the items that they stand for outside a pool and inside one."""
        strata = self.strata_at(slice(None))
        rated = np.bincount(strata)
        if self.index.is_all_rated:
            return rated, rated, rated
        return rated, np.bincount(strata, self.column("reach")), np.bincount(strata, self.column("pool_reach"))


def _cells(frame: pd.DataFrame, name: str) -> ExtensionArray:
    return cast(ExtensionArray, frame[name].array)


def _place(
    is_pooled: bool, verdict: str, language: str, run: str, steered_by: str, first: str, *pool: str
) -> StratumKey:
    """Every verdict that bore on an item's chance of a label stays in its stratum."""
    pool_id, pool_language, groups, pool_verdict = pool if is_pooled else ("", "", "", "")
    within = [each for each in (pool_verdict, *((first, steered_by) if run else ())) if each]
    sampled = " ".join(within if len(set(within)) > 1 else within[:1])
    return StratumKey(language, pool_id, run, pool_language, groups, sampled, verdict)
