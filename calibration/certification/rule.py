"""The policy: what a look must show, and what else can stand in the way of trust."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from calibration.agreement.cells import Cell
from calibration.agreement.results import Checkpoint, Obstacle
from calibration.core.config import Policy
from calibration.core.criteria import Criterion
from calibration.core.families import family_key
from calibration.core.languages import language_name
from calibration.core.results import Estimate, Outcome, Reason
from calibration.core.wording import apart_from, listed, percent_apart_from
from calibration.stats import measures
from calibration.stats.checkpoints import CHECKPOINTS, FIRST_TRUSTING
from calibration.stats.forecast import Bar

_TITLES = {"kappa": "kappa", "missed_failures": "the share of failures missed", "false_alarms": "the false alarm rate"}
_CLEARED = {
    "kappa": "The judge agrees with people well enough.",
    "missed_failures": "The judge catches enough bad answers.",
    "false_alarms": "The judge passes enough good answers.",
}
_MISSED = {
    "kappa": "The judge disagrees with people too often.",
    "missed_failures": "The judge passes too many bad answers.",
    "false_alarms": "The judge fails too many good answers.",
}
_AS_A_NEW_JUDGE = (
    "and test it as a new judge: under a new name in miyar.toml if miyar runs it, or else imported with a new value in "
    "the column judge_config. Retrying the failed calls does not count, since daily runs would fail in the same way."
)


class Objection(NamedTuple):
    """Something that stands between a judge and trust.

    Its `effect` is `refuses` if it rules trust out, `waits` if more labels may lift it, and `withholds` if it needs
    something else.
    """

    effect: Literal["refuses", "waits", "withholds"]
    code: str
    text: str
    remedy: str | None = None
    obstacle: Obstacle | None = None

    @property
    def reason(self) -> Reason:
        return Reason(self.code, self.text)


class PolicyRuling(NamedTuple):
    """The policy's outcome, and its reasons."""

    outcome: Outcome
    reasons: list[Reason]


def missed_failures_bar(policy: Policy) -> Bar:
    return Bar("missed_failures", measures.missed_failures, policy.max_missed_failures, is_ceiling=True)


def bars_of(policy: Policy, criterion: Criterion) -> list[Bar]:
    """What a look must show. Pairs have no failures, so they are always held to kappa."""
    if policy.measure == "kappa" or criterion.kind == "preference":
        return [Bar("kappa", measures.kappa, policy.kappa, is_ceiling=False)]
    return [missed_failures_bar(policy), Bar("false_alarms", measures.false_alarms, policy.max_false_alarms, True)]


def bars_to_keep(policy: Policy, criterion: Criterion) -> list[Bar]:
    """What a trusted judge's estimates must go on meeting."""
    bars = {bar.name: bar for bar in bars_of(policy, criterion)}
    if criterion.kind != "preference":
        bars["missed_failures"] = missed_failures_bar(policy)
    return list(bars.values())


def ruling_of(objections: Sequence[Objection]) -> PolicyRuling:
    if refusals := [each.reason for each in objections if each.effect == "refuses"]:
        return PolicyRuling("not_trusted", list(dict.fromkeys(refusals)))
    return PolicyRuling("insufficient_evidence", list(dict.fromkeys(each.reason for each in objections)))


def rule_on_look(
    cell: Cell, checkpoint: Checkpoint, policy: Policy, criterion: Criterion, which: str = "the first"
) -> PolicyRuling:
    """Apply the policy to a cell whose bounds are in `checkpoint`. `which` names its labels in a sentence."""
    bars, opening = bars_of(policy, criterion), f"On {which} {checkpoint.labels:,} labels"
    objections = [each for bar in bars for each in _bar_objections(cell, checkpoint, bar, opening)]
    objections += _missed_failures_objections(cell, policy) if bars[0].name == "kappa" else ()
    return (
        ruling_of(objections)
        if objections
        else PolicyRuling("trusted", [_cleared(checkpoint, bar, opening) for bar in bars])
    )


