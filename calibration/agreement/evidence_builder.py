"""Sets a judge's verdicts beside people's labels. There may be a million, so only the labelled ones leave numpy."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from operator import attrgetter

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibration.agreement.evidence import Evidence, LabelledVerdict, StratumKey, StratumSize
from calibration.core.criteria import UNSCORED, mirrored
from calibration.core.identity import seeded_hash
from calibration.core.languages import ALL
from calibration.ratings.categories import Codes, coded, combinations
from calibration.ratings.labels import CountedLabels

_OF_ITEM = ("language", "imported_run", "steered_by", "first_verdict", "verdict")
_OF_POOL = ("pool", "pool_language", "pool_groups", "pool_verdict")
_QUEUE, _RANDOM, _PICKED = range(3)
_DRAWS = {"queue": _QUEUE, "random": _RANDOM, "picked": _PICKED}


class LabelIndex:
    """What holds of the counted labels for every judge."""

    def __init__(self, people: CountedLabels, seed: int) -> None:
        self.people, self.labels = people, list(people.counted.values())
        self.content_keys = pd.Index(list(people.counted), dtype="int64")
        # The last is that of an item with no label, whose number is -1.
        self.draws = np.array([*(_DRAWS.get(label.drawn or "", -1) for label in self.labels), -1], dtype=np.int8)
        self.ranks = [
            seeded_hash(seed, "label", each.content_key) if each.drawn == "random" else 0 for each in self.labels
        ]


class EvidenceBuilder:
    """Joins one judge's verdicts to the labels and samples, to give each language's `Evidence`.

    `items` is a frame from `Study.items`, and `classes` has the class of each counted label. The content keys in `used`
    have had a label, so a new one would add nothing.
    """

    def __init__(
        self, items: pd.DataFrame, counted: LabelIndex, classes: Sequence[str], used: Collection[int] = ()
    ) -> None:
        self._counted, self._items = counted, items
        self._content_keys, self._positions = items["content_key"].to_numpy(), items["position"].to_numpy()
        self._cases, self._has_text = items["case_code"].to_numpy(), items["has_text"].to_numpy()
        self._reach, self._pool_reach = items["reach"].to_numpy(), items["pool_reach"].to_numpy()
        self._languages, self._tags = coded(items["language"])
        self._pools = coded(items["pool"])[0]
        self._kinds, kinds = combinations([items[name] for name in (*_OF_ITEM, *_OF_POOL)])
        self._places = [(_place(False, *kind), _place(True, *kind)) for kind in kinds]
        self._has_imported = np.array([bool(place.imported_run) for place, _ in self._places], dtype=bool)
        self._is_unscored = np.array([place.verdict == UNSCORED for place, _ in self._places], dtype=bool)

        numbers = counted.content_keys.get_indexer(pd.Index(self._content_keys))
        self._draws = counted.draws[numbers]
        self._is_free = (self._draws < 0) & ~self._among(used)
        self._is_skipped = self._among(counted.people.skipped)
        self._labelled = self._with_verdicts(np.flatnonzero(numbers >= 0), numbers, classes)
        self._is_compared = np.zeros(len(items), dtype=bool)
        self._is_compared[[row for row, each in self._labelled.items() if each.is_compared]] = True

    def rows_of(self, content_keys: "pd.Series[int]") -> Codes:
        """Content keys are nearly in order, so this is quicker than hashing them."""
        order, ordered = self._by_content
        wanted = np.sort(content_keys.to_numpy(), kind="stable")
        found = np.searchsorted(ordered, wanted)
        found = found[found < len(ordered)]
        rows = np.sort(order[found[ordered[found] == wanted[: len(found)]]], kind="stable")
        return rows[np.diff(rows, prepend=-1) > 0]

    def by_language(self, rows: Codes | None = None) -> dict[str, Evidence]:
        """The evidence of each language, and last of them all together."""
        rows = np.arange(len(self._content_keys)) if rows is None else rows
        languages = self._languages[rows]
        present = np.flatnonzero(np.bincount(languages))
        codes = sorted(present.tolist(), key=self._tags.__getitem__)
        found = {self._tags[code]: self.evidence(rows[languages == code]) for code in codes}
        return {**found, ALL: Evidence.pooled(found.values())}

    @cached_property
    def _by_content(self) -> tuple[Codes, NDArray[np.int64]]:
        order = np.argsort(self._content_keys, kind="stable")
        return order, self._content_keys[order]

    def _among(self, content_keys: Collection[int]) -> NDArray[np.bool_]:
        return (
            self._items["content_key"].isin(content_keys).to_numpy()
            if content_keys
            else np.zeros(len(self._items), dtype=bool)
        )

    def _with_verdicts(self, rows: Codes, numbers: Codes, classes: Sequence[str]) -> dict[int, LabelledVerdict]:
        """By row, as they are in a pool that has labels of its own."""
        of_items = (self._items[name].iloc[rows].to_numpy().tolist() for name in ("case", "swapped", "score"))
        of_rows = (each.tolist() for each in (rows, numbers[rows], self._kinds[rows], self._positions[rows]))
        labels, ranks, found = self._counted.labels, self._counted.ranks, {}
        for row, number, kind, position, case, swapped, score, question in zip(
            *of_rows, *of_items, self._cases[rows].tolist(), strict=True
        ):
            label, label_class = labels[number], mirrored(classes[number]) if swapped else classes[number]
            order = (0, 0, ranks[number]) if label.drawn == "random" else (1, position, label.content_key)
            found[row] = LabelledVerdict(order, self._places[kind][True], case, question, label_class, label, score)
        return found

    def evidence(self, rows: Codes, only: Collection[int] | None = None) -> Evidence:
        """The evidence of rows in one language: from all their labels, or from `only` these content keys."""
        draws, positions, pools, kinds = (
            each[rows] for each in (self._draws, self._positions, self._pools, self._kinds)
        )
        if only is not None:
            labelled = np.flatnonzero(draws >= 0)
            draws[labelled[~np.isin(self._content_keys[rows[labelled]], list(only))]] = -1
        is_queued = ~np.isnan(positions)
        from_queue = (draws == _QUEUE) & is_queued
        in_pool = np.isin(pools, np.unique(pools[from_queue]))
        # A hand-picked item is a random one too, once the queue has reached it.
        reached = (draws == _PICKED) & in_pool & (positions <= positions[from_queue].max(initial=0))
        counts = from_queue | (draws == _RANDOM) | reached
        labels = [self._labelled[row] for row in rows[counts].tolist()]
        # Labels made elsewhere, in a pool that has none of its own, owe nothing to that pool's draw.
        outside = np.flatnonzero((~in_pool & (pools > 0))[counts])
        for index, kind in zip(outside.tolist(), kinds[counts][outside].tolist(), strict=True):
            labels[index] = labels[index]._replace(place=self._places[kind][False])

        cases, distinct = pd.factorize(self._cases[rows])

        def cases_of(chosen: NDArray[np.bool_]) -> NDArray[np.bool_]:
            return np.bincount(cases[chosen], minlength=len(distinct)) > 0

        is_free = self._is_free[rows]
        compared = cases_of(counts & self._is_compared[rows])
        unlabelled = cases_of(self._has_text[rows] & is_free) & ~compared
        queued = unlabelled & cases_of(is_queued & is_free)
        return Evidence(
            pool=self._sizes(rows, in_pool),
            labels=sorted(labels, key=attrgetter("order")),
            verdicts=len(rows),
            unscored=int(self._is_unscored[kinds].sum()),
            skipped=int(self._is_skipped[rows].sum()),
            cases=len(distinct),
            open_cases=int(queued.sum()),
            spare_cases=int((unlabelled & ~queued).sum()),
        )

    def _sizes(self, rows: Codes, in_pool: NDArray[np.bool_]) -> dict[StratumKey, StratumSize]:
        kinds = self._kinds[rows]
        counts = in_pool | self._has_imported[kinds]
        reaches = np.where(in_pool, self._pool_reach[rows], self._reach[rows])
        # Each kind of item has two places: outside a pool with labels, and inside one.
        keys = (2 * kinds + in_pool)[counts]
        rated, items = np.bincount(keys), np.bincount(keys, weights=reaches[counts])
        sizes: dict[StratumKey, StratumSize] = defaultdict(lambda: StratumSize(0, 0))
        for key in np.flatnonzero(rated).tolist():
            size = sizes[place := self._places[key // 2][key % 2]]
            sizes[place] = StratumSize(size.items + float(items[key]), size.rated + int(rated[key]))
        # Rounded, so that the order of a sum cannot change the draws.
        return {place: StratumSize(round(size.items, 6), size.rated) for place, size in sizes.items()}


def _place(
    is_pooled: bool, language: str, run: str, steered_by: str, first: str, verdict: str, *pool: str
) -> StratumKey:
    """Every verdict that bore on an item's chance of a label stays in its stratum."""
    pool_id, pool_language, groups, pool_verdict = pool if is_pooled else ("", "", "", "")
    within = [each for each in (pool_verdict, *((first, steered_by) if run else ())) if each]
    sampled = " ".join(within if len(set(within)) > 1 else within[:1])
    return StratumKey(language, pool_id, run, pool_language, groups, sampled, verdict)
