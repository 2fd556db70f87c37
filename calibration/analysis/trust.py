"""The trust rule: an outcome for a cell, with its reasons in plain words."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from calibration.model.config import Policy
from calibration.model.languages import UNKNOWN, language_name
from calibration.model.results import Checkpoint, Estimate, Outcome
from calibration.model.wording import apart_from, counted, listed, percent_apart_from
from calibration.stats.checkpoints import CHECKPOINTS, FIRST_TRUSTING, next_trusting_checkpoint


@dataclass(frozen=True)
class Findings:
    """What the rule looks at. `fresh` counts the compared labels, one a case."""

    language: str
    compared: int
    fresh: int
    cases: int
    only_class: str | None
    checkpoint: Checkpoint | None
    kappa: Estimate
    missed_failures: Estimate
    unscored: Estimate
    skipped_share: float


class Ruling(NamedTuple):
    outcome: Outcome
    reasons: list[str]
    labels_needed: int | None


class _Objection(NamedTuple):
    """`waits` is one that more labels may lift, and `withholds` one that needs something else."""

    effect: Literal["refuses", "waits", "withholds"]
    reason: str


def rule_on(findings: Findings, policy: Policy) -> Ruling:
    objections = [*_kappa_objections(findings, policy), *_bound_objections(findings, policy)]
    if refusals := [each.reason for each in objections if each.effect == "refuses"]:
        return Ruling("not_trusted", refusals, None)
    if findings.checkpoint and findings.checkpoint.kappa_low is not None and not objections:
        reason = (
            f"On the first {findings.checkpoint.labels} labels, kappa is at least "
            f"{apart_from(findings.checkpoint.kappa_low, policy.kappa)}, which clears the bar of {policy.kappa:g}."
        )
        return Ruling("trusted", [reason], 0)
    reasons = [each.reason for each in objections]
    target = next_trusting_checkpoint(findings.fresh)
    if target is None or findings.language == UNKNOWN or all(each.effect != "waits" for each in objections):
        return Ruling("insufficient_evidence", reasons, None)
    if findings.fresh < findings.compared:
        reasons.append(f"Trust counts one label a question: {findings.fresh} of these {findings.compared}.")
    if findings.cases < target:
        reasons.append(
            f"The next checkpoint needs {target} different questions, and the judge has seen {findings.cases}: "
            "only new questions will help."
        )
    return Ruling("insufficient_evidence", reasons, target - findings.fresh)


def _kappa_objections(findings: Findings, policy: Policy) -> Iterator[_Objection]:
    checkpoint, bar = findings.checkpoint, policy.kappa
    low, high = (checkpoint.kappa_low, checkpoint.kappa_high) if checkpoint else (None, None)
    first = f"On the first {checkpoint.labels if checkpoint else 0} labels"
    if not findings.compared:
        yield _Objection("waits", "No labelled item has a verdict to compare with yet.")
    elif findings.only_class is not None:
        seen = {"pass": "No failures seen", "fail": "No passes seen"}.get(findings.only_class, "One value seen")
        yield _Objection(
            "waits",
            f"{seen}: people and the judge said {findings.only_class} on every labelled item, so kappa is undefined.",
        )
    elif high is not None and high < bar:
        yield _Objection("refuses", f"{first}, kappa is at most {apart_from(high, bar)}, under the bar of {bar:g}.")
    elif findings.fresh < FIRST_TRUSTING:
        yield _Objection("waits", f"Only {counted(findings.fresh, 'label')}: trust needs {FIRST_TRUSTING} or more.")
    elif low is None or high is None:
        yield _Objection("waits", f"{first}, people and the judge gave one value only, so kappa is undefined.")
    elif low < bar:
        yield _Objection(
            "waits",
            f"{first}, kappa could be anywhere from {apart_from(low, bar)} to {apart_from(high, bar)}, "
            f"and the bar is {bar:g}.",
        )
    elif findings.kappa.estimate is not None and findings.kappa.estimate < bar:
        yield _Objection(
            "waits",
            f"{first}, kappa cleared the bar of {bar:g}, but on all {findings.compared} it has fallen to "
            f"{apart_from(findings.kappa.estimate, bar)}.",
        )


def _bound_objections(findings: Findings, policy: Policy) -> Iterator[_Objection]:
    """A bound that the estimate misses withholds trust. It refuses only when the whole interval misses it."""
    missed, bound = findings.missed_failures, policy.max_missed_failures
    if missed.estimate is not None and missed.low is not None and round(missed.estimate - bound, 9) > 0:
        yield _Objection(
            "refuses" if missed.low > bound and findings.fresh >= CHECKPOINTS[0] else "waits",
            f"The judge passes {percent_apart_from(missed.estimate, bound)} of what people fail; "
            f"the policy allows {bound:.0%}.",
        )
    unscored, bound = findings.unscored, policy.max_unscored
    if unscored.estimate is not None and unscored.low is not None and unscored.estimate > bound:
        yield _Objection(
            "refuses" if unscored.low > bound and findings.cases >= CHECKPOINTS[0] else "withholds",
            f"The judge left {percent_apart_from(unscored.estimate, bound)} of items unscored; "
            f"the policy allows {bound:.0%}.",
        )
    if findings.skipped_share > policy.max_skipped:
        yield _Objection(
            "withholds",
            f"Reviewers skipped {percent_apart_from(findings.skipped_share, policy.max_skipped)} of their items; "
            f"the policy allows {policy.max_skipped:.0%}. Label the skipped ones.",
        )
    if findings.language == UNKNOWN:
        yield _Objection(
            "withholds",
            "An unknown language is never trusted. Import again with a language column or --language.",
        )


def rule_on_all(pooled: Ruling, by_language: Mapping[str, Ruling]) -> Ruling:
    """Pooling can refuse a judge. It cannot trust one: that takes every language."""
    names = {
        outcome: listed([language_name(tag) for tag, each in by_language.items() if each.outcome == outcome])
        for outcome in ("not_trusted", "insufficient_evidence")
    }
    if names["not_trusted"]:
        return Ruling("not_trusted", [f"Not trusted in {names['not_trusted']}, whatever the pooled figure."], None)
    if not names["insufficient_evidence"]:
        return Ruling("trusted", ["Trusted in every language."], 0)
    if pooled.outcome == "not_trusted":
        return pooled
    needed = [each.labels_needed for each in by_language.values() if each.labels_needed]
    reason = f"Not enough evidence yet in {names['insufficient_evidence']}."
    return Ruling("insufficient_evidence", [reason], sum(needed) or None)
