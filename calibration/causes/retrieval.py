"""Measures that need no judge and no label: retrieval quality, and how often the system abstains."""

import json
from collections.abc import Iterator
from typing import get_args

import pandas as pd

from calibration.causes.results import AbstentionRow, RetrievalMeasure, RetrievalRow
from calibration.causes.shares import as_estimate, by_language
from calibration.core.errors import MiyarError
from calibration.core.refusals import CATEGORY_COLUMNS, REFUSAL_COLUMNS, UNANSWERABLE
from calibration.core.results import Estimate
from calibration.core.wording import counted
from calibration.ratings.attributes import Attributes
from calibration.stats.means import unit_mean
from calibration.stats.retrieval import ranking_scores
from calibration.store import runs
from calibration.store.items import with_no_passages
from calibration.store.workspace import Workspace

_DEEPEST = 10_000


def is_unanswerable(items: pd.DataFrame) -> "pd.Series[bool]":
    attributes = Attributes(items)
    marks = [attributes.having(column, UNANSWERABLE) for column in CATEGORY_COLUMNS]
    return pd.concat(marks, axis="columns").any(axis="columns")


def with_ranking_scores(ranked: pd.DataFrame, k: int) -> pd.DataFrame:
    """Add a column for each retrieval measure at `k`, from each item's `context_ids` and `gold_ids`."""
    lists = zip(ranked["context_ids"].tolist(), ranked["gold_ids"].tolist(), strict=True)
    scores = [ranking_scores(retrieved, gold, k=k) for retrieved, gold in lists]
    return ranked.join(pd.DataFrame(scores, index=ranked.index, columns=list(get_args(RetrievalMeasure)), dtype=float))


def usual_depth(ranked: pd.DataFrame) -> int:
    """The most passages that any of these runs commonly retrieves. One k keeps the runs comparable."""
    lengths = ranked["context_ids"].map(len)
    return max((int(own.mode().max()) for _, own in lengths[lengths > 0].groupby(ranked["run"])), default=1)


def _case_mean(items: pd.DataFrame, column: str) -> tuple[int, Estimate]:
    """A question that was asked several times counts once."""
    values = items.groupby(["language", "case"])[column].mean().to_numpy(dtype=float)
    return len(values), as_estimate(unit_mean(values)) if len(values) else Estimate()


def retrieval_rows(run: str, scored: pd.DataFrame, k: int) -> Iterator[RetrievalRow]:
    for language, own in by_language(scored):
        found = {measure: _case_mean(own, measure) for measure in get_args(RetrievalMeasure)}
        estimates = {measure: estimate for measure, (_, estimate) in found.items()}
        yield RetrievalRow(run=run, language=language, k=k, n=found["recall"][0], **estimates)


def abstention_rows(run: str, answered: pd.DataFrame) -> Iterator[AbstentionRow]:
    for language, own in by_language(answered):
        unanswerable, rightly = _case_mean(own[own[UNANSWERABLE]], "abstains")
        answerable, wrongly = _case_mean(own[~own[UNANSWERABLE]], "abstains")
        yield AbstentionRow(
            run=run,
            language=language,
            unanswerable=unanswerable,
            on_unanswerable=rightly,
            answerable=answerable,
            on_answerable=wrongly,
        )


def check_depth(k: int | None) -> None:
    if k is not None and not (isinstance(k, int) and 1 <= k <= _DEEPEST):
        raise MiyarError(f"--k is {k!r}. Give the number of passages to look at, from 1 to {_DEEPEST:,}.")


def with_passage_ids(workspace: Workspace, placed: pd.DataFrame) -> pd.DataFrame:
    """Add the columns `context_ids` and `gold_ids` to a frame from `run_items`. Each is a list or None."""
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
        found_nothing = items["item"].isin(with_no_passages(db))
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
        for is_stated in (attributes.having(column, key) for key in attributes.spellings(column)):
            is_known |= is_stated
    return placed.assign(abstains=placed["refusal"] != "", **{UNANSWERABLE: is_unanswerable(placed)})[is_known]
