"""Picks out the items of runs whose retrieval, or whose abstention, can be measured."""

import json

import pandas as pd

from calibration.analysis.attributes import Attributes
from calibration.analysis.run_measures import is_unanswerable
from calibration.model.errors import MiyarError
from calibration.model.refusals import REFUSAL_COLUMNS, UNANSWERABLE
from calibration.model.wording import counted
from calibration.store import run_contents, runs
from calibration.workspace import Workspace

_DEEPEST = 10_000


def check_depth(k: int | None) -> None:
    if k is not None and not (isinstance(k, int) and 1 <= k <= _DEEPEST):
        raise MiyarError(f"--k is {k!r}. Give the number of passages to look at, from 1 to {_DEEPEST:,}.")


def with_passage_ids(workspace: Workspace, placed: pd.DataFrame) -> pd.DataFrame:
    """`run_items` with `context_ids` and `gold_ids`, each a list or None."""
    with workspace.store.reading() as db:
        stored = runs.details(db, placed["run"].unique().tolist())
    if not stored:
        return placed.assign(context_ids=None, gold_ids=None)
    keys = zip(placed["run"].tolist(), placed["item"].tolist(), strict=True)
    details: list[dict[str, object]] = [json.loads(stored[key]) if key in stored else {} for key in keys]
    columns = {name: [each.get(name) for each in details] for name in ("context_ids", "gold_ids")}
    return placed.join(pd.DataFrame(columns, index=placed.index, dtype=object))


def ranked_items(workspace: Workspace, placed: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The items that have gold ids and a ranking, and warnings. Retrieving nothing is a ranking, and the worst."""
    items = with_passage_ids(workspace, placed)
    names_passages = items["context_ids"].notna()
    has_gold = items["gold_ids"].map(bool).astype(bool)
    if not has_gold.any():
        return items[has_gold], []
    with workspace.store.reading() as db:
        found_nothing = items["item"].isin(run_contents.with_no_passages(db))
    is_ranked = names_passages | (found_nothing & items["run"].isin(items["run"][names_passages].unique()))
    ranked = items[has_gold & is_ranked]
    unranked = int((has_gold & ~is_ranked).sum())
    warning = f"Retrieval leaves out {counted(unranked, 'item')} with gold_ids and no context_ids."
    return ranked.assign(context_ids=ranked["context_ids"].map(lambda ids: ids or [])), [warning] if unranked else []


def answered_items(workspace: Workspace, placed: pd.DataFrame) -> pd.DataFrame:
    """The items of which it is known whether the system answered, with `abstains` and `unanswerable`.

    An empty answer abstains, unless its whole run has none: that one only tests retrieval.
    """
    has_text = placed["has_answer"]
    is_known = has_text & placed["run"].isin(placed["run"][has_text & (placed["refusal"] != "empty")].unique())
    attributes = Attributes(placed)
    for column in REFUSAL_COLUMNS:
        for is_stated in attributes.groups(column).values():
            is_known |= is_stated
    return placed.assign(abstains=placed["refusal"] != "", **{UNANSWERABLE: is_unanswerable(placed)})[is_known]
