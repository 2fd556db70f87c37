"""Decisions and labels as they are recorded. They hold no item text, so they can be kept in git."""

from collections.abc import Collection, Iterable
from datetime import datetime
from functools import lru_cache
from typing import Annotated, Literal

from pydantic import AfterValidator, ConfigDict, Field

from calibration.agreement.results import Checkpoint
from calibration.core.clock import timestamp
from calibration.core.config import Policy
from calibration.core.criteria import Criterion
from calibration.core.results import ErrorCounts, Estimate, Finding, Outcome, Record, Result
from calibration.core.score_mapping import ScoreMapping

# Moments are compared as text, so one that another tool has respelled is put back in our spelling.
Moment = Annotated[str, AfterValidator(lambda text: timestamp(datetime.fromisoformat(text)))]


DecisionKey = tuple[str, str, str, str]

Hashes = Annotated[str, Field(pattern="^[0-9a-f ]*$")]


@lru_cache(2**16)
def label_hash(content_key: int) -> str:
    """A short hash of a labelled item. A clash can only make a fresh label look used."""
    return f"{content_key:015x}"[:7]


class Grant(Record):
    """When trust began and when it ends, and the marks of the labels that have earned it. They cannot do so again."""

    since: Moment
    until: Moment
    labels: str


class Terms(Record):
    """How a judge is read, and what is asked of it. Under other terms it is another candidate for trust."""

    policy: Policy
    threshold: float | None
    lower_is_better: bool
    scale: str
    rule: str
    passing: list[str]
    rubric: str

    def changed(
        self,
        policy: Policy,
        criterion: Criterion,
        mapping: ScoreMapping,
        language: str,
        passing: Collection[str] | None,
    ) -> list[str]:
        """What is no longer as it was. `passing` is None where nothing says which values pass."""
        changed = {
            "policy": self.policy != policy,
            "rule": self.rule != criterion.rule,
            "values that pass": self.rule == criterion.rule and passing is not None and {*self.passing} != {*passing},
            "threshold": self.threshold not in (None, mapping.threshold_in(language)),
            "scale": self.threshold is not None and self.scale != str(mapping.scale),
            "direction of the scores": self.lower_is_better != mapping.lower_is_better,
            "rubric": not criterion.accepts_version(self.rubric, language),
        }
        return [f"the {name}" for name, has_changed in changed.items() if has_changed]


class DecidedRound(Record):
    """The round that a decision was made in, which was that `attempt` since trust was last earned.

    `id` names the judge's place in it. Only verdicts made after `since` counted. `untuned` records the claim that let
    older labels vouch for the judge.
    """

    model_config = ConfigDict(extra="forbid")
    id: str
    number: int
    attempt: int
    since: str
    untuned: bool


class Decision(Record):
    """An outcome that the `policy` gave on the labels, or that an `audit` gave on those of new runs.

    `errors` holds the labels that earned trust, and then those of each audit that renewed it. `unscored_refusals` is
    the share of all items that were refusals and that the judge left unscored.
    """

    # A key of a later release may narrow the trust, so it must be neither ignored nor dropped.
    model_config = ConfigDict(extra="forbid")
    judge: str
    criterion: str
    language: str
    fingerprint: str
    model: str
    made_by: Literal["policy", "audit"]
    outcome: Outcome
    reasons: list[str]
    reason_codes: list[str] = Field(default_factory=list)
    advice: list[str]
    decided_at: Moment
    expires_at: Moment
    author: str
    note: str
    policy: Policy
    threshold: float | None
    lower_is_better: bool
    scale: str
    rule: str
    passing: list[str]
    rubric: str
    n: int
    table: dict[str, dict[str, int]]
    errors: list[ErrorCounts]
    unscored_refusals: float
    checks: dict[str, Finding]
    checkpoint: Checkpoint | None
    agreement: Estimate
    kappa: Estimate
    missed_failures: Estimate
    false_alarms: Estimate
    last_grant: Grant | None
    round: DecidedRound | None = None
    # When an audit ended the judge's trust, if it has not been earned again.
    ended_at: Moment | None = None

    @property
    def key(self) -> tuple[str, str, str, str]:
        return self.judge, self.criterion, self.fingerprint, self.language

    @property
    def terms(self) -> Terms:
        return Terms(**{name: getattr(self, name) for name in Terms.model_fields})

    @property
    def audit_ended_at(self) -> str | None:
        is_ending = self.made_by == "audit" and self.outcome == "not_trusted"
        return self.ended_at or (self.decided_at if is_ending else None)


def latest_of(history: Iterable[Decision]) -> dict[DecisionKey, Decision]:
    """The decisions in force. Of two made at one moment, the one given last."""
    return {each.key: each for each in sorted(history, key=lambda each: each.decided_at)}


class DecideResult(Result):
    """The decisions that were recorded in the file `path`. `commands` queue the labels that are still needed."""

    _main_rows = "decisions"
    _main_columns = ("criterion", "judge", "language", "outcome", "n", "kappa", "expires_at")
    path: str
    decisions: list[Decision]
    commands: list[str]


def as_hashes(numbers: Iterable[int]) -> str:
    return " ".join(f"{number:x}" for number in sorted(numbers))


def from_hashes(hashes: str) -> set[int]:
    return {int(each, 16) for each in hashes.split()}


class _Filed(Record):
    model_config = ConfigDict(extra="forbid")


class FiledSample(_Filed):
    """The labelled answers that were `drawn` at random from one stratum, and those that they stand for."""

    id: str
    drawn: Hashes
    unlabelled: Hashes


class LabelledAnswers(_Filed):
    """One criterion's labels in one language, as hashes. `sets` has the questions of each fixed test set."""

    criterion: str
    language: str
    rubric: str
    rule: str
    passing: list[str]
    passed: Hashes
    failed: Hashes
    no_claims: Hashes
    samples: list[FiledSample]
    sets: list[Hashes]