def too_few_labels(cell: Cell) -> Reason | None:
    """Why these labels could not earn trust, however well they agreed with the judge."""
    if not cell.compared:
        return Reason("no_labels", "No labelled item has a verdict to compare with yet.")
    if cell.only_class is not None:
        seen = {"pass": "No failures seen", "fail": "No passes seen"}.get(cell.only_class, "One value seen")
        return Reason(
            "one_value",
            f"{seen}: people and the judge said {cell.only_class} on every labelled item, so miyar cannot tell "
            "whether the judge knows good from bad.",
        )
    if cell.evidence.questions < FIRST_TRUSTING:
        return Reason(
            "too_few_labels",
            f"There are too few labels: trust needs {FIRST_TRUSTING} or more labelled questions, and there "
            f"{'is' if cell.evidence.questions == 1 else 'are'} {cell.evidence.questions}.",
        )
    return None


def _number(value: float, bar: Bar) -> str:
    return percent_apart_from(value, bar.bound) if bar.is_ceiling else apart_from(value, bar.bound)


def _bound(bar: Bar) -> str:
    return f"the bound of {bar.bound:.0%}" if bar.is_ceiling else f"the bar of {bar.bound:g}"


def _cleared(checkpoint: Checkpoint, bar: Bar, opening: str) -> Reason:
    shown: Estimate = getattr(checkpoint, bar.name)
    limit = f"at most {_number(shown.high or 0, bar)}" if bar.is_ceiling else f"at least {_number(shown.low or 0, bar)}"
    return Reason(
        f"{bar.name}_clears_bar",
        f"{_CLEARED[bar.name]} {opening}, {_TITLES[bar.name]} is {limit}, which clears {_bound(bar)}.",
    )


def _bar_objections(cell: Cell, checkpoint: Checkpoint, bar: Bar, opening: str) -> Iterator[Objection]:
    shown, title = getattr(checkpoint, bar.name), _TITLES[bar.name]
    worst, best = (shown.high, shown.low) if bar.is_ceiling else (shown.low, shown.high)
    if best is not None and not bar.is_met(np.array(best)) and checkpoint.labels >= CHECKPOINTS[0]:
        limit = f"at least {_number(best, bar)}, over" if bar.is_ceiling else f"at most {_number(best, bar)}, under"
        yield Objection(
            "refuses", f"{bar.name}_misses_bar", f"{_MISSED[bar.name]} {opening}, {title} is {limit} {_bound(bar)}."
        )
    elif reason := too_few_labels(cell):
        yield Objection("waits", *reason)
    elif worst is None:
        yield Objection(
            "waits", "one_value", f"{opening}, people always gave the same label, so {title} cannot be worked out."
        )
    elif not bar.is_met(np.array(worst)):
        span = f"{_number(shown.low, bar)} to {_number(shown.high, bar)}"
        yield Objection(
            "waits",
            f"{bar.name}_unclear",
            f"The labels neither earn trust nor rule it out. {opening}, {title} could be anywhere from {span}, "
            f"against {_bound(bar)}.",
        )


def _missed_failures_objections(cell: Cell, policy: Policy) -> Iterator[Objection]:
    """A bound that the estimate misses withholds trust. It refuses only when the whole interval misses it."""
    missed, bound = cell.missed_failures, policy.max_missed_failures
    if missed.estimate is not None and missed.low is not None and round(missed.estimate - bound, 9) > 0:
        yield Objection(
            "refuses" if missed.low > bound and cell.evidence.questions >= CHECKPOINTS[0] else "waits",
            "too_many_missed_failures",
            f"The judge passes {percent_apart_from(missed.estimate, bound)} of the answers that people fail; the "
            f"policy allows {bound:.0%}.",
        )


