"""The report's rows on agreement, thresholds and pass rates."""

from typing import Literal, NamedTuple, Self

from calibration.core.results import Estimate, Finding, Outcome, Record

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
RateBasis = Literal["own_labels", "error_rates", "split"]
# With less chance of trust than this, labelling on is not the first thing to suggest.
FAIR_CHANCE = 1 / 3


class RuleAgreement(Record):
    """Agreement and kappa under one rule for which values pass."""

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
    reason_codes: list[str]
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
    """An agreement row for only the items whose column `by` is `value`."""

    by: str
    value: str
    is_quota: bool


class ReviewerAgreement(Record):
    """One reviewer's kappa with the others, on the `n` items that they share."""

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


class DisagreeingItem(Record):
    """An item on which the judge's verdict differs from people's label."""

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


class ScoreRow(Record):
    """One run's pass rate, by the judge and corrected for its errors.

    Both rates are of the `scored` items, which leave out the unscored and, on faithfulness, the refusals. `basis` says
    what corrects the rate: the run's `own_labels`, the judge's `error_rates` on all its labels, or its `split` with
    people's labels of the rest. `note` says why there is no corrected rate.
    """

    run: str
    criterion: str
    judge: str
    language: str
    fingerprint: str
    verdicts: int
    scored: int
    unscored: int
    refusals: int
    judge_pass_rate: float | None
    corrected_pass_rate: Estimate
    basis: RateBasis | None
    labels: int
    note: str | None
