"""Splits and panels as they are recorded. `routing/` earns a split, and the gate in a clone needs both."""

from collections.abc import Iterable
from typing import Literal

from pydantic import ConfigDict, Field, JsonValue

from calibration.certification.decisions.records import DecisionKey, Grant, Hashes, Moment, Terms
from calibration.core.development import Fit
from calibration.core.judges import Judge, canonical_config
from calibration.core.records import Scoring
from calibration.core.results import Record
from calibration.store.database import Database
from calibration.store.rows import column


class _Strict(Record):
    # A key of a later release may narrow the promise, so it must be neither ignored nor dropped.
    model_config = ConfigDict(extra="forbid")


class SplitLook(_Strict):
    """One test of an error bound, which was that `number` in its language, on the labels with these hashes."""

    at: Moment
    number: int
    labels: Hashes
    size: float


class SplitSide(_Strict):
    """One of a split's promises: that at most `bound` of people's failures, or of their passes, are settled wrongly.

    The judge settles the scores that are beyond `threshold`, and none where that is None. Scores are turned so that
    higher is better. The threshold rests on the look of that `look` number, in which `errors` of `size` weighted labels
    were wrong. That shows the error rate to be `at_most` so much.
    """

    bound: float
    looks: list[SplitLook] = Field(default_factory=list)
    look: int | None = None
    threshold: float | None = None
    size: float = 0
    errors: float = 0
    at_most: float = 0

    @property
    def labels(self) -> set[str]:
        return {mark for each in self.looks if each.number == self.look for mark in each.labels.split()}


class Split(_Strict):
    """Which answers a judge may settle alone in one language.

    `settled` is their share, and `settled_error` the share of them that people would rate otherwise. Of the answers
    that people pass, it settles the share `passes_settled` as passes. Only verdicts made after `since` counted.
    """

    kind: Literal["split"] = "split"
    at: Moment
    judge: str
    criterion: str
    language: str
    fingerprint: str
    author: str
    outcome: Literal["holds", "none", "ended"]
    terms: Terms
    missed_failures: SplitSide
    false_alarms: SplitSide
    settled: float = 0
    settled_error: float = 0
    passes_settled: float = 0
    labelled_passes: float = 0
    since: str = ""
    grant: Grant | None = None

    @property
    def key(self) -> DecisionKey:
        return self.judge, self.criterion, self.fingerprint, self.language


class FiledPanel(_Strict):
    """A panel's numbers, from which a clone works out its verdicts."""

    judge: str
    criterion: str
    model: str | None
    formula: dict[str, JsonValue]
    fit: Fit

    @property
    def scoring(self) -> Scoring:
        return Scoring(Judge(self.judge, self.model, canonical_config(self.formula)), self.criterion, fit=self.fit)


def stored_splits(db: Database) -> list[Split]:
    """They are kept with the rounds, so that an export carries them. The oldest comes first."""
    sql = """SELECT record FROM round_records WHERE record LIKE '{"kind":"split"%' ORDER BY sequence"""
    return [Split.model_validate_json(text) for text in column(db, sql)]


def latest_splits(splits: Iterable[Split]) -> dict[DecisionKey, Split]:
    return {each.key: each for each in sorted(splits, key=lambda each: each.at)}
