"""What the review form is given: its setup, and each item with its verdict."""

from calibration.causes.catalogue import all_causes
from calibration.core.criteria import Criterion
from calibration.core.identity import seeded_hash
from calibration.core.languages import slice_of
from calibration.core.records import Item, Label
from calibration.core.score_mapping import score_mapping
from calibration.labelling import routed
from calibration.labelling.messages import ReviewSetup
from calibration.ratings.labels import disputed_labels
from calibration.ratings.showing import item_text, shown_verdict
from calibration.ratings.shown import ItemText, ShownVerdict
from calibration.ratings.verdicts import VerdictRule, daily_verdict
from calibration.store import items, pools
from calibration.store import project as store_project
from calibration.store.database import Database
from calibration.store.project import project_id
from calibration.store.verdicts import verdicts
from calibration.store.workspace import Workspace

ITEMS_AHEAD = 5


def shown_to(
    db: Database, reviewer: str, item: Item, criterion: Criterion, seed: int, *, swapped: bool | None = None
) -> ItemText:
    """People favour a side too, so a seeded hash for each reviewer orders a pair, unless `swapped` does."""
    if swapped is None:
        swapped = seeded_hash(seed, "side", f"{item.id} {reviewer}") % 2 == 1
    text = item_text(item, criterion, swapped=swapped)
    retrieved, gold = items.passage_ids(db, item.id)
    if not text.contexts or len(retrieved) != len(text.contexts):
        return text
    numbers = tuple(number for number, each in enumerate(retrieved, 1) if each in gold)
    return text.model_copy(
        update={"gold": numbers, "gold_missed": tuple(each for each in gold if each not in retrieved)}
    )


def verdict_on(
    workspace: Workspace, criterion: Criterion, content_key: int, shown: ItemText, label: Label | None = None
) -> ShownVerdict | None:
    """The verdict to show on an item, from the judge that it was sampled for. The caller records who sees it."""
    with workspace.store.reading() as db:
        sampled_judge = pools.sampled_judge(db, criterion.name, content_key)
    language = slice_of(shown.language, shown.context_language)
    for scoring in sorted(workspace.scorings(criterion.name), key=lambda each: each.judge.exact_name != sampled_judge):
        with workspace.store.reading() as db:
            calls = verdicts(db, scoring, [content_key])
        if calls:
            mapping = score_mapping(scoring, criterion, workspace.config)
            call, verdict_class = daily_verdict(
                calls, language, VerdictRule(scoring.judge, criterion, mapping, workspace.config.seed)
            )
            return shown_verdict(call, verdict_class, shown, label, criterion)
    return None


def review_setup(workspace: Workspace, *, disputes: bool = False) -> ReviewSetup:
    """The criteria that have a queue or, with `disputes`, those that have a dispute."""
    criteria = workspace.criteria()
    with workspace.store.reading() as db:
        queued = {name for name in criteria if pools.pools(db, name) or routed.has_any(db, name)}
        project, notices = project_id(db), store_project.notices(db)
    if disputes:
        disputed = {name: each for name, each in criteria.items() if disputed_labels(workspace, each)}
        criteria = disputed or criteria
    else:
        criteria = {name: each for name, each in criteria.items() if name in queued}
    config = workspace.config
    return ReviewSetup(
        project=project, criteria=criteria, causes=all_causes(config), verdicts=config.review.verdicts, notices=notices
    )
