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
        self._subjects: dict[_Lane, list[int]] = defaultdict(list)
        self._places: dict[int, tuple[_Lane, int]] = {}
        for subject, pool in zip(queued["subject"].tolist(), queued["pool"].tolist(), strict=True):
            lane = pool, subject in reopened
            self._places[subject] = lane, len(self._subjects[lane])
            self._subjects[lane].append(subject)
        self._reached: Counter[_Lane] = Counter()
        self._labelled: Counter[_Lane] = Counter()

    def __contains__(self, subject: int) -> bool:
        return subject in self._places

    def label(self, subject: int) -> list[int]:
        """Count a label, and give the subjects that it is the first to pass."""
        lane, place = self._places[subject]
        passed = self._subjects[lane][self._reached[lane] : place]
        self._reached[lane] = max(self._reached[lane], place + 1)
        self._labelled[lane] += 1
        return passed

    def is_reached(self, subject: int) -> bool:
        lane, place = self._places[subject]
        return place <= self._reached[lane]

    def passed_share(self, pools: Collection[str] | None = None) -> float:
        lanes = [lane for lane in self._reached if pools is None or lane[0] in pools]
        reached = sum(self._reached[lane] for lane in lanes)
        return round(1 - sum(self._labelled[lane] for lane in lanes) / reached, 9) if reached else 0
