"""`miyar causes`: ranks the causes of failure, by criterion, run and language."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import pandas as pd

from calibration.agreement.loading import load_study
from calibration.agreement.study import Study
from calibration.agreement.warnings import about_labels
from calibration.causes.results import CauseRow, Causes, JudgeErrorRow
from calibration.causes.retrieval import (
    abstention_rows,
    answered_items,
    check_depth,
    ranked_items,
    retrieval_rows,
    usual_depth,
    with_ranking_scores,
)
from calibration.causes.shares import CauseShares, by_language, judge_error_rows, weighed_items
from calibration.core.config import CONFIG_FILE
from calibration.core.criteria import NO_CLAIMS
from calibration.core.errors import MiyarError, quoted
from calibration.core.languages import ALL
from calibration.core.wording import counted
from calibration.ratings.runs import known_run, questions, run_items, run_names, run_verdicts
from calibration.store.workspace import Workspace

_PARTS = ("faults", "stages", "causes", "judge_errors", "retrieval", "abstention")
WithExamples = TypeVar("WithExamples", CauseRow, JudgeErrorRow)


def causes(
    workspace: Workspace,
    *,
    criterion: str | None,
    run: str | None,
    language: str | None,
    judge: str | None,
    k: int | None,
) -> Causes:
    check_depth(k)
    criteria = [workspace.criterion(criterion)] if criterion else list(workspace.criteria().values())
    if judge is not None:
        workspace.scorings(criteria[0].name if criterion else None, judge)
    run = None if run is None else known_run(workspace, run)
    result = Causes(runs=run_names(workspace) if run is None else [run], warnings=workspace.notes())
    placed = run_items(workspace)
    for each in criteria:
        if each.kind != "preference":
            _add_causes(result, workspace, load_study(workspace, each), placed, run, judge)
        elif criterion:
            raise MiyarError(f"{each.name} compares two answers, so nothing fails on it. Name another criterion.")
    _add_measures(result, workspace, placed[placed["run"].isin(result.runs)], k)
    result.causes[:] = _with_questions(workspace, result.causes)
    result.judge_errors[:] = _with_questions(workspace, result.judge_errors)
    result.warnings[:] = dict.fromkeys(result.warnings)
    return result if language is None else _in_language(result, language, sorted(placed["language"].unique()))


def _add_causes(
    result: Causes, workspace: Workspace, study: Study, placed: pd.DataFrame, run: str | None, judge: str | None
) -> None:
    weighed = weighed_items(study, _judged_items(workspace, study, placed), placed)
    by_run = dict(list(weighed.groupby("run")))
    parts = [(name, by_run[name]) for name in result.runs if name in by_run]
    for name, own in [*parts, (None, weighed)] if run is None else parts:
        for language, chosen in by_language(own):
            traffic = CauseShares(study, name, language, chosen)
            result.faults.append(traffic.fault_row())
            result.stages.extend(traffic.stage_rows())
            result.causes.extend(traffic.cause_rows())
    content_keys = None if run is None else set(weighed["content_key"][weighed["run"] == run].tolist())
    for judged in study.judges:
        if judge is None or judged.judge.is_selected_by(judge):
            result.judge_errors.extend(judge_error_rows(study, judged, content_keys))
    result.warnings.extend([*about_labels(study), *_about_labels(study, weighed, placed)])


def _judged_items(workspace: Workspace, study: Study, placed: pd.DataFrame) -> pd.DataFrame:
    """An answer that two runs share is traffic in both."""
    columns = ["run", "item", "content_key", "case", "language"]
    rated = [
        run_verdicts(workspace, each.judge, study.criterion, each.mapping, placed)[columns] for each in study.judges
    ]
    return pd.concat(rated).drop_duplicates(["run", "item"]) if rated else pd.DataFrame(columns=columns)


def _about_labels(study: Study, weighed: pd.DataFrame, placed: pd.DataFrame) -> Iterator[str]:
    given = study.people.counted
    drawn = {content_key for content_key, label in given.items() if label.drawn != "picked"}
    if lost := len(drawn.difference(weighed["content_key"][weighed["weight"] > 0].tolist())):
        yield (
            f"Causes leave out {counted(lost, 'label')} on {study.criterion.name}, whose items were withdrawn or have "
            "no verdict in a judged run."
        )
    taken_as_answers = set(placed["item"][placed["refusal"] == ""].tolist())
    if missed := sum(label.value == NO_CLAIMS and label.item in taken_as_answers for label in given.values()):
        yield (
            f"The system may decline more often than shown: people found no claim in {counted(missed, 'answer')} "
            "that miyar did not recognise as a refusal. List your system's ways of refusing under `refusals` in "
            f"{CONFIG_FILE}."
        )


def _add_measures(result: Causes, workspace: Workspace, placed: pd.DataFrame, k: int | None) -> None:
    ranked, warnings = ranked_items(workspace, placed)
    k = k or usual_depth(ranked)
    scored, answered = with_ranking_scores(ranked, k), answered_items(workspace, placed)
    for run in result.runs:
        result.retrieval.extend(retrieval_rows(run, scored[scored["run"] == run], k))
        result.abstention.extend(abstention_rows(run, answered[answered["run"] == run]))
    result.warnings.extend(warnings)


def _with_questions(workspace: Workspace, rows: Sequence[WithExamples]) -> list[WithExamples]:
    asked = questions(workspace, {each.item for row in rows for each in row.examples})
    return [
        row.model_copy(
            update={"examples": [each.model_copy(update={"question": asked.get(each.item)}) for each in row.examples]}
        )
        for row in rows
    ]


def _in_language(result: Causes, language: str, known: Sequence[str]) -> Causes:
    if language not in (*known, ALL):
        remedy = f"Choose one of: {', '.join(known)}." if known else "Import some first."
        raise MiyarError(f"No item is in the language {quoted(language)}. {remedy}")
    kept = {name: [row for row in getattr(result, name) if row.language == language] for name in _PARTS}
    return result.model_copy(update=kept)
