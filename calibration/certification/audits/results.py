"""What `miyar audit` returns."""

from typing import Literal

from calibration.certification.decisions.records import Decision
from calibration.core.results import Record, Result


class AuditRow(Record):
    """Where trust in one language stands after this call. `labels` are the fresh ones that it weighed.

    `renewed` and `ended` are recorded as decisions. `open` leaves the decision as it was, and so does `lapsed`.
    """

    judge: str
    criterion: str
    language: str
    fingerprint: str
    outcome: Literal["renewed", "ended", "open", "lapsed"]
    reasons: list[str]
    expires_at: str
    labels: int
    added: int = 0
    to_label: int = 0


class AuditResult(Result):
    """`decisions` are those that this call recorded in `path`."""

    _main_rows = "audits"
    path: str
    audits: list[AuditRow]
    decisions: list[Decision]
