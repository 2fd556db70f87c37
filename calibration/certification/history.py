"""What the recorded decisions on one criterion say of each judge."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from calibration.model.audits import audit_period
from calibration.model.decisions import Decision, DecisionKey, Grant, latest_of
from calibration.model.identity import digest
from calibration.model.records import timestamp

_NEVER = "9999"


def shifted(moment: str, by: timedelta) -> str:
    return timestamp(datetime.fromisoformat(moment) + by)


def trial_of(decision: Decision) -> str:
    """A decision of the first release names no round, and is one by itself."""
    return decision.round.id if decision.round else digest("decided/1", decision.key, decision.decided_at)[:16]


def last_renewed(decision: Decision, grant: Grant) -> str:
    return max(grant.since, shifted(grant.until, -timedelta(days=decision.policy.days)))


def turning_points(decision: Decision) -> list[str]:
    """When an audit falls due, when the last week begins, and when trust ends."""
    grant, period = decision.last_grant, audit_period(decision.policy)
    return [shifted(last_renewed(decision, grant), period), shifted(grant.until, -period), grant.until] if grant else []


class Clock:
    """One moment, which remembers the next at which any answer that it gave would change."""

    def __init__(self) -> None:
        self.now, self.next_change = timestamp(), _NEVER

    def has_passed(self, moment: str) -> bool:
        if moment > self.now:
            self.next_change = min(self.next_change, moment)
        return moment <= self.now


class History:
    """`own` are the decisions in the database. The others came with the file, from another clone."""

    def __init__(self, criterion: str, decisions: Sequence[Decision], own: Collection[Decision]) -> None:
        self._own = {(each.key, each.decided_at) for each in own}
        self._by_key: dict[DecisionKey, list[Decision]] = defaultdict(list)
        for each in decisions:
            if each.criterion == criterion:
                self._by_key[each.key].append(each)
        self.every = [each for own in self._by_key.values() for each in own]
        self.latest = latest_of(self.every)

    def is_own(self, decision: Decision) -> bool:
        return (decision.key, decision.decided_at) in self._own

    def in_language(self, language: str) -> list[Decision]:
        return [each for each in self.latest.values() if each.language == language]

    def last_trusted(self, key: DecisionKey) -> Decision | None:
        return next((each for each in reversed(self._by_key.get(key, ())) if each.outcome == "trusted"), None)

    def granted_on(self, key: DecisionKey, trial: str) -> Decision | None:
        """The last decision to trust the judge, if it was made in this trial."""
        decision = self.last_trusted(key)
        return decision if decision and trial_of(decision) == trial else None

    def last_earned(self, language: str) -> str:
        return max((each.last_grant.since for each in self.in_language(language) if each.last_grant), default="")

    def spent_before(self, key: DecisionKey, moment: str) -> set[str]:
        """The marks of the labels that earned or renewed a trust which began by then."""
        grants = (each.last_grant for each in self._by_key.get(key, ()) if each.last_grant)
        return {mark for grant in grants if grant.since <= moment for mark in grant.labels.split()}
