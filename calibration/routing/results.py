"""What `miyar route` returns, and how a recorded split stands."""

from typing import Literal

from calibration.core.results import Record, Result

PEOPLE = "people"
DEFAULT_BOUND = 0.1
SplitStanding = Literal["holds", "none", "expired", "void", "suspended", "ended"]


class SplitState(Record):
    """A judge's split in one language, now. Only one whose `state` is `holds` settles anything.

    `settled` is the share of answers that it settled when it was earned. `command` routes the next run by it.
    """

    criterion: str
    judge: str
    language: str
    fingerprint: str
    state: SplitStanding
    reasons: list[str]
    reason_codes: list[str]
    max_missed: float
    max_false_alarms: float
    settled: float
    expires_at: str | None
    audit_due: bool
    command: str

    @property
    def key(self) -> tuple[str, str, str, str]:
        return self.judge, self.criterion, self.fingerprint, self.language


class RouteRow(Record):
    """One language of the run: how many of its `items` the judge `passed` and `failed`, and how many go to `people`.

    `missed_at_most` and `false_alarms_at_most` are the bounds that the labels showed, and `settled_error` the share of
    settled labels that people rated otherwise. `to_label` are queued and wait for a label. `command` is the way to
    settle more.
    """

    language: str
    has_split: bool
    summary: str
    reasons: list[str]
    reason_codes: list[str]
    items: int
    passed: int
    failed: int
    people: int
    settled: float
    to_label: int
    pass_above: float | None
    fail_below: float | None
    missed_at_most: float
    false_alarms_at_most: float
    settled_error: float | None
    labels: int
    labelled_failures: int
    expires_at: str | None
    command: str | None


class RouteResult(Result):
    """How a run is split between a judge and people. `path` is the decisions file, and `out` has each item's route."""

    _main_rows = "languages"
    _main_columns = ("language", "has_split", "settled", "passed", "failed", "people", "to_label")

    judge: str
    criterion: str
    fingerprint: str
    run: str
    max_missed: float
    max_false_alarms: float
    languages: list[RouteRow]
    path: str
    out: str | None
