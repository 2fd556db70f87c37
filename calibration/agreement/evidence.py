"""Joins verdicts to people's labels and to the draws that chose them.

A *draw* is a set of items that labels were taken from at random: a sample's pool or, for labels made
elsewhere, the runs that they fall in. Verdicts in no draw carry no weight.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibration.core.criteria import NO_CLAIMS, PASS, UNSCORED
from calibration.core.records import Label
from calibration.ratings.categories import Codes
from calibration.ratings.keys import Keys
from calibration.stats.measures import Flags, Floats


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


@dataclass(frozen=True, eq=False)
class LabelledItems:
    """A judge's labelled items, as columns, in a seeded order. `classes` are places in `class_names`.

    `records` gives each one's label and case. Most figures need neither.
    """

    content_keys: Keys
    questions: Codes
    scores: Floats
    classes: Codes
    class_names: Sequence[str]
    records: Callable[[], tuple[NDArray[np.object_], NDArray[np.object_]]]


@dataclass(frozen=True, eq=False)
class Labels:
    """Those of `items` whose `numbers` are given, in order, each with its place in `places`.

    Figures are worked out on its columns. Iterating gives a `LabelledVerdict` for each label.
    """

    items: LabelledItems
    numbers: Codes
    place_codes: Codes
    places: Sequence[StratumKey]

    @classmethod
    def together(cls, items: LabelledItems, parts: Sequence["Labels"]) -> "Labels":
        """No two `parts` share a place."""
        starts, nothing = np.cumsum([0, *(len(part.places) for part in parts)]), np.arange(0)
        numbers = np.concatenate([nothing, *(part.numbers for part in parts)])
        codes = np.concatenate(
            [nothing, *(part.place_codes + start for part, start in zip(parts, starts, strict=False))]
        )
        order = np.argsort(numbers, kind="stable")
        return cls(items, numbers[order], codes[order], [place for part in parts for place in part.places])

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[LabelledVerdict]:
        columns = (self.place_codes, self.cases, self.questions, self.classes, self.scores)
        for label, place, case, question, named, score in zip(
            self.given, *(each.tolist() for each in columns), strict=True
        ):
            yield LabelledVerdict(self.places[place], case, question, self.items.class_names[named], label, score)

    def where(self, chosen: Flags | Codes | slice) -> "Labels":
        return Labels(self.items, self.numbers[chosen], self.place_codes[chosen], self.places)

    @property
    def content_keys(self) -> Keys:
        return self.items.content_keys[self.numbers]

    @property
    def questions(self) -> Codes:
        return self.items.questions[self.numbers]

    @property
    def scores(self) -> Floats:
        return self.items.scores[self.numbers]

    @property
    def cases(self) -> NDArray[np.object_]:
        return self.items.records()[1][self.numbers]

    @property
    def given(self) -> list[Label]:
        """The labels as people gave them."""
        given: list[Label] = self.items.records()[0][self.numbers].tolist()
        return given

    @cached_property
    def classes(self) -> Codes:
        return self.items.classes[self.numbers]

    def is_class(self, name: str) -> Flags:
        return np.array([each == name for each in self.items.class_names], dtype=bool)[self.classes]

    def of_place(self, value: Callable[[StratumKey], object]) -> NDArray[np.generic]:
        """What `value` gives for each label's place."""
        return np.array([value(place) for place in self.places]).take(self.place_codes, axis=0)

    def of_pair(self, value: Callable[[str, str], object]) -> NDArray[np.generic]:
        """What `value` gives for each label's class and verdict."""
        pairs = [value(name, place.verdict) for place in self.places for name in self.items.class_names]
        return np.array(pairs).take(self._pairs, axis=0)

    @cached_property
    def counts(self) -> Counter[tuple[str, str]]:
        """By class and verdict."""
        names, counts, found = self.items.class_names, np.bincount(self._pairs), Counter[tuple[str, str]]()
        for pair in np.flatnonzero(counts).tolist():
            found[names[pair % len(names)], self.places[pair // len(names)].verdict] += int(counts[pair])
        return found

    @cached_property
    def is_compared(self) -> Flags:
        return self.of_pair(lambda name, verdict: verdict != UNSCORED and name != NO_CLAIMS).astype(bool)

    @cached_property
    def languages(self) -> Codes:
        """A number for each label's language."""
        tags = sorted({place.language for place in self.places})
        return self.of_place(lambda place: tags.index(place.language)).astype(np.intp)

    @cached_property
    def clusters(self) -> Codes:
        """A number for each label's question. One that is asked in two languages is two."""
        return pd.factorize(self.questions * len(self.places) + self.languages)[0]

    @property
    def tags(self) -> set[str]:
        """The languages that have a label."""
        return {self.places[code].language for code in np.flatnonzero(np.bincount(self.place_codes)).tolist()}

    @property
    def _pairs(self) -> Codes:
        return self.place_codes * len(self.items.class_names) + self.classes


class Cases(NamedTuple):
    """A judge's questions: `all`, the unlabelled ones that are `open` in the queue, and the `spare` that could be."""

    all: int
    open: int
    spare: int


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that is known of one judge in one language, or in several.

    `count_cases` reads every item, so it is called only for a figure that needs it.
    """

    pool: Mapping[StratumKey, StratumSize]
    labels: Labels
    verdicts: int
    unscored: int
    skipped: int
    count_cases: Callable[[], Cases]

    @classmethod
    def pooled(cls, items: LabelledItems, parts: Sequence["Evidence"]) -> "Evidence":
        if len(parts) == 1:
            return parts[0]
        return cls(
            pool={place: size for part in parts for place, size in part.pool.items()},
            labels=Labels.together(items, [part.labels for part in parts]),
            count_cases=lambda: Cases(*(sum(part.cases[field] for part in parts) for field in range(3))),
            **{name: sum(getattr(part, name) for part in parts) for name in ("verdicts", "unscored", "skipped")},
        )

    @cached_property
    def cases(self) -> Cases:
        return self.count_cases()

    @cached_property
    def compared(self) -> Labels:
        return self.labels.where(self.labels.is_compared)

    @cached_property
    def disagreements(self) -> Labels:
        """Missed failures first: they do the most harm."""
        apart = self.compared.where(self.compared.of_pair(str.__ne__).astype(bool))
        return apart.where(np.argsort(apart.of_place(lambda place: place.verdict != PASS), kind="stable"))

    @cached_property
    def questions(self) -> int:
        """The different questions among the compared labels. Checkpoints count these."""
        return int(np.count_nonzero(np.bincount(self.labels.clusters[self.labels.is_compared])))
