"""Text for Markdown, as a code host renders it. Every name and sentence goes through `text`."""

import re
from collections.abc import Sequence

# A code host finds mentions, references, links and emoji after it has undone escapes. Only code is left alone.
_WORD = r"[^\s`|\\]"
_LIVE = re.compile(r"[@#]\w|://|www\.|:[\w+-]+:|\bGH-\d", re.IGNORECASE)
_PIECES = re.compile(rf"`(miyar [^`|]+)`|({_WORD}+)|(.)")
_MARKUP = re.compile(r"[\\*_\[\]<>|~&$#]")
_BLOCK_START = re.compile(r"^(\d*)((?<=\d)[.)](?= |$)|(?<!\d)[-+=])")
# Controls, and the marks that would turn the rest of the line around.
_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def _on_one_line(words: str) -> str:
    return " ".join(_UNSEEN.sub(" ", words).split())


def _piece(found: re.Match[str]) -> str:
    command, word, other = found.groups()
    if command or (word and _LIVE.search(word)):
        return f"`{command or word}`"
    return _MARKUP.sub(r"\\\g<0>", word or other).replace("`", "&#96;")


def text(words: str) -> str:
    """The words as they were typed, on one line. One of miyar's commands in backticks stays code."""
    # Two spans of code that touch would run together.
    escaped = _PIECES.sub(_piece, _on_one_line(words)).replace("``", "` `")
    return _BLOCK_START.sub(r"\1\\\2", escaped)


def code(words: str) -> str:
    """For a line of prose, not for a table's cell."""
    fence = "`" * (1 + max(map(len, re.findall("`+", words)), default=0))
    padding = " " * (len(fence) > 1)
    return f"{fence}{padding}{_on_one_line(words)}{padding}{fence}"


def table(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [list(map(text, headers)), ["---"] * len(headers), *(list(map(text, row)) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
