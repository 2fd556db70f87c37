"""How much of the queue reviewers have passed over. Weights cannot mend that: the hard items may be the ones left."""

from collections import Counter, defaultdict
from collections.abc import Collection

import pandas as pd

_Lane = tuple[str, bool]


class QueueCoverage:
    """Follows labels down each pool's queue. An item is passed over once a later one of its lane has a label.

    Items that were `reopened` are a lane of their own: their old place says nothing of who is labelling now.
    """

    def __init__(self, items: pd.DataFrame, reopened: Collection[int]) -> None:
        queued = items[items["position"].notna()].sort_values("position")
        self._content_keys: dict[_Lane, list[int]] = defaultdict(list)
        self._places: dict[int, tuple[_Lane, int]] = {}
        for content_key, pool in zip(queued["content_key"].tolist(), queued["pool"].tolist(), strict=True):
            lane = pool, content_key in reopened
            self._places[content_key] = lane, len(self._content_keys[lane])
            self._content_keys[lane].append(content_key)
        self._reached: Counter[_Lane] = Counter()
        self._labelled: Counter[_Lane] = Counter()

    def __contains__(self, content_key: int) -> bool:
        return content_key in self._places

    def label(self, content_key: int) -> list[int]:
        """Count a label, and give the content keys that it is the first to pass."""
        lane, place = self._places[content_key]
        passed = self._content_keys[lane][self._reached[lane] : place]
        self._reached[lane] = max(self._reached[lane], place + 1)
        self._labelled[lane] += 1
        return passed

    def is_reached(self, content_key: int) -> bool:
        lane, place = self._places[content_key]
        return place <= self._reached[lane]

    def passed_share(self, pools: Collection[str] | None = None) -> float:
        lanes = [lane for lane in self._reached if pools is None or lane[0] in pools]
        reached = sum(self._reached[lane] for lane in lanes)
        return round(1 - sum(self._labelled[lane] for lane in lanes) / reached, 9) if reached else 0
