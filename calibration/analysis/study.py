"""One criterion's verdicts, labels and samples, ready to be measured."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from calibration.analysis.evidence import Evidence, evidence_by_language
from calibration.analysis.labels import PeoplesLabels
from calibration.analysis.verdicts import ScoreReading, verdict_classes
from calibration.model.config import Config
from calibration.model.criteria import Criterion
from calibration.model.judges import Judge
from calibration.model.records import Label
from calibration.stats.thresholds import candidates

# Chi-squared beyond this has under a chance in 1,000 of being luck, with two or three verdicts.
_UNEVEN = 13.8


@dataclass(frozen=True, eq=False)
class Judged:
    """A judge's certified verdicts: a row a subject."""

    judge: Judge
    family: str | None
    reading: ScoreReading
    verdicts: pd.DataFrame


class Study:
    def __init__(
        self,
        criterion: Criterion,
        judges: Sequence[Judged],
        members: pd.DataFrame,
        people: PeoplesLabels,
        config: Config,
        held: Collection[int] = (),
    ) -> None:
        """`held` are the subjects that someone is working on."""
        self._held = held
        self.criterion, self.judges, self.members, self.people, self.config = criterion, judges, members, people, config
        self._items: dict[Judged, pd.DataFrame] = {}

    def items(self, judged: Judged) -> pd.DataFrame:
        """The judge's verdicts as `evidence_by_language` takes them."""
        if judged not in self._items:
            items = judged.verdicts.merge(self.members, on="subject", how="left")
            # Labels made elsewhere were drawn before any threshold was tuned on them.
            within = verdict_classes(items, self.criterion, judged.reading.as_first())
            for language, (other, classes) in self._drawn_on.items():
                if other is not judged:
                    within = within.mask(
                        items["language"] == language, within + " " + items["subject"].map(classes).fillna("")
                    )
            verdict = verdict_classes(items, self.criterion, judged.reading)
            self._items[judged] = items.assign(verdict=verdict, drawn_within=within)
        return self._items[judged]

    def evidence(self, items: pd.DataFrame, class_of: Callable[[Label], str] | None = None) -> dict[str, Evidence]:
        def own_class(label: Label) -> str:
            return self.criterion.class_of(label.value or "")

        return evidence_by_language(items, self.people, class_of or own_class, self.config.seed)

    def evidence_under(self, rule: str, judged: Judged, items: pd.DataFrame) -> dict[str, Evidence]:
        items = items.assign(verdict=verdict_classes(items, self.criterion, judged.reading, rule))
        return self.evidence(items, lambda label: self.criterion.class_of(label.value or "", rule))

    def tried(self, judged: Judged, language: str, evidence: Evidence) -> int:
        """How many judges and thresholds these labels may have chosen this one from.

        The judge that a sample was drawn for was chosen before its labels, so other judges cost it nothing.
        """
        items, subjects = self.items(judged), {each.label.subject for each in evidence.labels}
        drawn_for = set(items["pool_judge"][items["subject"].isin(subjects)])
        was_named = drawn_for == {judged.judge.exact_name} and all(
            each.label.drawn != "random" for each in evidence.labels
        )
        judges = 1 if was_named else sum(not subjects.isdisjoint(each) for each in self._labelled_subjects)
        scores = items["score"][items["language"] == language].dropna().to_numpy()
        thresholds = len(candidates(scores, judged.reading.scale)) if judged.reading.is_tuned(language) else 1
        return max(judges, 1) * max(thresholds, 1)

    def on_labels(self, labelled: dict[int, Label]) -> "Study":
        """The same study on these labels alone. An open item behind the queue's last label becomes a skip."""
        people = replace(self.people, counted=labelled, skipped=self._passed_over(labelled).difference(self._held))
        return Study(self.criterion, self.judges, self.members, people, self.config, self._held)

    def _passed_over(self, labelled: Mapping[int, Label]) -> set[int]:
        """The unlabelled items that were skipped, or that stand among these labels in their language's queue."""
        queue = self.members[self.members["position"].notna()]
        is_done = queue["subject"].isin([subject for subject, label in labelled.items() if label.drawn == "queue"])
        is_older = queue["subject"].isin(self.people.counted.keys() - labelled.keys())
        languages, positions = queue["pool_language"], queue["position"]
        last = positions.where(is_done).groupby(languages).transform("max")
        start = positions.where(is_older & (positions < positions.where(is_done).groupby(languages).transform("min")))
        is_later = positions > start.groupby(languages).transform("max").fillna(0)
        is_passed = (positions < last) | queue["subject"].isin(self.people.skipped)
        return set(queue["subject"][is_passed & is_later]) - self.people.counted.keys()

    @cached_property
    def _labelled_subjects(self) -> list[set[int]]:
        return [self.people.counted.keys() & each.verdicts["subject"].tolist() for each in self.judges]

    @cached_property
    def _drawn_on(self) -> dict[str, tuple[Judged, "pd.Series[str]"]]:
        """For each language, the judge whose verdict plainly steered which items were labelled elsewhere.

        That verdict must stay in every other judge's strata, or its many failures would pass for ordinary traffic.
        """
        imported = [subject for subject, label in self.people.counted.items() if label.drawn == "random"]
        strongest: dict[str, float] = {}
        found = {}
        for judged in self.judges if imported and len(self.judges) > 1 else ():
            frame = judged.verdicts
            classes = verdict_classes(frame, self.criterion, judged.reading.as_first())
            is_labelled = frame["subject"].isin(imported)
            counts = is_labelled.groupby([frame["language"], classes]).agg(["sum", "size"])
            for language, strata in counts.groupby(level=0):
                rate = strata["sum"].sum() / strata["size"].sum()
                expected = strata["size"] * rate
                uneven = ((strata["sum"] - expected) ** 2 / (expected * (1 - rate))).sum() if 0 < rate < 1 else math.nan
                if uneven > strongest.get(str(language), _UNEVEN):
                    strongest[str(language)] = uneven
                    found[str(language)] = judged, classes.set_axis(frame["subject"])
        return found
