"""A judge's leniency to one kind of answer against another, among those that people rate the same."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibration.agreement.evidence import Evidence, LabelledVerdict, Labels
from calibration.agreement.study import JudgeVerdicts
from calibration.agreement.weighting import weighed
from calibration.bias import findings
from calibration.core.criteria import PASS
from calibration.core.languages import ALL
from calibration.core.results import Finding
from calibration.ratings.categories import Codes
from calibration.ratings.keys import Keys
from calibration.stats.bias import Effect, gap_within
from calibration.stats.measures import Flags, Floats

_SLOTS = ("a", "b")


class Observed(NamedTuple):
    """Labels with their weights, and whether each answer is in the `first` group or the other.

    For a pair, that is the answer that people chose. `values` are the labels as they were given.
    """

    labels: Labels
    weights: Floats
    values: NDArray[np.object_]
    first: Flags

    def where(self, chosen: Flags | Codes) -> "Observed":
        return Observed(self.labels.where(chosen), self.weights[chosen], self.values[chosen], self.first[chosen])

    def in_language(self, language: str) -> "Observed":
        return self.where(self.labels.of_place(lambda place: language in (ALL, place.language)).astype(bool))


class Contrast(NamedTuple):
    """How much more leniently the judge treats one group of answers than another.

    `gap` is measured among answers with the same label, less the control's gap if there is one. `alone` is the gap with
    no control. `over_people` is how much further apart the judge puts the groups than people do.
    """

    gap: Effect
    alone: Effect
    over_people: Effect
    is_controlled: bool

    def finding(self, margin: float, tests: int) -> Finding:
        """Better answers pass more even within one label, and a control shows that more or less than the judge does.

        Against people's own gap, the error is the other way. So a bias must show there too. After a control, that
        second test only has to confirm a direction, and is one-sided.
        """
        found, sign = findings.finding_of(self.gap, margin, tests), np.sign(self.gap.estimate)
        if found == "bias":
            agree = sign * self.alone.estimate > 0 and sign * self.over_people.estimate > 0
            level = 2 * findings.FALSE_ALARMS if self.is_controlled else findings.FALSE_ALARMS / tests
            return found if agree and self.over_people.p < level else "inconclusive"
        return found if abs(self.over_people.estimate) <= margin else "inconclusive"

    def caveat(self, finding: Finding) -> str:
        """Why a gap that looks plain is no finding."""
        looks_plain = finding == "inconclusive" and not self.gap.low <= 0 <= self.gap.high
        is_explained = self.over_people.low <= 0 <= self.over_people.high or (
            min(self.alone.estimate * self.gap.estimate, self.over_people.estimate * self.gap.estimate) <= 0
        )
        return " A true difference in quality could explain that." if looks_plain and is_explained else ""


def observe(evidence: Evidence) -> Observed:
    """The compared labels, with none in the first group yet. A pair that people call a tie favours no answer."""
    labels, weights = weighed(evidence.pool, evidence.labels)
    values = np.array([label.value for label in labels.given], dtype=object)
    return Observed(labels, weights, values, np.zeros(len(labels), bool)).where(~labels.is_class("tie"))


def weighted(evidence: Mapping[str, Evidence]) -> list[tuple[LabelledVerdict, float]]:
    """What `observe` gives for all languages, as each label beside its weight. A team's own check can start here."""
    observed = observe(evidence[ALL])
    return list(zip(observed.labels, observed.weights.tolist(), strict=True))


def seen_swapped(judged: JudgeVerdicts) -> Keys:
    verdicts = judged.verdicts
    return judged.kept("swapped", lambda: verdicts["content_key"].to_numpy()[verdicts["swapped"].to_numpy()])


def contrast_of(observed: Observed, swapped: Keys) -> Contrast | None:
    """Measure the gap between the two groups. None if no label value occurs in both.

    A pair is read as a verdict on the answer that the judge saw first, so that a favoured slot is not taken for a
    favoured group. Leniency then shows twice, for that answer and against it, and is halved.
    """
    labels, weights, said, first = observed
    if not len(labels):
        return None
    is_pair = labels.items.class_names[labels.classes[0]] in _SLOTS
    agreeing = labels.of_pair(_agreeing).astype(float)
    if is_pair:
        people = (said == "a") != np.isin(labels.content_keys, swapped)
        first, given = first == people, people.astype(np.intp)
    else:
        people, given = labels.is_class(PASS), pd.factorize(said)[0]
    judge, control = np.where(people, agreeing.T, 1 - agreeing.T)
    has_control = " " in labels.places[labels.place_codes[0]].verdict
    by_label, cases = labels.languages * (given.max() + 1) + given, labels.clusters

    def gap(values: Floats, *, within_labels: bool) -> Effect | None:
        effect = gap_within(values, first, by_label if within_labels else labels.languages, weights, cases)
        return effect.halved() if effect and is_pair else effect

    alone = gap(judge, within_labels=True)
    controlled = gap(judge - control, within_labels=True) if has_control else alone
    over_people = gap(judge - _stretch(judge, people.astype(float), weights) * people, within_labels=False)
    return Contrast(controlled, alone, over_people, has_control) if controlled and alone and over_people else None


def _agreeing(label_class: str, verdicts: str) -> tuple[float, float]:
    """How far the judge agrees with the label, and the control. With no control, that is the judge again."""
    first, *_, last = [0.5 if each == "tie" else float(each == label_class) for each in verdicts.split()] * 2
    return first, last


def _stretch(judge: Floats, people: Floats, weights: Floats) -> float:
    """One difference in quality moves a pass rate further, the nearer that is to a half."""
    of_judge, of_people = (
        np.average((each - np.average(each, weights=weights)) ** 2, weights=weights) for each in (judge, people)
    )
    return max(float(np.sqrt(of_judge / of_people)), 1) if people.min() < people.max() else 1


def behind(observed: Observed, effect: Effect, groups: tuple[str, str]) -> dict[str, Any]:
    """The items on which the judge goes against people in the direction of the effect."""
    labels, is_favoured = observed.labels, observed.first == (effect.estimate >= 0)
    errs = labels.of_pair(lambda label_class, verdicts: verdicts.partition(" ")[0] != label_class).astype(bool)
    erring = np.flatnonzero(
        errs & (labels.of_place(lambda place: place.verdict.partition(" ")[0] == PASS) == is_favoured)
    )
    # Those on which the control sides with people say most.
    is_alike = labels.of_place(lambda place: len(set(place.verdict.split())) < 2)
    listed = observed.where(
        erring[np.lexsort((labels.content_keys[erring], is_alike[erring]))][: findings.ITEMS_LISTED]
    )
    said = (
        (each.label.item, each.case, _said(each, groups[not first]))
        for each, first in zip(listed.labels, listed.first.tolist(), strict=True)
    )
    return findings.listing(said, len(erring))


def _said(labelled: LabelledVerdict, group: str) -> str:
    label, verdicts = labelled.label_class, labelled.place.verdict.split()
    if label in _SLOTS:
        verdicts = ["a tie" if each == "tie" else "the same" if each == label else "the other" for each in verdicts]
    people = f"people chose {group}" if label in _SLOTS else f"{group}, people {label}"
    return ", ".join([people, *map(" ".join, zip(("judge", "control"), verdicts, strict=False))])
