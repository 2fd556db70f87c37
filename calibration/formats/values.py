"""What a written rating means under its criterion."""

from calibration.core.criteria import FAIL, PASS, PREFERENCES, Criterion
from calibration.core.errors import CellError, quoted
from calibration.core.scale import Scale
from calibration.formats.cells import Value

_SIDES = ("answer_{}", "model_{}", "response_{}", "output_{}", "assistant_{}", "system_{}", "{}_is_better", "{}_wins")
_PREFERENCE_WORDS = {
    **dict.fromkeys(("first", "left", "answer", "a>b", "a>>b", "[[a]]", "א", "أ", "الف"), "a"),
    **dict.fromkeys(("second", "right", "b>a", "b>>a", "[[b]]", "ב", "ب"), "b"),
    **{form.format(side): side for side in "ab" for form in _SIDES},
    **dict.fromkeys(("draw", "equal", "same", "both", "neither", "a=b", "תיקו", "تعادل", "مساوی"), "tie"),
    **dict.fromkeys(("tie_(bothbad)", "both_bad", "both_good", "bothbad"), "tie"),
}


class UnknownValueError(CellError):
    """A rating that its criterion does not have. The remedy depends on the file's other ratings."""


def is_preference(value: Value) -> bool:
    return value.word in _PREFERENCE_WORDS or value.word in PREFERENCES


def number_on(value: Value, scale: Scale) -> float | None:
    """The number, with 80% as 0.8 on 0..1 and as 80 on 0..100."""
    if value.number is not None and value.is_percent and scale.high != 100:
        return round(value.number / 100, 6)
    return value.number


def named_value(value: Value, criterion: Criterion) -> str | None:
    """One of the criterion's own words, or a plain pass or fail. None for anything else."""
    if criterion.kind != "ordinal" and value.word in criterion.values:
        return value.word
    if criterion.kind == "preference":
        return _PREFERENCE_WORDS.get(value.word)
    if value.truth is None:
        return None
    return PASS if value.truth else FAIL


def label_value(value: Value, criterion: Criterion, scale: Scale | None, pass_at: float | None) -> str | None:
    """A person's rating, or None where they gave none. `scale` is that of the file's numbers, if declared."""
    named = named_value(value, criterion)
    if named is not None or value.is_missing:
        return named
    number = number_on(value, scale or criterion.scale)
    if number is not None and criterion.kind == "ordinal" and f"{number:g}" in criterion.values:
        if scale not in (None, criterion.scale):
            raise CellError(
                f"people rate {criterion.name} on {criterion.scale}, and this file is on {scale}. "
                "Import it under another --criterion."
            )
        return f"{number:g}"
    if number is not None and criterion.kind == "choice":
        if scale is not None and scale.holds(number):
            return PASS if number >= (criterion.default_threshold(scale) if pass_at is None else pass_at) else FAIL
        if scale is None and number in (0, 1):
            return PASS if number else FAIL
    raise UnknownValueError(f"{quoted(value.text)} is not a value of {criterion.name}.")
