"""A panel's numbers, and the verdict that they give. They are its judge's settings, so its fingerprint covers them."""

import math
from collections.abc import Sequence
from typing import Literal, Self

from pydantic import ConfigDict, Field, ValidationError

from calibration.core.criteria import NO_CLAIMS, PASS, Criterion
from calibration.core.errors import MiyarError
from calibration.core.judges import Judge, canonical_config
from calibration.core.languages import ALL
from calibration.core.results import Record
from calibration.core.scale import Scale
from calibration.core.score_mapping import ScoreMapping

PASS_AT = 0.5
# Spreads the weighted vote, which runs from -1 to 1, over most of the scale 0..1.
_STEEPNESS = 3


class Member(Record):
    """One judge of a panel, and how its numbers are read.

    With `pass_at`, by language or for `all`, a number is a whole vote for pass or for fail. `unscored` is the largest
    share of a language's items that it left unscored when the panel was made.
    """

    model_config = ConfigDict(extra="forbid")

    judge: str
    fingerprint: str
    scale: str
    lower_is_better: bool
    pass_at: dict[str, float] | None = None
    weight: float = 0
    unscored: float = 0

    @property
    def mapping(self) -> ScoreMapping:
        scale, pass_at = Scale.parse(self.scale), self.pass_at or {}
        threshold = pass_at.get(ALL, scale.high)
        return ScoreMapping(scale, threshold, threshold, pass_at, self.lower_is_better)

    def vote(self, value: str | None, score: float | None, language: str, criterion: Criterion) -> float | None:
        """A verdict from -1, a sure failure, to 1. None if it is unscored."""
        mapping = self.mapping
        if score is not None and mapping.scale.holds(score):
            if self.pass_at is not None:
                return 1 if mapping.passes(score, language) else -1
            low, high = mapping.scale
            return 2 * (mapping.upward(score) - low) / (high - low) - 1
        if not value or value == NO_CLAIMS:
            return None
        return 1 if criterion.class_of(value) == PASS else -1


class Formula(Record):
    """A panel passes an item whose weighted vote reaches its language's cut. Other languages take the cut of `all`."""

    model_config = ConfigDict(extra="forbid")

    kind: Literal["panel"] = "panel"
    members: list[Member] = Field(min_length=2)
    cuts: dict[str, float]

    @classmethod
    def of(cls, judge: Judge) -> Self:
        try:
            return cls.model_validate_json(judge.config)
        except ValidationError:
            raise MiyarError(
                f"The numbers of the panel {judge.name} have been changed, or were written by a newer miyar. "
                "Restore the file that holds them."
            ) from None

    def as_judge(self, name: str, members: Sequence[Judge]) -> Judge:
        """The panel on these versions of its members. Its model is unknown while any of theirs is."""
        versions = [
            own.model_copy(update={"fingerprint": each.fingerprint})
            for own, each in zip(self.members, members, strict=True)
        ]
        model = f"panel of {len(members)}" if all(each.model for each in members) else None
        return Judge(name, model, canonical_config(self.model_copy(update={"members": versions}).model_dump()))

    def is_version_of(self, other: "Formula") -> bool:
        """Whether the two differ at most in their members' fingerprints."""
        exclude = {"members": {"__all__": {"fingerprint"}}}
        return self.model_dump(exclude=exclude) == other.model_dump(exclude=exclude)

    def score(self, votes: Sequence[float | None], language: str) -> float | None:
        """From 0 to 1, and `PASS_AT` on the cut. An unscored member votes 0, unless most of the weight is unscored.

        >>> member = Member(judge="a", fingerprint="", scale="0..1", lower_is_better=False, weight=1 / 3)
        >>> majority = Formula(members=[member] * 3, cuts={"all": 0})
        >>> majority.score([1, 1, -1], "he"), majority.score([1, None, None], "he")
        (0.731059, None)
        """
        cast = [(each.weight, vote) for each, vote in zip(self.members, votes, strict=True) if vote is not None]
        if 2 * sum(abs(weight) for weight, _ in cast) < sum(abs(each.weight) for each in self.members):
            return None
        lead = sum(weight * vote for weight, vote in cast) - self.cuts.get(language, self.cuts.get(ALL, 0))
        return round(1 / (1 + math.exp(-_STEEPNESS * lead)), 6)
