"""What is known of an item beside its text, for quotas and slices."""

import json
from collections import defaultdict
from functools import cached_property

import pandas as pd

from calibration.core.names import key_of, visible
from calibration.ratings.categories import derived, is_one_of, values_in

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
        self._columns: dict[str, pd.Series[str]] = {}
        self._spellings: dict[str, dict[str, list[str]]] = {}
        for stored in values_in(verdicts["metadata"]):
            for column, cell in json.loads(stored or "{}").items():
                self._metadata[key_of(column)][stored] = as_text(cell)

    @property
    def names(self) -> list[str]:
        return [*sorted(self._metadata), CROSS_LANGUAGE, *_OF_ORIGIN]

    @cached_property
    def with_few_values(self) -> list[str]:
        """The metadata columns that sort items into a few kinds, unlike an id or a latency."""
        counts = {name: len({key_of(text) for text in cells.values()}) for name, cells in self._metadata.items()}
        return sorted(
            name for name, count in counts.items() if 2 <= count <= min(_MOST_VALUES, len(self._verdicts) / 2)
        )

    def spellings(self, name: str) -> dict[str, list[str]]:
        """The spellings of each of a column's values, in order, by the value's key."""
        if name not in self._spellings:
            found: dict[str, list[str]] = defaultdict(list)
            for value in filter(None, values_in(self._column(name))):
                found[key_of(value)].append(value)
            self._spellings[name] = dict(found)
        return self._spellings[name]

    def having(self, name: str, key: str) -> "pd.Series[bool]":
        return pd.Series(is_one_of(self._column(name), self.spellings(name).get(key, ())), self._verdicts.index)

    def _column(self, name: str) -> "pd.Series[str]":
        if name not in self._columns:
            self._columns[name] = self._derived(name)
        return self._columns[name]

    def _derived(self, name: str) -> "pd.Series[str]":
        if name in self._metadata:
            return derived(lambda stored: self._metadata[name].get(stored, ""), self._verdicts["metadata"])
        if name == CROSS_LANGUAGE:
            return derived(lambda tag: json.dumps("/" in tag), self._verdicts["language"])
        return self._verdicts[name] if name in _OF_ORIGIN else derived(lambda _: "", self._verdicts["language"])


def as_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return visible(cell) if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)
