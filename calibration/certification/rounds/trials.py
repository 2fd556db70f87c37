"""Adds the labels that can vouch for a judge to its trial, and takes the looks that they reach."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import groupby
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

from calibration.agreement.cells import Cell
from calibration.agreement.evidence import Evidence
from calibration.agreement.evidence_builder import EvidenceBuilder, LabelIndex
from calibration.agreement.item_sets import ItemSet
from calibration.agreement.study import JudgeVerdicts, Study
from calibration.certification import rule
from calibration.certification.rounds.first_labels import FirstLabels, time_stored
from calibration.certification.rounds.ledger import Ledger, TrialLog
from calibration.certification.rounds.queue_coverage import QueueCoverage, queued_in_order
from calibration.certification.rounds.records import Entry, LabelBatch, Look
from calibration.core.clock import timestamp
from calibration.core.criteria import NO_CLAIMS, UNSCORED, Criterion, mirrored
from calibration.core.identity import seeded_hash
from calibration.core.memo import Made, Memo
from calibration.core.records import Label
from calibration.core.results import reason_fields
from calibration.ratings.categories import Codes, is_one_of
from calibration.ratings.keys import as_keys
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
        items: ItemSet,
        entries: Mapping[int, Entry],
    ) -> None:
        self.log, self.judged, self.criterion, self.items, self.entries = log, judged, criterion, items, dict(entries)
        self._study, self._first, self._policy = study, first, log.trial.terms.policy
        places = items.locate(items.index.kept_rows_with("first labels", first.content_keys))
        if others := [content_key for content_key in entries if content_key not in first.by_content]:
            places = np.union1d(places, items.places_of(others))
        self._of = items.memo.get("labelled", lambda: _columns_by_key(items, places), places.tobytes())
        content_keys = self._of("key")
        self._labels = {
            content_key: first.by_content[content_key]
            for content_key in content_keys
            if content_key in first.by_content
        }
        new = [
            label
            for content_key, label in self._labels.items()
            if content_key not in entries and label.drawn == "random"
        ]
        self.not_random = {label.content_key for label in new} & first.not_random if new else set()
        drawn_elsewhere = [label.content_key for label in new]
        drawn_elsewhere += (each.content_key for each in entries.values() if each.drawn == "random")
        self.lanes = QueueCoverage(items, places, {*drawn_elsewhere} - self.not_random, first.reopened)
        self.lanes.label_all(entries)

    def advance(self, ledger: Ledger) -> None:
        """Append the labels that have come since, and take each look at the point where it fell due."""
        arrivals = [(entries, self.lanes.passed_share()) for entries in self._arrivals()]
        new = [entry for entries, _ in arrivals for entry in entries]
        ruled = [each for each in self._labels.values() if each.adjudicated and each.content_key in self.entries]
        amended = [
            self.entries[each.content_key]._replace(reviewer=each.reviewer, value=each.value or "") for each in ruled
        ]
        amended = [entry for entry in amended if entry != self.entries[entry.content_key]]
        earlier = list(self.entries)
        self._enter(ledger, [*amended, *new])
        if not self.log.trial.stands_for_a_decision:
            self._take_looks(ledger, earlier, arrivals or [([], self.lanes.passed_share())])

    def take_over(self, ledger: Ledger, content_keys: Collection[int]) -> None:
        """Enter the labels that a decision from elsewhere was made on, so that withdrawing them voids it."""
        own = [label for content_key, label in self._labels.items() if content_key in content_keys]
        self._enter(ledger, [self._entry(label, is_imported=label.drawn == "random") for label in own])

    def cell(self, content_keys: Collection[int] | None = None, *, in_own_draws: bool = False) -> Cell:
        """Measure these entries, or all. With `in_own_draws`, they stand only for their own pools and imports."""

        def evidence() -> Evidence:
            items = self.kept("items", self._as_entered)
            if content_keys is not None and in_own_draws:
                items = _in_draws(items, frozenset(map(self.draw_of, content_keys)))
            return self.kept("builder", self._builder).evidence(items, content_keys)

        chosen = None if content_keys is None else as_keys(content_keys).tobytes()
        return Cell(self.kept((chosen, in_own_draws), evidence), self.criterion, self._study.config.seed)

    def kept(self, name: Hashable, make: Callable[[], Made], *inputs: object) -> Made:
        """What `make` works out from the items, the entries and `inputs`. A label in another language leaves it be."""
        return self._memo.get(name, make, *inputs)

    @cached_property
    def _memo(self) -> Memo:
        study = self._study
        counted = self.items.locate(self.items.index.kept_rows_with("counted labels", study.counted_keys))
        labelled = counted.tobytes(), self.items.places_of(study.people.skipped).tobytes()
        return self.items.memo.get(
            "trial", Memo, list(self.entries.values()), labelled, self.criterion, study.config.seed
        )

    def draw_of(self, content_key: int) -> str:
        """The pool that an entry was drawn from or, for an imported label, the moment that its verdict came."""
        return str(self._of("pool" if self.entries[content_key].drawn == "queue" else "arrival")[content_key])

    def run_of(self, content_key: int) -> tuple[str, str]:
        """A run's name, and the moment of its import: a team may give each night's run the same name."""
        return self._of("run")[content_key], self._of("arrival")[content_key]

    def questions_of(self, content_keys: Iterable[int]) -> set[int]:
        entries, questions = map(self.entries.__getitem__, content_keys), self._of("case_code")
        return {questions[each.content_key] for each in entries if each.verdict != UNSCORED and each.value != NO_CLAIMS}

    def open_questions(self) -> "pd.Series[int]":
        """The question code of each unlabelled item that would add a new question to this trial."""
        items = self.items.frame(["content_key", "case_code"])[~self.items.among(self._study.people.counted)]
        items = items[~items["case_code"].isin(self.questions_of(self.entries)) & (items["verdict"] != UNSCORED)]
        return items.set_index("content_key")["case_code"]

    @property
    def queued(self) -> list[int]:
        """The content keys of its items that are in the queue."""
        return list(self.items.column_at("content_key", queued_in_order(self.items)).tolist())

    @property
    def reopened_in_queue(self) -> int:
        reopened = self._first.reopened - self._study.people.counted.keys()
        return len(reopened.intersection(self.queued)) if reopened else 0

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
        return not evidence.cases.spare and evidence.cases.open <= evidence.skipped

    def _arrivals(self) -> Iterator[list[Entry]]:
        """The new labels in the order given: an import's at once, and the queue's one by one."""
        seed, positions = self._study.config.seed, self._of("position")
        new = {content_key: label for content_key, label in self._labels.items() if content_key not in self.entries}
        imported = {content_key for content_key, label in new.items() if label.drawn == "random"} - self.not_random
        # A label that someone chose is a random one too, once the queue has reached its item.
        chosen = {
            content_key
            for content_key in new.keys() - imported
            if new[content_key].drawn != "queue" and content_key in self.lanes
        }
        queued = {
            content_key for content_key, label in new.items() if label.drawn == "queue" and content_key in self.lanes
        }

        def turn(content_key: int) -> tuple[str, bool, float]:
            place = seeded_hash(seed, "label", content_key) if content_key in imported else positions[content_key]
            return time_stored(new[content_key])[0], content_key in queued, place

        def reach(content_key: int) -> list[Entry]:
            passed = [each for each in self.lanes.label(content_key) if each in chosen]
            chosen.difference_update(passed)
            for each in passed:
                self.lanes.label(each)
            return [self._entry(new[each], is_imported=False) for each in (*passed, content_key)]

        for (_, is_queued), content_keys in groupby(
            sorted(imported | queued, key=turn), key=lambda each: turn(each)[:2]
        ):
            if is_queued:
                yield from map(reach, content_keys)
            else:
                yield [self._entry(new[content_key], is_imported=True) for content_key in content_keys]
        for content_key in sorted(chosen, key=positions.__getitem__):
            if self.lanes.is_reached(content_key):
                yield reach(content_key)

    def _entry(self, label: Label, *, is_imported: bool) -> Entry:
        verdict, key = self._of("verdict")[label.content_key], self._of("key")[label.content_key]
        return Entry(
            label.content_key, label.reviewer, label.value or "", "random" if is_imported else "queue", verdict, key
        )

    def _enter(self, ledger: Ledger, entries: list[Entry]) -> None:
        if entries:
            is_claimed = self.judged.untuned_at is not None
            ledger.add(
                self.log.language,
                LabelBatch(at=timestamp(), trial=self.log.trial.id, entries=entries, is_on_a_claim=is_claimed),
            )
            self.entries |= {entry.content_key: entry for entry in entries}

    def _take_looks(self, ledger: Ledger, seen: list[int], arrivals: Sequence[tuple[list[Entry], float]]) -> None:
        """A look waits while too much of the queue is passed over, and then stands for all the checkpoints since."""
        questions = set() if self.log.trusting_look else self.questions_of(seen)
        for number, (entries, passed_share) in enumerate(arrivals, 1):
            if self.log.trusting_look:
                return
            seen += (entry.content_key for entry in entries)
            brought = self.questions_of(entry.content_key for entry in entries)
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

    def _look(self, content_keys: list[int], tail: float, is_end: bool) -> Look:
        cell = self.whole if len(content_keys) == len(self.entries) else self.cell(content_keys)
        checkpoint = cell.checkpoint(tail, self.log.trial.tried)
        ruling = rule.rule_on_look(cell, checkpoint, self._policy, self.criterion)
        # Counted among all that were ever entered, since a slip may since have been undone.
        places = {content_key: place for place, content_key in enumerate(self.log.entries, 1)}
        return Look(
            at=timestamp(),
            trial=self.log.trial.id,
            entries=max(map(places.__getitem__, content_keys)),
            is_end=is_end,
            checkpoint=checkpoint,
            outcome=ruling.outcome,
            **reason_fields(ruling.reasons),
        )

    def _as_entered(self) -> ItemSet:
        """Each entry keeps the verdict that it met."""
        now = self._of("verdict")
        changed = {key: entry.verdict for key, entry in self.entries.items() if entry.verdict != now[key]}
        if not changed:
            return self.items
        items = self.items.frame(["content_key", "swapped"])
        frozen = items["content_key"].map(changed)
        frozen = frozen.where(~items["swapped"], frozen.map(mirrored))
        return self.items.with_verdicts(frozen.fillna(items["verdict"].astype("str")))

    def _builder(self) -> EvidenceBuilder:
        name, entries, people = self.criterion.name, list(self.entries.values()), self._study.people

        def labels() -> list[Label]:
            return [Label(name, "", "", *each.label, drawn=each.drawn) for each in entries]

        index = LabelIndex(self.entries, map(attrgetter("drawn"), entries), labels, self._study.config.seed)
        classes = list(map(cache(self.criterion.class_of), map(attrgetter("value"), entries)))
        return EvidenceBuilder(self.items.index, index, classes, people.skipped, self._study.counted_keys)


def _columns_by_key(items: ItemSet, places: Codes) -> Callable[[str], dict[int, Any]]:
    """Gives a column of these items by content key. A pair's `verdict` is in the stored order."""
    labelled = items.where(places)
    content_keys = labelled.column("content_key").tolist()

    @cache
    def column(name: str) -> dict[int, Any]:
        cells = np.asarray(labelled.cells(name))
        if name == "verdict":
            swapped = labelled.column("swapped")
            cells[swapped] = list(map(mirrored, cells[swapped]))
        return dict(zip(content_keys, cells.tolist(), strict=True))

    return column


def _in_draws(items: ItemSet, draws: frozenset[str]) -> ItemSet:
    """Those of these pools, and those that came at these moments."""

    def chosen() -> ItemSet:
        frame = items.memo.get("draws", lambda: items.frame(["pool", "arrival"]))
        own = items.where(is_one_of(frame["pool"], draws) | is_one_of(frame["arrival"], draws))
        return items if len(own) == len(items) else own

    return items.memo.get(draws, chosen)
