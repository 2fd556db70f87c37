"""What `miyar rounds` returns."""

from typing import Literal

from calibration.model.results import Checkpoint, Outcome, Record, Result


class CandidateRow(Record):
    """One judge in a round. It was `named` if it was chosen before the labels.

    `outcome` is that of its looks alone. Audits and bias checks can take trust away later, and `miyar status` has that.
    `closed` says why it left the round, if it has.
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
    _main_rows = "rounds"
    rounds: list[RoundRow]
