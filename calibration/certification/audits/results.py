"""What `miyar audit` returns."""

from typing import Literal

from calibration.certification.decisions.records import Decision
from calibration.core.results import Record, Result


class AuditRow(Record):
    """The audit of one judge's trust, or of its split, in one language.

    `labels` counts the fresh labels that it weighed. `renewed` and `ended` are recorded as decisions. `open` leaves the
    decision as it was, and so does `lapsed`.
    """

    judge: str
    criterion: str
    language: str
    fingerprint: str
    of: Literal["trust", "split"] = "trust"
    outcome: Literal["renewed", "ended", "open", "lapsed"]
    reasons: list[str]
    reason_codes: list[str]
    expires_at: str
    labels: int
    added: int = 0
    to_label: int = 0


class AuditResult(Result):
    """Each language's audit, and the `decisions` that were recorded in the file `path`."""

    _main_rows = "audits"
    path: str
    audits: list[AuditRow]
    decisions: list[Decision]

    @property
    def has_recorded(self) -> bool:
        return bool(self.decisions) or any(each.outcome in ("renewed", "ended") for each in self.audits)
