"""What `miyar gate` returns."""

from collections.abc import Sequence
from typing import Literal

from calibration.core.results import Estimate, Record, Result
from calibration.core.shell import shell_command

Ruling = Literal["passed", "not_trusted", "no_evidence", "under_bound"]
# The first that applies is the gate's.
EXIT_CODES: dict[Ruling, int] = {"not_trusted": 3, "no_evidence": 4, "under_bound": 5, "passed": 0}
RestsOn = Literal["labels", "some_labels", "sample", "judge", "split"]


def first_of(rulings: Sequence[Ruling]) -> Ruling:
    return next((ruling for ruling in EXIT_CODES if ruling in rulings), "passed")


class GateRow(Record):
    """One criterion, judge and language of the run. `items` counts its answers, each as often as it was given.

    A row that did not pass, and that `blocks` nothing, is of a language that is excused, or of all languages together.
    """

    criterion: str
    judge: str
    language: str
    fingerprint: str
    items: int
    share: float
    ruling: Ruling = "passed"
    blocks: bool = False
    reasons: list[str] = []
    reason_codes: list[str] = []
    rests_on: RestsOn | None = None
    labelled: int
    labels_needed: int = 0
    trusted_until: str | None = None
    judge_pass_rate: float | None
    corrected_pass_rate: Estimate
    fail_under: float | None = None
    within_noise: bool = False
    refusal_share: float
    unscored_share: float
    unjudged_share: float
    worse: int | None = None
    better: int | None = None


class Flipped(Record):
    """A case whose answer is worse or better than in the baseline."""

    criterion: str
    judge: str
    language: str
    case: str
    question: str | None
    before: str
    after: str


class GateResult(Result):
    """Whether a run may ship. `reasons` are those of the rows that block, and `next` is a command that helps."""

    _main_rows = "rows"
    _main_columns = ("criterion", "judge", "language", "ruling", "corrected_pass_rate", "fail_under", "labels_needed")
    run: str
    passed: bool
    exit_code: int
    reasons: list[str]
    reason_codes: list[str]
    next: str | None
    rows: list[GateRow]
    flipped: list[Flipped]

    def __bool__(self) -> bool:
        """A bare `assert gate(...)` must fail with the run."""
        return self.passed


def retire_command(judge: str) -> str:
    return shell_command(["miyar", "decide", "--judge", judge, "--retire"])
