"""Finds the language of a question and of its passages. A wrong language is worse than none, so doubt gives `und`."""

from collections.abc import Collection, Sequence
from functools import lru_cache

from calibration.core.identity import Content
from calibration.core.languages import UNKNOWN, language_tag
from calibration.importing.detection.alphabets import (
    ARABIC,
    HEBREW,
    LATIN,
    STOP_WORDS,
    has_code_signs,
    is_code,
    leading_script,
    opens_in_english,
    own_words,
    plain,
    script_of_language,
    without_names,
    words_by_script,
)
from calibration.importing.detection.evidence import (
    FOREIGN_LETTER,
    evidence_of,
    foreign_letters,
    keyboard_lean,
    model_scores,
    modelled_scripts,
    spelled_right,
    stop_word_count,
    stop_word_counts,
    with_stop_words,
    word_lean,
)
from calibration.importing.detection.excerpts import excerpt_of, main_script

# In nats, as all scores are.
_LEAD = 3.0
_LEAD_OUTSIDE_PROJECT = 15.0
# A few words tell the model little, so a question has more evidence.
_IN_PROJECT = 1.0
_SAME_AS_CONTEXT = 2 * _LEAD

# How many characters are read.
_QUESTION_LENGTH = 1000
_SHORT_PART, _LONG_PART = 70, 160

# The model's classes that stand for another tag, unless the project has their own. It takes much standard Arabic
# for Egyptian, short English for Nigerian Pidgin, and Persian for Southern Uzbek.
_STANDS_FOR = {
    "arz": "ar",
    "ary": "ar",
    "hbo": "he",
    "pcm": "en",
    "uzs": "fa",
    "wuu": "zh",
    "yue": "zh",
    "nn": "no",
    "sdh": "ku",
}
# Tags that the model knows only under a wider one.
_KNOWN_AS = {"nb": "no", "ckb": "ku", "prs": "fa"}


