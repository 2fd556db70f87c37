"""What one visitor has under way on the Import page: a preview, its storing, a draw or a withdrawal."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import uuid4

from annotator.views.import_choices import Questions
from annotator.views.import_form import Form
from annotator.views.jobs import Job
from calibration import Project
from calibration.core.config import CONFIG_FILE
from calibration.core.progress import OnProgress
from calibration.formats.options import Flags
from calibration.formats.peeking import ColumnSample, sample_columns
from calibration.importing.questions import UnclearValuesError
from calibration.importing.results import ImportResult, PastImport, Withdrawal
from calibration.labelling.results import SampleResult


class Draft:
    """The preview and the storing share one form, so what is stored is what was shown."""

    def __init__(self, project: Project, form: Form, basis: object, columns: Sequence[ColumnSample]) -> None:
        self.columns: Sequence[ColumnSample] = columns

        def look(on_progress: OnProgress) -> ImportResult:
            self.columns = self.columns or _sampled(project, form)
            return read(on_progress, dry_run=True)

        def read(on_progress: OnProgress, *, dry_run: bool) -> ImportResult:
            options = form.options()
            return project.import_(
                *form.uploads,
                run=form.run,
                dry_run=dry_run,
                untuned=form.untuned,
                as_is=form.as_is,
                on_progress=on_progress,
                **options,
            )

        self.basis, self.key = basis, uuid4().hex
        self.preview = Job(look).start()
        self.storing = Job(lambda on_progress: read(on_progress, dry_run=False))


def _sampled(project: Project, form: Form) -> list[ColumnSample]:
    flags = Flags.checked(encoding=form.plain_options["encoding"], sheets=form.plain_options["sheets"])
    config, found = project.workspace.config, dict[str, ColumnSample]()
    for upload in form.uploads:
        # An abandoned preview may still be reading the upload itself.
        copy = io.BytesIO(upload.getvalue())
        copy.name = upload.name
        for column in sample_columns(copy, flags, config):
            found.setdefault(column.header, column)
    return list(found.values())


@dataclass
class ImportState:
    """`storing` is under way, and `stored` has ended, well or badly."""

    form_number: int = 0
    # What the questions are about: the uploads, and the options that say how to open them.
    opened: object = None
    questions: Questions = field(default_factory=Questions)
    draft: Draft | None = None
    storing: Job[ImportResult] | None = None
    stored: Job[ImportResult] | None = None
    withdrawal: Job[Withdrawal] | None = None
    drawing: Job[SampleResult] | None = None

    def follow_uploads(self, form: Form) -> None:
        opened = [each.file_id for each in form.uploads], form.plain_options["encoding"], form.plain_options["sheets"]
        if opened != self.opened:
            self.opened, self.questions = opened, Questions()

    def ask_what_is_open(self) -> bool:
        """Add the questions that the finished preview raises, and say if there are any. Answered ones stay."""
        if not self.draft or not self.draft.preview.future.done():
            return False
        before, error = self.questions, self.draft.preview.future.exception()
        words = dict.fromkeys(error.words, error.choices) if isinstance(error, UnclearValuesError) else {}
        if error is None:
            result = self.draft.preview.future.result()
            is_unclear = not result.verdicts and not result.labels
        else:
            is_unclear = not words
        self.questions = Questions(
            self.draft.columns, {**before.words, **words}, before.are_columns_unclear or is_unclear
        )
        return self.questions != before

    def follow_form(self, project: Project, form: Form, imports: list[PastImport]) -> None:
        """Reads the files again only if the preview could differ. Reviewers' labels come too often to count."""
        files = [each.file_id for each in form.uploads]
        settings_saved_at = (project.folder / CONFIG_FILE).stat().st_mtime_ns
        basis = (
            files,
            form.run,
            form.untuned,
            form.as_is,
            form.plain_options,
            form.map_lines,
            form.value_lines,
            form.chosen,
            imports,
            settings_saved_at,
        )
        if self.storing or (self.draft and self.draft.basis == basis):
            return
        if self.draft:
            self.draft.preview.abandon()
        if self.draft or (files and self.stored and not self.stored.future.exception()):
            self.stored = None
        self.draft = Draft(project, form, basis, self.questions.columns) if files else None

    def store(self, draft: Draft) -> None:
        self.storing, self.stored, self.withdrawal, self.drawing = draft.storing.start(), None, None, None

    def note_if_stored(self) -> None:
        """After a failure the form stays filled in, for another try."""
        job = self.storing
        if job and job.future.done():
            self.form_number += job.future.exception() is None
            self.draft, self.storing, self.stored = None, None, job

    def draw(self, project: Project, fraction: float | None, criterion: str, judge: str | None) -> None:
        self.stored = None
        self.drawing = Job(lambda _: project.sample(fraction, criterion=criterion, judge=judge)).start()

    def withdraw(self, project: Project, number: int, *, labels: bool) -> None:
        self.stored, self.drawing = None, None
        self.withdrawal = Job(lambda _: project.withdraw(number, labels=labels)).start()
