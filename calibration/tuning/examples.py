"""The development labels as examples, with what reviewers said of each."""

from collections.abc import Iterator
from typing import NamedTuple

from calibration.agreement.study import Study
from calibration.causes.catalogue import all_causes
from calibration.core.criteria import NO_CLAIMS
from calibration.core.development import Fit
from calibration.core.identity import Content, seeded_hash
from calibration.core.records import Label
from calibration.ratings.showing import item_text, shown_label
from calibration.store import items
from calibration.store.workspace import Workspace

# Every prompt that is tried is paid for on all of them.
_MOST_EXAMPLES = 150


class Example(NamedTuple):
    """A labelled item. `said` is the label's class, and `remarks` has its causes, marks and note in words."""

    item: str
    content_key: int
    content: Content
    language: str
    value: str
    said: str
    remarks: str
    question: int


def development_examples(workspace: Workspace, study: Study, since: str, fit: Fit) -> list[Example]:
    """The labels that cannot vouch for the tuned judge: those that `fit` covers, and those from before `since`."""
    labels = [
        label
        for label in study.people.counted.values()
        if label.value != NO_CLAIMS and (fit.covers(label.question, label.stored_at) or (label.stored_at or "") < since)
    ]
    labels.sort(key=lambda label: seeded_hash(study.config.seed, "example", label.content_key))
    with workspace.store.reading() as db:
        found = items.items(db, (label.item for label in labels))
    examples = []
    for label in labels:
        if (item := found[label.item]).content:
            marks = [each.text for each in shown_label(label, item_text(item, study.criterion)).marks]
            value, remarks = label.value or "", " ".join(_remarks(label, marks, study))
            said = study.criterion.class_of(value)
            examples.append(
                Example(item.id, label.content_key, item.content, item.language, value, said, remarks, label.question)
            )
    return examples[:_MOST_EXAMPLES]


def _remarks(label: Label, marks: list[str], study: Study) -> Iterator[str]:
    causes = all_causes(study.config)
    for name in label.causes:
        yield f"Cause: {name}. {causes[name].description if name in causes else ''}".strip()
    for text in marks:
        yield f"The reviewer marked “{text}”."
    if label.note:
        yield f"The reviewer wrote “{label.note}”."
