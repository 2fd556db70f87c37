"""Sets a judge's verdicts beside people's labels. There may be a million, so only the labelled ones are read."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from copy import copy
from dataclasses import replace
from functools import cache, cached_property, partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibration.agreement.evidence import Cases, Evidence, LabelledItems, Labels, StratumKey
from calibration.agreement.item_sets import ItemIndex, ItemSet
from calibration.core.criteria import mirrored
from calibration.core.identity import seeded_hashes
from calibration.core.languages import ALL
from calibration.core.records import Label
from calibration.ratings.categories import Codes
from calibration.ratings.keys import as_keys
from calibration.stats.measures import Flags

_QUEUE, _RANDOM, _PICKED = range(3)
_DRAWS = {"queue": _QUEUE, "random": _RANDOM, "picked": _PICKED}


class LabelIndex:
    """What holds of some labels for every judge: their content keys, and how each was drawn.

    `labels` gives the labels themselves, in the same order.
    """

    def __init__(
        self, content_keys: Iterable[int], drawn: Iterable[str | None], labels: Callable[[], Sequence[Label]], seed: int
    ) -> None:
        self.content_keys, self.labels = as_keys(content_keys), labels
        self.draws = np.array([_DRAWS.get(each or "", -1) for each in drawn], dtype=np.int8)
        self.ranks, is_random = self.content_keys.copy(), self.draws == _RANDOM
        self.ranks[is_random] = seeded_hashes(seed, "label", self.content_keys[is_random].tolist())


class EvidenceBuilder:
    """Joins the items of an index to the labels, to give the `Evidence` on any set of them.

    `classes` has the class of each label. The content keys in `used` have had a label, so a new one would add nothing.
    """

    def __init__(
        self,
        index: ItemIndex,
        labels: LabelIndex,
        classes: Sequence[str],
        skipped: Iterable[int] = (),
        used: Iterable[int] = (),
    ) -> None:
        self._index, self._used = index, as_keys(used)
        numbers, rows = index.keys.matches(labels.content_keys)
        is_random = labels.draws[numbers] == _RANDOM
        # Labels made elsewhere come first, by a seeded hash, and then the queue's, in its order.
        order = np.lexsort(
            (rows, labels.ranks[numbers], np.where(is_random, 0, index.column("position")[rows]), ~is_random)
        )
        self._numbers, self._rows = numbers, rows = numbers[order], rows[order]
        self._draws, self._positions = labels.draws[numbers], index.column("position")[rows]
        self._pools = index.pool_of_kind[index.kinds[rows]]
        self._number_of_row = np.full(len(index.frame), -1, dtype=np.min_scalar_type(-len(rows) - 1))
        self._number_of_row[rows] = np.arange(len(rows))
        self._skipped_rows = np.sort(index.keys.matches(skipped)[1])

        @cache
        def records() -> tuple[NDArray[np.object_], NDArray[np.object_]]:
            given = np.fromiter(labels.labels(), dtype=object)
            return given[numbers], index.cells("case").take(rows).to_numpy(dtype=object)

        questions, scores = index.column("case_code")[rows].astype(np.intp), index.column("score")[rows]
        self._items = LabelledItems(labels.content_keys[numbers], questions, scores, *self._coded(classes), records)

    def with_classes(self, classes: Sequence[str]) -> "EvidenceBuilder":
        other, (codes, names) = copy(self), self._coded(classes)
        other._items = replace(self._items, classes=codes, class_names=names)
        return other

    def _coded(self, classes: Sequence[str]) -> tuple[Codes, list[str]]:
        """Each labelled item's class, in the order that the judge saw."""
        codes, found = pd.factorize(np.array(classes, dtype=object))
        names = sorted({*found, *map(mirrored, found)})
        seen = np.array([[names.index(each), names.index(mirrored(each))] for each in found], np.intp).reshape(-1, 2)
        return seen[codes[self._numbers], self._index.column("swapped")[self._rows].astype(np.intp)], names

    def by_language(self, items: ItemSet) -> dict[str, Evidence]:
        """The evidence of each language, and last of them all together."""
        found = {tag: self.evidence(own) for tag, own in items.by_language.items()}
        return {**found, ALL: Evidence.pooled(self._items, list(found.values()))}

    def labels_on(self, items: ItemSet) -> Hashable:
        """Equal for two builders whose labels give the same figures on these items."""
        numbers, _ = self._labelled(items)
        columns = (self._rows, self._draws, self._items.classes)
        return *self._items.class_names, *(each[numbers].tobytes() for each in columns)

    def evidence(self, items: ItemSet, only: Iterable[int] | None = None) -> Evidence:
        """The evidence of items in one language: from all their labels, or from `only` these content keys."""
        numbers, places = self._labelled(items)
        if only is not None:
            is_chosen = np.isin(self._items.content_keys[numbers], as_keys(only))
            numbers, places = numbers[is_chosen], places[is_chosen]
        draws, positions, pools = self._draws[numbers], self._positions[numbers], self._pools[numbers]
        from_queue = (draws == _QUEUE) & ~np.isnan(positions)
        has_labels = np.bincount(pools[from_queue], minlength=len(self._index.pools)) > 0
        # Labels made elsewhere, in a pool that has none of its own, owe nothing to that pool's draw.
        in_pool = has_labels[pools]
        # A hand-picked item is a random one too, once the queue has reached it.
        reached = (draws == _PICKED) & in_pool & (positions <= positions[from_queue].max(initial=0))
        counts = from_queue | (draws == _RANDOM) | reached
        labels = Labels(self._items, numbers[counts], *_placed(items, places[counts], in_pool[counts]))
        return Evidence(
            pool=items.sizes(np.flatnonzero(has_labels).tolist()),
            labels=labels,
            verdicts=len(items),
            unscored=items.unscored,
            skipped=len(items.locate(self._skipped_rows)),
            count_cases=partial(self._cases, items, labels),
        )

    def _labelled(self, items: ItemSet) -> tuple[Codes, Codes]:
        """The numbers of the labels on these items, in order, and their items' places in the set."""
        numbers = self._number_of_row.take(items.rows)
        places = np.flatnonzero(numbers >= 0)
        places = places[np.argsort(numbers[places], kind="stable")]
        return numbers[places].astype(np.intp), places

    @cached_property
    def _is_free(self) -> Flags:
        is_free = ~self._index.keys.among(self._used)
        is_free[self._rows[self._draws >= 0]] = False
        return is_free

    def _cases(self, items: ItemSet, labels: Labels) -> Cases:
        cases, is_free = items.column("case_code"), self._is_free[items.rows]

        def having(codes: Codes) -> Flags:
            found = np.zeros(cases.max(initial=0) + 1, dtype=bool)
            found[codes] = True
            return found

        unlabelled = having(cases[items.column("has_text") & is_free]) & ~having(labels.questions[labels.is_compared])
        queued = unlabelled & having(cases[~np.isnan(items.column("position")) & is_free])
        return Cases(*(int(np.count_nonzero(each)) for each in (having(cases), queued, unlabelled & ~queued)))


def _placed(items: ItemSet, places: Codes, in_pool: Flags) -> tuple[Codes, list[StratumKey]]:
    """A number for each of these items' place, and the place of each number."""
    strata = 2 * items.strata_at(places) + in_pool
    codes, known = np.bincount(strata), dict[StratumKey, int]()
    for each in np.flatnonzero(codes).tolist():
        codes[each] = known.setdefault(items.place(each // 2, bool(each % 2)), len(known))
    return codes[strata], list(known)
