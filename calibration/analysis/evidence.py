"""Joins verdicts to people's labels and to the draws that chose them.

A *draw* is a set of items that labels were taken from at random: a sample's pool or, for labels made
elsewhere, the runs that they fall in. Verdicts in no draw carry no weight.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibration.analysis.labels import PeoplesLabels
from calibration.model.criteria import NO_CLAIMS, PASS, UNSCORED, mirrored
from calibration.model.identity import lot
from calibration.model.languages import ALL
from calibration.model.records import Label

NO_GROUPS = "[]"


class Place(NamedTuple):
    """An item's draw, its stratum there, and the verdict being measured. `pool` is "" for labels made elsewhere."""

    language: str
    pool: str
    # Labels made elsewhere speak only for the runs that they fall in, even inside a wider pool.
    has_imported: bool
    pool_language: str
    pool_groups: str
    pool_verdict: str
    verdict: str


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

    pool: Counter[Place]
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
            pool=sum((part.pool for part in parts), Counter()),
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

    `items` has a row a subject: its verdict's columns, its member's, its class in `verdict`, and in
    `drawn_within` the stratum that a label made elsewhere is taken to come from.
    """
    found = {str(language): _evidence(group, people, class_of, seed) for language, group in items.groupby("language")}
    return {**found, ALL: Evidence.pooled(found.values())}


def _evidence(items: pd.DataFrame, people: PeoplesLabels, class_of: Callable[[Label], str], seed: int) -> Evidence:
    subjects, positions = items["subject"].tolist(), items["position"].to_numpy()
    drawn = np.array([label.drawn if (label := people.counted.get(subject)) else "" for subject in subjects])
    from_queue, from_elsewhere = (drawn == "queue") & ~np.isnan(positions), drawn == "random"
    in_pool = items["pool"].isin(items["pool"][from_queue].unique()).to_numpy()
    items = items.assign(has_imported=items["run"].isin(items["run"][from_elsewhere].unique()))
    in_draw = in_pool | items["has_imported"].to_numpy()
    # A hand-picked item is a random one too, once the queue has reached it.
    reached = (drawn == "picked") & in_pool & (positions <= positions[from_queue].max(initial=0))

    in_pools = zip(*(items[name].tolist() for name in Place._fields), strict=True)
    places = [
        row if pooled else (row[0], "", True, "", NO_GROUPS, within, row[-1])
        for row, pooled, within in zip(in_pools, in_pool.tolist(), items["drawn_within"].tolist(), strict=True)
    ]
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

    unlabelled = cases_of(items["has_text"].to_numpy() & (drawn == "")) - {
        each.case for each in labels if each.is_compared
    }
    queued = unlabelled & cases_of(~np.isnan(positions) & (drawn == ""))
    sizes = Counter(place for place, counts in zip(places, in_draw.tolist(), strict=True) if counts)
    return Evidence(
        pool=Counter({Place(*place): size for place, size in sizes.items()}),
        labels=sorted(labels, key=lambda each: each.order),
        verdicts=len(items),
        unscored=int((items["verdict"] == UNSCORED).sum()),
        skipped=len(people.skipped.intersection(subjects)),
        cases=len(set(cases)),
        open_cases=len(queued),
        spare_cases=len(unlabelled - queued),
    )
