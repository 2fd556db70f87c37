"""What `miyar causes` returns. A row whose `run` is None covers all runs together."""

from typing import Literal

from calibration.core.results import Estimate, Record, Result
from calibration.ratings.shown import ItemText, ShownLabel

# `other` is for a cause that a file names and nobody has declared.
FaultStage = Literal["retrieval", "generation", "data", "other"]
RetrievalMeasure = Literal["recall", "precision", "ndcg", "mrr", "context_precision"]


class Example(Record):
    """A labelled item that shows a cause."""

    item: str
    case: str
    language: str
    question: str | None


class FaultRow(Record):
    """Shares here, by stage and by cause are of the `covered` items: those that the labels were drawn from.

    An item is `faulty` if its label fails it or names a cause, and `unexplained` if it fails with none.
    """

    criterion: str
    run: str | None
    language: str
    items: int
    covered: int
    labels: int
    faulty: Estimate
    unexplained: Estimate
    unexplained_labels: int


class StageRow(Record):
    """The items with any cause of this stage. One item can be in several stages."""

    criterion: str
    run: str | None
    language: str
    stage: FaultStage
    labels: int
    share: Estimate


class CauseRow(StageRow):
    """The share of items that have one cause, with its remedy and examples."""

    cause: str
    description: str
    remedy: str
    examples: list[Example]


class JudgeErrorRow(Record):
    """How often reviewers gave one reason for a judge's errors.

    `share` is of the judge's errors, and `labels` of its labelled `errors`. With no `cause`, nobody said why.
    """

    criterion: str
    judge: str
    fingerprint: str
    language: str
    cause: str | None
    errors: int
    labels: int
    share: Estimate
    description: str
    remedy: str
    examples: list[Example]


class RetrievalRow(Record):
    """Means over the `n` cases that have gold passage ids."""

    run: str
    language: str
    k: int
    n: int
    recall: Estimate
    precision: Estimate
    ndcg: Estimate
    mrr: Estimate
    context_precision: Estimate


class AbstentionRow(Record):
    """How many cases there are of each kind, and the share of them that the system declines to answer."""

    run: str
    language: str
    unanswerable: int
    on_unanswerable: Estimate
    answerable: int
    on_answerable: Estimate


class Causes(Result):
    """What to fix first in the system under test, and in its judges.

    `runs` has the oldest first. Within a criterion, run and language, `causes` has the commonest first.
    """

    _main_rows = "causes"
    _main_columns = ("criterion", "run", "language", "cause", "share", "labels")
    runs: list[str]
    faults: list[FaultRow] = []
    stages: list[StageRow] = []
    causes: list[CauseRow] = []
    judge_errors: list[JudgeErrorRow] = []
    retrieval: list[RetrievalRow] = []
    abstention: list[AbstentionRow] = []


class LabelledItem(Record):
    """An example as a page shows it, with nothing of the judge."""

    item: ItemText
    label: ShownLabel
