"""The messages that the review form and its server exchange."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints

from calibration.core.config import Cause
from calibration.core.criteria import Criterion
from calibration.core.results import Record
from calibration.labelling.results import QueueProgress
from calibration.ratings.shown import Highlight, ItemText, ShownLabel, ShownVerdict

# A choice of language that makes no sense must not cost the label that it came with.
_ChosenLanguage = Annotated[str | None, BeforeValidator(lambda given: given if isinstance(given, str) else None)]


class Task(Record):
    """An item to rate. `own` comes with a correction, `own_skip` with a second try, and `opinions` with a dispute.

    `is_labelled` says that labelling it moves no progress. `languages` are those that this reviewer may move it to,
    each with its direction. `known_as` names an item that has no text.
    """

    item: ItemText
    is_labelled: bool
    said: ShownVerdict | None = None
    own: ShownLabel | None = None
    own_skip: ShownLabel | None = None
    opinions: list[ShownLabel] = Field(default_factory=list)
    adjudicates: bool = False
    practises: bool = False
    known_as: str | None = None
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
    practice: bool = False
    holding: tuple[str, ...] = ()
    passed_over: tuple[str, ...] = ()


class Waiting(Record):
    """The items of one criterion that a reviewer could be given now."""

    criterion: str
    languages: list[str]
    count: int

    @classmethod
    def listed(cls, by_criterion: Mapping[str, Mapping[str, int]]) -> list[Self]:
        """From each criterion's counts by language."""
        return [
            cls(criterion=name, languages=sorted(counts), count=sum(counts.values()))
            for name, counts in by_criterion.items()
            if counts
        ]


class PracticeScore(Record):
    """Practice so far. Each difference is the reviewer's value, the settled one and a count, the commonest first."""

    done: int
    same: int
    differences: list[tuple[str, str, int]]


class Attempt(Record):
    """A value given in practice, in the order shown."""

    criterion: str
    item: str
    value: str


# What a settled label rests on: a lead's ruling, reviewers who agree, or one reviewer.
Basis = Literal["ruling", "agreed", "single"]


class Feedback(Record):
    """The answer to an attempt. It has no `settled` label if the item has lost that since it was handed out."""

    settled: ShownLabel | None = None
    basis: Basis | None = None
    is_same: bool = False
    score: PracticeScore


class Lease(Record):
    """The next items that are held for a reviewer.

    `progress` is for the reviewer's languages. `withheld` counts disputes that are for somebody else to settle.
    `labelled` are the items in hand that the reviewer has labelled in another tab. With no tasks, `waiting` has the
    work in other criteria and languages.
    """

    version: str
    tasks: list[Task]
    progress: list[QueueProgress]
    own_skips: int = 0
    withheld: int = 0
    labelled: list[str] = Field(default_factory=list)
    waiting: list[Waiting] = Field(default_factory=list)
    practice: PracticeScore | None = None


class Submission(Record):
    """A label from the card, or with no `value` a skip. `event` makes sending it twice harmless.

    `language` and `context_language` are the reviewer's choices for the question and the passages, if they made any.
    `is_first` says that the card knew of no earlier label of theirs on the item.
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
    is_first: bool = False
    judge_seen: str | None = None
    language: _ChosenLanguage = None
    context_language: _ChosenLanguage = None


class Receipt(Record):
    """A repeat is not stored: the reviewer's first label stands, and the card keeps this one as an unsaved change."""

    is_repeat: bool = False


class PastLabel(Record):
    """A label that the reviewer gave earlier, with its item."""

    item: ItemText
    own: ShownLabel
    created_at: str


class LabelHistory(Record):
    """One page of a reviewer's own labels, the newest first."""

    labels: list[PastLabel]
    has_more: bool
