"""Whether a recorded decision still applies today."""

from typing import TYPE_CHECKING

from calibration.certification.audits.progress import audit_progress
from calibration.certification.audits.schedule import audit_period, under_audit
from calibration.certification.decisions.records import Decision
from calibration.certification.results import DecisionState
from calibration.certification.rounds.keeper import RoundKeeper
from calibration.core.clock import shifted
from calibration.core.results import Reason

if TYPE_CHECKING:
    from calibration.certification.status import StatusEvidence


GONE = Reason("verdicts_gone", "The verdicts that earned trust were withdrawn, or are in another language now.")


def decision_state(
    rounds: RoundKeeper, decision: Decision, grounds: "StatusEvidence | None", is_recorded: bool
) -> DecisionState:
    """There are no `grounds` where the judge's verdicts are gone."""
    clock, closing = rounds.clock, rounds.closing_of(decision)
    is_expired = clock.has_passed(decision.expires_at)
    is_void = grounds is None or (closing is not None and closing.cause not in ("expired", "decided", "unused"))
    is_in_force = decision.outcome == "trusted" and not is_expired and not is_void
    is_audited = grounds is not None and decision in under_audit(rounds.history.latest.values())
    is_ending = clock.has_passed(shifted(decision.expires_at, -audit_period(decision.policy)))
    stage, items, labels = audit_progress(rounds, decision, grounds) if grounds and is_audited else (None, 0, 0)
    return DecisionState(
        **decision.model_dump(include={"criterion", "judge", "language", "fingerprint", "decided_at", "expires_at"}),
        outcome=grounds.outcome if grounds and is_in_force else decision.outcome,
        recorded=is_recorded,
        suspended=is_in_force and grounds is not None and grounds.outcome != "trusted",
        expired=is_expired,
        expires_soon=is_audited and is_in_force and is_recorded and is_ending,
        audit=stage,
        audit_items=items,
        audit_labels=labels,
        settings_changed=is_void and not decision.audit_ended_at,
    )
