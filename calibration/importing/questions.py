"""Refusals of values that miyar cannot read, each with the flag that makes them readable."""

from collections import Counter
from collections.abc import Sequence

from calibration.core.criteria import FAIL, PASS, Criterion
from calibration.core.errors import MiyarError
from calibration.core.names import key_of
from calibration.core.scale import Scale
from calibration.core.shell import shell_word
from calibration.formats.nesting import inner_paths
from calibration.formats.rating import Rating
from calibration.formats.values import is_preference, named_value

_MOST_WORDS, _LONGEST_WORD = 12, 60
_USUAL_SCALES = (Scale(1.0, 5.0), Scale(0.0, 5.0), Scale(1.0, 10.0), Scale(0.0, 10.0), Scale(0.0, 100.0))


class UnclearValuesError(MiyarError):
    """A refusal that --value answers, by giving each of `words` one of `choices`. The app offers those."""

    def __init__(self, message: str, words: Sequence[str], choices: Sequence[str]) -> None:
        super().__init__(message)
        self.words, self.choices = list(words), list(choices)


def unknown_values(cause: str, first: Rating, ratings: Sequence[Rating], criterion: Criterion) -> MiyarError:
    """The refusal of `first`. It names every unknown word of `ratings`, so that one more try is enough."""
    message = f"{first.place}: {cause} {remedy(first, ratings, criterion)}"
    words = _own_words(first, ratings, criterion)
    return UnclearValuesError(message, words, _choices(criterion)) if _is_among(first, words) else MiyarError(message)


def _is_among(rating: Rating, words: Sequence[str]) -> bool:
    return rating.value.word in map(key_of, words)


def _choices(criterion: Criterion) -> tuple[str, ...]:
    return criterion.values if criterion.kind == "preference" else tuple(dict.fromkeys((*criterion.values, PASS, FAIL)))


def _own_words(first: Rating, ratings: Sequence[Rating], criterion: Criterion) -> list[str]:
    """That of `first`, then the commonest unknown words. Numbers count only for a preference, which has no scale."""
    counts = Counter(each.value for each in ratings if not each.error and not each.is_explained)
    words = {
        value.word: value.text
        for value in sorted(counts, key=lambda each: (each != first.value, -counts[each]))
        if not value.is_missing
        and named_value(value, criterion) is None
        and (value.number is None or criterion.kind == "preference")
        and len(value.text) <= _LONGEST_WORD
        and not value.text.startswith(("=", "[", "{"))
    }
    return list(words.values())[:_MOST_WORDS]


def remedy(first: Rating, ratings: Sequence[Rating], criterion: Criterion) -> str:
    value, choices = first.value, ", ".join(_choices(criterion))
    if value.text.startswith("="):
        return "It is a formula with no stored result. Open the workbook in a spreadsheet program, and save it."
    if value.text.startswith(("[", "{")):
        return _to_reach_inside(first)
    if first.is_explained:
        return f"It comes from --value. Give one of: {choices}."
    if criterion.kind != "preference" and is_preference(value):
        return "If it says which of two answers is better, add --criterion preference."
    if _is_among(first, words := _own_words(first, ratings, criterion)):
        flags = " ".join(f"--value {shell_word(f'{word}=VALUE')}" for word in words)
        return f"Say what each word means with {flags}, where VALUE is one of: {choices}, or none for no rating."
    if value.number is None:
        return f"Use one of: {choices}."
    if criterion.kind == "ordinal":
        return f"Use a whole number on {criterion.scale}, or say what it means with --value {value.text}=VALUE."
    own = [each for each in ratings if (each.role, each.column) == (first.role, first.column)]
    return f"Use one of: {choices}. For grades, give their range, as in --scale {likely_scale(own)}."


def likely_scale(ratings: Sequence[Rating]) -> Scale:
    """The narrowest usual scale that holds these numbers."""
    numbers = {each.value.number for each in ratings if each.value.number is not None} or {0.0}
    fitting = (scale for scale in (Scale(0.0, 1.0), *_USUAL_SCALES) if all(map(scale.holds, numbers)))
    return next(fitting, Scale(min(*numbers, 0.0), max(*numbers, 1.0)))


def _to_reach_inside(rating: Rating) -> str:
    header = rating.column or "value"
    paths = inner_paths(header, rating.value.text)
    path = "FIELD" if len(paths) > 1 else paths[0] if paths else f"{header}.0"
    flag = (
        f"--{rating.role}-column {shell_word(path)}"
        if rating.is_of_column or rating.metric
        else f"--map {shell_word(path + '=value')}"
    )
    if paths:
        return f"It holds the fields {', '.join(paths[:20])}. Name the one with the rating, with {flag}."
    return f"It holds several ratings. Name each by its place in the list, from 0, as in {flag}."
