"""Joins verdicts to people's labels and to the draws that chose them.

A *draw* is a set of items that labels were taken from at random: a sample's pool or, for labels made
elsewhere, the runs that they fall in. Verdicts in no draw carry no weight.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibration.analysis.labels import PeoplesLabels
from calibration.model.criteria import NO_CLAIMS, PASS, UNSCORED, mirrored
from calibration.model.identity import lot
from calibration.model.languages import ALL
from calibration.model.records import Label


class Place(NamedTuple):
    """An item's draw, its stratum there, and the verdict being measured. `pool` is "" for labels made elsewhere."""

    language: str
    pool: str
    # Labels made elsewhere speak only for the runs that they fall in, even inside a wider pool.
    imported_run: str
    pool_language: str
    pool_groups: str
    sampled_verdict: str
    verdict: str


class Size(NamedTuple):
    """The items that a place stands for, and those of them that the judge has rated."""

    items: float
    rated: int


class Labelled(NamedTuple):
    """A counted label beside its verdict. `label_class` is in the order that the judge saw."""

    order: tuple[int, float, int]
    place: Place
    case: str
    label_class: str
    label: Label
    score: float

    @property
    def is_compared(self) -> bool:
        return self.place.verdict != UNSCORED and self.label_class != NO_CLAIMS

    @property
    def disagrees(self) -> bool:
        return self.is_compared and self.label_class != self.place.verdict

    @property
    def question(self) -> tuple[str, str]:
        return self.place.language, self.case


@dataclass(frozen=True)
class Evidence:
    """All that is known of one judge in one language, or in several. `labels` are in checkpoint order.

    `open_cases` counts unlabelled questions that are queued, and `spare_cases` the others that could be.
    """

    pool: Mapping[Place, Size]
    labels: list[Labelled]
    verdicts: int
    unscored: int
    skipped: int
    cases: int
    open_cases: int
    spare_cases: int

    @classmethod
    def pooled(cls, parts: Iterable["Evidence"]) -> "Evidence":
        parts = list(parts)
        counts = ("verdicts", "unscored", "skipped", "cases", "open_cases", "spare_cases")
        return cls(
            pool={place: size for part in parts for place, size in part.pool.items()},
            labels=sorted((each for part in parts for each in part.labels), key=lambda each: each.order),
            **{name: sum(getattr(part, name) for part in parts) for name in counts},
        )

    @property
    def disagreements(self) -> list[Labelled]:
        """Missed failures first: they do the most harm."""
        return sorted((each for each in self.labels if each.disagrees), key=lambda each: each.place.verdict != PASS)

    @property
    def fresh(self) -> int:
        """The different questions among the compared labels. Checkpoints count these."""
        return len({each.question for each in self.labels if each.is_compared})


def evidence_by_language(
    items: pd.DataFrame, people: PeoplesLabels, class_of: Callable[[Label], str], seed: int
) -> dict[str, Evidence]:
    """The evidence of each language, and last of them all together.

    `items` has a row a subject: its verdict's columns, those of the population, and its class in `verdict`.
    """
    found = {str(language): _evidence(group, people, class_of, seed) for language, group in items.groupby("language")}
    return {**found, ALL: Evidence.pooled(found.values())}


def _evidence(items: pd.DataFrame, people: PeoplesLabels, class_of: Callable[[Label], str], seed: int) -> Evidence:
    subjects, positions = items["subject"].tolist(), items["position"].to_numpy()
    drawn = np.array([label.drawn if (label := people.counted.get(subject)) else "" for subject in subjects])
    from_queue, from_elsewhere = (drawn == "queue") & ~np.isnan(positions), drawn == "random"
    in_pool = items["pool"].isin(items["pool"][from_queue].unique()).to_numpy()
    has_imported = (items["imported_run"] != "").to_numpy()
    # A hand-picked item is a random one too, once the queue has reached it.
    reached = (drawn == "picked") & in_pool & (positions <= positions[from_queue].max(initial=0))

    places = _places(items, in_pool)
    cases, swapped, scores = (items[name].tolist() for name in ("case", "swapped", "score"))
    labels = []
    for index in np.flatnonzero(from_queue | from_elsewhere | reached).tolist():
        label = people.counted[subjects[index]]
        is_imported = label.drawn == "random"
        order = (0, 0, lot(seed, "label", label.subject)) if is_imported else (1, positions[index], label.subject)
        label_class = mirrored(class_of(label)) if swapped[index] else class_of(label)
        labels.append(Labelled(order, Place(*places[index]), cases[index], label_class, label, scores[index]))

    def cases_of(chosen: NDArray[np.bool_]) -> set[str]:
        return {cases[index] for index in np.flatnonzero(chosen).tolist()}

    is_free = (drawn == "") & ~items["subject"].isin(people.set_aside).to_numpy()
    unlabelled = cases_of(items["has_text"].to_numpy() & is_free) - {each.case for each in labels if each.is_compared}
    queued = unlabelled & cases_of(~np.isnan(positions) & is_free)
    reaches: dict[tuple[str, ...], list[float]] = defaultdict(list)
    reach = np.where(in_pool, items["pool_reach"], items["reach"]).tolist()
    for index in np.flatnonzero(in_pool | has_imported).tolist():
        reaches[places[index]].append(reach[index])
    return Evidence(
        pool={Place(*place): Size(math.fsum(each), len(each)) for place, each in reaches.items()},
        labels=sorted(labels, key=lambda each: each.order),
        verdicts=len(items),
        unscored=int((items["verdict"] == UNSCORED).sum()),
        skipped=len(people.skipped.intersection(subjects)),
        cases=len(set(cases)),
        open_cases=len(queued),
        spare_cases=len(unlabelled - queued),
    )


def _places(items: pd.DataFrame, in_pool: NDArray[np.bool_]) -> list[tuple[str, ...]]:
    """Each item's `Place`. Every verdict that bore on its chance of a label stays in its stratum."""

    @cache
    def place(
        is_pooled: bool, language: str, run: str, steered_by: str, first: str, verdict: str, *pool: str
    ) -> tuple[str, ...]:
        pool_id, pool_language, groups, pool_verdict = pool if is_pooled else ("", "", "", "")
        within = [each for each in (pool_verdict, *((first, steered_by) if run else ())) if each]
        return (
            language,
            pool_id,
            run,
            pool_language,
            groups,
            " ".join(within if len(set(within)) > 1 else within[:1]),
            verdict,
        )

    of_item = [items[name].tolist() for name in ("language", "imported_run", "steered_by", "first_verdict", "verdict")]
    of_pool = [items[name].fillna("").tolist() for name in ("pool", "pool_language", "pool_groups", "pool_verdict")]
    return list(map(place, in_pool.tolist(), *of_item, *of_pool))
