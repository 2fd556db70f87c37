"""What the commands return. Each result's `to_json` is what `--json` prints."""

import json
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, ConfigDict

from calibration.model.config import Policy

if TYPE_CHECKING:
    import pandas as pd

Outcome = Literal["trusted", "not_trusted", "insufficient_evidence"]
JSON_SCHEMA = 1


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Result(Record):
    warnings: list[str] = []

    def to_json(self) -> str:
        return json.dumps({"schema": JSON_SCHEMA, **self.model_dump(mode="json")}, indent=2, allow_nan=False)


class Estimate(Record):
    """A weighted estimate with its 95% interval. All three are None where it is undefined."""

    estimate: float | None = None
    low: float | None = None
    high: float | None = None


class RuleAgreement(Record):
    agreement: Estimate
    kappa: Estimate


class Checkpoint(Record):
    """The first labels of a cell, on which its outcome is decided, and the bounds they put on kappa."""

    labels: int
    kappa_low: float | None
    kappa_high: float | None


class AgreementRow(Record):
    """One criterion, judge and language."""

    criterion: str
    judge: str
    language: str
    fingerprint: str
    model: str | None
    threshold: float | None
    rule: str
    verdicts: int
    n: int
    unscored: int
    no_claims: int
    skipped: int
    table: dict[str, dict[str, int]]
    agreement: Estimate
    kappa: Estimate
    missed_failures: Estimate
    false_alarms: Estimate
    balanced_accuracy: Estimate
    raw_kappa: float | None
    other_rules: dict[str, RuleAgreement]
    outcome: Outcome
    reasons: list[str]
    checkpoint: Checkpoint | None
    labels_needed: int | None


class Report(Result):
    policy: Policy
    agreement: list[AgreementRow]

    def to_frame(self) -> "pd.DataFrame":
        """A row for each criterion, judge and language, with columns such as `kappa.estimate`."""
        import pandas as pd

        return pd.json_normalize([row.model_dump() for row in self.agreement])


class MetricSummary(Record):
    scored: int
    unscored: int
    mean: float | None


class ImportResult(Result):
    """Counts of what the files hold. The `new_` counts are what the project did not have."""

    items: int
    new_items: int
    verdicts: int
    new_verdicts: int
    labels: int
    new_labels: int
    languages: dict[str, int]
    metrics: dict[str, MetricSummary]


class SampleResult(Result):
    """The criterion's whole queue after the draw. `open` counts the items that still need a label."""

    criterion: str
    judge: str
    size: int
    added: int
    open: int
    by_language: dict[str, int]


class QueueProgress(Record):
    criterion: str
    language: str
    size: int
    done: int
    skipped: int

    @property
    def open(self) -> int:
        return self.size - self.done


class Status(Result):
    """`unsampled` counts, for each criterion, the judged and unlabelled items that are in no sample's pool."""

    items: int
    verdicts: int
    labels: int
    runs: list[str]
    judges: list[str]
    queue: list[QueueProgress]
    unsampled: dict[str, int]
    disputes: int
    next: str


class ExportResult(Result):
    path: str
    rows: int
