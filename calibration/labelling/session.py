"""One reviewer's work: taking items, saving labels, and going back to them."""

from collections.abc import Iterable

from calibration.causes.suggestions import Suggestion, suggestion_for
from calibration.core.clock import timestamp
from calibration.core.criteria import Criterion, mirrored
from calibration.core.errors import MiyarError, quoted
from calibration.core.records import Label
from calibration.labelling import disputes, leases, practice, queue, reveals, team
from calibration.labelling.languages import LanguageCorrections
from calibration.labelling.messages import (
    Attempt,
    Feedback,
    LabelHistory,
    Lease,
    PastLabel,
    Receipt,
    Submission,
    Task,
    Waiting,
    Wanted,
)
from calibration.labelling.queue import queue_of
from calibration.labelling.tasks import ITEMS_AHEAD, shown_to, verdict_on
from calibration.labelling.team import teammate
from calibration.ratings.showing import item_text, shown_label
from calibration.ratings.shown import ShownVerdict
from calibration.store import items, labels
from calibration.store.database import Database
from calibration.store.items import origins_of
from calibration.store.project import remember_criteria, stored_criteria
from calibration.store.workspace import Workspace

_HISTORY_PAGE = 30


class ReviewSession:
    """One reviewer's work on the queue. It is the only code that answers the review form."""

    def __init__(self, workspace: Workspace, reviewer: str) -> None:
        self._workspace, self._store = workspace, workspace.store
        self._verdicts = workspace.config.review.verdicts
        self.person = teammate(workspace, reviewer)

    def project_id(self) -> str:
        return self._workspace.project_id()

    def lease(self, wanted: Wanted) -> Lease:
        """Hold the reviewer's next items for them, so that nobody else is given the same ones."""
        if wanted.practice:
            return practice.lease(self._workspace, self.person, wanted)
        criterion, name = self._workspace.criterion(wanted.criterion), self.person.name
        line = queue_of(criterion, self._workspace.config)
        with self._store.writing() as db:
            team.save_teammate(db, self.person, replace=False)
            queue.keep_tallies(db, line)
            progress = [each for each in queue.progress(db, line) if self.person.reads(each.language)]
            languages = [each.language for each in progress if wanted.language in (None, each.language)]
            leases.release(db, name)
            in_hand = {item.id: item.content_key(criterion.shows) for item in items.items(db, wanted.holding).values()}
            labelled = {each.content_key for each in self._given(db, criterion, in_hand.values()) if each.value}
            free = queue.free_items(
                db,
                line,
                name,
                count=ITEMS_AHEAD,
                languages=languages,
                skipped=wanted.skipped,
                holding=in_hand.values(),
                passed_over=wanted.passed_over,
            )
            leases.hold(db, criterion.name, (each.content_key for each in free), name)
            if self._verdicts == "first":
                reveals.record(db, criterion.name, (each.content_key for each in free), name)
            found = items.items(db, (each.item for each in free))
            texts = [shown_to(db, name, found[each.item], criterion, self._workspace.config.seed) for each in free]
            skips = {each.content_key: each for each in self._given(db, criterion, (each.content_key for each in free))}
            own_skips = queue.own_skips(db, line, name, languages)
            corrections = self._corrections(db)
            choices = {item.id: corrections.choices(item) for item in found.values()}
        tasks = [
            Task(
                item=text,
                is_labelled=each.is_labelled,
                own_skip=shown_label(skips[each.content_key], text) if each.content_key in skips else None,
                said=verdict_on(self._workspace, criterion, each.content_key, text)
                if self._verdicts == "first"
                else None,
                languages=choices[text.id],
            )
            for each, text in zip(free, texts, strict=True)
        ]
        return Lease(
            version=criterion.version,
            tasks=tasks,
            progress=progress,
            own_skips=own_skips,
            labelled=[item for item, content_key in in_hand.items() if content_key in labelled],
            waiting=[] if tasks else self._waiting(),
        )

    def _waiting(self) -> list[Waiting]:
        lines = [queue_of(each, self._workspace.config) for each in self._workspace.criteria().values()]
        with self._store.reading() as db:
            return Waiting.listed({line.criterion: queue.free_by_language(db, line, self.person) for line in lines})

    def check(self, attempt: Attempt) -> Feedback:
        return practice.check(self._workspace, self.person, attempt)

    def lease_disputes(self, wanted: Wanted) -> Lease:
        return disputes.lease(self._workspace, self.person, wanted)

    def release(self) -> None:
        with self._store.writing() as db:
            leases.release(db, self.person.name)

    def save(self, submission: Submission) -> Receipt:
        """Store a label. Once this returns it is on disk, even if the reviewer's lease had lapsed."""
        criterion, value = self._workspace.criterion(submission.criterion), submission.value
        if value not in (None, *criterion.values):
            raise MiyarError(f"{quoted(value)} is not a value of {criterion.name}. Reload the page.")
        with self._store.writing() as db:
            item = items.items(db, [submission.item]).get(submission.item)
            if item is None:
                raise MiyarError(f"The item {quoted(submission.item)} is not in this project.")
            if labels.label_of_event(db, submission.event):
                return Receipt()
            content_key, corrections = item.content_key(criterion.shows), self._corrections(db)
            if submission.judge_seen is not None:
                # The card knows what it showed, even if this database was restored from before then.
                reveals.record(db, criterion.name, [content_key], self.person.name)
            is_blind = not reveals.has_seen_verdict(db, criterion.name, content_key, self.person.name)
            # A blind label simply replaces the earlier one. Anything else would dispute it, or hide it behind a skip.
            could_replace = is_blind and value is not None
            if (
                submission.is_first
                and not could_replace
                and any(each.value for each in self._given(db, criterion, [content_key]))
            ):
                return Receipt(is_repeat=True)
            label = Label(
                criterion.name,
                submission.version,
                item.id,
                content_key,
                self.person.name,
                mirrored(value) if value and submission.swapped else value,
                causes=tuple(dict.fromkeys(submission.causes)),
                claims=tuple(mark.model_dump() for mark in submission.marks),
                note=submission.note.strip(),
                blind=is_blind,
                drawn="queue" if queue.is_queued(db, criterion.name, content_key) else "picked",
                swapped=submission.swapped,
                flags=corrections.flags(submission, item, criterion),
                seconds=submission.seconds,
                adjudicated=submission.adjudicates,
                judge_seen=submission.judge_seen,
                created_at=timestamp(),
            )
            labels.add_label(db, submission.event, label)
            # One that is sent again after its undo stays undone.
            if labels.label_of_event(db, submission.event):
                corrections.apply(submission, item, criterion)
            remember_criteria(db, [criterion])
            queue.keep_tallies(db, queue_of(criterion, self._workspace.config), content_key)
        return Receipt()

    def undo(self, event: str) -> None:
        """Take back a slip. Once its reviewer has seen the verdict, a blind label stands."""
        criteria = self._workspace.criteria()
        with self._store.writing() as db:
            label = self._own(db, event)
            if label and not (label.blind and self._has_seen_verdict(db, label)):
                labels.retract(db, event)
                self._corrections(db).undo(event)
                queue.keep_tallies(db, queue_of(criteria[label.criterion], self._workspace.config), label.content_key)

    def reveal(self, event: str) -> ShownVerdict | None:
        """The verdict on a queued item that this reviewer has labelled."""
        with self._store.writing() as db:
            label = self._own(db, event)
            if label is None or label.value is None:
                raise MiyarError("A verdict is shown only after you have labelled its item.")
            if self._verdicts == "never" or label.drawn != "queue":
                return None
            reveals.record(db, label.criterion, [label.content_key], label.reviewer)
            item = items.items(db, [label.item])[label.item]
        criterion = self._workspace.criterion(label.criterion)
        shown = item_text(item, criterion, swapped=label.swapped)
        return verdict_on(self._workspace, criterion, label.content_key, shown, label)

    def suggest(self, event: str) -> Suggestion | None:
        """A cause for one of this reviewer's saved labels. It tells nothing of the verdict, so they stay blind."""
        with self._store.reading() as db:
            label = self._own(db, event)
            if label is None:
                return None
            item, origins = items.items(db, [label.item])[label.item], origins_of(db, label.item)
        criterion = self._workspace.criterion(label.criterion)
        return suggestion_for(label, item, origins, criterion, self._workspace.config.refusals)

    def history(self, criterion_name: str, start: int = 0) -> LabelHistory:
        criterion = self._workspace.criterion(criterion_name)
        with self._store.reading() as db:
            own = labels.own_labels(db, criterion.name, self.person.name, start=start, count=_HISTORY_PAGE + 1)
            found = items.items(db, (label.item for label in own))
        texts = [item_text(found[label.item], criterion, swapped=label.swapped) for label in own]
        past = [
            PastLabel(item=text, own=shown_label(label, text), created_at=label.created_at or "")
            for label, text in zip(own, texts, strict=True)
        ]
        return LabelHistory(labels=past[:_HISTORY_PAGE], has_more=len(past) > _HISTORY_PAGE)

    def revisit(self, criterion_name: str, item_id: str) -> Task:
        """An item with the reviewer's own label. It has the verdict only if they have seen that already."""
        criterion, name = self._workspace.criterion(criterion_name), self.person.name
        with self._store.reading() as db:
            item = items.items(db, [item_id]).get(item_id)
            label = labels.own_label(db, criterion.name, item.content_key(criterion.shows), name) if item else None
            if item is None or label is None:
                raise MiyarError("You have no label on that item.")
            text = shown_to(db, name, item, criterion, self._workspace.config.seed, swapped=label.swapped)
            is_told = self._verdicts != "never" and self._has_seen_verdict(db, label)
            choices = {} if label.adjudicated else self._corrections(db).choices(item)
        return Task(
            item=text,
            is_labelled=label.value is not None,
            own=shown_label(label, text),
            said=verdict_on(self._workspace, criterion, label.content_key, text, label) if is_told else None,
            adjudicates=label.adjudicated,
            languages=choices,
        )

    def _given(self, db: Database, criterion: Criterion, content_keys: Iterable[int]) -> list[Label]:
        """This reviewer's labels and skips under the current rubric, the oldest first. Rulings are not among them."""
        return [
            each
            for each in labels.labels_on(db, criterion.name, content_keys)
            if each.reviewer == self.person.name
            and not each.adjudicated
            and criterion.accepts_version(each.version, each.language)
        ]

    def _corrections(self, db: Database) -> LanguageCorrections:
        return LanguageCorrections(db, self._workspace.config, stored_criteria(db).values(), self.person.name)

    def _own(self, db: Database, event: str) -> Label | None:
        label = labels.label_of_event(db, event)
        return label if label and label.reviewer == self.person.name else None

    def _has_seen_verdict(self, db: Database, label: Label) -> bool:
        return reveals.has_seen_verdict(db, label.criterion, label.content_key, label.reviewer)
