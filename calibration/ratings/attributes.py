"""What is known of an item beside its text, for quotas and slices."""

import json
from collections import defaultdict

import pandas as pd

from calibration.core.names import key_of, visible
from calibration.ratings.categories import derived

_OF_ORIGIN = ("run", "language", "generator", "generator_family")
# No column of an item, but a report can be sliced by it.
REVIEWER = "reviewer"
CROSS_LANGUAGE = "cross_language"
_MOST_VALUES = 8


class Attributes:
    """The columns of a frame of verdicts, each as text that is "" where an item has none."""

    def __init__(self, verdicts: pd.DataFrame) -> None:
        self._verdicts = verdicts
        self._metadata: dict[str, dict[str, str]] = defaultdict(dict)
        for stored in verdicts["metadata"].unique():
            for column, cell in json.loads(stored or "{}").items():
                self._metadata[key_of(column)][stored] = as_text(cell)

    @property
    def names(self) -> list[str]:
        return [*sorted(self._metadata), CROSS_LANGUAGE, *_OF_ORIGIN]

    def with_few_values(self) -> list[str]:
        """The metadata columns that sort items into a few kinds, unlike an id or a latency."""
        counts = {name: len({key_of(text) for text in cells.values()}) for name, cells in self._metadata.items()}
        return sorted(
            name for name, count in counts.items() if 2 <= count <= min(_MOST_VALUES, len(self._verdicts) / 2)
        )

    def groups(self, name: str) -> dict[str, "pd.Series[bool]"]:
        """Which items have each value. Spellings of one value are one group, under the first of them."""
        if name in self._metadata:
            values = derived(lambda stored: self._metadata[name].get(stored, ""), self._verdicts["metadata"])
        elif name == CROSS_LANGUAGE:
            values = derived(lambda tag: json.dumps("/" in tag), self._verdicts["language"])
        elif name in _OF_ORIGIN:
            values = self._verdicts[name]
        else:
            return {}
        spellings: dict[str, list[str]] = defaultdict(list)
        for value in sorted(values.unique()):
            if value:
                spellings[key_of(value)].append(value)
        return {same[0]: values.isin(same) for same in spellings.values()}

    def having(self, name: str, value: str) -> "pd.Series[bool]":
        found = (mask for spelling, mask in self.groups(name).items() if key_of(spelling) == value)
        return next(found, pd.Series(False, index=self._verdicts.index))


def as_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return visible(cell) if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)
