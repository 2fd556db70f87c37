"""Finds rows by content key. A frame is nearly in their order, so a search is quicker and smaller than a hash table."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibration.ratings.categories import Codes

Keys = NDArray[np.int64]


def as_keys(content_keys: Iterable[int]) -> Keys:
    if isinstance(content_keys, pd.Series | np.ndarray):
        return np.asarray(content_keys, dtype=np.int64)
    return np.fromiter(content_keys, dtype=np.int64)


class KeyIndex:
    """The rows of a column of content keys."""

    def __init__(self, content_keys: Iterable[int]) -> None:
        keys = as_keys(content_keys)
        self._order = None if (keys[:-1] <= keys[1:]).all() else np.argsort(keys, kind="stable")
        self._ordered = keys if self._order is None else keys[self._order]
        self._is_unique = not (self._ordered[:-1] == self._ordered[1:]).any()

    def matches(self, content_keys: Iterable[int]) -> tuple[Codes, Codes]:
        """For each row that has one of these keys: the key's place among them, and the row."""
        wanted = as_keys(content_keys)
        starts = np.searchsorted(self._ordered, wanted)
        if self._is_unique and len(self._ordered):
            places = np.flatnonzero(self._ordered.take(starts, mode="clip") == wanted)
            found = starts[places]
        else:
            counts = np.searchsorted(self._ordered, wanted, side="right") - starts
            places = np.repeat(np.arange(len(wanted)), counts)
            found = np.arange(len(places)) + (starts - np.cumsum(counts) + counts)[places]
        return places, found if self._order is None else self._order[found]

    def rows_of(self, content_keys: Iterable[int]) -> Codes:
        """A row for each of these keys, or -1 where it has none."""
        wanted = as_keys(content_keys)
        rows, (places, found) = np.full(len(wanted), -1), self.matches(wanted)
        rows[places] = found
        return rows

    def among(self, content_keys: Iterable[int]) -> NDArray[np.bool_]:
        """Whether each row has one of these keys."""
        is_among = np.zeros(len(self._ordered), dtype=bool)
        is_among[self.matches(np.sort(as_keys(content_keys)))[1]] = True
        return is_among


def is_repeated(content_keys: Iterable[int]) -> NDArray[np.bool_]:
    """Whether another row has the same key."""
    keys = as_keys(content_keys)
    ordered = np.sort(keys)
    return pd.Series(keys).isin(ordered[1:][ordered[1:] == ordered[:-1]]).to_numpy()


def ascending(rows: NDArray[np.integer]) -> Codes:
    """These rows in order, each once. `np.unique` would hash them first."""
    ordered = np.sort(rows)
    return np.asarray(ordered[np.diff(ordered, prepend=-1) > 0], dtype=np.intp)
