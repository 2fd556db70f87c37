"""Language tags, and the slices that figures are given for. langcodes is slow to load, so it waits until it is used."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache

from calibration.core.errors import CellError, quoted

UNKNOWN = "und"
ALL = "all"

_RIGHT_TO_LEFT_SCRIPTS = {"Arab", "Hebr", "Syrc", "Thaa", "Nkoo", "Adlm", "Rohg"}


@cache
def language_tag(text: str) -> str:
    """The language's own subtag: `iw`, `he-IL` and `Hebrew` are all `he`."""
    import langcodes

    if text.casefold() in ("unknown", "other", "mixed", "n/a", "unk", "mix", "mul", "mis", "zxx"):
        return UNKNOWN
    try:
        language = (
            langcodes.get(langcodes.standardize_tag(text, macro=True))
            if langcodes.tag_is_valid(text)
            else langcodes.find(text)
        )
    except LookupError:
        language = None
    # "all" is a real tag, but here it would pass for the pooled row.
    if language is None or language.language == ALL or _names_several(text):
        raise CellError(f"{quoted(text)} is not a language. Use one tag such as he, ar, fa or en.")
    return language.language or UNKNOWN


def _names_several(text: str) -> bool:
    """langcodes reads "Hebrew and Arabic" as Hebrew."""
    import langcodes

    found = set()
    for word in re.findall(r"\w{4,}", text):
        with suppress(LookupError):
            found.add(langcodes.find(word).language)
    return len(found) > 1


def slice_of(language: str, context_language: str | None) -> str:
    """An item's language key: `he` for a Hebrew item, and `he/en` for a Hebrew question over English passages."""
    if language == UNKNOWN or context_language in (None, UNKNOWN, language):
        return language
    return f"{language}/{context_language}"


def parse_slice(text: str) -> str:
    if text.casefold() == "n/a":
        return UNKNOWN
    language, _, context_language = (part.strip() for part in text.partition("/"))
    return slice_of(language_tag(language), language_tag(context_language) if context_language else None)


def split_slice(language_slice: str) -> tuple[str, str]:
    """The question's language and the passages'."""
    language, _, context_language = language_slice.partition("/")
    return language, context_language or language


@cache
def language_name(language_slice: str) -> str:
    import babel

    if language_slice == ALL:
        return "All languages"
    language, context_language = split_slice(language_slice)
    name: str = babel.Locale("en").languages.get(language) or _rare_name(language)
    return name if context_language == language else f"{name} on {language_name(context_language)} passages"


def by_name(counts: Mapping[str, int]) -> dict[str, int]:
    """Counts by language, under the names that a sentence gives them."""
    return {language_name(tag): count for tag, count in counts.items()}


def _rare_name(language: str) -> str:
    """langcodes names every language, and takes five times as long to load as Babel's 600 names."""
    import langcodes

    return langcodes.get(language).display_name()


@cache
def direction(language: str) -> str:
    """A language's writing direction: `rtl`, `ltr`, or `auto` if the language is unknown."""
    import langcodes

    if language == UNKNOWN:
        return "auto"
    return "rtl" if langcodes.get(language).maximize().script in _RIGHT_TO_LEFT_SCRIPTS else "ltr"
