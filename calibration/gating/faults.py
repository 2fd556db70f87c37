"""Each reason for which one language of a run does not pass."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from calibration.certification.decisions.labelled_sets import is_same_set, leans_on
from calibration.certification.decisions.records import Decision
from calibration.certification.results import JudgeStatus
from calibration.core.config import Bounds
from calibration.core.criteria import FAIL, PASS, UNSCORED
from calibration.core.languages import UNKNOWN
from calibration.core.wording import counted, listed, percent_apart_from
from calibration.gating import rates
from calibration.gating.answers import NONE, count, effective_size
from calibration.gating.baseline import BaselineChange
from calibration.gating.results import Ruling, retire_command
from calibration.panels.formula import Member
from calibration.routing import routes
from calibration.stats.correction import ErrorRates
from calibration.stats.run_rate import RunRate

# A judge that fails nothing in so many different questions has stopped judging, more likely than not.
_TOO_GOOD = 200
# A smaller rise in the share that a member leaves unscored is within the noise of a night.
_MORE_UNSCORED = 0.15


class Fault(NamedTuple):
    """One reason why a language of the run does not pass.

    `wants_labels` says that labels could settle it, and `lacks_questions` that retiring questions would.
    """

    ruling: Ruling
    code: str
    reason: str
    wants_labels: bool = False
    lacks_questions: bool = False


def of_status(status: JudgeStatus | None) -> Iterator[Fault]:
    """A status that is not recorded yet can close the gate, and cannot open it."""
    if status is None or (status.recorded and status.outcome == "trusted"):
        return
    said = " ".join([*status.reasons, *([] if status.recorded else ["That is not recorded yet."])])
    if status.outcome == "not_trusted":
        yield Fault("not_trusted", "judge_not_trusted", f"The judge is not trusted. {said}")
    elif status.outcome == "trusted":
        void = (
            "The judge's last decision no longer holds. "
            if status.decision and status.decision.settings_changed
            else ""
        )
        yield Fault(
            "no_evidence",
            "trust_not_recorded",
            f"{void}The judge has earned trust, but that is not recorded yet. Run `miyar decide`.",
        )
    else:
        yield Fault("no_evidence", "judge_not_trusted_yet", f"The judge is not trusted yet. {said}")


def of_decision(decision: Decision | None, language: str, changed: Sequence[str], now: str) -> Iterator[Fault]:
    if decision is None and language == UNKNOWN:
        yield Fault(
            "no_evidence",
            "unknown_language",
            "No judge is trusted in an unknown language. Add a language column, or --language.",
        )
    elif decision is None:
        yield Fault("no_evidence", "no_decision", "There is no decision on this judge in this language.")
    elif decision.outcome == "not_trusted":
        yield Fault("not_trusted", "judge_not_trusted", f"The judge is not trusted. {' '.join(decision.reasons)}")
    elif decision.outcome != "trusted":
        yield Fault(
            "no_evidence", "judge_not_trusted_yet", f"The judge is not trusted yet. {' '.join(decision.reasons)}"
        )
    elif decision.expires_at <= now:
        yield Fault("no_evidence", "expired", f"Trust expired on {decision.expires_at[:10]}.")
    elif changed:
        yield Fault(
            "no_evidence",
            "settings_changed",
            f"The decision to trust the judge no longer holds. Changed since the decision: {listed(changed)}. "
            "Restore that, or run `miyar decide` again.",
        )


def over(ruling: Ruling, said: str, share: float, bounds: Bounds, key: str) -> Iterator[Fault]:
    bound: float = getattr(bounds, key)
    if round(share - bound, 9) > 0:
        yield Fault(ruling, key, f"{said.format(percent_apart_from(share, bound))}; {key} allows {bound:.0%}.")


def of_verdicts(answers: pd.DataFrame, errors: ErrorRates) -> Iterator[Fault]:
    """Signs in this very run that the judge is not the one that earned trust."""
    own, share = rates.scored(answers), rates.judge_pass_rate(answers)
    failures, size = own[own["label"] == FAIL].drop_duplicates("content_key"), effective_size(own, "case_code")
    missed = int((failures["verdict"] == PASS).sum())
    if share is None or not errors.are_known:
        return
    if not errors.can_explain(share, size):
        yield Fault(
            "no_evidence",
            "judge_changed",
            "The judge seems to have changed: it passes more answers than its past errors can explain.",
        )
    elif share == 1 and size >= _TOO_GOOD:
        yield Fault(
            "no_evidence",
            "judge_changed",
            f"The judge passes every one of {counted(count(own), 'answer')}, so it may have changed.",
        )
    elif not errors.can_miss(missed, len(failures)):
        yield Fault(
            "no_evidence",
            "judge_changed",
            f"The judge passes {missed} of the {len(failures)} answers that people failed, so it has changed.",
        )


def of_routes(answers: pd.DataFrame, routed: rates.Routed, seed: int) -> Iterator[Fault]:
    """Signs in this very run that the judge is not the one that earned the split."""
    own = answers[~answers["left_out"]]
    is_passed, is_bad = pd.Series(routed.of(own) == PASS, own.index), own["label"] == FAIL
    share, size = count(own, is_passed) / max(count(own), 1), effective_size(own, "case_code")
    is_open = own["label"] == NONE
    # People may have labelled the settled answers alone, so any other that has no label may be a failure that it found.
    parts = is_passed & is_bad, ~is_passed & (is_bad | is_open), is_passed & ~is_open, is_passed
    missed, found, checked, passed = (own["content_key"][chosen].nunique() for chosen in parts)
    if not routes.can_settle_so_many(share, size, routed.split, seed):
        reason = (
            f"The judge passes {share:.0%} of the answers by itself, which is more than it used to pass even of "
            "good answers"
        )
        yield Fault("no_evidence", "judge_changed", f"{reason}, so it has changed.")
    elif not routes.can_miss_so_many(missed, found, checked / max(passed, 1), routed.split):
        reason = (
            f"The judge has changed: people checked {checked} answers that it passed by itself, and failed {missed}."
        )
        yield Fault("no_evidence", "judge_changed", reason)


def of_member(member: Member, verdicts: pd.DataFrame) -> Iterator[Fault]:
    """A panel whose member is down is not the judge that was tested."""
    is_unscored = (verdicts["verdict"] == UNSCORED) & ~verdicts["is_refusal"]
    if len(verdicts) and (share := float(is_unscored.mean())) > member.unscored + _MORE_UNSCORED:
        reason = f"The panel's member {member.judge} left {share:.0%} of the answers unscored, against"
        yield Fault("no_evidence", "member_unscored", f"{reason} {member.unscored:.0%} before. Run it again.")


def of_calls(answers: pd.DataFrame, mean_of: int, bounds: Bounds) -> Iterator[Fault]:
    is_short = (answers["verdict"] != NONE) & (answers["label"] == NONE) & (answers["calls"] < mean_of)
    if (share := count(answers, is_short) / count(answers)) > (bounds.max_unscored or 0):
        reason = f"The judge is trusted as the mean of {mean_of} calls, and {share:.0%} of the answers have fewer."
        yield Fault("no_evidence", "too_few_calls", f"{reason} Give each call a `repeat` of its own.")


def of_size(answers: pd.DataFrame, bounds: Bounds) -> Iterator[Fault]:
    if (size := count(answers)) < (bounds.min_answers or 0):
        yield Fault(
            "no_evidence",
            "min_answers",
            f"There {'is' if size == 1 else 'are'} only {counted(size, 'answer')}; "
            f"min_answers asks for {bounds.min_answers}.",
        )


def of_missing_cases(answers: pd.DataFrame, sets: Sequence[set[int]], bounds: Bounds, judge: str) -> Iterator[Fault]:
    """The cases that drop out of a run may be the hard ones."""
    questions = set(answers["question_key"].tolist()) if sets else set()
    for labelled in (each for each in sets if leans_on(questions, sets) and is_same_set(each, questions)):
        said = (
            f"The run lacks {len(labelled - questions)} of the {len(labelled)} questions that people labelled, or {{}}"
        )
        for fault in over("no_evidence", said, len(labelled - questions) / len(labelled), bounds, "max_missing"):
            step = (
                "They may be the hard ones, so put them back. If you dropped them on purpose, run "
                f"`{retire_command(judge)}` while this run is the last that you imported."
            )
            yield fault._replace(reason=f"{fault.reason} {step}", lacks_questions=True)


def _step(labels: int, dropped: int) -> str:
    if dropped and not labels:
        answers = counted(dropped, "answer")
        return f"Import a verdict, even an empty one, for the {answers} with none, so that people can label them."
    return f"Label {counted(labels, 'answer')} to settle that." if labels else "The same labels will settle that."


def of_rate(rate: RunRate | None, bound: float, labels: int, dropped: int) -> Iterator[Fault]:
    """The faults of a pass rate. It takes `labels` more to tell, and the `dropped` answers cannot be queued."""
    ruling, against = rates.ruling_on(rate, bound), f"the bound of {bound * 100:g}%"
    if rate is None:
        yield Fault(
            "no_evidence",
            "no_claims",
            f"The run has no pass rate to compare with {against}, since no answer claims anything.",
        )
    elif ruling == "under_bound":
        shown = f"{'at most ' if rate.estimate is None else ''}{percent_apart_from(rate.most, bound)}"
        yield Fault(ruling, "under_bound", f"The pass rate is {shown}, under {against}.")
    elif ruling == "no_evidence":
        span = f"The pass rate could be anywhere from {rate.low:.0%} to {rate.high:.0%}, against {against}."
        yield Fault(ruling, "rate_unclear", f"{span} {_step(labels, dropped)}", wants_labels=True)


def of_change(change: BaselineChange, bounds: Bounds) -> Iterator[Fault]:
    if change.cases < (bounds.min_answers or 0) or not change.cases:
        shared = counted(change.cases, "case")
        yield Fault(
            "no_evidence",
            "few_shared_cases",
            f"The run shares only {shared} with the baseline; min_answers asks for {bounds.min_answers}. "
            "Compare two runs of the same questions, or use --fail-under instead.",
        )
        return
    lacking = change.missing / (change.missing + change.cases)
    yield from over("no_evidence", "The run lacks {} of the baseline's cases", lacking, bounds, "max_missing")
    if change.ruling == "under_bound":
        flips = f"of {counted(change.cases, 'case')}, {change.worse} got worse and {change.better} got better"
        yield Fault("under_bound", "worse_than_baseline", f"The run is clearly worse than the baseline: {flips}.")
    elif change.ruling == "no_evidence":
        step = _step(len(change.unknown | change.unknown_before), change.dropped)
        yield Fault(
            "no_evidence",
            "change_unclear",
            f"The run could be worse than the baseline on the answers that changed. {step}",
            wants_labels=True,
        )
