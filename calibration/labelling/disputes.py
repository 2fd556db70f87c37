"""Hands out the items on which people differ, with their labels and nothing of the judge."""

from collections import Counter
from dataclasses import replace

from calibration.causes.examples import label_without_verdict
from calibration.core.config import Config
from calibration.core.identity import seeded_hash
from calibration.core.records import Label
from calibration.labelling import leases, reveals
from calibration.labelling.messages import Lease, Task, Wanted
from calibration.labelling.results import QueueProgress, Teammate
from calibration.labelling.tasks import ITEMS_AHEAD, shown_to
from calibration.ratings.labels import disputed_labels
from calibration.ratings.shown import ItemText, ShownLabel
from calibration.store import items
from calibration.store.pools import held_content_keys
from calibration.store.workspace import Workspace


def lease(workspace: Workspace, person: Teammate, wanted: Wanted) -> Lease:
    """Someone who has seen an item's verdict is not given it: they could only confirm what they saw."""
    criterion, config = workspace.criterion(wanted.criterion), workspace.config
    disputed = disputed_labels(workspace, criterion)
    with workspace.store.writing() as db:
        found = items.items(db, (sides[0].item for sides in disputed.values()))
        own = {
            content_key: item
            for content_key, sides in disputed.items()
            if (item := found[sides[0].item]).content
            and person.reads(item.language)
            and not (
                config.policy.blind_only and reveals.has_seen_verdict(db, criterion.name, content_key, person.name)
            )
        }
        leases.release(db, person.name)
        held = held_content_keys(db, criterion.name)
        free = [
            content_key
            for content_key, item in own.items()
            if content_key not in held
            and wanted.language in (None, item.language)
            and item.id not in wanted.passed_over
        ]
        free.sort(
            key=lambda content_key: (
                own[content_key].id not in wanted.holding,
                seeded_hash(config.seed, "dispute", content_key),
            )
        )
        texts = {each: shown_to(db, person.name, own[each], criterion, config.seed) for each in free[:ITEMS_AHEAD]}
        leases.hold(db, criterion.name, texts, person.name)
    sizes = Counter(item.language for item in own.values())
    return Lease(
        version=criterion.version,
        tasks=[
            Task(
                item=text, is_labelled=False, opinions=_opinions(disputed[content_key], text, config), adjudicates=True
            )
            for content_key, text in texts.items()
        ],
        progress=[
            QueueProgress(criterion=criterion.name, language=language, size=size, done=0, skipped=0, second_wanted=0)
            for language, size in sorted(sizes.items())
        ],
        withheld=len(disputed) - len(own),
    )


def _opinions(sides: list[Label], shown: ItemText, config: Config) -> list[ShownLabel]:
    """A value that was changed tends to be the verdict's. Neither the order nor a remark may say which came later."""
    said = Counter(each.reviewer for each in sides)
    sides = [
        replace(each, note="", causes=(), claims=(), flags=()) if said[each.reviewer] > 1 else each for each in sides
    ]
    ordered = sorted(
        sides, key=lambda each: seeded_hash(config.seed, "opinion", f"{each.content_key} {each.reviewer} {each.value}")
    )
    return [label_without_verdict(each, shown, config) for each in ordered]
