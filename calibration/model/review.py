"""What the app shows and sends back."""

from typing import Annotated

from pydantic import StringConstraints

from calibration.model.causes import Cause
from calibration.model.criteria import Criterion
from calibration.model.results import QueueProgress, Record


class ItemText(Record):
    """All that a reviewer may see before labelling: nothing here comes from a judge, a run or a stratum."""

    id: str
    language: str
    language_name: str
    direction: str
    context_language: str
    context_direction: str
    question: str
    contexts: tuple[str, ...]
    answer: str | None
    answer_b: str | None
    reference: str | None


class ReviewSetup(Record):
    """`criteria` are those with a queue. `project` keeps one project's unsent labels from another's."""

    project: str
    criteria: dict[str, Criterion]
    causes: dict[str, Cause]
    progress: list[QueueProgress]
    notices: list[str]


class Lease(Record):
    """`second_looks` are the items that count as labelled already, so labelling them moves no progress."""

    version: str
    items: list[ItemText]
    second_looks: list[str]
    progress: list[QueueProgress]
    own_skips: int


class Submission(Record):
    """A label from the card, or with no `value` a skip. `event` makes sending it twice harmless."""

    event: Annotated[str, StringConstraints(min_length=1, max_length=100)]
    reviewer: str
    criterion: str
    version: str
    item: str
    value: str | None
    causes: tuple[str, ...] = ()
    note: str = ""


class JudgeSaid(Record):
    """A judge's verdict beside a person's label. `agrees` is None where the two cannot be compared."""

    judge: str
    verdict: str
    score: float | None
    reason: str | None
    error: str | None
    agrees: bool | None


class Disagreement(Record):
    item: ItemText
    reviewer: str
    label: str
    causes: tuple[str, ...]
    note: str
    said: JudgeSaid


class CellDetail(Record):
    """What lies behind one row of the report. `disagreements` is one page of `total`."""

    causes: dict[str, int]
    disagreements: list[Disagreement]
    total: int
