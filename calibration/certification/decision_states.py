"""Where a recorded decision stands today: whether it still applies, and how far its audit has got."""

from typing import TYPE_CHECKING

from calibration.certification.history import last_renewed, shifted
from calibration.certification.rounds import Rounds
from calibration.model.audits import audit_period
from calibration.model.decisions import Decision, under_audit
from calibration.model.results import AuditStage, DecisionState

if TYPE_CHECKING:
    from calibration.certification.status import Grounds

GONE = "The verdicts that earned trust were withdrawn, or are in another language now."


def decision_state(rounds: Rounds, decision: Decision, grounds: "Grounds | None", is_recorded: bool) -> DecisionState:
    """There are no `grounds` where the judge's verdicts are gone."""
    clock, closing = rounds.clock, rounds.closing_of(decision)
    is_expired = clock.has_passed(decision.expires_at)
    is_void = grounds is None or (closing is not None and closing.cause not in ("expired", "decided", "unused"))
    is_in_force = decision.outcome == "trusted" and not is_expired and not is_void
    is_audited = grounds is not None and decision in under_audit(rounds.history.latest.values())
    is_ending = clock.has_passed(shifted(decision.expires_at, -audit_period(decision.policy)))
    stage, items, labels = _audit_progress(rounds, decision, grounds) if grounds and is_audited else (None, 0, 0)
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


def _audit_progress(rounds: Rounds, decision: Decision, grounds: "Grounds") -> tuple[AuditStage | None, int, int]:
    """The audit's stage, its items, and how many of them have a label."""
    running, grant, people = grounds.running, decision.last_grant, rounds.study.people
    if running is None or grant is None:
        return None, 0, 0
    queued = running.items["subject"][running.items["position"].notna()].tolist()
    subjects = rounds.fresh_among(running.judged, list({*queued, *running.entries}), grant)
    labelled = subjects & people.counted.keys()
    audit = grounds.audit
    is_weighed = audit.finding in ("renews", "ends") if audit and grounds.granted else grounds.outcome == "trusted"
    due_at = shifted(last_renewed(decision, grant), audit_period(decision.policy))
    if subjects - labelled - people.skipped:
        return "open", len(subjects), len(labelled)
    if is_weighed and (labelled or grounds.granted):
        return "labelled", len(subjects), len(labelled)
    return "due" if rounds.clock.has_passed(due_at) or grounds.doubts else None, len(subjects), len(labelled)
