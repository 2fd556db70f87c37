"""Cut a text into overlapping windows that a model can read whole."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator

from calibration.judges.nli.sentences import sentences

_WORD = re.compile(r"\S+")

_Span = tuple[int, int]


def windows(text: str, size: int, count_tokens: Callable[[str], int]) -> list[str]:
    """Windows of at most `size` tokens. Each repeats up to half of the last, in whole sentences where they fit."""
    if count_tokens(text) <= size:
        return [text.strip()] if text.strip() else []

    def tokens(start: int, end: int) -> int:
        return count_tokens(text[start:end])

    def parts(start: int, end: int) -> Iterator[_Span]:
        if tokens(start, end) <= size // 2 or end - start == 1:
            yield start, end
            return
        words = [word.span() for word in _WORD.finditer(text, start, end)]
        middle = (start + end) // 2
        for span in words if len(words) > 1 else [(start, middle), (middle, end)]:
            yield from parts(*span)

    units = [part for sentence in sentences(text) for part in parts(sentence.start, sentence.end)]

    def tokens_of_units(first: int, last: int) -> int:
        return tokens(units[first][0], units[last][1])

    found: list[str] = []
    first = 0
    while first < len(units):
        # A unit is a token at least, which bounds the search.
        later = range(first + 1, min(first + size, len(units)))
        last = first + bisect_right(later, size, key=lambda unit: tokens_of_units(first, unit))
        found.append(text[units[first][0] : units[last][1]])
        if last == len(units) - 1:
            break
        repeated = bisect_right(range(last, first, -1), size // 2, key=lambda unit: tokens_of_units(unit, last))
        first = last + 1 - repeated
    return found
