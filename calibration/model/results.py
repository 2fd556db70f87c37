"""What the commands return. Each result's `to_json` is what `--json` prints."""

import json
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict

if TYPE_CHECKING:
    import pandas as pd

Outcome = Literal["trusted", "not_trusted", "insufficient_evidence"]
Finding = Literal["bias", "no_bias", "inconclusive", "not_checked"]
# What withholds trust beside the judge's errors and a lack of labels.
Obstacle = Literal["unsettled_check", "left_items", "faulty_verdicts"]
# Why a judge has its outcome.
Basis = Literal[
    "round",
    "development_labels",
    "too_few_labels",
    "withheld",
    "audit",
    "expired",
    "void",
    "control",
]
AuditStage = Literal["due", "open", "labelled"]
JSON_SCHEMA = 1
# With less chance of trust than this, labelling on is not the first thing to suggest.
FAIR_CHANCE = 1 / 3


class Record(BaseModel):
    # A command uses few of these, and building them all would be most of its time to start.
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Result(Record):
    _main_rows: ClassVar[str | None] = None
    warnings: list[str] = []

    def to_frame(self, part: str | None = None) -> "pd.DataFrame":
        """Its main list of rows, or the one named, with columns such as `kappa.estimate`. With no list, one row."""
        import pandas as pd

        part = part or self._main_rows
        if part is None:
            return pd.json_normalize([self.model_dump(exclude={"warnings"})])
        return pd.json_normalize([row.model_dump() for row in getattr(self, part)])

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
    """The figures that decided an outcome, and the number of labelled questions that they rest on.

    Its intervals are the rule's, and at least as wide as 95%. On the side that grants trust they are wider in later
    rounds, and where several judges or thresholds were `tried`.
    """

    labels: int
    tried: int
    kappa: Estimate
    missed_failures: Estimate
    false_alarms: Estimate


class Grades(Record):
    """Agreement on the grades themselves, before they become pass and fail."""

    kappa: Estimate
    quadratic_kappa: Estimate
    alpha: Estimate


class Outstanding(NamedTuple):
    """What a row's reasons and command say, as data. `to_queue` is how many items that command queues."""

    obstacles: frozenset[Obstacle] = frozenset()
    to_queue: int = 0


class AgreementRow(Record):
    """One criterion, judge and language.

    `n` and the figures are of all the labels that count, of which `development_labels` cannot vouch for this judge.
    `outcome` is the judge's status, and `checkpoint` has the figures that decided it.
    """

    criterion: str
    judge: str
    language: str
    fingerprint: str
    model: str | None
    threshold: float | None
    lower_is_better: bool
    tuned: bool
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
    disagreement_causes: dict[str, int]
    other_rules: dict[str, RuleAgreement]
    grades: Grades | None
    outcome: Outcome
    basis: Basis
    recorded: bool
    round: int | None
    development_labels: int
    reasons: list[str]
    checks: dict[str, Finding]
    checkpoint: Checkpoint | None
    labels_needed: int | None
    new_questions_needed: int | None
    advice: list[str]
    chance_of_trust: float | None
    command: str | None
    setting: str | None = None
    # For the next step, and no part of the JSON.
    _outstanding: Outstanding = Outstanding()

    @property
    def outstanding(self) -> Outstanding:
        return self._outstanding

    def with_outstanding(self, outstanding: Outstanding) -> Self:
        row = self.model_copy()
        row._outstanding = outstanding
        return row

    def without_command(self) -> Self:
        advice = [sentence for sentence in self.advice if not self.command or self.command not in sentence]
        return self.model_copy(update={"advice": advice, "command": None})


class SliceRow(AgreementRow):
    """The same, for the items whose column `by` is `value`."""

    by: str
    value: str
    is_quota: bool


class ReviewerAgreement(Record):
    n: int
    kappa: Estimate


class ReviewersRow(Record):
    """People against each other, on the `n` items that two or more of them labelled."""

    criterion: str
    language: str
    n: int
    kappa: Estimate
    alpha: Estimate
    against_the_rest: dict[str, ReviewerAgreement]


class CurvePoint(Record):
    """Labelled items with about this score, and the weighted share of them that people pass."""

    score: float
    pass_rate: float
    n: int


class ThresholdRow(Record):
    """The threshold that fits one language's labels best. The held-out figures are what to expect of it."""

    criterion: str
    judge: str
    language: str
    fingerprint: str
    n: int
    current: float
    best: float
    held_out_kappa: float | None
    held_out_agreement: float
    auc: float
    curve: list[CurvePoint]
    setting: str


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
    round: int | None
    checkpoint: Checkpoint | None
    decision: DecisionState | None

    @property
    def key(self) -> tuple[str, str, str, str]:
        return self.judge, self.criterion, self.fingerprint, self.language


class DisagreeingItem(Record):
    criterion: str
    judge: str
    fingerprint: str
    language: str
    item: str
    case: str
    question: str | None
    label: str
    verdict: str
    score: float | None
    causes: list[str]


class SampleResult(Result):
    """The criterion's whole queue after the draw. `open` counts the items that still need a label."""

    criterion: str
    judge: str
    size: int
    added: int
    open: int
    by_language: dict[str, int]
    by_quota: dict[str, int]
    for_two_reviewers: int


class QueueProgress(Record):
    criterion: str
    language: str
    size: int
    done: int
    skipped: int
    # Labelled once, and meant for two reviewers.
    second_wanted: int

    @property
    def open(self) -> int:
        return self.size - self.done


class Status(Result):
    """`unsampled` counts, for each criterion, the judged and unlabelled items that are in no sample's pool."""

    _main_rows = "queue"
    items: int
    verdicts: int
    labels: int
    runs: list[str]
    judges: list[str]
    queue: list[QueueProgress]
    unsampled: dict[str, int]
    disputes: int
    trust: list[JudgeStatus]
    decisions: list[DecisionState]
    next: str


class BackupResult(Result):
    """`path` is a project's folder, which holds this many verdicts and labels."""

    path: str
    verdicts: int
    labels: int


class ExportResult(Result):
    """`values` says, for a --todo sheet, what can be filled in for each criterion."""

    values: dict[str, list[str]]
    path: str
    rows: int
