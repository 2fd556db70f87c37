"""The messages that the review form and its server exchange."""

from typing import Annotated

from pydantic import BeforeValidator, Field, StringConstraints

from calibration.core.config import Cause
from calibration.core.criteria import Criterion
from calibration.core.results import Record
from calibration.labelling.results import QueueProgress
from calibration.ratings.shown import Highlight, ItemText, ShownLabel, ShownVerdict

# A choice of language that makes no sense must not cost the label that it came with.
_ChosenLanguage = Annotated[str | None, BeforeValidator(lambda given: given if isinstance(given, str) else None)]


class Task(Record):
    """An item to rate. `own` comes with a correction, and `opinions` with a dispute.

    `is_labelled` says that labelling it moves no progress. `languages` are those that this reviewer may move it to,
    each with its direction.
    """

    item: ItemText
    is_labelled: bool
    said: ShownVerdict | None = None
    own: ShownLabel | None = None
    opinions: list[ShownLabel] = Field(default_factory=list)
    adjudicates: bool = False
    languages: dict[str, str] = Field(default_factory=dict)


class ReviewSetup(Record):
    """What the review form needs before its first item.

    `criteria` are those with something to rate. `project` keeps one project's unsent labels from another's.
    """

    project: str
    criteria: dict[str, Criterion]
    causes: dict[str, Cause]
    verdicts: str
    notices: list[str]


class Wanted(Record):
    """What a card asks for. It has `holding` in hand, and has dealt with `passed_over`."""

    criterion: str
    language: str | None = None
    skipped: bool = False
    holding: tuple[str, ...] = ()
    passed_over: tuple[str, ...] = ()


class Lease(Record):
    """The next items that are held for a reviewer.

    `progress` is for the reviewer's languages. `withheld` counts disputes that are for somebody else to settle.
    """

    version: str
    tasks: list[Task]
    progress: list[QueueProgress]
    own_skips: int = 0
    withheld: int = 0


class Submission(Record):
    """A label from the card, or with no `value` a skip. `event` makes sending it twice harmless.

    `language` and `context_language` are the reviewer's choices for the question and the passages, if they made any.
    """

    event: Annotated[str, StringConstraints(min_length=1, max_length=100)]
    criterion: str
    version: str
    item: str
    value: str | None
    swapped: bool = False
    causes: tuple[str, ...] = ()
    marks: tuple[Highlight, ...] = ()
    flags: tuple[str, ...] = ()
    note: str = ""
    seconds: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    adjudicates: bool = False
    judge_seen: str | None = None
    language: _ChosenLanguage = None
    context_language: _ChosenLanguage = None


class PastLabel(Record):
    """A label that the reviewer gave earlier, with its item."""

    item: ItemText
    own: ShownLabel
    created_at: str


class LabelHistory(Record):
    """One page of a reviewer's own labels, the newest first."""

    labels: list[PastLabel]
    has_more: bool
