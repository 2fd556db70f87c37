"""What an import found, and the list of a project's imports."""

from calibration.certification.results import Outlook
from calibration.core.results import Record, Result
from calibration.formats.reading import FileSummary
from calibration.store.batches import ImportContents


class MetricSummary(Record):
    """How many of a metric's verdicts have a score, and their mean."""

    scored: int
    unscored: int
    mean: float | None


class JudgeSummary(MetricSummary):
    """One judge in the files, and how its numbers are read. `threshold` is None if it gives none."""

    judge: str
    criterion: str
    model: str | None
    fingerprint: str
    scale: str
    threshold: float | None
    lower_is_better: bool


class LabelAgreement(Record):
    """A judge's verdicts beside people's labels, where this import brought one or the other. It has no weights."""

    criterion: str
    judge: str
    labels: int
    agree: int
    kappa: float | None


class ImportResult(Result):
    """Counts of what the files hold. The `new_` counts are what the project did not have.

    `id` is the import's number, and None after a dry run. `detected` counts items whose language was detected.
    `differing_verdicts` say something else than a stored verdict of their judge on the same item and run.
    """

    _main_rows = "judges"
    id: int | None
    items: int
    new_items: int
    verdicts: int
    new_verdicts: int
    labels: int
    new_labels: int
    languages: dict[str, int]
    detected: int
    metrics: dict[str, MetricSummary]
    judges: list[JudgeSummary]
    criteria: list[str]
    files: list[FileSummary]
    differing_verdicts: int = 0
    agreement: list[LabelAgreement] = []
    outlook: list[Outlook] = []


class PastImport(ImportContents):
    """One import, with the number that `miyar withdraw` takes."""

    id: int
    created_at: str
    withdrawn: bool
    labels_withdrawn: bool


class Imports(Result):
    """The project's imports, the oldest first."""

    _main_rows = "imports"
    imports: list[PastImport]


class Withdrawal(Result):
    """What no longer counts, of the import `id` or of a `reviewer`. With `restored`, their labels that count again.

    Whatever another import brought too is not among it.
    """

    id: int | None
    reviewer: str | None = None
    restored: bool = False
    items: int
    verdicts: int
    labels: int
