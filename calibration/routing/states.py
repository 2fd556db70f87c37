"""Whether a recorded split still holds. Newer labels can suspend one at once, and only a command can record one."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from calibration.certification import current
from calibration.certification.audits.schedule import audit_period, renewed_at
from calibration.certification.decisions.history import recorded_splits
from calibration.certification.decisions.splits import Split, latest_splits
from calibration.core.clock import shifted, timestamp
from calibration.core.results import Reason, reason_fields
from calibration.core.shell import shell_word
from calibration.core.wording import listed
from calibration.routing.results import DEFAULT_BOUND, SplitStanding, SplitState
from calibration.store.workspace import Workspace

if TYPE_CHECKING:
    from calibration.certification.rounds.keeper import RoundKeeper

# Ending a sound split costs only labels, so this need not be as sure as the end of trust.
_SURE_ENOUGH_TO_END = 0.025


def split_states(workspace: Workspace) -> list[SplitState]:
    """Every split that has been earned. The labels are read only where one may still hold."""
    earned = [each for each in latest_splits(recorded_splits(workspace)).values() if each.grant]
    live = {each.criterion for each in earned if each.outcome == "holds"} & workspace.criteria().keys()
    rounds = {name: current.certify(workspace, workspace.criterion(name)).rounds for name in live}
    return [state_of(each, rounds.get(each.criterion)) for each in sorted(earned, key=lambda each: each.key)]


def state_of(split: Split, rounds: "RoundKeeper | None") -> SplitState:
    """With no `rounds`, as in a clone, only the record and the date count."""
    state, reasons = _standing(split, rounds)
    grant, policy = split.grant, split.terms.policy
    is_due = grant is not None and shifted(renewed_at(grant, policy), audit_period(policy)) <= timestamp()
    return SplitState(
        **split.model_dump(include={"criterion", "judge", "language", "fingerprint", "settled"}),
        state=state,
        **reason_fields(reasons),
        max_missed=split.missed_failures.bound,
        max_false_alarms=split.false_alarms.bound,
        expires_at=grant.until if grant else None,
        audit_due=state == "suspended" or (state == "holds" and is_due),
        command=route_command(split.judge, split.missed_failures.bound, split.false_alarms.bound),
    )


def route_command(judge: str, max_missed: float = DEFAULT_BOUND, max_false_alarms: float = DEFAULT_BOUND) -> str:
    bounds = {"--max-missed": max_missed, "--max-false-alarms": max_false_alarms}
    given = "".join(f" {flag} {bound:g}" for flag, bound in bounds.items() if bound != DEFAULT_BOUND)
    return f"miyar route --judge {shell_word(judge)}{given}"


def _standing(split: Split, rounds: "RoundKeeper | None") -> tuple[SplitStanding, list[Reason]]:
    if split.outcome == "ended":
        return "ended", [
            Reason("split_ended", f"Newer labels ended the judge's split of the work with people on {split.at[:10]}.")
        ]
    if split.outcome == "none" or split.grant is None:
        return "none", [
            Reason(
                "no_split", "The judge errs too often to settle any answer within the limits that were last asked for."
            )
        ]
    if split.grant.until <= timestamp():
        return "expired", [
            Reason("split_expired", f"The judge's split of the work with people expired on {split.grant.until[:10]}.")
        ]
    if rounds and (voided := _voided(split, rounds)):
        return "void", [
            Reason(
                "split_void",
                f"The judge's split of the work with people no longer holds: {voided}. Run `miyar route` again.",
            )
        ]
    if rounds and (broken := list(broken_bounds(split, rounds, _SURE_ENOUGH_TO_END))):
        return "suspended", [
            Reason("split_broken", f"The judge's split of the work with people no longer holds: {each}.")
            for each in broken
        ]
    return "holds", []


def _voided(split: Split, rounds: "RoundKeeper") -> str | None:
    from calibration.certification.rounds.candidates import known_passing
    from calibration.routing.evidence import Vouching

    study, judged = rounds.study, rounds.judged_of(split.judge, split.fingerprint)
    is_own = split in rounds.ledger.splits[split.language]
    if judged is None:
        return "the judge's verdicts were withdrawn" if is_own else None
    passing = known_passing(study.config, split.terms.passing, study.criterion, has_labels=bool(study.stored.active))
    if changed := split.terms.changed(split.terms.policy, study.criterion, judged.mapping, split.language, passing):
        return f"{listed(changed)} changed"
    earned_on = split.missed_failures.labels | split.false_alarms.labels
    if is_own and not earned_on <= Vouching(rounds, judged, split.language, split.since).by_hash.keys():
        return "labels or verdicts that it rested on no longer count"
    return None


def broken_bounds(split: Split, rounds: "RoundKeeper", tail: float) -> Iterator[str]:
    """Says of each bound that later labels show to be broken, with a chance of `tail` that they mislead.

    The labels since the last audit are weighed alone too, so that many good weeks cannot outvote a bad one.
    """
    from calibration.routing.evidence import Vouching
    from calibration.routing.thresholds import SIDES, turned

    judged = rounds.judged_of(split.judge, split.fingerprint)
    if judged is None or split.grant is None:
        return
    vouching = Vouching(rounds, judged, split.language, split.since)
    for name, words in zip(SIDES, ("people's failures as passes", "people's passes as failures"), strict=True):
        recorded = getattr(split, name)
        if (threshold := turned(recorded.threshold, name)) is None:
            continue
        for seen in (set(split.grant.labels.split()), recorded.labels):
            side = vouching.scored(vouching.by_hash.keys() - seen).side(name)
            if side.at_least(errors := side.errors(threshold), tail) > recorded.bound:
                yield (
                    f"on newer labels it settles {errors / side.size:.0%} of {words}, where the limit is "
                    f"{recorded.bound:.0%}"
                )
                break
