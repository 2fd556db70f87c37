"""A judge's status, its rounds, and the outlook for a set of questions."""

from typing import Literal

from calibration.agreement.results import Basis, Checkpoint
from calibration.core.results import Outcome, Record, Result

AuditStage = Literal["due", "open", "labelled"]

IMPORT_A_RUN = "miyar import FILE --run NAME"


class DecisionState(Record):
    """The last decision on a judge in one language. If newer labels have `suspended` it, `outcome` is today's.

    `recorded` says that the decision is still the judge's status. `audit` is `due` where one should be drawn, `open`
    while its items wait for labels, and `labelled` once `miyar audit` can weigh them.
    """

    criterion: str
    judge: str
    language: str
    fingerprint: str
    outcome: Outcome
    recorded: bool
    suspended: bool
    decided_at: str
    expires_at: str
    expired: bool
    expires_soon: bool
    audit: AuditStage | None
    # The items of the audit that is under way, and those of them that have a label.
    audit_items: int
    audit_labels: int
    # The policy, threshold, rule or rubric is no longer what the decision was made under, or its data has changed.
    settings_changed: bool


class JudgeStatus(Record):
    """Whether a judge is trusted in one language, now. Every command and page shows this.

    Until `miyar decide` or `miyar audit` has `recorded` it, it is provisional: it can close the gate, and cannot open
    it. `round` is None where the project holds no labels to test the judge on.
    """

    criterion: str
    judge: str
    language: str
    fingerprint: str
    outcome: Outcome
    basis: Basis
    recorded: bool
    reasons: list[str]
    reason_codes: list[str]
    round: int | None
    checkpoint: Checkpoint | None
    decision: DecisionState | None

    @property
    def key(self) -> tuple[str, str, str, str]:
        return self.judge, self.criterion, self.fingerprint, self.language


class CandidateRow(Record):
    """One judge in a round. It was `named` if it was chosen before the labels.

    `outcome` is the judge's status, until it leaves the round. Then `closed` says why, and `outcome` is that of its
    looks.
    """

    judge: str
    fingerprint: str
    threshold: float | None
    named: bool
    labels: int
    outcome: Outcome
    looks: list[Checkpoint]
    closed: str | None


class RoundRow(Record):
    """One test of a criterion's judges in one language, which was that `attempt` since trust was last earned there.

    `outcome` is the best of its candidates'.
    """

    criterion: str
    language: str
    number: int
    attempt: int
    opened_at: str
    judges: list[str]
    labels: int
    state: Literal["open", "closed"]
    outcome: Outcome
    candidates: list[CandidateRow]


class Rounds(Result):
    """Every round of the project, by criterion and language."""

    _main_rows = "rounds"
    rounds: list[RoundRow]


class Outlook(Record):
    """The `chance` that a good judge would earn trust if all these questions were labelled."""

    criterion: str
    language: str
    questions: int
    failures: int
    can_certify: bool
    chance: float
    advice: str
