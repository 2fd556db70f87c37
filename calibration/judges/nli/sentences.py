"""Where sentences end in Hebrew, Arabic, Persian and English.

The rules are our own because general splitters cut inside ۳.۵, ת.ז. and ر.س., and an answer may mix the languages.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

_DIRECTION_MARKS = "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"
CITATION = r"\[\^?\d{1,3}(?:[,،–-] ?\d{1,3}){0,9}\]"
_CLOSERS = rf"""(?:["'”’»)\]*_{_DIRECTION_MARKS}]| ?{CITATION})*+"""
_LINE = re.compile(r"[^\n\r\v\f\x85\u2028\u2029]+")
_LINE_OPENING = re.compile(
    rf"[\s>{_DIRECTION_MARKS}]*+(?:(?P<heading>#{{1,6}}\s+)|(?P<bullet>"
    r"[•◦▪●]\s*|[-*+–—]\s+|\(?\d{1,2}[.)-]\s+|\(?[a-zא-ת][.)]\s+|\(?[^\W\d_][)-]\s+))?"
)
_STOP = re.compile(rf"(?<![.!?؟۔…])(?P<stop>[.!?؟۔…]++){_CLOSERS}\s+(?=\S)")
_SEMICOLON = re.compile(r"[;؛]\s+")
_QUESTION = re.compile(rf"[?؟]!?{_CLOSERS}$")
_LAST_WORD = re.compile(r"""[\w.'’"׳״\u200c\u064b-\u065f]*$""")
# Letters with stops between them, as in U.S., ת.ז., ق.م. and ه.ش.
_DOTTED = re.compile(r"(?:[^\W\d_]{1,3}\u200c?\.)+[^\W\d_]")
_BEFORE_A_NAME = re.compile(r"(?i:mrs?|ms|dr|prof|st|mt|gen|sen|rev|vs|cf|e\.g|i\.e)|ו?(?:פרופ|דר)|[وبل]?(?:أ\.د|د)")
_BEFORE_A_NUMBER = re.compile(
    r"(?i:nos?|approx|ca|fig|sec|art|ch|vol|pp?|ext|tel|max|min|est|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)"
    r"|[בל]?(?:טל|עמ)"
)
_BEFORE_LOWER_CASE = re.compile(r"(?i:etc|inc|ltd|co|corp|jr|sr|dept|approx|incl|excl|min|max|hrs?|mo|ft|oz|lbs?|al)")
_LONGEST_ABBREVIATION = 24
_WORDS_OF_A_CLAUSE = 4


class Sentence(NamedTuple):
    """A sentence's place in its text, without the bullet or the heading's signs before it."""

    start: int
    end: int
    is_heading: bool = False
    is_listed: bool = False


def sentences(text: str) -> Iterator[Sentence]:
    for line in _LINE.finditer(text):
        opening = _LINE_OPENING.match(line[0])
        assert opening, "every part of the pattern is optional"
        body, offset = line[0][opening.end() :], line.start() + opening.end()
        for start, end in pairwise([0, *_cuts(body), len(body)]):
            sentence = body[start:end].rstrip()
            if any(map(str.isalnum, sentence)):
                first = offset + start
                yield Sentence(first, first + len(sentence), bool(opening["heading"]), bool(opening["bullet"]))


def is_question(sentence: str) -> bool:
    return bool(_QUESTION.search(sentence))


def _cuts(line: str) -> Iterator[int]:
    ends = [stop.end() for stop in _STOP.finditer(line) if _ends_a_sentence(line, stop)]
    for start, end in pairwise([0, *ends, len(line)]):
        if start:
            yield start
        # A semicolon parts clauses that can stand alone, but not the short items of a list.
        edges = [start, *(mark.end() for mark in _SEMICOLON.finditer(line, start, end)), end]
        if all(len(line[left:right].split()) >= _WORDS_OF_A_CLAUSE for left, right in pairwise(edges)):
            yield from edges[1:-1]


def _ends_a_sentence(line: str, stop: re.Match[str]) -> bool:
    following = line[stop.end()]
    if stop["stop"] != ".":
        return not following.islower()
    if stop[0].rstrip() != ".":
        return True
    before = line[max(stop.start() - _LONGEST_ABBREVIATION, 0) : stop.start()]
    last_word = _LAST_WORD.search(before)
    word = last_word[0].lstrip("\"'") if last_word else ""
    if _BEFORE_A_NAME.fullmatch(word):
        return False
    if _DOTTED.fullmatch(word):
        # Without capitals to tell, two sentences left as one do less harm than one cut in half.
        return word.islower() and following.isupper()
    if len(word) == 1 and word.isalpha():
        # An initial, unless it is a unit or an era after a number: 1990 م.
        return before[:-1].rstrip()[-1:].isdigit() and not following.islower()
    if following.isdigit():
        return not _BEFORE_A_NUMBER.fullmatch(word)
    return following.isupper() or not _BEFORE_LOWER_CASE.fullmatch(word)
