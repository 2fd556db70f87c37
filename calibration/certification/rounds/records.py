"""What is stored of rounds. A record is never changed or removed: a later one adds to it."""

from typing import Annotated, Literal, NamedTuple

from pydantic import ConfigDict, Field

from calibration.agreement.results import Checkpoint
from calibration.certification.decisions.records import Terms
from calibration.certification.decisions.splits import Split
from calibration.core.results import Outcome, Record

ClosingCause = Literal["terms", "withdrawn", "moved", "expired", "audit", "rulings", "decided", "unused"]


class Entry(NamedTuple):
    """A label beside the verdict that it met. The verdict is a class, and for a pair is in the stored order."""

    content_key: int
    reviewer: str
    value: str
    drawn: Literal["queue", "random"]
    verdict: str
    verdict_key: int

    @property
    def label(self) -> tuple[int, str, str]:
        return self.content_key, self.reviewer, self.value


class WithdrawnLabel(NamedTuple):
    """What a round must remember of a label that was withdrawn."""

    content_key: int
    question_key: int
    reviewer: str
    value: str
    version: str
    stored_at: str


class _Stored(Record):
    model_config = ConfigDict(extra="forbid")
    at: str


class Trial(_Stored):
    """One candidate's place in a round, which is that `attempt` since trust was last earned.

    It shares the round's risk with `tried` judges, thresholds and rules. Only verdicts made after `since` count, and
    `twin_of` names the judge whose failed audit set that. One that `stands_for_a_decision` was not made here: its
    outcome came from an earlier release or another clone.
    """

    kind: Literal["trial"] = "trial"
    id: str
    round: int
    attempt: int
    judge: str
    fingerprint: str
    terms: Terms
    named: bool = False
    tried: int = 1
    since: str = ""
    twin_of: str | None = None
    stands_for_a_decision: bool = False


class LabelBatch(_Stored):
    """Labels that join a trial, in the order in which they were given. One on the same content key replaces the
    earlier.

    `is_on_a_claim` says that the judge was declared untuned, which may be all that let them in.
    """

    kind: Literal["batch"] = "batch"
    trial: str
    entries: list[Entry]
    is_on_a_claim: bool = False


class Look(_Stored):
    """The rule's outcome on a trial's first `entries`, with the weights that they had then."""

    kind: Literal["look"] = "look"
    trial: str
    entries: int
    is_end: bool
    checkpoint: Checkpoint
    outcome: Outcome
    reasons: list[str]
    reason_codes: list[str] = Field(default_factory=list)


class Closing(_Stored):
    """The end of a trial, and why it ended."""

    kind: Literal["closing"] = "closing"
    trial: str
    cause: ClosingCause
    reason: str


class Bias(_Stored):
    """A check's finding against a judge's verdicts, on `size` labels or pairs."""

    kind: Literal["bias"] = "bias"
    judge: str
    fingerprint: str
    check: Literal["position", "family"]
    control: str | None
    size: int


class Withdrawn(_Stored):
    """Labels that another project withdrew before its export. Whoever knew them could still have learnt from them."""

    kind: Literal["withdrawn"] = "withdrawn"
    labels: list[WithdrawnLabel]


RoundRecord = Annotated[Trial | LabelBatch | Look | Closing | Bias | Withdrawn | Split, Field(discriminator="kind")]
