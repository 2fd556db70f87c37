"""A judge's leniency to one kind of answer against another, among those that people rate the same."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from calibration.agreement.evidence import Evidence, LabelledVerdict
from calibration.agreement.study import JudgeVerdicts
from calibration.agreement.weighting import label_weights
from calibration.bias import findings
from calibration.core.criteria import PASS
from calibration.core.languages import ALL
from calibration.core.results import Finding
from calibration.stats.bias import Effect, gap_within
from calibration.stats.measures import Floats

_SLOTS = ("a", "b")


class Observed(NamedTuple):
    """A label on an answer in the `first` group or the other. For a pair, that is the answer that people chose."""

    labelled: LabelledVerdict
    weight: float
    first: bool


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


def weighted(evidence: Mapping[str, Evidence]) -> list[tuple[LabelledVerdict, float]]:
    """Every language's compared labels with their weights. A pair that people call a tie favours no answer."""
    return [
        (each, weight)
        for language, own in evidence.items()
        if language != ALL
        for each, weight in label_weights(own.pool, own.labels)
        if each.label_class != "tie"
    ]


def in_language(observed: Iterable[Observed], language: str) -> list[Observed]:
    own = (each for each in observed if language in (ALL, each.labelled.place.language))
    return sorted(own, key=lambda each: each.labelled.label.content_key)


def seen_swapped(judged: JudgeVerdicts) -> set[int]:
    return set(judged.verdicts["content_key"][judged.verdicts["swapped"]].tolist())


def contrast_of(observed: Sequence[Observed], swapped: Collection[int]) -> Contrast | None:
    """Measure the gap between the two groups. None if no label value occurs in both.

    A pair is read as a verdict on the answer that the judge saw first, so that a favoured slot is not taken for a
    favoured group. Leniency then shows twice, for that answer and against it, and is halved.
    """
    if not observed:
        return None
    labelled = [each.labelled for each in observed]
    is_pair = labelled[0].label_class in _SLOTS
    weights, first = np.array([each.weight for each in observed]), np.array([each.first for each in observed])
    agreeing = np.array([_agreeing(each.place.verdict, each.label_class) for each in labelled])
    if is_pair:
        people = np.array([(each.label.value == "a") != (each.label.content_key in swapped) for each in labelled])
        first, labels = first == people, people.astype(str)
    else:
        people = np.array([each.label_class == PASS for each in labelled])
        labels = np.array([each.label.value for each in labelled], dtype=str)
    judge, *control = np.where(people, agreeing.T, 1 - agreeing.T)
    tags = np.array([each.place.language for each in labelled])
    questions = np.char.add(np.char.add(tags, " "), [str(each.question) for each in labelled])
    languages, by_label, cases = (
        np.unique(each, return_inverse=True)[1] for each in (tags, np.char.add(tags, labels), questions)
    )

    def gap(values: Floats, *, within_labels: bool) -> Effect | None:
        effect = gap_within(values, first, by_label if within_labels else languages, weights, cases)
        return effect.halved() if effect and is_pair else effect

    alone = gap(judge, within_labels=True)
    controlled = gap(judge - control[0], within_labels=True) if control else alone
    over_people = gap(judge - _stretch(judge, people.astype(float), weights) * people, within_labels=False)
    return Contrast(controlled, alone, over_people, bool(control)) if controlled and alone and over_people else None


@cache
def _agreeing(verdicts: str, label_class: str) -> tuple[float, ...]:
    return tuple(0.5 if verdict == "tie" else float(verdict == label_class) for verdict in verdicts.split())


def _stretch(judge: Floats, people: Floats, weights: Floats) -> float:
    """One difference in quality moves a pass rate further, the nearer that is to a half."""
    of_judge, of_people = (
        np.average((each - np.average(each, weights=weights)) ** 2, weights=weights) for each in (judge, people)
    )
    return max(float(np.sqrt(of_judge / of_people)), 1) if people.min() < people.max() else 1


def behind(observed: Sequence[Observed], effect: Effect, groups: tuple[str, str]) -> dict[str, Any]:
    """The items on which the judge goes against people in the direction of the effect."""
    favoured = effect.estimate >= 0
    erring = [
        each
        for each in observed
        if (verdict := each.labelled.place.verdict.partition(" ")[0]) != each.labelled.label_class
        and (verdict == PASS) == (each.first == favoured)
    ]
    # Those on which the control sides with people say most.
    erring.sort(key=lambda each: len(set(each.labelled.place.verdict.split())) < 2)
    return findings.listing(
        ((each.labelled.label.item, each.labelled.case, _said(each, groups)) for each in erring), len(erring)
    )


def _said(observed: Observed, groups: tuple[str, str]) -> str:
    label, verdicts = observed.labelled.label_class, observed.labelled.place.verdict.split()
    group = groups[not observed.first]
    if label in _SLOTS:
        verdicts = ["a tie" if each == "tie" else "the same" if each == label else "the other" for each in verdicts]
    people = f"people chose {group}" if label in _SLOTS else f"{group}, people {label}"
    return ", ".join([people, *map(" ".join, zip(("judge", "control"), verdicts, strict=False))])
