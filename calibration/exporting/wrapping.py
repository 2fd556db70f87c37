"""How many lines a text takes in a cell, and so how tall its row must be."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import islice

# In characters: the width of a column that continues a text.
CONTINUED_WIDTH = 80
# In points. Excel has no taller row than 409, and would hide the rest of a text without a sign.
_LINE, _PADDING, _MOST_LINES = 14, 8, 28
ONE_LINE = _LINE + _PADDING
# Of Arial 11 in a unit of width. A little low, since a spare line is better than a hidden one.
_LETTERS_A_UNIT = 1.1
_WORD = re.compile(r"\n|[^\S\n]*\S{1,12}|[^\S\n]+")


def screenfuls(text: str, width: float) -> list[str]:
    """Text cut at the ends of lines, so that each piece shows whole in the tallest row."""
    found: list[str] = []
    while True:
        ends = list(islice(_line_ends(text, width), _MOST_LINES + 1))
        if len(ends) <= _MOST_LINES:
            return [*found, text]
        cut = ends[_MOST_LINES - 3]
        found.append(text[:cut])
        text, width = text[cut:], CONTINUED_WIDTH


def _line_ends(text: str, width: float) -> Iterator[int]:
    """About where a spreadsheet will wrap. It does not fit a row's height to its text when it opens a file."""
    room, used = (width - 2) * _LETTERS_A_UNIT, 0.0
    for word in _WORD.finditer(text):
        length = sum(map(_letter_width, word[0]))
        if word[0] == "\n":
            yield word.end()
            used = 0
        elif used and used + length > room:
            yield word.start()
            used = length
        else:
            used += length
    yield len(text)


@cache
def _letter_width(letter: str) -> float:
    if unicodedata.category(letter) in ("Mn", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(letter) in "WF" else 1.4 if letter.isupper() else 1


def row_height(*texts: tuple[object, float]) -> float:
    lines = max((sum(1 for _ in _line_ends(str(text), width)) for text, width in texts), default=1)
    return min(lines, _MOST_LINES) * _LINE + _PADDING
