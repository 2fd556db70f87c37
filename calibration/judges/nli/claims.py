"""Which sentences of an answer claim something, and how each is put to the model."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from calibration.judges.nli.sentences import CITATION, Sentence, is_question, sentences

_MARKUP = re.compile(rf" ?{CITATION}|\*\*|`")
_CODE_FENCE = re.compile(r"```\w*")


class Claim(NamedTuple):
    """A sentence of an answer, and the statement that the model is asked about."""

    quote: str
    statement: str


def claims(answer: str) -> list[Claim]:
    """Headings and questions claim nothing. A line that ends in a colon is read with each item under it."""
    found = list(_without_lone_words(answer, list(sentences(answer))))
    made: list[Claim] = []
    lead_in = ""
    for sentence, following in zip(found, [*found[1:], None], strict=False):
        quote = answer[sentence.start : sentence.end]
        statement = _MARKUP.sub("", quote).strip()
        is_only_markup = _CODE_FENCE.fullmatch(quote) or not any(map(str.isalnum, statement))
        if not sentence.is_listed:
            lead_in = ""
        if is_only_markup or is_question(quote) or (sentence.is_heading and following):
            continue
        if statement.endswith(":") and not sentence.is_listed and following and following.is_listed:
            lead_in = statement
        else:
            made.append(Claim(quote, f"{lead_in} {statement}".strip()))
    return made


def _without_lone_words(answer: str, found: list[Sentence]) -> Iterator[Sentence]:
    """A bare "Yes." cannot be checked, so it joins the next sentence on its line."""
    start = None
    for sentence, following in zip(found, [*found[1:], None], strict=False):
        start = sentence.start if start is None else start
        is_lone_word = len(answer[start : sentence.end].split()) == 1
        if (
            is_lone_word
            and following
            and answer[sentence.end : following.start] == " "
            and not is_question(answer[following.start : following.end])
        ):
            continue
        yield sentence._replace(start=start)
        start = None
