"""What `miyar compare` returns. For judges a difference is A less B, and for runs a change is B less A."""

from typing import Literal

from calibration.causes.results import RetrievalMeasure
from calibration.core.results import Estimate, Outcome, Record, Result
from calibration.judges.results import Usage
from calibration.ratings.shown import ItemText, ShownVerdict

Trend = Literal["better", "worse", "no_clear_change"]
Turn = Literal["now_fails", "now_passes"]
AbstentionMeasure = Literal["on_unanswerable", "on_answerable"]


class ComparisonRow(Record):
    """Differences are A less B. `better` names a judge only where kappa's whole interval is on its side."""

    criterion: str
    language: str
    n: int
    kappa_a: Estimate
    kappa_b: Estimate
    kappa_difference: Estimate
    agreement_difference: Estimate
    missed_failures_difference: Estimate
    only_a_right: int
    only_b_right: int
    better: str | None


class ComparedCost(Usage):
    """What the calls of A or B took, on all the items that `miyar judge` ran it on."""

    criterion: str
    judge: str


class PartingItem(Record):
    """A labelled item on which the two judges differ."""

    criterion: str
    language: str
    item: str
    case: str
    question: str | None
    label: str
    a: str
    b: str


class Comparison(Result):
    """The judges `a` and `b` on the labels that both have scored."""

    _main_rows = "differences"
    a: str
    b: str
    differences: list[ComparisonRow]
    costs: list[ComparedCost] = []
    items: list[PartingItem]


class Change(Record):
    """A mean in each run, over the `n` cases that have it in both. `finding` needs the whole interval on one side."""

    language: str
    n: int
    a: float | None
    b: float | None
    change: Estimate
    finding: Trend


class PassChange(Change):
    """One judge's pass rate. `left_out` counts the shared cases that either run has no usable verdict on.

    `decision` is the outcome that is in force for this judge and language, if any.
    """

    criterion: str
    judge: str
    fingerprint: str
    left_out: int
    now_fails: int
    now_passes: int
    decision: Outcome | None


class MeasureChange(Change):
    """A measure that needs no judge. `k` is None for abstention."""

    measure: RetrievalMeasure | AbstentionMeasure
    k: int | None


class Flip(Record):
    """A case that passes in one run and fails in the other.

    `same_text` says that the judge was shown the very same thing twice, so the flip is its own noise.
    """

    criterion: str
    judge: str
    fingerprint: str
    language: str
    case: str
    question: str | None
    turn: Turn
    item_a: str
    item_b: str
    same_text: bool


class Setting(Record):
    """A setting's value in each run, or None where that run does not record it."""

    name: str
    a: str | None
    b: str | None


class RunComparison(Result):
    """What changed from run `a` to run `b`. `settings` has only those that differ."""

    _main_rows = "changes"
    a: str
    b: str
    shared_cases: int
    only_in_a: int
    only_in_b: int
    settings: list[Setting]
    changes: list[PassChange] = []
    retrieval: list[MeasureChange] = []
    abstention: list[MeasureChange] = []
    flipped: list[Flip] = []


class JudgedItem(Record):
    """An item with a judge's verdict on it."""

    item: ItemText
    said: ShownVerdict


class ShownFlip(Record):
    """A flipped case as each run answered it."""

    a: JudgedItem
    b: JudgedItem
    same_text: bool


class FlipDetail(Record):
    """One page of `total`. The `disputed` are kept back."""

    flips: list[ShownFlip]
    total: int
    disputed: int
