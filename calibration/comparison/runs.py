"""`miyar compare --runs`: two runs on the cases that both have."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

import pandas as pd

from calibration.causes.results import RetrievalMeasure
from calibration.causes.retrieval import answered_items, check_depth, ranked_items, usual_depth, with_ranking_scores
from calibration.certification.current import statuses
from calibration.comparison.pairing import CASE, changes, paired, shared_cases, with_case_keys
from calibration.comparison.results import Flip, MeasureChange, PassChange, RunComparison, Setting
from calibration.comparison.settings import differing, settings_of
from calibration.core.config import CONFIG_FILE
from calibration.core.criteria import NO_CLAIMS, PASS, UNSCORED, Criterion
from calibration.core.errors import MiyarError, quoted
from calibration.core.identity import normalised
from calibration.core.judges import Judge
from calibration.core.languages import ALL
from calibration.core.names import visible
from calibration.core.refusals import UNANSWERABLE
from calibration.core.results import Outcome
from calibration.core.score_mapping import score_mapping
from calibration.core.wording import counted, listed
from calibration.ratings.runs import known_run, questions, run_items, run_verdicts
from calibration.store.workspace import Workspace

# With more of the shared cases left out than this, the rest may not speak for the run.
_FEW_LEFT_OUT = 0.2


@dataclass(frozen=True)
class _Pairing:
    workspace: Workspace
    runs: tuple[str, str]
    placed: pd.DataFrame
    shared: pd.DataFrame


def compare_runs(
    workspace: Workspace, a: str, b: str, *, judge: str | None, criterion: str | None, k: int | None
) -> RunComparison:
    check_depth(k)
    runs = known_run(workspace, a), known_run(workspace, b)
    if runs[0] == runs[1]:
        raise MiyarError(f"{quoted(a)} and {quoted(b)} are the same run. Name two.")
    placed = with_case_keys(run_items(workspace, runs))
    pairing = _Pairing(workspace, runs, placed, shared_cases(placed, runs))
    if pairing.shared.empty:
        raise MiyarError(
            f"{quoted(a)} and {quoted(b)} have no case in common, so a change could be down to the questions. Run both "
            "on the same questions, with the same `case` ids or none."
        )
    sizes = [len(placed[placed["run"] == run].drop_duplicates(CASE)) for run in runs]
    result = RunComparison(
        a=runs[0],
        b=runs[1],
        shared_cases=len(pairing.shared),
        only_in_a=sizes[0] - len(pairing.shared),
        only_in_b=sizes[1] - len(pairing.shared),
        settings=_settings(pairing),
        warnings=workspace.notes(),
    )
    result.warnings.extend([*_about_questions(pairing, result), *_about_settings(result.settings)])
    _add_verdicts(result, pairing, judge, criterion)
    _add_measures(result, pairing, k)
    result.warnings[:] = dict.fromkeys(result.warnings)
    return result


def _settings(pairing: _Pairing) -> list[Setting]:
    declared = {visible(run): table for run, table in pairing.workspace.config.runs.items()}
    placed = pairing.placed
    return differing(*(settings_of(placed[placed["run"] == run], declared.get(run, {})) for run in pairing.runs))


def _about_settings(settings: Sequence[Setting]) -> Iterator[str]:
    if len(settings) > 1:
        yield (
            f"{len(settings)} settings differ at once ({listed([each.name for each in settings])}), so no change can "
            "be put down to one of them. Change one at a time."
        )


def _about_questions(pairing: _Pairing, result: RunComparison) -> Iterator[str]:
    if result.only_in_a or result.only_in_b:
        yield (
            f"The question sets differ: {result.only_in_a:,} only in {result.a}, and {result.only_in_b:,} only in "
            f"{result.b}. The figures are for the {counted(result.shared_cases, 'case')} in both."
        )
    pairs = list(zip(pairing.shared["item_a"].tolist(), pairing.shared["item_b"].tolist(), strict=True))
    asked = questions(pairing.workspace, (item for pair in pairs for item in pair))
    if reworded := sum(a in asked and b in asked and normalised(asked[a]) != normalised(asked[b]) for a, b in pairs):
        yield (
            f"The question is worded differently in {counted(reworded, 'case')} of both runs. If the ids only number "
            "the rows, unrelated questions are being paired: import the runs without that column."
        )


def _add_verdicts(result: RunComparison, pairing: _Pairing, judge: str | None, only: str | None) -> None:
    workspace = pairing.workspace
    criteria = [workspace.criterion(only)] if only else list(workspace.criteria().values())
    if only and criteria[0].kind == "preference":
        raise MiyarError(f"{criteria[0].name} compares two answers, and has no pass rate. Name another criterion.")
    if judge is not None:
        workspace.scorings(criteria[0].name if only else None, judge)
    refusals = []
    for criterion in (each for each in criteria if each.kind != "preference"):
        rated = _rated(pairing, criterion, judge)
        in_a, in_b = ([each for each, own in rated.items() if (own["run"] == run).any()] for run in pairing.runs)
        both = [each for each in in_a if each in in_b]
        for each in both:
            _add_judge(result, pairing, criterion, each, rated[each])
        if in_a and in_b and not both:
            refusals.append(_different_judges(criterion, pairing.runs, in_a[-1], in_b[-1]))
        elif (in_a or in_b) and not both:
            lacking = pairing.runs[1 if in_a else 0]
            result.warnings.append(f"{criterion.name} is not compared: {lacking} has no verdicts on it.")
    if refusals and not result.changes:
        raise MiyarError(refusals[0])
    if (judge or only) and not result.changes:
        who = quoted(judge) + " has not" if judge else "No judge has"
        raise MiyarError(f"{who} rated both runs{f' on {criteria[0].name}' if only else ''}. Judge both, then compare.")
    result.warnings.extend(refusals)


def _rated(pairing: _Pairing, criterion: Criterion, judge: str | None) -> dict[Judge, pd.DataFrame]:
    workspace = pairing.workspace
    return {
        each.judge: run_verdicts(
            workspace, each.judge, criterion, score_mapping(each, criterion, workspace.config), pairing.placed
        )
        for each in workspace.scorings(criterion.name)
        if judge is None or each.judge.is_selected_by(judge)
    }


def _different_judges(criterion: Criterion, runs: tuple[str, str], first: Judge, second: Judge) -> str:
    changed = f" (what differs: {listed(found)})" if (found := second.changes_from(first)) else ""
    return (
        f"On {criterion.name}, {runs[0]} was scored by {first.exact_name} and {runs[1]} by {second.exact_name}"
        f"{changed}. Different judges' scores cannot be compared: a change could be the judge's. "
        "Score both runs with one judge."
    )


def _add_judge(
    result: RunComparison, pairing: _Pairing, criterion: Criterion, judge: Judge, rated: pd.DataFrame
) -> None:
    # As in the corrected score, a refusal is neither faithful nor unfaithful.
    is_usable = (rated["verdict"] != UNSCORED) & ~(rated["is_refusal"] & (NO_CLAIMS in criterion.values))
    usable = with_case_keys(rated[is_usable].assign(passes=rated["verdict"][is_usable] == PASS))
    pairs = paired(pairing.shared, usable, "passes", pairing.runs)
    decided = _decisions_in_force(pairing.workspace, criterion, judge, sorted(pairs["language"].unique()))
    named = {"criterion": criterion.name, "judge": judge.name, "fingerprint": judge.fingerprint}
    rows = [
        PassChange(
            **dict(change),
            **named,
            left_out=len(own) - change.n,
            now_fails=int((own["b"] < own["a"]).sum()),
            now_passes=int((own["b"] > own["a"]).sum()),
            decision=decided.get(change.language),
        )
        for change, own in changes(pairs)
    ]
    result.changes.extend(rows)
    result.flipped.extend(_flips(pairing, pairs, usable, named))
    if rows[-1].left_out > _FEW_LEFT_OUT * len(pairs):
        result.warnings.append(
            f"{judge.name} on {criterion.name} leaves out {rows[-1].left_out:,} of the {len(pairs):,} cases: in one "
            "run or both they have no verdict, or the answer is a refusal. The rest may be the easier ones."
        )
    if judge.model is None:
        result.warnings.append(
            f"The model of {judge.name} is not declared, so miyar cannot check that one judge scored both runs. "
            f"Declare it with --model or in {CONFIG_FILE}."
        )


def _decisions_in_force(
    workspace: Workspace, criterion: Criterion, judge: Judge, languages: Sequence[str]
) -> dict[str, Outcome | None]:
    """Trust lapses, and a refusal does not. The languages together take the worst of their outcomes."""
    active = {
        each.language: each.outcome
        for status in statuses(workspace, [criterion.name])
        if (each := status.decision)
        if (each.criterion, each.judge, each.fingerprint) == (criterion.name, judge.name, judge.fingerprint)
        and not (each.outcome == "trusted" and (each.expired or each.settings_changed))
    }
    decided = {language: active.get(language) for language in languages}
    worst_first: tuple[Outcome | None, ...] = ("not_trusted", None, "insufficient_evidence", "trusted")
    return decided | {ALL: min(decided.values(), key=worst_first.index)}


def _flips(pairing: _Pairing, pairs: pd.DataFrame, usable: pd.DataFrame, named: Mapping[str, str]) -> list[Flip]:
    """New failures first, each language in turn. Of a case's several answers, those that went the way of the flip."""
    ordered, (a, b) = usable.sort_values(["passes", "item"]), pairing.runs
    flips = []
    for turn, moved in (("now_fails", pairs["b"] < pairs["a"]), ("now_passes", pairs["b"] > pairs["a"])):
        sides = [
            (own if (run == b) == (turn == "now_fails") else own[::-1]).drop_duplicates(CASE)[
                [*CASE, "item", "content_key"]
            ]
            for run in (a, b)
            for own in [ordered[ordered["run"] == run]]
        ]
        found = pairs[moved].merge(sides[0], on=CASE).merge(sides[1], on=CASE, suffixes=("_a", "_b"))
        found = found.iloc[found.groupby("language").cumcount().argsort(kind="stable")]
        asked = questions(pairing.workspace, found["item_b"].tolist())
        flips += [
            Flip(
                **named,
                **{name: row[name] for name in ("language", "case", "item_a", "item_b")},
                question=asked.get(row["item_b"]),
                turn=turn,
                same_text=row["content_key_a"] == row["content_key_b"],
            )
            for row in found.to_dict("records")
        ]
    return flips


