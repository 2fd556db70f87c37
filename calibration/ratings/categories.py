"""Columns of text with few values. They are kept as categories, and worked on once for each value."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Codes = NDArray[np.intp]


def coded(column: "pd.Series[str]") -> tuple[Codes, list[str]]:
    """A number for each row, and the text of each number. A missing value is ""."""
    values = column.array if isinstance(column.array, pd.Categorical) else pd.Categorical(column)
    return values.codes + np.intp(1), ["", *values.categories.tolist()]


def from_codes(codes: Codes, texts: Sequence[str], index: "pd.Index[int]") -> "pd.Series[str]":
    kinds = sorted(set(texts))
    numbers = {text: number for number, text in enumerate(kinds)}
    renumbered = np.array([numbers[text] for text in texts], dtype=np.intp)[codes]
    return pd.Series(pd.Categorical.from_codes(renumbered, pd.Index(kinds, dtype="str"), validate=False), index)


def combinations(columns: Sequence["pd.Series[str]"]) -> tuple[Codes, list[tuple[str, ...]]]:
    """A number for each row's combination of values in these columns, and the values of each number."""
    parts = [coded(column) for column in columns]
    numbers, most = np.zeros(len(columns[0]), dtype=np.intp), 1
    for codes, texts in parts:
        if most * len(texts) > 2**62:
            numbers, most = pd.factorize(numbers)[0], len(numbers)
        numbers, most = numbers * len(texts) + codes, most * len(texts)
    numbers, found = pd.factorize(numbers)
    examples = np.zeros(len(found), dtype=np.intp)
    examples[numbers] = np.arange(len(numbers))
    return numbers, list(zip(*([texts[code] for code in codes[examples]] for codes, texts in parts), strict=True))


def derived(make: Callable[..., str], *columns: "pd.Series[str]") -> "pd.Series[str]":
    """What `make` gives for each row's values."""
    codes, values = combinations(columns)
    return from_codes(codes, [make(*each) for each in values], columns[0].index)