def to_unscored(cell: Cell, policy: Policy, members: Sequence[str] = ()) -> Iterator[Objection]:
    """`members` are those of a panel that never rated some of the labelled items."""
    unscored, bound = cell.unscored, policy.max_unscored
    if unscored.estimate is not None and unscored.low is not None and unscored.estimate > bound:
        no_row = (
            f" That includes {cell.unrated:,} that people labelled and the judge never rated." if cell.unrated else ""
        )
        yield Objection(
            "refuses" if unscored.low > bound and cell.evidence.cases.all >= CHECKPOINTS[0] else "withholds",
            "too_many_unscored",
            f"The judge left {percent_apart_from(unscored.estimate, bound)} of items unscored, with no usable verdict; "
            f"the policy allows {bound:.0%}.{no_row}",
            _remedy_for_unscored(cell, members),
            "faulty_verdicts",
        )


def _remedy_for_unscored(cell: Cell, members: Sequence[str]) -> str:
    if not cell.unrated:
        return f"Mend what makes its calls fail, {_AS_A_NEW_JUDGE}"
    if members:
        return (
            f"A panel rates only what all its members have rated, and {listed(members)} did not rate those items. "
            "Import the missing verdicts."
        )
    # Some tools leave out the rows whose call failed.
    return (
        "If it was never given those items, run it on them and import its verdicts. If its calls failed, mend the "
        f"cause, {_AS_A_NEW_JUDGE}"
    )


def to_skips(passed_share: float, policy: Policy) -> Iterator[Objection]:
    if passed_share > policy.max_skipped:
        yield Objection(
            "withholds",
            "too_many_skips",
            f"Reviewers skipped {percent_apart_from(passed_share, policy.max_skipped)} of the queue; the policy "
            f"allows {policy.max_skipped:.0%}. Label the skipped items.",
            obstacle="left_items",
        )


def to_family(family: str | None, items: pd.DataFrame, policy: Policy, criterion: Criterion) -> Iterator[Objection]:
    """An unknown family is never a different one."""
    if not policy.other_family:
        return
    columns = ("generator_family", "generator_b_family") if criterion.kind == "preference" else ("generator_family",)
    generators = {family_key(name) for column in columns for name in items[column].unique()}
    if family_key(family) and family_key(family) in generators:
        yield Objection(
            "refuses",
            "same_family",
            "The judge is of the same model family as the model that wrote the answers, and the policy forbids that.",
        )
    elif not family_key(family) or "" in generators:
        yield Objection(
            "withholds",
            "unknown_family",
            "The policy demands that the judge and the model that wrote the answers be of different families, "
            "and one is unknown. Declare the judge's family, and each item's generator_family.",
            obstacle="faulty_verdicts",
        )


def rule_on_all(pooled: PolicyRuling, by_language: Mapping[str, Outcome], required: tuple[str, ...]) -> PolicyRuling:
    """Pooling can refuse a judge. It cannot trust one: that takes every language, and every required one."""
    names = {
        outcome: listed([language_name(tag) for tag, each in by_language.items() if each == outcome])
        for outcome in ("not_trusted", "insufficient_evidence")
    }
    reasons = (
        [Reason("language_waiting", f"Not enough evidence yet in {waiting}.")]
        if (waiting := names["insufficient_evidence"])
        else []
    )
    if missing := [language_name(tag) for tag in required if tag not in by_language]:
        reasons.append(
            Reason("language_missing", f"The policy requires {listed(missing)}, where the judge has no verdicts.")
        )
    if names["not_trusted"]:
        return PolicyRuling(
            "not_trusted",
            [
                Reason(
                    "language_refused",
                    f"The judge is not trusted in {names['not_trusted']}, however well it does elsewhere.",
                )
            ],
        )
    if not reasons:
        return PolicyRuling("trusted", [Reason("all_languages_trusted", "Trusted in every language.")])
    is_refused = waiting and len(by_language) > 1 and pooled.outcome == "not_trusted"
    return pooled if is_refused else PolicyRuling("insufficient_evidence", reasons)