def _add_measures(result: RunComparison, pairing: _Pairing, k: int | None) -> None:
    ranked, warnings = ranked_items(pairing.workspace, pairing.placed)
    k = k or usual_depth(ranked)
    scored = with_ranking_scores(ranked, k)
    for measure in get_args(RetrievalMeasure):
        pairs = paired(pairing.shared, scored, measure, pairing.runs)
        result.retrieval.extend(
            MeasureChange(**dict(each), measure=measure, k=k) for each, _ in changes(pairs) if each.n
        )
    answered = answered_items(pairing.workspace, pairing.placed)
    for measure, should in (("on_unanswerable", True), ("on_answerable", False)):
        pairs = paired(pairing.shared, _of_kind(answered, should), "abstains", pairing.runs)
        found = changes(pairs, higher_is_better=should)
        result.abstention.extend(MeasureChange(**dict(each), measure=measure, k=None) for each, _ in found if each.n)
    result.warnings.extend(warnings)


def _of_kind(answered: pd.DataFrame, unanswerable: bool) -> pd.DataFrame:
    """A run that marks no question, as when its export dropped the column, takes the other's marks."""
    marks = answered[UNANSWERABLE]
    if answered["run"][marks].nunique() == 1:
        marks = marks.groupby([answered[name] for name in CASE]).transform("any")
    return answered[marks == unanswerable]
