"""Scores languages by py3langid's model, and by stop words, letters and spelling."""

import math
import re
import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING

from spellchecker import SpellChecker

from calibration.importing.detection.alphabets import (
    ARABIC,
    FOREIGN_LETTERS,
    HALF_SPACE,
    LATIN,
    STOP_WORDS,
    TYPICAL_SPELLINGS,
    script_of_language,
    spellings,
    unspelled,
    without_names,
)

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier


# Scores are log likelihoods, so these are in nats.
_STOP_WORD = 6.0
_TYPICAL_SPELLING = 6.0
FOREIGN_LETTER = 6.0
_SPELLED_RIGHT = 5.0
# Persian is often typed on an Arabic keyboard, and Arabic seldom on a Persian one.
_PERSIAN_KEYBOARD, _ARABIC_KEYBOARD = 8.0, 2.5
# For each word. The Persian list is short and lacks endings, so a word in neither list leans to Persian. Only the
# Arabic list has real counts.
_ANY_WORD, _PERSIAN_WORD, _ARABIC_WORD, _PER_LOG_COUNT = 1.0, 6.4, 3.0, 0.8
_LOWEST_COUNT = 50
_PERSIAN_ENDING = re.compile("(?<=...)(?:هاي|ها|ات|ان|ي|م|ش)$")

_loading = threading.Lock()


@cache
def _word_counts(language: str) -> Mapping[str, int]:
    """A spelling checker's words. Empty for a language that it lacks."""
    if language not in SpellChecker.languages():
        return {}
    listed = SpellChecker(language=language).word_frequency.dictionary
    if script_of_language(language) != ARABIC:
        return listed
    counts: Counter[str] = Counter()
    for word, count in listed.items():
        counts[unspelled(word)] += count
    return counts


def evidence_of(words: Sequence[str], script: str) -> dict[str, float]:
    """What words and letters add to the model's scores, which are weak on a few words."""
    text = " ".join(words)
    return {
        language: _STOP_WORD * count
        + _TYPICAL_SPELLING * (len(TYPICAL_SPELLINGS[language].findall(text)) if language in TYPICAL_SPELLINGS else 0)
        - FOREIGN_LETTER * foreign_letters(text, language)
        for language, count in stop_word_counts(words, script).items()
    }


def keyboard_lean(text: str) -> float:
    """How far the kind of yeh and kaf, and the half space, speak for Persian against Arabic."""
    as_arabic, as_persian = spellings(text)
    return _PERSIAN_KEYBOARD * (text != as_arabic or HALF_SPACE in text) - _ARABIC_KEYBOARD * (text != as_persian)


def word_lean(word: str) -> float:
    """How far the word lists speak for Persian against Arabic."""
    word, persian, lean = unspelled(word), _word_counts("fa"), _ANY_WORD
    if word in persian or _PERSIAN_ENDING.sub("", word) in persian:
        lean += _PERSIAN_WORD
    if count := _word_counts("ar").get(word):
        lean -= _ARABIC_WORD + _PER_LOG_COUNT * math.log(count / _LOWEST_COUNT)
    return lean


def spelled_right(words: Sequence[str], language: str) -> float:
    """Languages borrow words, so these count only if all but the names are listed. Short ones match by chance."""
    common = [word.lower() for word in words if word.islower() or (word.istitle() and word == words[0])]
    if not any(map(str.islower, words)) or not all(word in _word_counts(language) for word in common):
        return 0.0
    return _SPELLED_RIGHT * sum(len(word) > 3 for word in common)


@cache
def with_stop_words(script: str) -> tuple[str, ...]:
    return tuple(language for language in STOP_WORDS if script_of_language(language) == script)


def stop_word_count(words: Sequence[str], language: str) -> int:
    return sum(map(STOP_WORDS[language].__contains__, words)) if language in STOP_WORDS else 0


def stop_word_counts(words: Sequence[str], script: str) -> dict[str, int]:
    return {language: stop_word_count(words, language) for language in with_stop_words(script)}


def foreign_letters(text: str, language: str) -> int:
    return len(FOREIGN_LETTERS[language].findall(text)) if language in FOREIGN_LETTERS else 0


@cache
def _load_model() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)


def _model() -> "LanguageIdentifier":
    with _loading:
        return _load_model()


def model_scores(words: Sequence[str], script: str) -> dict[str, float]:
    text = " ".join(words)
    if script == ARABIC:
        # The model leans on yeh and kaf, which only show the keyboard. Reading both ways cancels that.
        readings = spellings(text)
    else:
        readings = (text.lower(), " ".join(without_names(words)) if script == LATIN else text.lower())
    rankings = [dict(_model().rank(f" {reading} ")) for reading in dict.fromkeys(readings)]
    # The model counts bytes, which makes it twice as sure of two-byte letters.
    scale = len(text) / len(text.encode())
    return {label: scale * (score + rankings[-1][label]) / 2 for label, score in rankings[0].items()}


@cache
def modelled_scripts() -> frozenset[str]:
    return frozenset(script_of_language(label) for label in _model().labels)
