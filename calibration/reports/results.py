"""What `miyar report` and `miyar status` return."""

from typing import Self

from pydantic import ConfigDict, model_validator

from calibration.agreement.results import AgreementRow, DisagreeingItem, ReviewersRow, ScoreRow, SliceRow, ThresholdRow
from calibration.bias.results import CheckRow, FamilyRow, PositionRow, StabilityRow, VerbosityRow
from calibration.certification.results import DecisionState, JudgeStatus
from calibration.core.config import Policy
from calibration.core.results import Record, Result
from calibration.labelling.results import QueueProgress
from calibration.ratings.shown import ItemText, ShownLabel, ShownVerdict
from calibration.routing.results import SplitState

_CHECKS = ("position", "family", "verbosity", "stability")


class Report(Result):
    """Agreement, bias checks and an outcome for each criterion, judge and language.

    A check with no field of its own is an extra field: a list of rows under its name, like the others.
    """

    model_config = ConfigDict(extra="allow")
    _main_rows = "agreement"
    _main_columns = ("criterion", "judge", "language", "outcome", "n", "kappa", "missed_failures")
    policy: Policy
    agreement: list[AgreementRow]
    slices: list[SliceRow] = []
    reviewers: list[ReviewersRow] = []
    position: list[PositionRow] = []
    family: list[FamilyRow] = []
    verbosity: list[VerbosityRow] = []
    stability: list[StabilityRow] = []
    scores: list[ScoreRow] = []
    thresholds: list[ThresholdRow] = []
    disagreements: list[DisagreeingItem] = []
    decisions: list[DecisionState] = []
    splits: list[SplitState] = []

    @model_validator(mode="before")
    @classmethod
    def _without_schema(cls, given: object) -> object:
        """`to_json` adds that key, and it is no check."""
        return {name: each for name, each in given.items() if name != "schema"} if isinstance(given, dict) else given

    def checks(self) -> dict[str, list[CheckRow]]:
        return {name: getattr(self, name) for name in (*_CHECKS, *(self.model_extra or ()))}

    def in_language(self, language: str) -> Self:
        parts = {name: rows for name, rows in self if name not in ("policy", "warnings")}
        return self.model_copy(
            update={name: [row for row in rows if row.language == language] for name, rows in parts.items()}
        )


class Status(Result):
    """Where a project stands. `unsampled` counts, by criterion, the judged and unlabelled items in no pool."""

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
    splits: list[SplitState] = []
    next: str


class Disagreement(Record):
    """An item with people's label, and the verdict that differs from it."""

    item: ItemText
    label: ShownLabel
    said: ShownVerdict


class CellDetail(Record):
    """What lies behind one row of the report. `disagreements` is one page of `total`, and `disputed` are kept back."""

    causes: dict[str, int]
    judge_errors: dict[str, int]
    disagreements: list[Disagreement]
    total: int
    disputed: int
