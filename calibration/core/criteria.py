"""What a person is asked about an item."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from calibration.core.identity import Shown
from calibration.core.scale import UNIT, Scale

Kind = Literal["choice", "ordinal", "preference"]

PASS, FAIL = "pass", "fail"
NO_CLAIMS = "no_claims"
UNSCORED = "unscored"
PREFERENCES = ("a", "b", "tie")
FAITHFULNESS, PREFERENCE = "faithfulness", "preference"
# The criterion of a file that names none.
UNNAMED = "quality"
FIRST_VERSION = "original"
# What is asked where nobody has said.
ASKS_OF_UNNAMED = "Is this answer acceptable?"
ASKS_BY_KIND: dict[Kind, str] = {
    "choice": "Does it pass on {name}?",
    "ordinal": "How good is it on {name}?",
    "preference": "Which answer is better on {name}?",
}


class Criterion(BaseModel):
    """What reviewers and judges are asked: the fields shown, the rubric, the values, and which of them pass."""

    model_config = ConfigDict(frozen=True)

    name: str
    kind: Kind = "choice"
    asks: str
    rubric: str = ""
    shows: tuple[Shown, ...] = ("contexts", "answer")
    values: tuple[str, ...] = (PASS, FAIL)
    meanings: dict[str, str] = {}
    examples: dict[str, tuple[str, ...]] = {}
    # Each rule lists the values that pass under it. Trust is decided under `rule`.
    rules: dict[str, tuple[str, ...]] = {PASS: (PASS,)}
    rule: str = PASS
    version: str = FIRST_VERSION
    # Earlier versions that ask the same. One that does so in a single language is followed by a space and its tag.
    same_as: tuple[str, ...] = ()

    @property
    def classes(self) -> tuple[str, ...]:
        """The rows and columns of the count table."""
        return PREFERENCES if self.kind == "preference" else (PASS, FAIL)

    @property
    def passing(self) -> tuple[str, ...]:
        return self.rules[self.rule]

    @property
    def scale(self) -> Scale:
        return Scale(float(self.values[0]), float(self.values[-1])) if self.kind == "ordinal" else UNIT

    @property
    def lowest_passing_grade(self) -> float | None:
        return float(self.passing[0]) if self.kind == "ordinal" else None

    @property
    def can_reverse_passages(self) -> bool:
        """Whether the right verdict stays the same with the passages in another order."""
        return "contexts" in self.shows and self.name != "context_precision"

    def has_value(self, value: str) -> bool:
        return value in self.values or value in self.classes

    def class_of(self, value: str, rule: str | None = None) -> str:
        """A value as `pass` or `fail`. Preferences and `no_claims` stay as they are."""
        if self.kind == "preference" or value in (PASS, FAIL, NO_CLAIMS):
            return value
        return PASS if value in self.rules[rule or self.rule] else FAIL

    def default_threshold(self, scale: Scale) -> float:
        """The lowest of a judge's numbers that passes, where nobody has said."""
        if self.name == FAITHFULNESS:
            return scale.high
        if self.lowest_passing_grade is not None and scale == self.scale:
            return self.lowest_passing_grade
        return scale.above_midpoint

    def accepts_version(self, version: str, language: str) -> bool:
        return version == self.version or version in self.same_as or f"{version} {language}" in self.same_as


def mirrored(value: str) -> str:
    """A preference as it reads when the two answers change places."""
    return {"a": "b", "b": "a"}.get(value, value)


def asked_of(name: str, template: str) -> str:
    return template.replace("{name}", name.replace("_", " "))


def pass_fail_criterion(name: str) -> Criterion:
    return Criterion(name=name, asks=ASKS_OF_UNNAMED if name == UNNAMED else asked_of(name, ASKS_BY_KIND["choice"]))


def preference_criterion(name: str) -> Criterion:
    return Criterion(
        name=name,
        kind="preference",
        asks=asked_of(name, ASKS_BY_KIND["preference"]),
        values=PREFERENCES,
        meanings={"tie": "Neither is better."},
        rules={PREFERENCE: ()},
        rule=PREFERENCE,
    )


def ordinal_criterion(name: str, scale: Scale, pass_at: float | None) -> Criterion:
    lowest = scale.above_midpoint if pass_at is None else pass_at
    return Criterion(
        name=name,
        kind="ordinal",
        asks=asked_of(name, ASKS_BY_KIND["ordinal"]),
        values=scale.grades,
        meanings={scale.grades[0]: "Worst", scale.grades[-1]: "Best"},
        rules={PASS: tuple(grade for grade in scale.grades if float(grade) >= lowest)},
    )
