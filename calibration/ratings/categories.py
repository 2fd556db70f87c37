"""Columns of text with few values. They are kept as categories, and worked on once for each value."""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Codes = NDArray[np.intp]
# Left to itself, pandas makes room for one in each row.
_USUAL_COMBINATIONS = 256


def coded(column: "pd.Series[str]") -> tuple[NDArray[np.int32], list[str]]:
    """A number for each row, and the text of each number. A missing value is ""."""
    values = _categorical(column)
    return values.codes + np.int32(1), ["", *values.categories.tolist()]


def from_codes(codes: NDArray[np.integer], texts: Sequence[str], index: "pd.Index[int]") -> "pd.Series[str]":
    return pd.Series(categorical(codes, texts), index, copy=False)


def categorical(codes: NDArray[np.integer], texts: Sequence[str]) -> "pd.Categorical[Any]":
    renumbered, kinds = _sorted_kinds(tuple(texts))
    return pd.Categorical.from_codes(renumbered.take(codes), dtype=kinds, validate=False)


@lru_cache(64)
def _sorted_kinds(texts: tuple[str, ...]) -> tuple[NDArray[np.integer], "pd.CategoricalDtype[Any]"]:
    numbers = {text: number for number, text in enumerate(sorted(set(texts)))}
    renumbered = np.array([numbers[text] for text in texts], dtype=np.min_scalar_type(-len(numbers) - 1))
    return renumbered, pd.CategoricalDtype(pd.Index(list(numbers), dtype="str"))


def values_in(column: "pd.Series[str]") -> list[str]:
    """The texts that some row has, in order."""
    codes, texts = coded(column)
    return sorted({texts[code] for code in np.flatnonzero(np.bincount(codes))})


def is_one_of(column: "pd.Series[str]", texts: Collection[str]) -> NDArray[np.bool_]:
    values = _categorical(column)
    return np.array([text in texts for text in (*values.categories.tolist(), "")]).take(values.codes)


def combinations(columns: Sequence["pd.Series[str]"]) -> tuple[Codes, list[tuple[str, ...]]]:
    """A number for each row's combination of values in these columns, and the values of each number."""
    arrays = list(map(_categorical, columns))
    numbers, most = np.zeros(len(columns[0]), dtype=np.intp), 1
    for values in arrays:
        if most * (kinds := len(values.categories) + 1) > 2**62:
            numbers, most = pd.factorize(numbers)[0], len(numbers)
        numbers *= kinds
        numbers += values.codes
        most *= kinds
    numbers, found = pd.factorize(numbers, size_hint=_USUAL_COMBINATIONS)
    examples = np.zeros(len(found), dtype=np.intp)
    examples[numbers] = np.arange(len(numbers))
    texts = (map([*each.categories.tolist(), ""].__getitem__, each.codes[examples].tolist()) for each in arrays)
    return numbers, list(zip(*texts, strict=True))


def derived(make: Callable[..., str], *columns: "pd.Series[str]") -> "pd.Series[str]":
    """What `make` gives for each row's values."""
    codes, values = combinations(columns)
    return from_codes(codes, [make(*each) for each in values], columns[0].index)


def _categorical(column: "pd.Series[str]") -> "pd.Categorical[str]":
    return column.array if isinstance(column.array, pd.Categorical) else pd.Categorical(column)
