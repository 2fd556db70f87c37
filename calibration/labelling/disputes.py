"""Hands out the items on which people differ, with their labels and nothing of the judge."""

from collections import Counter
from dataclasses import replace

from calibration.causes.examples import label_without_verdict
from calibration.core.config import Config
from calibration.core.criteria import Criterion
from calibration.core.identity import seeded_hash
from calibration.core.records import DEFAULT_RUN, Item, Label
from calibration.labelling import leases, reveals
from calibration.labelling.messages import Lease, Task, Waiting, Wanted
from calibration.labelling.results import QueueProgress, Teammate
from calibration.labelling.tasks import ITEMS_AHEAD, shown_to
from calibration.ratings.labels import disputed_labels
from calibration.ratings.showing import shown_label
from calibration.ratings.shown import ItemText, ShownLabel
from calibration.store import items, labels
from calibration.store.database import Database
from calibration.store.pools import held_content_keys
from calibration.store.workspace import Workspace


def lease(workspace: Workspace, person: Teammate, wanted: Wanted) -> Lease:
    criterion, config = workspace.criterion(wanted.criterion), workspace.config
    disputed = disputed_labels(workspace, criterion)
    with workspace.store.writing() as db:
        own = _open_to(db, person, criterion, disputed, config)
        leases.release(db, person.name)
        held = held_content_keys(db, criterion.name)
        skips = {
            (each.content_key, each.reviewer): each
            for each in labels.labels_on(db, criterion.name, own)
            if each.adjudicated and each.value is None
        }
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
                (content_key, person.name) in skips,
                seeded_hash(config.seed, "dispute", content_key),
            )
        )
        tasks = []
        for content_key in free[:ITEMS_AHEAD]:
            item = own[content_key]
            text = shown_to(db, person.name, item, criterion, config.seed)
            passed = {name: each for (key, name), each in skips.items() if key == content_key}
            own_skip = passed.pop(person.name, None)
            reasons = [label_without_verdict(each, text, config) for each in passed.values()]
            tasks.append(
                Task(
                    item=text,
                    is_labelled=False,
                    opinions=[*_opinions(disputed[content_key], text, config), *reasons],
                    own_skip=shown_label(own_skip, text) if own_skip else None,
                    adjudicates=True,
                    known_as=None if item.content else _own_id(db, item),
                )
            )
        leases.hold(db, criterion.name, free[:ITEMS_AHEAD], person.name)
    sizes = Counter(item.language for item in own.values())
    return Lease(
        version=criterion.version,
        tasks=tasks,
        progress=[
            QueueProgress(criterion=criterion.name, language=language, size=size, done=0, skipped=0, second_wanted=0)
            for language, size in sorted(sizes.items())
        ],
        withheld=len(disputed) - len(own),
        waiting=[] if tasks else _waiting(workspace, person, wanted),
    )


def _open_to(
    db: Database, person: Teammate, criterion: Criterion, disputed: dict[int, list[Label]], config: Config
) -> dict[int, Item]:
    """Someone who has seen an item's verdict is not given it: they could only confirm what they saw."""
    found = items.items(db, (sides[0].item for sides in disputed.values()))
    return {
        content_key: item
        for content_key, sides in disputed.items()
        if person.reads((item := found[sides[0].item]).language)
        and not (config.policy.blind_only and reveals.has_seen_verdict(db, criterion.name, content_key, person.name))
    }


def _waiting(workspace: Workspace, person: Teammate, wanted: Wanted) -> list[Waiting]:
    counts = {}
    for name, criterion in workspace.criteria().items():
        disputed = disputed_labels(workspace, criterion)
        with workspace.store.reading() as db:
            own, held = _open_to(db, person, criterion, disputed, workspace.config), held_content_keys(db, name)
        passed_over = wanted.passed_over if name == wanted.criterion else ()
        counts[name] = Counter(
            item.language for key, item in own.items() if key not in held and item.id not in passed_over
        )
    return Waiting.listed(counts)


def _own_id(db: Database, item: Item) -> str:
    """The id that the user's file gave it, by which a lead can look it up."""
    run, own_id = db.execute("SELECT run, own_id FROM aliases WHERE item = ?", [item.id]).fetchone() or (
        DEFAULT_RUN,
        item.id,
    )
    return str(own_id) if run == DEFAULT_RUN else f"{own_id} ({run})"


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
