"""Loads runs: their items, which answers are refusals, and a judge's verdict on each."""

import json
from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from calibration.core.built_in_criteria import BUILT_IN_CRITERIA
from calibration.core.criteria import FAIL, NO_CLAIMS, Criterion
from calibration.core.errors import CellError, MiyarError, quoted
from calibration.core.judges import Judge
from calibration.core.names import visible
from calibration.core.records import Scoring
from calibration.core.refusals import BARE, REFUSAL_COLUMNS, UNREAD, holds_any
from calibration.core.score_mapping import ScoreMapping
from calibration.formats import cells
from calibration.formats.columns import SAME_TEST
from calibration.ratings.categories import coded, derived, from_codes, is_one_of, values_in
from calibration.ratings.verdicts import VerdictRule, daily_verdicts, verdict_classes
from calibration.store import items, runs
from calibration.store.workspace import Workspace

_RUNS_NAMED = 10
# A refusal that a column of the file calls one, whatever its words.
STATED = "stated"


def run_names(workspace: Workspace) -> list[str]:
    """The oldest first."""
    with workspace.store.reading() as db:
        return items.runs(db)


def newest_run(workspace: Workspace) -> str:
    """Of a project that has a run."""
    with workspace.store.reading() as db:
        return runs.newest(db) or ""


def known_run(workspace: Workspace, name: str) -> str:
    names = run_names(workspace)
    if visible(name) not in names:
        remedy = f"The newest are: {', '.join(names[-_RUNS_NAMED:])}." if names else "Import one with --run NAME."
        raise MiyarError(f"There is no run named {quoted(name)}. {remedy}")
    return visible(name)


def run_items(workspace: Workspace, names: Collection[str] | None = None) -> pd.DataFrame:
    """A row for each item of these runs, or of all, with the columns of `RatingFrames.items`.

    `refusal` is a `Refusal`, `STATED` or "". `is_bare` marks a question with neither an answer nor passages, and
    `has_answer` the others that have text and are no pair.
    """
    with workspace.store.reading() as db:
        placed = workspace.rated(db, names).items(db)
    return _with_refusals(workspace, placed if names is None else placed[placed["run"].isin(names)], names)


def _with_refusals(workspace: Workspace, placed: pd.DataFrame, names: Collection[str] | None = None) -> pd.DataFrame:
    codes, kinds = coded(placed["refusal"])
    if phrases := workspace.config.refusals:
        with workspace.store.reading() as db:
            declining = [item for item, answer in runs.answers(db, names) if holds_any(answer, phrases)]
        codes[placed["item"].isin(declining).to_numpy()] = len(kinds)
    in_text = from_codes(codes, [*kinds, "whole"], placed.index)

    def refusal(metadata: str, found: str) -> str:
        return said if (said := _stated_refusal(metadata)) is not None else "" if found in (BARE, UNREAD) else found

    return placed.assign(
        refusal=derived(refusal, placed["metadata"], in_text),
        is_bare=placed["refusal"] == BARE,
        has_answer=~placed["refusal"].isin([BARE, UNREAD]),
    )


def _stated_refusal(metadata: str) -> str | None:
    if not any(name in metadata for name in REFUSAL_COLUMNS):
        return None
    columns = json.loads(metadata)
    try:
        said = [cells.flag(columns[name]) for name in REFUSAL_COLUMNS if not cells.is_missing(columns.get(name))]
    except CellError:
        return None
    return (STATED if any(said) else "") if said else None


def unjudged_rows(placed: pd.DataFrame, rated_rows: "pd.Series[int]") -> np.ndarray:
    """The rows of `run_items` that a judge has not rated. Of a test case that is several items, it owes only one."""
    unjudged = np.setdiff1d(np.arange(len(placed)), rated_rows)
    if not len(unjudged):
        return unjudged
    tests = derived(
        lambda each: str(json.loads(each).get(SAME_TEST, "")) if SAME_TEST in each else "", placed["metadata"]
    )
    keys = list(zip(placed["run"].tolist(), tests.tolist(), strict=True))
    covered, owed = {keys[row] for row in rated_rows.tolist()}, []
    for row in unjudged.tolist():
        if not keys[row][1] or keys[row] not in covered:
            covered.add(keys[row])
            owed.append(row)
    return np.array(owed, dtype=unjudged.dtype)


