"""Joins one judge's verdicts to people's labels and to the draws that chose them.

A *draw* is a set of items that labels were taken from at random: a sample's pool or, for labels made
elsewhere, the runs that they fall in. Verdicts in no draw carry no weight.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from calibration.analysis.labels import PeoplesLabels
from calibration.model.criteria import NO_CLAIMS, UNSCORED, Criterion, mirrored
from calibration.model.identity import lot
from calibration.model.records import Label


class Place(NamedTuple):
    """An item's draw, its stratum there, and this judge's verdict.

    `pool` is "" for labels made elsewhere, whose strata are this judge's own verdicts.
    """

    language: str
    pool: str
    pool_language: str
    pool_verdict: str
    verdict: str


class Labelled(NamedTuple):
    """A counted label beside its verdict. `label_class` is in the order that the judge saw."""

    order: tuple[int, float, int]
    place: Place
    case: str
    label_class: str
    label: Label

    @property
    def is_compared(self) -> bool:
        return self.place.verdict != UNSCORED and self.label_class != NO_CLAIMS


@dataclass(frozen=True)
class Evidence:
    """All that is known of one judge in one language, or in several. `labels` are in checkpoint order."""

    pool: Counter[Place]
    labels: list[Labelled]
    verdicts: int
    unscored: int
    skipped: int
    cases: int

    @classmethod
    def pooled(cls, parts: Iterable["Evidence"]) -> "Evidence":
        parts = list(parts)
        return cls(
            pool=sum((part.pool for part in parts), Counter()),
            labels=sorted((each for part in parts for each in part.labels), key=lambda each: each.order),
            verdicts=sum(part.verdicts for part in parts),
            unscored=sum(part.unscored for part in parts),
            skipped=sum(part.skipped for part in parts),
            cases=sum(part.cases for part in parts),
        )


def evidence_by_language(
    verdicts: pd.DataFrame,
    members: pd.DataFrame,
    people: PeoplesLabels,
    criterion: Criterion,
    seed: int,
    rule: str | None = None,
) -> dict[str, Evidence]:
    """`verdicts` has one row a subject, with its class in the column `verdict`."""
    drawn = pd.Series({subject: label.drawn for subject, label in people.counted.items()}, dtype="str")
    items = verdicts.merge(members, on="subject", how="left")
    items["drawn"] = items["subject"].map(drawn)
    return {
        str(language): _evidence(group, people, criterion, seed, rule) for language, group in items.groupby("language")
    }


def _evidence(
    items: pd.DataFrame, people: PeoplesLabels, criterion: Criterion, seed: int, rule: str | None
) -> Evidence:
    from_queue = (items["drawn"] == "queue") & items["position"].notna()
    from_elsewhere = items["drawn"] == "random"
    # A hand-picked item is a random one too, once the queue has reached it.
    reached = (items["drawn"] == "picked") & (items["position"] <= items["position"][from_queue].max())
    in_pool = items["pool"].isin(items["pool"][from_queue].unique())
    in_draw = in_pool | items["run"].isin(items["run"][from_elsewhere].unique())
    placed = items.assign(
        pool=items["pool"].where(in_pool, ""),
        pool_language=items["pool_language"].where(in_pool, ""),
        pool_verdict=items["pool_verdict"].where(in_pool, items["verdict"]),
    )
    labelled = placed[from_queue | from_elsewhere | (reached & in_pool)]

    labels = []
    columns = ("subject", "case", "swapped", "position", *Place._fields)
    for subject, case, swapped, position, *place in zip(*(labelled[name].tolist() for name in columns), strict=True):
        label = people.counted[subject]
        label_class = criterion.class_of(label.value or "", rule)
        order = (0, 0, lot(seed, "label", subject)) if label.drawn == "random" else (1, position, subject)
        labels.append(Labelled(order, Place(*place), case, mirrored(label_class) if swapped else label_class, label))

    sizes = placed[in_draw].value_counts(list(Place._fields))
    return Evidence(
        pool=Counter({Place(*place): size for place, size in zip(sizes.index, sizes.tolist(), strict=True)}),
        labels=sorted(labels, key=lambda each: each.order),
        verdicts=len(items),
        unscored=int((items["verdict"] == UNSCORED).sum()),
        skipped=int(items["subject"].isin(people.skipped).sum()),
        cases=items["case"].nunique(),
    )
