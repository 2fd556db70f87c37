"""One criterion's verdicts, labels and samples, ready to be measured."""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibration.agreement.evidence import Evidence
from calibration.agreement.evidence_builder import EvidenceBuilder, LabelIndex
from calibration.agreement.item_sets import ItemSet
from calibration.agreement.population import Population
from calibration.core.config import Config
from calibration.core.criteria import Criterion
from calibration.core.development import Fit
from calibration.core.judges import Judge
from calibration.core.languages import ALL
from calibration.core.memo import Made, Memo, Same
from calibration.core.records import Label
from calibration.core.score_mapping import ScoreMapping
from calibration.ratings.categories import Codes, combinations, values_in
from calibration.ratings.keys import KeyIndex, Keys
from calibration.ratings.labels import CountedLabels, StoredLabels, counted_labels
from calibration.ratings.verdicts import mirrored_where

_SAMPLED_STRATUM = ("pool_language", "pool_groups", "pool_verdict")
_PART_OF_QUEUE = ("pool", "pool_language", "item_language")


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
    memo: Memo = field(default_factory=Memo)

    def kept(self, name: Hashable, make: Callable[[], Made], *inputs: object) -> Made:
        """What `make` works out from these verdicts and `inputs`. It outlasts new labels."""
        return self.memo.get(name, make, Same(self.verdicts), *inputs)

    @property
    def keys(self) -> KeyIndex:
        return self.kept("keys", lambda: KeyIndex(self.verdicts["content_key"]))

    @property
    def languages(self) -> list[str]:
        return self.kept("languages", lambda: values_in(self.verdicts["language"]))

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
    """All that is known of one criterion: its judges' verdicts, people's labels, and how those were sampled.

    Studies that share a `memo` share the work that a new label leaves as it was.
    """

    def __init__(
        self,
        criterion: Criterion,
        judges: Sequence[JudgeVerdicts],
        members: pd.DataFrame,
        people: CountedLabels,
        config: Config,
        stored: StoredLabels | None = None,
        memo: Memo | None = None,
    ) -> None:
        self.stored, self._memo = stored or StoredLabels(), memo or Memo()
        self.criterion, self.judges, self.members, self.people, self.config = criterion, judges, members, people, config
        self._evidence: dict[JudgeVerdicts, dict[str, Evidence]] = {}
        self._builders: dict[JudgeVerdicts, EvidenceBuilder] = {}
        self._classes: dict[str | None, list[str]] = {}

    def items(self, judged: JudgeVerdicts) -> pd.DataFrame:
        """The judge's verdicts, each with its class in `verdict` and with the draws that could have chosen it."""
        return self._population.items(self.judges.index(judged))

    def item_set(self, judged: JudgeVerdicts) -> ItemSet:
        """The same items, to measure."""
        return self._population.item_set(self.judges.index(judged))

    @property
    def queue(self) -> pd.DataFrame:
        """The `members` that are queued."""
        members = self.members
        return self._memo.get("queue", lambda: members[members["position"].notna()], Same(members))

    @property
    def quota_groups(self) -> list[str]:
        """Each list of groups that some member is in, as JSON."""
        return self._memo.get("groups", lambda: values_in(self.members["pool_groups"]), Same(self.members))

    def sampled_strata(self, content_keys: Sequence[int]) -> tuple[Codes, Codes]:
        """The stratum that each of these members was drawn in, whatever its pool, and the size of each stratum."""

        def counted() -> tuple[KeyIndex, NDArray[np.int32], Codes]:
            strata = combinations([self.members[name] for name in _SAMPLED_STRATUM])[0]
            return KeyIndex(self.members["content_key"]), strata.astype(np.int32), np.bincount(strata)

        keys, strata, sizes = self._memo.get("strata", counted, Same(self.members))
        return strata[keys.rows_of(content_keys)].astype(np.intp), sizes

    @cached_property
    def counted_keys(self) -> Keys:
        """The content keys that have a label."""
        return np.sort(self._counted.content_keys)

    def members_of(self, panel: JudgeVerdicts) -> list[JudgeVerdicts]:
        return members_among(panel, self.judges)

    def verdicts_on(self, judged: JudgeVerdicts, content_keys: Collection[int]) -> dict[int, str]:
        """The class of each of these that the judge has rated. A preference is in the stored order, as a label is."""
        items = self.items(judged)[["content_key", "swapped", "verdict"]][judged.keys.among(content_keys)]
        classes = mirrored_where(items["swapped"], items["verdict"])
        return dict(zip(items["content_key"].tolist(), classes.tolist(), strict=True))

    def with_reach(self, items: pd.DataFrame) -> pd.DataFrame:
        return self._population.with_reach(items)

    def classes_under(self, rule: str | None = None) -> list[str]:
        """The class of each counted label, under this rule or the criterion's own."""
        if rule not in self._classes:
            class_of = cache(lambda value: self.criterion.class_of(value or "", rule))
            self._classes[rule] = [class_of(label.value) for label in self.people.counted.values()]
        return self._classes[rule]

    def evidence(self, items: pd.DataFrame) -> dict[str, Evidence]:
        """The evidence by language on a frame like that of `items`."""
        own = ItemSet.of(items)
        return self._builder_of(own).by_language(own)

    def builder(self, judged: JudgeVerdicts) -> EvidenceBuilder:
        """It gives the evidence on any part of the judge's `item_set`."""
        if judged not in self._builders:
            self._builders[judged] = self._builder_of(self.item_set(judged))
        return self._builders[judged]

    def evidence_from(self, judged: JudgeVerdicts, language: str, content_keys: Collection[int]) -> Evidence:
        """The evidence on all the judge's items in a language, using only the labels of these content keys."""
        return self.builder(judged).evidence(self.item_set(judged).in_language(language), content_keys)

    def evidence_of(self, judged: JudgeVerdicts) -> dict[str, Evidence]:
        """The evidence by language on all the judge's items."""
        if judged not in self._evidence:
            self._evidence[judged] = self.builder(judged).by_language(self.item_set(judged))
        return self._evidence[judged]

    def of_reviewer(self, reviewer: str) -> "Study":
        own = [label for label in self.stored.active if label.reviewer == reviewer]
        people = replace(counted_labels(own, self.criterion, self.config), answer_lengths=self.people.answer_lengths)
        return Study(self.criterion, self.judges, self.members, people, self.config, self.stored)

    def with_skips(self, held: Collection[int]) -> "Study":
        """An open item behind the queue's last label is a skip too, unless it is `held`: someone is working on it."""
        queue, people = self.queue, self.people
        if queue.empty:
            return self
        keys, (parts, kinds) = self._memo.get(
            "queue parts",
            lambda: (KeyIndex(queue["content_key"]), combinations([queue[name] for name in _PART_OF_QUEUE])),
            Same(queue),
        )
        is_done = keys.among(content_key for content_key, label in people.counted.items() if label.drawn == "queue")
        positions, last = queue["position"].to_numpy(), np.zeros(len(kinds))
        np.maximum.at(last, parts[is_done], positions[is_done])
        is_skipped = (positions < last[parts]) & ~keys.among([*held, *people.counted]) | keys.among(people.skipped)
        people = replace(people, skipped=set(queue["content_key"].to_numpy()[is_skipped].tolist()))
        return Study(self.criterion, self.judges, self.members, people, self.config, self.stored, self._memo)

    def _builder_of(self, items: ItemSet) -> EvidenceBuilder:
        return EvidenceBuilder(items.index, self._counted, self.classes_under(), self.people.skipped)

    @cached_property
    def _counted(self) -> LabelIndex:
        labels = list(self.people.counted.values())
        return LabelIndex(self.people.counted, (each.drawn for each in labels), lambda: labels, self.config.seed)

    @cached_property
    def _population(self) -> Population:
        imported = {content_key for content_key, label in self.people.counted.items() if label.drawn == "random"}
        rated = [(each.verdicts, each.mapping) for each in self.judges]
        return self._memo.get(
            "population",
            lambda: Population(self.criterion, rated, self.members, imported),
            *(self.criterion, [(Same(frame), mapping) for frame, mapping in rated], Same(self.members), imported),
        )
