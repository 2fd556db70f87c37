"""The reviewer's side of a project. This module is what keeps a label blind."""

from collections.abc import Collection

from calibration.analysis.verdicts import certified, verdict_classes
from calibration.model.errors import MiyarError, quoted
from calibration.model.names import visible
from calibration.model.readings import score_reading
from calibration.model.records import Label, timestamp
from calibration.model.review import JudgeSaid, Lease, ReviewSetup, Submission
from calibration.store import items, labels, queue, samples, settings
from calibration.store.verdicts import verdict_frame, verdicts
from calibration.workflows.showing import item_text, judge_said
from calibration.workflows.workspace import Workspace

ITEMS_AHEAD = 5
LONGEST_NAME = 80


def reviewer_name(typed: str) -> str:
    name = " ".join(visible(typed).split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise MiyarError(f"A reviewer's name has 1 to {LONGEST_NAME} characters.")
    return name


class ReviewDesk:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._store = workspace.store

    def project_id(self) -> str:
        with self._store.reading() as db:
            return settings.project_id(db)

    def setup(self) -> ReviewSetup:
        criteria = self._workspace.criteria()
        with self._store.reading() as db:
            progress = [each for criterion in criteria.values() for each in queue.progress(db, criterion)]
            return ReviewSetup(
                project=settings.project_id(db),
                criteria={each.criterion: criteria[each.criterion] for each in progress},
                causes=self._workspace.config.all_causes,
                progress=progress,
                notices=settings.notices(db),
            )

    def lease(
        self,
        reviewer: str,
        criterion_name: str,
        *,
        language: str | None = None,
        skipped: bool = False,
        passed_over: Collection[str] = (),
    ) -> Lease:
        """Hold the reviewer's next items for them, so that nobody else is given the same ones."""
        reviewer, criterion = reviewer_name(reviewer), self._workspace.criterion(criterion_name)
        with self._store.writing() as db:
            held = queue.lease(
                db,
                criterion,
                reviewer,
                count=ITEMS_AHEAD,
                language=language,
                skipped=skipped,
                passed_over=passed_over,
            )
            found = items.items(db, held)
            return Lease(
                version=criterion.version,
                items=[item_text(found[item_id], criterion) for item_id in held],
                second_looks=[item_id for item_id, is_labelled in held.items() if is_labelled],
                progress=queue.progress(db, criterion),
                own_skips=queue.own_skips(db, criterion, reviewer, language),
            )

    def release(self, reviewer: str) -> None:
        with self._store.writing() as db:
            queue.release(db, reviewer_name(reviewer))

    def save(self, submission: Submission) -> None:
        """Once this returns, the label is on disk."""
        reviewer, criterion = (
            reviewer_name(submission.reviewer),
            self._workspace.criterion(submission.criterion),
        )
        if submission.value not in (None, *criterion.values):
            raise MiyarError(f"{quoted(submission.value)} is not a value of {criterion.name}. Reload the page.")
        with self._store.writing() as db:
            item = items.items(db, [submission.item]).get(submission.item)
            if item is None:
                raise MiyarError(f"The item {quoted(submission.item)} is not in this project.")
            subject = item.subject(criterion.shows)
            label = Label(
                criterion.name,
                submission.version,
                item.id,
                subject,
                reviewer,
                submission.value,
                causes=tuple(dict.fromkeys(submission.causes)),
                note=submission.note.strip(),
                blind=not queue.has_seen_verdict(db, criterion.name, subject, reviewer),
                drawn="queue" if queue.is_queued(db, criterion.name, subject) else "picked",
                created_at=timestamp(),
            )
            labels.add_label(db, submission.event, label)
            settings.remember_criteria(db, [criterion])

    def undo(self, event: str) -> None:
        """Take back a slip. Once its reviewer has seen the verdict, a label stands."""
        with self._store.writing() as db:
            label = labels.label_of_event(db, event)
            if label and not queue.has_seen_verdict(db, label.criterion, label.subject, label.reviewer):
                labels.retract(db, event)

    def reveal(self, event: str) -> JudgeSaid | None:
        """The verdict on a saved label's item, from the judge that the sample was drawn for if it gave one."""
        with self._store.writing() as db:
            label = labels.label_of_event(db, event)
            if label is None or label.value is None:
                raise MiyarError("A verdict is shown only after its item has been labelled.")
            queue.record_reveal(db, label)
            sampled_judge = samples.sampled_judge(db, label.criterion, label.subject)
        config, criterion = self._workspace.config, self._workspace.criterion(label.criterion)
        scorings = self._workspace.scorings(criterion.name)
        for scoring in sorted(scorings, key=lambda each: each.judge.exact_name != sampled_judge):
            with self._store.reading() as db:
                calls = {each.key: each for each in verdicts(db, scoring, [label.subject])}
                if not calls:
                    continue
                frame = verdict_frame(db, scoring, label.subject)
            chosen = certified(frame, config.seed)
            reading = score_reading(scoring, criterion, config)
            verdict_class = verdict_classes(chosen, criterion, reading).iloc[0]
            return judge_said(calls[chosen["key"].iloc[0]], verdict_class, label, criterion)
        return None