class LanguageDetector:
    """Detects among a project's languages. The model ranks all that it knows, so that others can come out `und`."""

    def __init__(self, languages: Collection[str]) -> None:
        self._languages = frozenset(languages) - {UNKNOWN}
        self._narrower = {
            wide: tag for tag, wide in _KNOWN_AS.items() if tag in self._languages and wide not in self._languages
        }
        self._with_dialects = {_STANDS_FOR[tag] for tag in self._languages & _STANDS_FOR.keys()}
        self._tags: dict[str, str] = {}
        # Answers to one question often have the same passages.
        self._remembered = lru_cache(maxsize=1024)(self._of_passages)

    def of_question(self, content: Content) -> str:
        """One of the project's languages, or `und`."""
        script, scores = self._read(content.question.strip() or content.answer)
        language = _leader(scores, _LEAD + _SAME_AS_CONTEXT)
        if language == UNKNOWN and scores:
            context = self._of_context(content, script)
            if context in scores:
                scores[context] += _SAME_AS_CONTEXT
            language = _leader(scores, _LEAD)
        return language if language in self._languages else UNKNOWN

    def of_passages(self, passages: Sequence[str], question_language: str) -> str:
        """The question's language, unless the passages as a whole are plainly in another."""
        return UNKNOWN if question_language == UNKNOWN else self._remembered(tuple(passages), question_language)

    def _of_passages(self, passages: tuple[str, ...], question_language: str) -> str:
        text, expected = " ".join(passages), script_of_language(question_language)
        script = main_script(text, expected)
        language = self._within_script(text, question_language) if script == expected else self._of_prose(text, script)
        return question_language if language == UNKNOWN else language

    def _of_context(self, content: Content, script: str | None) -> str:
        """The language of the answer, or else of the passages, where they are in the question's script."""
        answer = content.answer if content.question.strip() else ""
        for text in (answer, " ".join(content.contexts)):
            excerpt = excerpt_of(text, _LONG_PART)
            if leading_script(excerpt) == script and (language := _leader(self._read(excerpt)[1], _LEAD)) != UNKNOWN:
                return language
        return UNKNOWN

    def _read(self, text: str) -> tuple[str | None, dict[str, float]]:
        """A short text's script, and a score for each language that it could be in."""
        if len(text) > _QUESTION_LENGTH:
            # What is asked stands before a pasted document or after it.
            text = f"{text[: _QUESTION_LENGTH // 2]} {text[-_QUESTION_LENGTH // 2 :]}"
        text = plain(text)
        script = leading_script(text)
        if script is None:
            return None, {}
        words = own_words(text).get(script, [])
        if script == LATIN and not opens_in_english(text):
            # Stop words alone would take a French question about an English title for English.
            return script, {} if is_code(text, share=0.2) else self._question_scores(text, words, script)
        evident = self._evident(without_names(words), script, at_least=2)
        return script, {evident: 0.0} if evident else self._question_scores(text, words, script)

    def _question_scores(self, text: str, words: Sequence[str], script: str) -> dict[str, float]:
        scores = self._scores(words, script)
        if script == ARABIC and scores:
            scores |= self._between_arabic_and_persian(scores, keyboard_lean(text) + sum(map(word_lean, set(words))))
        for language in self._languages & scores.keys():
            if script_of_language(language) == script:
                scores[language] += _IN_PROJECT + (spelled_right(words, language) if script == LATIN else 0)
        return scores

    def _between_arabic_and_persian(self, scores: dict[str, float], to_persian: float) -> dict[str, float]:
        """Their scores moved apart. The better stays level, as this evidence says nothing of Urdu or Pashto."""
        moved = {tag: scores[tag] for tag in map(self._tag_of, ("ar", "arz", "ary", "fa"))}
        best = max(moved.values())
        moved[self._tag_of("fa")] += to_persian
        return {tag: score + best - max(moved.values()) for tag, score in moved.items()}

    def _within_script(self, text: str, language: str) -> str:
        """The language of passages in the question's script. The model is asked only on a sign of another one."""
        script = script_of_language(language)
        if not with_stop_words(script):
            return language
        excerpt = excerpt_of(text, _SHORT_PART)
        words = excerpt.split()
        own = stop_word_count(words, language)
        if own >= 2:
            return language
        # A language with no stop words of its own to count is allowed a few borrowed ones.
        allowed = own if language in STOP_WORDS else 2
        if max(stop_word_counts(words, script).values()) <= allowed and not foreign_letters(excerpt, language):
            return language
        # A quotation or a list of foreign names does not fill both halves.
        middle = len(text) // 2
        halves = [text] if middle < _SHORT_PART else [text[:middle], text[middle:]]
        found = {self._of_prose(half, script) for half in halves}
        return found.pop() if len(found) == 1 else UNKNOWN

    def _of_prose(self, text: str, script: str) -> str:
        """Any language, in the project or not. Names, tables and code have none."""
        excerpt = excerpt_of(text, _LONG_PART)
        if not has_code_signs(excerpt) and (evident := self._evident(excerpt.split(), script, at_least=4)):
            return evident
        excerpt = plain(excerpt)
        words = words_by_script(excerpt).get(script, [])
        if script == LATIN:
            common_words = sum(word.islower() and len(word) > 1 for word in words)
            if is_code(excerpt, share=0.1) or common_words < max(3, len(excerpt.split()) / 3):
                return UNKNOWN
        scores = self._scores(words, script)
        language = _leader(scores, _LEAD)
        return language if language in self._languages else _leader(scores, _LEAD_OUTSIDE_PROJECT)

    def _evident(self, words: Sequence[str], script: str, at_least: int) -> str | None:
        """The one language that has nearly all the stop words here, which saves asking the model."""
        counts = stop_word_counts(words, script)
        language = max(counts, key=counts.__getitem__, default=None)
        if language is None or counts[language] < max(at_least, 0.8 * sum(counts.values())):
            return None
        lower_case = [word for word in words if not word.isascii() and word == word.lower()]
        if foreign_letters("".join(lower_case), language) or language in self._with_dialects:
            return None
        return self._narrower.get(language, language)

    def _scores(self, words: Sequence[str], script: str) -> dict[str, float]:
        if not words:
            return {}
        evidence = evidence_of(without_names(words) if script == LATIN else words, script)
        if script == HEBREW:
            # The model has no Yiddish, and so nothing to add. Hebrew is presumed unless the project has Yiddish.
            return evidence if "yi" in self._languages else evidence | {"he": evidence["he"] + _LEAD}
        if script not in modelled_scripts():
            return {language: 0.0 for language in self._languages if script_of_language(language) == script}
        scores: dict[str, float] = {}
        has_own_letters = foreign_letters("".join(words), "ar")
        for label, modelled in model_scores(words, script).items():
            tag = self._tag_of(label)
            score = modelled + evidence.get(_STANDS_FOR.get(label, label), 0)
            # Urdu, Pashto and Kurdish can hardly go three words without a letter of their own.
            if script == ARABIC and tag not in ("ar", "fa", *self._languages) and not has_own_letters:
                score -= FOREIGN_LETTER
            scores[tag] = max(score, scores.get(tag, score))
        return scores

    def _tag_of(self, label: str) -> str:
        if label not in self._tags:
            tag = language_tag(label if label in self._languages else _STANDS_FOR.get(label, label))
            self._tags[label] = self._narrower.get(tag, tag)
        return self._tags[label]


def _leader(scores: dict[str, float], lead: float) -> str:
    best = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
    if not best or (len(best) == 2 and scores[best[0]] - scores[best[1]] < lead):
        return UNKNOWN
    return best[0]