def run_verdicts(
    workspace: Workspace, judge: Judge, criterion: Criterion, mapping: ScoreMapping, placed: pd.DataFrame | None = None
) -> pd.DataFrame:
    """The judge's verdict on each of `run_items` that it has rated, as in daily use: of those `placed`, or of all.

    The columns are those of `RatingFrames.verdicts`, with the class in `verdict`, the number of `calls`, and
    `is_refusal`. An answer that the judge failed is no refusal, however it is worded: the judge found a claim in it.
    """
    names, scoring = None if placed is None else values_in(placed["run"]), Scoring(judge, criterion.name)
    with workspace.store.reading() as db:
        is_shared = judge.is_panel or runs.was_run_here(db, scoring)
        rated = workspace.rated(db, None if is_shared else names)
        stored, all_items = rated.verdicts(db, scoring), rated.items(db)
    verdict_rule = VerdictRule(judge, criterion, mapping, workspace.config.seed)

    def in_daily_use(own: pd.DataFrame, placed: pd.DataFrame) -> pd.DataFrame:
        if is_shared:
            own = pd.concat([own, _shared_between_runs(workspace, criterion, stored, own, placed)], ignore_index=True)
            # The two parts may have been read apart, and numbered their cases each in its own way.
            own["case_code"] = pd.factorize(own["case"])[0]
        return _one_an_item(own, placed, verdict_rule)

    if placed is not None:
        return in_daily_use(_on_items(stored, all_items, placed), placed)
    phrases = workspace.config.refusals

    def of_all_runs() -> pd.DataFrame:
        return in_daily_use(stored, rated.memo.get("placed", lambda: _with_refusals(workspace, all_items), phrases))

    return rated.memo.get(("run verdicts", judge, criterion.name), of_all_runs, verdict_rule, phrases)


def _one_an_item(own: pd.DataFrame, placed: pd.DataFrame, verdict_rule: VerdictRule) -> pd.DataFrame:
    criterion = verdict_rule.criterion
    # An item that two runs share has a verdict in each.
    chosen = daily_verdicts(own.assign(content_key=own["item_row"], own_content_key=own["content_key"]), verdict_rule)
    verdicts = verdict_classes(chosen, criterion, verdict_rule.mapping)
    rows = chosen["item_row"].to_numpy()
    refusal, is_bare = placed["refusal"].take(rows), placed["is_bare"].to_numpy()[rows]
    # The files of a user's own criterion may simply hold no answers.
    is_empty = (is_one_of(refusal, ["empty"]) | is_bare) & (criterion.name in BUILT_IN_CRITERIA)
    is_worded = is_one_of(refusal, ["whole", "opening"]) & ~is_one_of(verdicts, [FAIL])
    is_refusal = (is_one_of(refusal, [STATED]) | is_empty | is_worded) & ("answer" in criterion.shows)
    calls = np.bincount(own["item_row"].to_numpy()[~own["reversed"].to_numpy()], minlength=len(placed))
    return chosen.assign(
        content_key=chosen.pop("own_content_key"),
        verdict=verdicts,
        is_refusal=is_refusal | is_one_of(chosen["value"], [NO_CLAIMS]),
        calls=calls.astype(np.int32)[rows],
    )


def _on_items(stored: pd.DataFrame, all_items: pd.DataFrame, placed: pd.DataFrame) -> pd.DataFrame:
    """The verdicts on these items, with each one's row among them in `item_row`."""
    if all(placed[name].equals(all_items[name]) for name in ("run", "item")):
        return stored
    in_runs = stored[stored["run"].isin(placed["run"].unique())].drop(columns="item_row")
    return in_runs.merge(placed[["run", "item"]].assign(item_row=range(len(placed))), on=["run", "item"])


def _shared_between_runs(
    workspace: Workspace, criterion: Criterion, stored: pd.DataFrame, own: pd.DataFrame, placed: pd.DataFrame
) -> pd.DataFrame:
    """`miyar judge` and panels rate once what several items show alike, and store that verdict with one of them."""
    of_item = ["run", "item", "case", "case_code", "question_key", "language", "metadata", "item_row"]
    unrated = placed.assign(item_row=range(len(placed)))[of_item]
    unrated = unrated[~unrated["item_row"].isin(own["item_row"])]
    with workspace.store.reading() as db:
        found = items.items(db, unrated["item"].unique())
    content_keys = [found[item].content_key(criterion.shows) for item in unrated["item"].tolist()]
    unrated = unrated.assign(content_key=pd.Series(content_keys, index=unrated.index, dtype="int64"))
    return unrated.merge(stored.drop(columns=of_item), on="content_key")


def questions(workspace: Workspace, item_ids: Iterable[str]) -> dict[str, str]:
    """The question of each of these items that has text."""
    with workspace.store.reading() as db:
        return items.questions(db, item_ids)
