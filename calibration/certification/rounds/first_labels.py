"""The label that each item brings to a round: its first blind one, whatever was said of it afterwards."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress
from operator import attrgetter

import numpy as np

from calibration.agreement.study import Study
from calibration.certification.rounds import chosen_labels
from calibration.certification.rounds.ledger import Ledger, TrialLog
from calibration.core.criteria import Criterion
from calibration.core.records import Label
from calibration.ratings.keys import Keys, as_keys, is_repeated
from calibration.ratings.labels import admitted_labels, coverage_of, label_of_first_reviewer, last_ruling

_Opinion = tuple[int, str]
# A withdrawn sheet that comes back with more changes than this was a wrong file, and not one that had a few slips.
_MOST_MENDED = 0.1
_VALUE = attrgetter("value")


def time_stored(label: Label) -> tuple[str, str]:
    return label.stored_at or "", label.created_at or ""


class FirstLabels:
    """Each item's first blind label, which is the one that a round uses.

    `by_content` has each item's label, and `usable` every label that may stay in a round, as in `Entry.label`.

    `ever_given` also has those that were withdrawn. `reopened` are the content keys that have lost their first label.
    """

    def __init__(self, study: Study, criterion: Criterion, blind_only: bool, ledger: Ledger) -> None:
        self._study, self._criterion, self._blind_only = study, criterion, blind_only
        active = [label for label in study.stored.active if label.value is not None]
        withdrawn = [*study.stored.withdrawn, *_withdrawn_elsewhere(ledger)]
        self.ever_given = [*active, *withdrawn]
        self.undone = {(each.content_key, each.reviewer, each.value) for each in study.stored.undone}
        self._active, self._withdrawn = self._by_opinion(active), self._by_opinion(withdrawn)
        self._coverage = coverage_of(active)
        self._take_back_mended_sheets()
        self._keep_entered(ledger)

        firsts = [label for opinion in self._active if (label := self._first_of(opinion))]
        # Where no label says whether it was blind, all are taken to be, and `decide` asks before it records anything.
        declared = {label.language for label in firsts if label.blind is not None}
        self.undeclared = [label for label in firsts if label.blind is None and label.language in declared]
        opinions: dict[int, list[Label]] = defaultdict(list)
        for label in firsts:
            if label.blind is not None or label.language not in declared:
                opinions[label.content_key].append(label)
        self.usable = {(each.content_key, each.reviewer, each.value) for own in opinions.values() for each in own}
        self.by_content = self._chosen(opinions, [label for label in active if label.adjudicated])
        self.reopened = {label.content_key for label in self.ever_given if not self._is_current(label)}
        self.reopened.update(label.content_key for label in withdrawn)

    @cached_property
    def content_keys(self) -> Keys:
        return np.sort(as_keys(self.by_content))

    @cached_property
    def not_random(self) -> set[int]:
        return chosen_labels.chosen_by_score(self._study, self.by_content)

    @cached_property
    def before_revision(self) -> dict[int, Label]:
        """The first that was ever said of each content key that has had several labels, whether or not it can count."""
        several = compress(self.ever_given, is_repeated(label.content_key for label in self.ever_given))
        labels = (label for label in several if self._criterion.has_value(label.value or ""))
        return {label.content_key: label for label in sorted(labels, key=time_stored, reverse=True)}

    def _is_current(self, label: Label) -> bool:
        return self._criterion.accepts_version(label.version, label.language)

    def _by_opinion(self, labels: Iterable[Label]) -> dict[_Opinion, list[Label]]:
        found = defaultdict(list)
        for label in labels:
            # A criterion that went with its import may have come back with other values.
            if not label.adjudicated and self._criterion.has_value(label.value or ""):
                found[label.content_key, label.reviewer].append(label)
        return dict(found)

    def _first_of(self, opinion: _Opinion) -> Label | None:
        """A reviewer's first label on an item, if it stands and can count. A later copy may say that it was blind."""
        active, withdrawn = self._active[opinion], self._withdrawn.get(opinion, [])
        first = self._earliest(active)
        if len(active) == 1 and not withdrawn:
            return first if self._is_current(first) and not (first.blind is False and self._blind_only) else None
        if withdrawn and min(map(time_stored, withdrawn)) <= time_stored(first):
            return None
        copies = [label for label in active if (label.value, label.version) == (first.value, first.version)]
        admitted = admitted_labels(copies, self._blind_only)
        if not admitted or not self._is_current(first) or (first.blind is False and self._blind_only):
            return None
        if len(copies) == 1:
            return first
        blind = next((label.blind for label in admitted if label.blind is not None), None)
        is_picked = first.drawn == "random" and any(each.drawn == "picked" and each.is_imported for each in copies)
        return replace(first, blind=blind, drawn="picked" if is_picked else first.drawn)

    def _take_back_mended_sheets(self) -> None:
        """A withdrawn sheet that comes back all but whole counts as it was first given, with any slips that it had."""
        sheets: dict[tuple[str, str | None], dict[_Opinion, Label]] = defaultdict(dict)
        for opinion, withdrawn in self._withdrawn.items():
            lost = min(withdrawn, key=time_stored)
            sheets[lost.reviewer, lost.stored_at][opinion] = lost
        for sheet in sheets.values():
            again = {opinion: self._earliest(self._active[opinion]) for opinion in sheet if opinion in self._active}
            same = sum(
                self._class_of(label.value) == self._class_of(sheet[each].value) for each, label in again.items()
            )
            if same < (1 - _MOST_MENDED) * len(sheet):
                continue
            for opinion, lost in sheet.items():
                # The second import may have mended a flag, such as --blind.
                like = again.get(opinion) or replace(lost, blind=next(iter(again.values())).blind)
                if time_stored(lost) <= time_stored(like):
                    first = replace(like, value=lost.value, version=lost.version, stored_at=lost.stored_at)
                    self._active[opinion] = [replace(first, created_at=lost.created_at)]
                    del self._withdrawn[opinion]

    def _keep_entered(self, ledger: Ledger) -> None:
        """Rounds that came with an export hold its labels as they were, though their rows be edited or cut since."""
        known = {(label.content_key, label.reviewer) for label in self.ever_given}
        entered: dict[tuple[int, str, str], TrialLog] = {}
        for log in ledger.trials.values():
            entered |= dict.fromkeys(log.labels, log)
        for entry, log in ((log.entries[label[0]], log) for label, log in entered.items() if label not in self.undone):
            opinion = entry.content_key, entry.reviewer
            given = self._active.get(opinion, [])
            if opinion not in known:
                version, moment = log.trial.terms.rubric, log.entered_at[entry.content_key]
                label = Label(ledger.criterion, version, "", *entry.label, blind=True, drawn=entry.drawn)
                self._active[opinion] = [replace(label, stored_at=moment, language=log.language)]
            elif given and entry.value not in map(_VALUE, given) and opinion not in self._withdrawn:
                self._active[opinion] = [replace(self._earliest(given), value=entry.value)]

    def _class_of(self, value: str | None) -> str:
        return self._criterion.class_of(value or "")

    def _earliest(self, labels: Sequence[Label]) -> Label:
        if len(labels) == 1:
            return labels[0]
        return label_of_first_reviewer(_given_first(labels), self._coverage, self._study.config.seed)

    def _chosen(self, opinions: dict[int, list[Label]], rulings: Sequence[Label]) -> dict[int, Label]:
        """A second opinion and a ruling on it count only where the overlap owed nothing to the judge's errors."""
        chosen = {content_key: self._earliest(own) for content_key, own in opinions.items()}
        together = {content_key: first for content_key, own in opinions.items() if len(first := _given_first(own)) > 1}
        aimed = chosen_labels.aimed_second_opinions(self._study, chosen, together)
        by_chance, by_content = {*self._study.stored.doubled, *together} - aimed.keys(), defaultdict(list)
        for ruling in rulings:
            if ruling.content_key in by_chance and ruling.content_key in chosen and self._is_current(ruling):
                by_content[ruling.content_key].append(ruling)
        for content_key, own in by_content.items():
            admitted = admitted_labels(own, self._blind_only)
            self.usable.update((content_key, each.reviewer, each.value) for each in admitted)
            if last := last_ruling(admitted, self._study.config.seed):
                chosen[content_key] = replace(
                    chosen[content_key], reviewer=last.reviewer, value=last.value, adjudicated=True
                )
        return chosen | aimed


def _given_first(labels: Sequence[Label]) -> list[Label]:
    start = min(map(time_stored, labels))
    return [label for label in labels if time_stored(label) == start]


def _withdrawn_elsewhere(ledger: Ledger) -> list[Label]:
    return [
        Label(ledger.criterion, item="", language=language, **each._asdict())
        for language, records in ledger.withdrawn.items()
        for record in records
        for each in record.labels
    ]
