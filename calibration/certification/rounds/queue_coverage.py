"""How much of the queue reviewers have passed over. Weights cannot mend that: the hard items may be the ones left."""

from collections import Counter
from collections.abc import Collection, Iterable
from itertools import repeat
from operator import itemgetter

import numpy as np

from calibration.agreement.item_sets import ItemSet
from calibration.ratings.categories import Codes

_Lane = tuple[str, bool]


def queued_in_order(items: ItemSet) -> Codes:
    """The places of the items that are queued."""

    def in_order() -> Codes:
        positions = items.column("position")
        queued = np.flatnonzero(~np.isnan(positions))
        return queued[np.argsort(positions[queued])]

    return items.memo.get("queued", in_order)


class QueueCoverage:
    """Follows labels down each pool's queue. An item is passed over once a later one of its lane has a label.

    It follows only the items at the `labelled` places. Those that were `drawn_elsewhere` are in no lane. Items that
    were `reopened` are a lane of their own: their old place says nothing of who is labelling now.
    """

    def __init__(self, items: ItemSet, labelled: Codes, drawn_elsewhere: set[int], reopened: set[int]) -> None:
        self._content_keys, self._places = items.memo.get(
            "lanes",
            lambda: _lanes(items, labelled, drawn_elsewhere, reopened),
            labelled.tobytes(),
            drawn_elsewhere,
            reopened,
        )
        self._reached: Counter[_Lane] = Counter()
        self._labelled: Counter[_Lane] = Counter()

    def __contains__(self, content_key: int) -> bool:
        return content_key in self._places

    def label(self, content_key: int) -> list[int]:
        """Count a label, and give the content keys that it is the first to pass."""
        lane, place = self._places[content_key]
        passed: list[int] = self._content_keys[lane][self._reached[lane] : place].tolist()
        self._reached[lane] = max(self._reached[lane], place + 1)
        self._labelled[lane] += 1
        return passed

    def label_all(self, content_keys: Iterable[int]) -> None:
        """Count the labels on those of these that are queued."""
        places = sorted(filter(None, map(self._places.get, content_keys)), key=itemgetter(1))
        self._labelled.update(map(itemgetter(0), places))
        self._reached |= Counter({lane: last + 1 for lane, last in dict(places).items()})

    @property
    def state(self) -> tuple[dict[_Lane, int], ...]:
        """All that `passed_share` goes by."""
        return dict(self._reached), dict(self._labelled)

    def is_reached(self, content_key: int) -> bool:
        lane, place = self._places[content_key]
        return place <= self._reached[lane]

    def passed_share(self, pools: Collection[str] | None = None) -> float:
        lanes = [lane for lane in self._reached if pools is None or lane[0] in pools]
        reached = sum(self._reached[lane] for lane in lanes)
        return round(1 - sum(self._labelled[lane] for lane in lanes) / reached, 9) if reached else 0


def _lanes(
    items: ItemSet, labelled: Codes, drawn_elsewhere: set[int], reopened: set[int]
) -> tuple[dict[_Lane, Codes], dict[int, tuple[_Lane, int]]]:
    """The content keys of each lane that has a label, and the lane and place of each labelled one."""
    queued, index = queued_in_order(items), items.index
    queued = queued[~items.among(drawn_elsewhere)[queued]]
    lanes = 2 * index.pool_of_kind[index.kinds[items.rows[queued]]] + items.among(reopened)[queued]
    content_keys, is_labelled = items.column_at("content_key", queued), np.isin(queued, labelled)
    by_lane, places = {}, dict[int, tuple[_Lane, int]]()
    for number in np.unique(lanes[is_labelled]).tolist():
        lane, is_own = (index.pools[number // 2], bool(number % 2)), lanes == number
        by_lane[lane], found = content_keys[is_own], np.flatnonzero(is_labelled[is_own])
        places.update(zip(by_lane[lane][found].tolist(), zip(repeat(lane), found.tolist()), strict=True))
    return by_lane, places
