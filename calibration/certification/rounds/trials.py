"""Adds the labels that can vouch for a judge to its trial, and takes the looks that they reach."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import groupby

import numpy as np
import pandas as pd

from calibration.agreement.cells import Cell
from calibration.agreement.evidence_builder import EvidenceBuilder, LabelIndex
from calibration.agreement.study import JudgeVerdicts, Study
from calibration.certification import rule
from calibration.certification.rounds.first_labels import FirstLabels, time_stored
from calibration.certification.rounds.ledger import Ledger, TrialLog
from calibration.certification.rounds.queue_coverage import QueueCoverage
from calibration.certification.rounds.records import Entry, LabelBatch, Look
from calibration.core.clock import timestamp
from calibration.core.criteria import NO_CLAIMS, UNSCORED, Criterion, mirrored
from calibration.core.identity import seeded_hash
from calibration.core.records import Label
from calibration.ratings.labels import CountedLabels
from calibration.ratings.verdicts import mirrored_where
from calibration.stats import checkpoints
from calibration.stats.checkpoints import CHECKPOINTS, FIRST_TRUSTING, MAIN_CHECKPOINT


class RunningTrial:
    """A trial beside today's data. `items` are the judge's verdicts that can be vouched for, read under its terms.

    `entries` are those whose label and verdict still stand.
    """

    def __init__(
        self,
        log: TrialLog,
        study: Study,
        judged: JudgeVerdicts,
        criterion: Criterion,
        first: FirstLabels,
        items: pd.DataFrame,
        entries: Mapping[int, Entry],
    ) -> None:
        self.log, self.judged, self.criterion, self.items, self.entries = log, judged, criterion, items, dict(entries)
        self._study, self._first, self._policy = study, first, log.trial.terms.policy
        rows = items[items["subject"].isin([*first.by_subject, *entries])]
        rows = rows.assign(verdict=mirrored_where(rows["swapped"], rows["verdict"]))
        columns = ("verdict", "key", "case_code", "position", "pool", "arrival", "run")
        self._of = {name: dict(zip(rows["subject"].tolist(), rows[name].tolist(), strict=True)) for name in columns}
        self._labels = {
            subject: first.by_subject[subject] for subject in self._of["key"] if subject in first.by_subject
        }
        new = [label for subject, label in self._labels.items() if subject not in entries and label.drawn == "random"]
        self.not_random = {label.subject for label in new} & first.not_random if new else set()
        drawn_elsewhere = [label.subject for label in new]
        drawn_elsewhere += (each.subject for each in entries.values() if each.drawn == "random")
        self.lanes = QueueCoverage(items[~items["subject"].isin({*drawn_elsewhere} - self.not_random)], first.reopened)
        for subject in entries:
            if subject in self.lanes:
                self.lanes.label(subject)

    def advance(self, ledger: Ledger) -> None:
        """Append the labels that have come since, and take each look at the point where it fell due."""
        arrivals = [(entries, self.lanes.passed_share()) for entries in self._arrivals()]
        new = [entry for entries, _ in arrivals for entry in entries]
        ruled = [each for each in self._labels.values() if each.adjudicated and each.subject in self.entries]
        amended = [
            self.entries[each.subject]._replace(reviewer=each.reviewer, value=each.value or "") for each in ruled
        ]
        amended = [entry for entry in amended if entry != self.entries[entry.subject]]
        earlier = list(self.entries)
        self._enter(ledger, [*amended, *new])
        if not self.log.trial.stands_for_a_decision:
            self._take_looks(ledger, earlier, arrivals or [([], self.lanes.passed_share())])

    def take_over(self, ledger: Ledger, subjects: Collection[int]) -> None:
        """Enter the labels that a decision from elsewhere was made on, so that withdrawing them voids it."""
        own = [label for subject, label in self._labels.items() if subject in subjects]
        self._enter(ledger, [self._entry(label, is_imported=label.drawn == "random") for label in own])

    def cell(self, subjects: Collection[int] | None = None, *, in_own_draws: bool = False) -> Cell:
        """On these entries, or on all. With `in_own_draws`, they speak only for their own pools and imports."""
        rows = np.arange(len(self.items))
        if subjects is not None and in_own_draws:
            draws = list({self.draw_of(subject) for subject in subjects})
            rows = rows[self.items["pool"].isin(draws) | self.items["arrival"].isin(draws)]
        return Cell(self._gatherer.evidence(rows, subjects), self.criterion, self._study.config.seed)

    def draw_of(self, subject: int) -> str:
        """The pool that an entry was drawn from or, for an imported label, the moment that its verdict came."""
        return str(self._of["pool" if self.entries[subject].drawn == "queue" else "arrival"][subject])

    def run_of(self, subject: int) -> tuple[str, str]:
        """A run's name, and the moment of its import: a team may give each night's run the same name."""
        return self._of["run"][subject], self._of["arrival"][subject]

    def questions_of(self, subjects: Iterable[int]) -> set[int]:
        entries = (self.entries[subject] for subject in subjects)
        compared = (each for each in entries if each.verdict != UNSCORED and each.value != NO_CLAIMS)
        return {self._of["case_code"][each.subject] for each in compared}

    def open_questions(self) -> "pd.Series[int]":
        """By subject, the question of each item whose label would bring this trial a new one."""
        items = self.items[~self.items["subject"].isin(list(self._study.people.counted))]
        items = items[~items["case_code"].isin(self.questions_of(self.entries)) & (items["verdict"] != UNSCORED)]
        return items.set_index("subject")["case_code"]

    @property
    def reopened_in_queue(self) -> int:
        queued = self.items["subject"][self.items["position"].notna()].tolist()
        return len(self._first.reopened.intersection(queued) - self._study.people.counted.keys())

    def tail(self, passed: Iterable[int], questions: int, *, is_end: bool) -> float:
        ends = [look.checkpoint.labels for look in self.log.looks if look.is_end]
        return checkpoints.trusting_tail(
            passed,
            self.log.trial.attempt,
            is_short_end=is_end and questions <= MAIN_CHECKPOINT,
            had_short_end=any(count <= MAIN_CHECKPOINT for count in ends),
            ordinal=self.criterion.kind == "ordinal",
        )

    @property
    def has_had_its_end(self) -> bool:
        return any(look.is_end for look in self.log.looks)

    @cached_property
    def whole(self) -> Cell:
        return self.cell()

    @property
    def is_out_of_questions(self) -> bool:
        evidence = self.whole.evidence
        return not evidence.spare_cases and evidence.open_cases <= evidence.skipped

    def _arrivals(self) -> Iterator[list[Entry]]:
        """The new labels in the order given: an import's at once, and the queue's one by one."""
        seed, positions = self._study.config.seed, self._of["position"]
        new = {subject: label for subject, label in self._labels.items() if subject not in self.entries}
        imported = {subject for subject, label in new.items() if label.drawn == "random"} - self.not_random
        # A label that someone chose is a random one too, once the queue has reached its item.
        chosen = {
            subject for subject in new.keys() - imported if new[subject].drawn != "queue" and subject in self.lanes
        }
        queued = {subject for subject, label in new.items() if label.drawn == "queue" and subject in self.lanes}

        def turn(subject: int) -> tuple[str, bool, float]:
            place = seeded_hash(seed, "label", subject) if subject in imported else positions[subject]
            return time_stored(new[subject])[0], subject in queued, place

        def reach(subject: int) -> list[Entry]:
            passed = [each for each in self.lanes.label(subject) if each in chosen]
            chosen.difference_update(passed)
            for each in passed:
                self.lanes.label(each)
            return [self._entry(new[each], is_imported=False) for each in (*passed, subject)]

        for (_, is_queued), subjects in groupby(sorted(imported | queued, key=turn), key=lambda each: turn(each)[:2]):
            if is_queued:
                yield from map(reach, subjects)
            else:
                yield [self._entry(new[subject], is_imported=True) for subject in subjects]
        for subject in sorted(chosen, key=positions.__getitem__):
            if self.lanes.is_reached(subject):
                yield reach(subject)

    def _entry(self, label: Label, *, is_imported: bool) -> Entry:
        verdict, key = self._of["verdict"][label.subject], self._of["key"][label.subject]
        return Entry(
            label.subject, label.reviewer, label.value or "", "random" if is_imported else "queue", verdict, key
        )

    def _enter(self, ledger: Ledger, entries: list[Entry]) -> None:
        if entries:
            is_claimed = self.judged.untuned_at is not None
            ledger.add(
                self.log.language,
                LabelBatch(at=timestamp(), trial=self.log.trial.id, entries=entries, is_on_a_claim=is_claimed),
            )
            self.entries |= {entry.subject: entry for entry in entries}

    def _take_looks(self, ledger: Ledger, seen: list[int], arrivals: Sequence[tuple[list[Entry], float]]) -> None:
        """A look waits while too much of the queue is passed over, and then stands for all the checkpoints since."""
        questions = self.questions_of(seen)
        for number, (entries, passed_share) in enumerate(arrivals, 1):
            if self.log.trusting_look:
                return
            seen += (entry.subject for entry in entries)
            brought = self.questions_of(entry.subject for entry in entries)
            questions |= brought
            looked_at = self.log.looks[-1].checkpoint.labels if self.log.looks else 0
            if len(questions) <= looked_at or passed_share > self._policy.max_skipped:
                continue
            passed = [count for count in CHECKPOINTS if looked_at < count <= len(questions)]
            is_end = len(questions) >= FIRST_TRUSTING and not self.has_had_its_end
            is_end = is_end and (
                len(brought) >= FIRST_TRUSTING or (number == len(arrivals) and self.is_out_of_questions)
            )
            if passed or is_end:
                ledger.add(
                    self.log.language, self._look(seen, self.tail(passed, len(questions), is_end=is_end), is_end)
                )

    def _look(self, subjects: list[int], tail: float, is_end: bool) -> Look:
        cell = self.whole if len(subjects) == len(self.entries) else self.cell(subjects)
        checkpoint = cell.checkpoint(tail, self.log.trial.tried)
        ruling = rule.rule_on_look(cell, checkpoint, self._policy, self.criterion)
        # Counted among all that were ever entered, since a slip may since have been undone.
        places = {subject: place for place, subject in enumerate(self.log.entries, 1)}
        return Look(
            at=timestamp(),
            trial=self.log.trial.id,
            entries=max(map(places.__getitem__, subjects)),
            is_end=is_end,
            checkpoint=checkpoint,
            outcome=ruling.outcome,
            reasons=ruling.reasons,
        )

    @cached_property
    def _gatherer(self) -> EvidenceBuilder:
        """Each entry keeps the verdict that it met."""
        criterion, items, people = self.criterion, self.items, self._study.people
        changed = {each.subject: each.verdict for each in self.entries.values()}
        if changed := {
            subject: verdict for subject, verdict in changed.items() if verdict != self._of["verdict"][subject]
        }:
            frozen = items["subject"].map(changed)
            frozen = frozen.where(~items["swapped"], frozen.map(mirrored))
            items = items.assign(verdict=frozen.fillna(items["verdict"].astype("str")))
        labels = {
            each.subject: Label(criterion.name, "", "", each.subject, each.reviewer, each.value, drawn=each.drawn)
            for each in self.entries.values()
        }
        class_of = cache(criterion.class_of)
        counted = LabelIndex(CountedLabels(labels, skipped=people.skipped), self._study.config.seed)
        return EvidenceBuilder(
            items, counted, [class_of(each.value) for each in self.entries.values()], list(people.counted)
        )
