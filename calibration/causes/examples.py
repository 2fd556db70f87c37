"""Labelled examples of a cause, shown without giving the verdict away."""

from dataclasses import replace

from calibration.causes.catalogue import judge_causes
from calibration.causes.results import CauseRow, LabelledItem
from calibration.core.config import Config
from calibration.core.identity import Content
from calibration.core.records import Label
from calibration.ratings.labels import counted_labels
from calibration.ratings.showing import item_text, shown_label
from calibration.ratings.shown import ItemText, ShownLabel
from calibration.store import items, labels
from calibration.store.workspace import Workspace


def label_without_verdict(label: Label, shown: ItemText, config: Config) -> ShownLabel:
    """For someone who may yet rate the item blind. A note written with the verdict in sight may well quote it."""
    note = "" if label.blind is False and config.policy.blind_only else label.note
    causes = tuple(cause for cause in label.causes if cause not in judge_causes(config))
    return shown_label(replace(label, note=note, causes=causes), shown)


def cause_examples(workspace: Workspace, row: CauseRow) -> list[LabelledItem]:
    """A cause's example items. Verdicts and disputed items are left out, so that the reader stays blind."""
    criterion = workspace.criterion(row.criterion)
    with workspace.store.reading() as db:
        found = items.items(db, (each.item for each in row.examples))
        content_keys = {item.id: item.content_key(criterion.shows) for item in found.values()}
        people = counted_labels(labels.labels(db, criterion.name), criterion, workspace.config)
    shown = []
    for example in row.examples:
        content_key = content_keys.get(example.item)
        if content_key in people.counted and content_key not in people.disputed:
            item = found[example.item]
            if item.content is None:
                item = replace(item, content=Content(question=f"{example.case} (no text was imported)"))
            text = item_text(item, criterion)
            label = label_without_verdict(people.counted[content_key], text, workspace.config)
            shown.append(LabelledItem(item=text, label=label))
    return shown
