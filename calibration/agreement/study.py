"""One criterion's verdicts, labels and samples, ready to be measured."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
import pandas as pd

from calibration.agreement import population
from calibration.agreement.evidence import Evidence
from calibration.agreement.evidence_builder import EvidenceBuilder, LabelIndex
from calibration.core.config import Config
from calibration.core.criteria import Criterion
from calibration.core.development import Fit
from calibration.core.judges import Judge
from calibration.core.languages import ALL
from calibration.core.records import Label
from calibration.core.score_mapping import ScoreMapping
from calibration.ratings.categories import combinations
from calibration.ratings.labels import CountedLabels, StoredLabels, counted_labels
from calibration.ratings.verdicts import mirrored_where, verdict_classes


@dataclass(frozen=True, eq=False)
class JudgeVerdicts:
    """A judge's certified verdicts, with one row per content key.

    `calls` has all its calls on the content keys that have several, and `unrated` the labels in its runs that it has no
    verdict on. `untuned_at`, `prompt_since` and `fit` are those of its `Scoring`. `made_at` is when its verdicts came
    or were last replaced, and `alike_since` when an earlier judge came that gave just the same ones on the items
    labelled by then.
    """

    judge: Judge
    family: str | None
    mapping: ScoreMapping
    verdicts: pd.DataFrame
    names: tuple[Judge, ...] = ()
    calls: pd.DataFrame | None = None
    control: str | None = None
    unrated: tuple[Label, ...] = ()
    untuned_at: str | None = None
    prompt_since: str | None = None
    made_at: str = ""
    alike_since: str | None = None
    fit: Fit | None = None

    @cached_property
    def fixed_since(self) -> str:
        """The moment after which only the labels of its `fit` can have shaped the judge, or "" for all time."""
        if (self.untuned_at or "") >= self.made_at:
            return ""
        return min(each for each in (self.made_at, self.prompt_since, self.alike_since) if each is not None)

    def may_know(self, label: Label) -> bool:
        """Whether the judge could have been fitted to this label."""
        is_fitted = self.fit is not None and self.fit.covers(label.question, label.stored_at)
        return is_fitted or (label.stored_at or "") < self.fixed_since


def members_among(panel: JudgeVerdicts, judges: Sequence[JudgeVerdicts]) -> list[JudgeVerdicts]:
    members = panel.judge.members
    return [each for each in judges if (each.judge.name, each.judge.fingerprint) in members]


def in_language(items: pd.DataFrame, language: str) -> pd.DataFrame:
    return items if language == ALL else items[items["language"] == language]


class Study:
    """All that is known of one criterion: its judges' verdicts, people's labels, and how those were sampled."""

    def __init__(
        self,
        criterion: Criterion,
        judges: Sequence[JudgeVerdicts],
        members: pd.DataFrame,
        people: CountedLabels,
        config: Config,
        stored: StoredLabels | None = None,
    ) -> None:
        self.stored = stored or StoredLabels()
        self.criterion, self.judges, self.members, self.people, self.config = criterion, judges, members, people, config
        self._items: dict[JudgeVerdicts, pd.DataFrame] = {}
        self._evidence: dict[JudgeVerdicts, dict[str, Evidence]] = {}
        self._builders: dict[JudgeVerdicts, EvidenceBuilder] = {}

    def items(self, judged: JudgeVerdicts) -> pd.DataFrame:
        """The judge's verdicts as an `EvidenceBuilder` takes them."""
        if judged not in self._items:
            own = self._first_verdicts[judged].reset_index(drop=True)
            of_draws = self._population.drop(columns=["content_key", "language"])
            if not own["content_key"].equals(self._population["content_key"]):
                of_draws = of_draws.take(pd.Index(self._population["content_key"]).get_indexer(own["content_key"]))
            own = own.join(of_draws.reset_index(drop=True))
            own["verdict"] = (
                verdict_classes(own, self.criterion, judged.mapping)
                if judged.mapping.has_tuned
                else own["first_verdict"]
            )
            self._items[judged] = self.with_reach(own)
        return self._items[judged]

    def members_of(self, panel: JudgeVerdicts) -> list[JudgeVerdicts]:
        return members_among(panel, self.judges)

    def verdicts_on(self, judged: JudgeVerdicts, content_keys: Collection[int]) -> dict[int, str]:
        """The class of each of these that the judge has rated. A preference is in the stored order, as a label is."""
        items = self.items(judged)
        items = items.loc[items["content_key"].isin(content_keys), ["content_key", "swapped", "verdict"]]
        classes = mirrored_where(items["swapped"], items["verdict"])
        return dict(zip(items["content_key"].tolist(), classes.tolist(), strict=True))

    def with_reach(self, items: pd.DataFrame) -> pd.DataFrame:
        return population.with_reach(items, self._population)

    def evidence(self, items: pd.DataFrame, class_of: Callable[[Label], str] | None = None) -> dict[str, Evidence]:
        """The evidence by language on a frame like that of `items`. `class_of` overrides how labels are classed."""
        return self._builder(items, class_of).by_language()

    def _builder(self, items: pd.DataFrame, class_of: Callable[[Label], str] | None = None) -> EvidenceBuilder:
        classes = [class_of(label) for label in self.people.counted.values()] if class_of else self._own_classes
        return EvidenceBuilder(items, self._counted, classes)

    def evidence_on(self, judged: JudgeVerdicts, content_keys: "pd.Series[int]") -> dict[str, Evidence]:
        """The evidence by language on only these of the judge's items. Repeated calls share their work."""
        builder = self._whole_builder(judged)
        return builder.by_language(builder.rows_of(content_keys))

    def evidence_from(self, judged: JudgeVerdicts, language: str, content_keys: Collection[int]) -> Evidence:
        """The evidence on all the judge's items in a language, using only the labels of these content keys."""
        rows = np.flatnonzero(self.items(judged)["language"] == language)
        return self._whole_builder(judged).evidence(rows, content_keys)

    def _whole_builder(self, judged: JudgeVerdicts) -> EvidenceBuilder:
        if judged not in self._builders:
            self._builders[judged] = self._builder(self.items(judged))
        return self._builders[judged]

    def evidence_of(self, judged: JudgeVerdicts) -> dict[str, Evidence]:
        """The evidence by language on all the judge's items."""
        if judged not in self._evidence:
            self._evidence[judged] = self._whole_builder(judged).by_language()
        return self._evidence[judged]

    def evidence_under(self, rule: str, judged: JudgeVerdicts, items: pd.DataFrame) -> dict[str, Evidence]:
        items = items.assign(verdict=verdict_classes(items, self.criterion, judged.mapping, rule))
        class_of = cache(self.criterion.class_of)
        return self.evidence(items, lambda label: class_of(label.value or "", rule))

    def of_reviewer(self, reviewer: str) -> "Study":
        own = [label for label in self.stored.active if label.reviewer == reviewer]
        people = replace(counted_labels(own, self.criterion, self.config), answer_lengths=self.people.answer_lengths)
        return Study(self.criterion, self.judges, self.members, people, self.config, self.stored)

    def with_skips(self, held: Collection[int]) -> "Study":
        """An open item behind the queue's last label is a skip too, unless it is `held`: someone is working on it."""
        queue, people = self.members[self.members["position"].notna()], self.people
        if queue.empty:
            return self
        is_done = queue["content_key"].isin(
            [content_key for content_key, label in people.counted.items() if label.drawn == "queue"]
        )
        parts = combinations([queue["pool"], queue["pool_language"], queue["item_language"]])[0]
        is_passed = queue["position"] < queue["position"].where(is_done).groupby(parts).transform("max")
        passed = set(queue["content_key"][is_passed].tolist()).difference(held, people.counted)
        people = replace(people, skipped=passed | people.skipped.intersection(queue["content_key"].tolist()))
        return Study(self.criterion, self.judges, self.members, people, self.config, self.stored)

    @cached_property
    def _counted(self) -> LabelIndex:
        return LabelIndex(self.people, self.config.seed)

    @cached_property
    def _own_classes(self) -> list[str]:
        class_of = cache(self.criterion.class_of)
        return [class_of(label.value or "") for label in self.people.counted.values()]

    @cached_property
    def _first_verdicts(self) -> dict[JudgeVerdicts, pd.DataFrame]:
        """Labels made elsewhere were drawn before any threshold was tuned on them."""
        return {
            each: each.verdicts.assign(
                first_verdict=verdict_classes(each.verdicts, self.criterion, each.mapping.as_first())
            )
            for each in self.judges
        }

    @cached_property
    def _population(self) -> pd.DataFrame:
        return population.population(list(self._first_verdicts.values()), self.members, self.people.counted)
