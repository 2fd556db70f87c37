"""Joins verdicts to people's labels and to the draws that chose them.

A *draw* is a set of items that labels were taken from at random: a sample's pool or, for labels made
elsewhere, the runs that they fall in. Verdicts in no draw carry no weight.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from calibration.core.criteria import NO_CLAIMS, PASS, UNSCORED
from calibration.core.records import Label


class StratumKey(NamedTuple):
    """An item's draw, its stratum there, and the verdict being measured. `pool` is "" for labels made elsewhere."""

    language: str
    pool: str
    # Labels made elsewhere speak only for the runs that they fall in, even inside a wider pool.
    imported_run: str
    pool_language: str
    pool_groups: str
    sampled_verdict: str
    verdict: str


class StratumSize(NamedTuple):
    """The items that a place stands for, and those of them that the judge has rated."""

    items: float
    rated: int


class LabelledVerdict(NamedTuple):
    """A counted label beside its verdict. `label_class` is in the order that the judge saw.

    `question` is the same for items that share a case, or a question's text.
    """

    order: tuple[int, float, int]
    place: StratumKey
    case: str
    question: int
    label_class: str
    label: Label
    score: float

    @property
    def is_compared(self) -> bool:
        return self.place.verdict != UNSCORED and self.label_class != NO_CLAIMS

    @property
    def disagrees(self) -> bool:
        return self.label_class != self.place.verdict and self.is_compared


@dataclass(frozen=True)
class Evidence:
    """All that is known of one judge in one language, or in several. `labels` are in a seeded order.

    `open_cases` counts unlabelled questions that are queued, and `spare_cases` the others that could be.
    """

    pool: Mapping[StratumKey, StratumSize]
    labels: list[LabelledVerdict]
    verdicts: int
    unscored: int
    skipped: int
    cases: int
    open_cases: int
    spare_cases: int

    @classmethod
    def pooled(cls, parts: Iterable["Evidence"]) -> "Evidence":
        if len(parts := list(parts)) == 1:
            return parts[0]
        counts = ("verdicts", "unscored", "skipped", "cases", "open_cases", "spare_cases")
        return cls(
            pool={place: size for part in parts for place, size in part.pool.items()},
            labels=sorted(chain.from_iterable(part.labels for part in parts), key=attrgetter("order")),
            **{name: sum(getattr(part, name) for part in parts) for name in counts},
        )

    @cached_property
    def compared(self) -> list[LabelledVerdict]:
        return [each for each in self.labels if each.is_compared]

    @cached_property
    def counts(self) -> Counter[tuple[str, str]]:
        """The labels, by their class and the verdict."""
        return Counter(map(attrgetter("label_class", "place.verdict"), self.labels))

    @cached_property
    def disagreements(self) -> list[LabelledVerdict]:
        """Missed failures first: they do the most harm."""
        return sorted((each for each in self.labels if each.disagrees), key=lambda each: each.place.verdict != PASS)

    @cached_property
    def questions(self) -> int:
        """The different questions among the compared labels. Checkpoints count these."""
        return len({(each.place.language, each.question) for each in self.compared})
