"""Items, labels and verdicts in the form that pages display."""

from typing import Annotated, Literal

from pydantic import Field

from calibration.core.results import Record

AnswerField = Literal["answer", "answer_b"]


class ShownTurn(Record):
    """One message before the item's question."""

    role: str
    content: str


class ItemText(Record):
    """All that a reviewer may see before labelling: nothing here comes from a judge, a run or a stratum.

    `swapped` says that a pair's answers stand against their stored order. Values and marks that travel with an
    item are in the order shown. `gold` numbers the passages that are gold ones, and `gold_missed` names the others.
    """

    id: str
    language: str
    direction: str
    context_language: str
    context_direction: str
    detected: bool
    history: tuple[ShownTurn, ...] = ()
    # The whole history is what is rated, and there is no question or answer.
    is_whole_conversation: bool = False
    question: str
    contexts: tuple[str, ...]
    answer: str | None
    answer_b: str | None
    swapped: bool
    reference: str | None
    gold: tuple[int, ...] = ()
    gold_missed: tuple[str, ...] = ()


class Span(Record):
    """A stretch of an answer, in code points."""

    field: AnswerField
    start: Annotated[int, Field(ge=0)]
    end: Annotated[int, Field(ge=0)]


class Highlight(Span):
    """A marked claim. One that a file only paraphrases has an empty span."""

    text: str


class ShownLabel(Record):
    """A label as a page shows it. `other_order` says that its words were written of a pair the other way round."""

    reviewer: str
    value: str | None
    causes: tuple[str, ...]
    marks: list[Highlight]
    flags: tuple[str, ...]
    note: str
    other_order: bool


class ShownVerdict(Record):
    """A judge's verdict. `agrees` is None where there is no label that it can be compared with."""

    judge: str
    exact_name: str
    verdict: str
    # The judge's own word, where that says more than pass or fail.
    word: str | None
    score: float | None
    reason: str | None
    error: str | None
    marks: list[Highlight]
    agrees: bool | None
    other_order: bool
