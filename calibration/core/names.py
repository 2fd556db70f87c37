"""Names that people type in more than one way."""

import json
import re
import unicodedata

# Direction marks and other characters that take no room, which right-to-left spreadsheets add to cells.
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u061c\u202a-\u202e\u2066-\u2069\ufeff]")
_SEPARATORS = re.compile(r"[\s_-]+")
# Vowel marks, the stretching stroke and an emoji's selector change no word. Nor does the keyboard's yeh, kaf or alef.
_UNSPOKEN = re.compile(f"[{_INVISIBLE.pattern[1:-1]}\u05b0-\u05bd\u05c1\u05c2\u064b-\u0652\u0640\u200c\ufe0f]")
_PLAIN_LETTERS = tuple(zip("يىكأإآ", "ییکااا", strict=True))
# The keys that do not spell their own titles.
OWN_TITLES = {"numbers_dates": "Numbers and dates", "spelling_abbreviation": "Spelling or abbreviation"}


def plain_letters(text: str) -> str:
    """Text in one spelling, to compare its words. `str.translate` would take five times as long."""
    text = _UNSPOKEN.sub("", text)
    for letter, plain in _PLAIN_LETTERS:
        text = text.replace(letter, plain)
    return text


def visible(text: str) -> str:
    """A short value without its outer spaces and invisible marks."""
    return (text if text.isascii() else _INVISIBLE.sub("", text)).strip()


def toml_key(name: str) -> str:
    """A name as a TOML key, in quotes if it needs them."""
    return name if re.fullmatch("[A-Za-z0-9_-]+", name) else json.dumps(name, ensure_ascii=False)


def title_of(key: str) -> str:
    """A key as a title: `no_claims` becomes `No claims`."""
    return OWN_TITLES.get(key) or key.replace("_", " ").capitalize()


def key_of(text: str) -> str:
    """A typed name in one spelling: `No claims.`, `no-claims` and `NO_CLAIMS` all become `no_claims`."""
    return _SEPARATORS.sub("_", visible(unicodedata.normalize("NFKC", text)).casefold().removesuffix("."))
