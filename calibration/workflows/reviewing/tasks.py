"""What goes with an item onto the card."""

from calibration.analysis.verdicts import Daily, certified_call
from calibration.model.criteria import Criterion
from calibration.model.identity import lot
from calibration.model.languages import slice_of
from calibration.model.readings import score_reading
from calibration.model.records import Item, Label
from calibration.model.review import ItemText, JudgeSaid
from calibration.store import items, samples
from calibration.store.database import Database
from calibration.store.verdicts import verdicts
from calibration.workflows.showing import item_text, judge_said
from calibration.workspace import Workspace

ITEMS_AHEAD = 5


def shown_to(
    db: Database, reviewer: str, item: Item, criterion: Criterion, seed: int, *, swapped: bool | None = None
) -> ItemText:
    """People favour a side too, so a lot for each reviewer orders a pair, unless `swapped` does."""
    if swapped is None:
        swapped = lot(seed, "side", f"{item.id} {reviewer}") % 2 == 1
    text = item_text(item, criterion, swapped=swapped)
    retrieved, gold = items.passage_ids(db, item.id)
    if not text.contexts or len(retrieved) != len(text.contexts):
        return text
    numbers = tuple(number for number, each in enumerate(retrieved, 1) if each in gold)
    return text.model_copy(
        update={"gold": numbers, "gold_missed": tuple(each for each in gold if each not in retrieved)}
    )


def verdict_on(
    workspace: Workspace, criterion: Criterion, subject: int, shown: ItemText, label: Label | None = None
) -> JudgeSaid | None:
    """From the judge that the sample was drawn for, if it gave one. The caller has recorded who sees it."""
    with workspace.store.reading() as db:
        sampled_judge = samples.sampled_judge(db, criterion.name, subject)
    language = slice_of(shown.language, shown.context_language)
    for scoring in sorted(workspace.scorings(criterion.name), key=lambda each: each.judge.exact_name != sampled_judge):
        with workspace.store.reading() as db:
            calls = verdicts(db, scoring, [subject])
        if calls:
            reading = score_reading(scoring, criterion, workspace.config)
            call, verdict_class = certified_call(
                calls, language, Daily(scoring.judge, criterion, reading, workspace.config.seed)
            )
            return judge_said(call, verdict_class, shown, label, criterion)
    return None
