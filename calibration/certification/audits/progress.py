"""How far a judge's current audit has got."""

from typing import TYPE_CHECKING

from calibration.certification.audits.schedule import audit_period, last_renewed
from calibration.certification.decisions.records import Decision
from calibration.certification.results import AuditStage
from calibration.certification.rounds.keeper import RoundKeeper
from calibration.core.clock import shifted

if TYPE_CHECKING:
    from calibration.certification.status import StatusEvidence


def audit_progress(
    rounds: RoundKeeper, decision: Decision, grounds: "StatusEvidence"
) -> tuple[AuditStage | None, int, int]:
    """The audit's stage, its items, and how many of them have a label."""
    running, grant, people = grounds.running, decision.last_grant, rounds.study.people
    if running is None or grant is None:
        return None, 0, 0
    content_keys = rounds.fresh_among(running.judged, list({*running.queued, *running.entries}), grant)
    labelled = content_keys & people.counted.keys()
    audit = grounds.audit
    is_weighed = audit.finding in ("renews", "ends") if audit and grounds.granted else grounds.outcome == "trusted"
    due_at = shifted(last_renewed(decision, grant), audit_period(decision.policy))
    if content_keys - labelled - people.skipped:
        return "open", len(content_keys), len(labelled)
    if is_weighed and (labelled or grounds.granted):
        return "labelled", len(content_keys), len(labelled)
    # Lapsed trust with no new run has nothing to audit. Its next step is to import one.
    is_idle = rounds.clock.has_passed(grant.until) and not rounds.fresh_among(running.judged, None, grant)
    is_due = (rounds.clock.has_passed(due_at) or bool(grounds.doubts)) and not is_idle
    return "due" if is_due else None, len(content_keys), len(labelled)
