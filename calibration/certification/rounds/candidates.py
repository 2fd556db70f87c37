"""What a judge brings to a round: its terms, and the verdicts that labels can vouch for."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import cache
from itertools import dropwhile
from typing import NamedTuple

import numpy as np
import pandas as pd

from calibration.agreement.item_sets import ItemSet
from calibration.agreement.study import JudgeVerdicts, Study
from calibration.certification.audits.schedule import last_renewed
from calibration.certification.decisions.history import DecisionHistory
from calibration.certification.decisions.records import DecisionKey, Terms, label_hash
from calibration.certification.rounds.ledger import TrialLog
from calibration.certification.rounds.verdict_dates import VerdictHistory
from calibration.core.clock import Clock, shifted
from calibration.core.config import Config
from calibration.core.criteria import Criterion
from calibration.core.judges import exact_name
from calibration.core.records import Label
from calibration.core.scale import Scale
from calibration.ratings.categories import is_one_of
from calibration.stats import thresholds


class Cutoff(NamedTuple):
    """The time before which a judge's verdicts cannot earn it trust again.

    Only verdicts made after `moment` can earn trust. A new trial takes those after `since`, which may be later.
    """

    moment: str = ""
    since: str = ""
    is_of_audit: bool = False
    twin_of: str | None = None


def key_of(study: Study, judged: JudgeVerdicts, language: str) -> DecisionKey:
    return judged.judge.name, study.criterion.name, judged.judge.fingerprint, language


def terms_of(study: Study, judged: JudgeVerdicts, language: str) -> Terms:
    criterion, mapping = study.criterion, judged.mapping
    return Terms(
        policy=study.config.policy,
        threshold=mapping.threshold_in(language) if judged.verdicts["score"].notna().any() else None,
        lower_is_better=mapping.lower_is_better,
        scale=str(mapping.scale),
        rule=criterion.rule,
        passing=list(criterion.passing),
        rubric=criterion.version,
    )


def known_passing(
    config: Config, recorded: Collection[str], criterion: Criterion, *, has_labels: bool
) -> Sequence[str] | None:
    """The values that pass. A clone has not seen the import that gave them, and knows only what miyar.toml says."""
    declared = config.criteria.get(criterion.name)
    if has_labels or (declared and (declared.passing, declared.pass_at) != (None, None)):
        return criterion.passing
    if declared and declared.scale is not None:
        # A flag may have given the lowest passing grade. It is among the `recorded` ones, and the scale has the rest.
        return list(dropwhile(lambda grade: grade not in recorded, criterion.values))
    return None


def as_it_was(criterion: Criterion, terms: Terms, language: str) -> Criterion:
    version = criterion.version if criterion.accepts_version(terms.rubric, language) else terms.rubric
    rules = criterion.rules | {terms.rule: tuple(terms.passing)}
    return criterion.model_copy(update={"version": version, "rule": terms.rule, "rules": rules})


def is_control(study: Study, judged: JudgeVerdicts) -> bool:
    """Whether miyar.toml keeps it only to measure another judge's bias against."""
    controls = {study.config.judge(each.judge.name).control for each in study.judges if each is not judged}
    has_own = study.config.judge(judged.judge.name).control is not None
    return not has_own and any(judged.judge.is_selected_by(name) for name in controls if name)


def settings_tried(study: Study, judged: JudgeVerdicts, language: str) -> int:
    """How many thresholds and rules the labels may have chosen this judge's from."""
    criterion, mapping, options = study.criterion, judged.mapping, 1
    if mapping.is_tuned(language):
        scores = judged.verdicts["score"][judged.verdicts["language"] == language].dropna().to_numpy()
        merits = mapping.upward(scores).round(6)
        is_on_grid = round(mapping.upward(mapping.threshold_in(language)), 6) in thresholds.grid(mapping.scale)
        options = len(thresholds.candidates(merits, mapping.scale) if is_on_grid else np.unique(merits))
    return max(options, 1) * (1 if criterion.rule == next(iter(criterion.rules)) else len(criterion.rules))


