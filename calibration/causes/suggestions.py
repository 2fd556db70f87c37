"""Suggests a cause for a saved label, from what the test set says. No verdict has a part in it."""

from collections.abc import Sequence

from calibration.core.criteria import FAIL, NO_CLAIMS, Criterion
from calibration.core.names import key_of
from calibration.core.records import Item, Label, Origin
from calibration.core.refusals import CATEGORY_COLUMNS, UNANSWERABLE, refusal_in
from calibration.core.results import Record
from calibration.stats.retrieval import gold_ranks

_NEAR_THE_TOP = 3
_OF_VALUE = {"unsupported": "ungrounded_claim", "contradicted": "contradiction"}
# The card translates these.
REASONS = {
    "unanswerable": "The test set says that this question has no answer.",
    "none_found": "None of the right passages was retrieved.",
    "some_missed": "Some of the right passages were not retrieved.",
    "far_down": "Other passages came before the right one.",
    "all_found": "The right passages were retrieved.",
}


class Suggestion(Record):
    """A cause that the test set points to, for a label that is saved already."""

    cause: str
    reason: str


def suggestion_for(
    label: Label, item: Item, origins: Sequence[Origin], criterion: Criterion, refusals: Sequence[str]
) -> Suggestion | None:
    """The cause that the test set points to for this label, if any. `origins` has the newest run first."""
    if label.value is None or label.adjudicated or item.content is None or item.content.answer_b is not None:
        return None
    fails = criterion.class_of(label.value) == FAIL
    # On faithfulness, the reviewer has just said whether it is a refusal.
    in_text = "answer" in criterion.shows and refusal_in(item.content.answer, refusals) == "whole"
    declines = label.value == NO_CLAIMS if NO_CLAIMS in criterion.values else in_text
    details = next((each.details for each in origins if each.details.get("gold_ids")), {})
    retrieved, gold = details.get("context_ids", None if item.content.contexts else []), details.get("gold_ids")
    if any(map(_is_unanswerable, origins[:1])):
        answers = "answer" in criterion.shows and item.content.answer.strip() and not declines
        found = ("should_abstain", "unanswerable") if answers else None
    elif isinstance(retrieved, list) and isinstance(gold, list):
        found = _from_ranks(gold_ranks(retrieved, gold), len(set(gold)), label, fails=fails, declines=declines)
    else:
        found = None
    if found is None or found[0] in label.causes:
        return None
    return Suggestion(cause=found[0], reason=REASONS[found[1]])


def _is_unanswerable(origin: Origin) -> bool:
    cells = origin.metadata.items()
    return any(key_of(name) in CATEGORY_COLUMNS and key_of(str(cell)) == UNANSWERABLE for name, cell in cells)


def _from_ranks(ranks: list[int], wanted: int, label: Label, *, fails: bool, declines: bool) -> tuple[str, str] | None:
    """The earliest stage that went wrong. With no right passage at all, even a faithful answer has a cause."""
    if not ranks:
        return "retrieval_miss", "none_found"
    if not (fails or declines):
        return None
    if label.criterion == "context_precision":
        return ("ranked_low", "far_down") if ranks[-1] > len(ranks) else None
    if len(ranks) < wanted:
        return "retrieval_miss", "some_missed"
    if ranks[0] > _NEAR_THE_TOP and label.criterion != "context_sufficiency":
        return "ranked_low", "far_down"
    cause = "wrong_abstention" if declines else _OF_VALUE.get(label.value or "")
    return (cause, "all_found") if cause else None
