"""When audits fall due, and how large they are."""

from collections.abc import Collection
from datetime import timedelta

from calibration.certification.decisions.records import Decision, Grant
from calibration.core.clock import shifted
from calibration.core.config import Policy

DEFAULT_AUDIT_SIZE = 30
# The fresh labels that an audit takes to renew trust.
LEAST_LABELS = 20
AFTER_AN_END = (
    "Read the newest disagreements, to find out whether the judge's model or your users' questions changed. Only "
    "labels on new runs can earn trust again: `miyar import`, `miyar sample`, and then `miyar decide`."
)
_AUDITS_IN_A_LIFE = 4


def audit_period(policy: Policy) -> timedelta:
    """The time between audits: a quarter of trust's life, so a week by default."""
    return timedelta(days=policy.days // _AUDITS_IN_A_LIFE or policy.days / _AUDITS_IN_A_LIFE)


def renewed_at(grant: Grant, policy: Policy) -> str:
    """When trust, or a split, was last earned or renewed."""
    return max(grant.since, shifted(grant.until, -timedelta(days=policy.days)))


def last_renewed(decision: Decision, grant: Grant) -> str:
    return renewed_at(grant, decision.policy)


def turning_points(decision: Decision) -> list[str]:
    """When an audit falls due, when the last week begins, and when trust ends."""
    grant, period = decision.last_grant, audit_period(decision.policy)
    return [shifted(last_renewed(decision, grant), period), shifted(grant.until, -period), grant.until] if grant else []


def under_audit(latest: Collection[Decision]) -> list[Decision]:
    """The decisions that audits apply to: trusted or lapsed, and not replaced by a newer judge of the same name."""
    granted = [(each, each.last_grant.since) for each in latest if each.last_grant]
    return [
        each
        for each, _ in granted
        if each.outcome != "not_trusted"
        and not any(
            (other.judge, other.criterion, other.language) == (each.judge, each.criterion, each.language)
            and since > each.decided_at
            for other, since in granted
        )
    ]