class Candidates:
    """Works out which of a judge's verdicts a trial may use.

    `languages` has the content keys that count in another language than their item has now.
    """

    def __init__(
        self,
        study: Study,
        history: DecisionHistory,
        verdicts: VerdictHistory,
        clock: Clock,
        ever_given: Sequence[Label],
    ) -> None:
        self._study, self._history, self._verdicts, self._clock = study, history, verdicts, clock
        self._ever_given = ever_given
        self.languages: Mapping[int, str] = {}
        self.floor, self._unlearnt = cache(self._floor), cache(self._find_unlearnt)

    def items(self, judged: JudgeVerdicts, log: TrialLog, criterion: Criterion, held: Collection[int]) -> ItemSet:
        """The verdicts that this trial can vouch for, and those of the `held` content keys, read under its terms."""
        trial, language, unlearnt = log.trial, log.language, self._unlearnt(judged)

        def vouchable() -> ItemSet:
            is_own = is_one_of(unlearnt.index.frame["language"], [language]) & ~unlearnt.among(self.languages)
            is_own |= unlearnt.among(content_key for content_key, tag in self.languages.items() if tag == language)
            return self._made_after(unlearnt.where(is_own, language), judged, language, trial.since, trial.twin_of)

        spent = trial.since and self._spent(judged, language, trial.since)
        items = unlearnt.memo.get(("trial", language), vouchable, self.languages, trial.since, trial.twin_of, spent)
        if missing := items.memo.get("missing", lambda: _not_among(items, held), list(held)):
            others = self._study.items(judged)[judged.keys.among(missing)]
            items = ItemSet.of(pd.concat([items.frame(), others], ignore_index=True), language)
        mapping, terms = judged.mapping, trial.terms
        if terms.threshold is not None:
            scale, is_lower_better = Scale.parse(terms.scale), terms.lower_is_better
            mapping = replace(
                mapping, threshold=terms.threshold, by_language={}, scale=scale, lower_is_better=is_lower_better
            )
        return items.read_under(criterion, mapping)

    def can_be_vouched_for(self, judged: JudgeVerdicts, language: str, content_keys: Collection[int]) -> bool:
        """Whether a new trial would take a label on any of these."""
        items, floor = self._unlearnt(judged), self.floor(judged, language)
        items = items.where(items.places_of(content_keys))
        return len(self._made_after(items, judged, language, floor.since, floor.twin_of)) > 0

    def learnt(self, judged: JudgeVerdicts, content_keys: set[int]) -> set[int]:
        """The content keys, among these, whose labels the judge could have been fitted to."""
        return _not_among(self._unlearnt(judged), content_keys)

    def _spent(self, judged: JudgeVerdicts, language: str, since: str) -> set[str]:
        """A clone may import old verdicts as new. The decision remembers those whose labels earned trust."""
        return self._history.spent_before(key_of(self._study, judged, language), since)

    def _made_after(
        self, items: ItemSet, judged: JudgeVerdicts, language: str, since: str, twin_of: str | None
    ) -> ItemSet:
        if not since:
            return items
        spent, new = self._spent(judged, language, since), self._verdicts.made_after(since, judged, twin_of=twin_of)
        return items.where(items.places_of(content_key for content_key in new if label_hash(content_key) not in spent))

    def _find_unlearnt(self, judged: JudgeVerdicts) -> ItemSet:
        """They stand for the rest of their strata, as the verdicts of a judge that rated only some items do."""
        everything = self._study.item_set(judged)
        if not (known := [label for label in self._ever_given if judged.may_know(label)]):
            return everything

        def unlearnt() -> ItemSet:
            items = self._study.items(judged)
            return ItemSet.of(self._study.with_reach(items[~could_have_learnt(judged, items, known)]))

        return everything.memo.get("unlearnt", unlearnt, [(label.content_key, label.question_key) for label in known])

    def _floor(self, judged: JudgeVerdicts, language: str) -> Cutoff:
        """Trust that has ended is earned again only on newer verdicts, under any name."""
        key, floors = key_of(self._study, judged, language), [Cutoff()]
        if (trusted := self._history.last_trusted(key)) and trusted.round:
            floors.append(Cutoff(trusted.round.since, trusted.round.since))
        for each in self._history.in_language(language):
            twin = None if each.key == key else exact_name(each.judge, each.fingerprint)
            if ended := each.audit_ended_at:
                floor = Cutoff(ended, ended, is_of_audit=True, twin_of=twin)
            # A judge that has earned trust under its new name has an expiry of its own.
            elif each.last_grant and not (twin and trusted) and self._clock.has_passed(each.last_grant.until):
                renewed, recent = last_renewed(each, each.last_grant), timedelta(days=each.policy.days)
                floor = Cutoff(renewed, max(renewed, shifted(self._clock.now, -recent)), twin_of=twin)
            else:
                continue
            if self._verdicts.is_same_as(judged, language, each.judge, each.fingerprint, floor.moment):
                floors.append(floor)
        return max(floors, key=lambda floor: floor.moment)


def _not_among(items: ItemSet, content_keys: Collection[int]) -> set[int]:
    return set(content_keys).difference(items.column_at("content_key", items.places_of(content_keys)).tolist())


def could_have_learnt(judged: JudgeVerdicts, items: pd.DataFrame, labels: Sequence[Label]) -> "pd.Series[bool]":
    """For each of the judge's `items`, whether its question has a label that the judge could have been fitted to."""
    known = [label for label in labels if judged.may_know(label)]
    questions = {label.question_key for label in known} - {0}
    is_known = items["content_key"].isin({label.content_key for label in known}) | items["question_key"].isin(questions)
    return items["case_code"].isin(items["case_code"][is_known]) if known else is_known
