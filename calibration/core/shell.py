"""Commands as the user can paste them into this platform's shell."""

import re
import shlex
import sys
from collections.abc import Iterable

# What both cmd and PowerShell leave alone.
_PLAIN_ON_WINDOWS = re.compile(r"[\w./-][\w@+=:./-]*")


def shell_word(word: str) -> str:
    """
    >>> shell_word("my-judge")
    'my-judge'
    """
    if sys.platform != "win32":
        return shlex.quote(word)
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    # cmd takes a single quote for part of the word. A backslash escapes only where a double quote follows.
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'


def shell_command(words: Iterable[str]) -> str:
    return " ".join(map(shell_word, words))
