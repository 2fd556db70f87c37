"""A project's items, labels and verdicts as DataFrames, which share the column `item`."""

import pandas as pd

from calibration.core.score_mapping import score_mapping
from calibration.ratings.item_cells import ITEM_COLUMNS, item_cells
from calibration.ratings.labels import are_replaced
from calibration.ratings.verdicts import VerdictRule, class_of_call
from calibration.store import items, labels
from calibration.store.verdicts import verdicts
from calibration.store.workspace import Workspace

_OF_LABEL = (
    "item",
    "criterion",
    "language",
    "reviewer",
    "value",
    "causes",
    "note",
    "blind",
    "adjudicated",
    "created_at",
)
_OF_VERDICT = ("item", "criterion", "run", "value", "score", "reason", "error", "repeat", "swapped", "reversed")


def item_frame(workspace: Workspace) -> pd.DataFrame:
    notice = " ".join(workspace.notices())
    with workspace.store.reading() as db:
        found, origins = items.items(db), items.origins(db)
        own_ids = {(each.run, each.item): each.own_id for each in items.aliases(db, items.runs(db))}
    rows = (
        item_cells(found[each.item], own_ids.get((each.run, each.item)), each.run, each.case, notice)
        | {"item": each.item, "id": own_ids.get((each.run, each.item))}
        for each in origins
    )
    return pd.DataFrame(rows, columns=list(ITEM_COLUMNS))


def label_frame(workspace: Workspace) -> pd.DataFrame:
    rows = []
    for criterion in workspace.criteria():
        with workspace.store.reading() as db:
            stored = labels.labels(db, criterion)
        last = (each for each, is_replaced in zip(stored, are_replaced(stored), strict=True) if not is_replaced)
        rows += [[getattr(each, name) for name in _OF_LABEL] for each in last if each.value]
    return pd.DataFrame(rows, columns=list(_OF_LABEL))


def verdict_frame(workspace: Workspace) -> pd.DataFrame:
    rows, criteria = [], workspace.criteria()
    for scoring in workspace.scorings():
        judge, criterion = scoring.judge, criteria[scoring.criterion]
        rule = VerdictRule(judge, criterion, score_mapping(scoring, criterion, workspace.config), workspace.config.seed)
        with workspace.store.reading() as db:
            calls = verdicts(db, scoring)
            languages = items.item_languages(db, (each.item for each in calls))
        for call in calls:
            language = languages[call.item]
            verdict = class_of_call(call.value, call.score, language, rule)
            rows.append(
                [*(getattr(call, name) for name in _OF_VERDICT), language, judge.name, judge.fingerprint, verdict]
            )
    return pd.DataFrame(rows, columns=[*_OF_VERDICT, "language", "judge", "fingerprint", "verdict"])
