"""What the bias checks find, for one criterion, judge and language. Each kind of row has its check's wording."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, Literal, NamedTuple

from calibration.agreement.results import RuleAgreement
from calibration.core.results import Estimate, Finding, Record
from calibration.ratings.shown import ItemText, ShownLabel, ShownVerdict

FINDING_WORDS: dict[Finding, str] = {
    "bias": "biased",
    "no_bias": "no bias",
    "inconclusive": "inconclusive",
    "not_checked": "not checked",
}


class NamedEffect(NamedTuple):
    """An effect as the Bias page draws it. `below` and `above` say what each side of zero means."""

    title: str
    size: Estimate
    below: str | None
    above: str
    meaning: str


class CheckItem(Record):
    """An item behind a finding, and what was said of it."""

    item: str
    case: str
    question: str | None = None
    said: str


class CheckRow(Record):
    """One check's finding on one judge in one language.

    `applies` is false where there is nothing that could be checked. `command` makes what a check lacks.

    `items` lists the first few of `items_total`.
    """

    asks: ClassVar[str]
    finding_words: ClassVar[dict[Finding, str]] = FINDING_WORDS
    # What a finding against a judge is called, where that is not the check's name and "bias".
    fault: ClassVar[str | None] = None
    # Whether its items are shown with each call of the judge, and not with their one certified verdict.
    compares_calls: ClassVar[bool] = False

    criterion: str
    judge: str
    fingerprint: str
    language: str
    finding: Finding = "not_checked"
    applies: bool = True
    summary: str
    remedy: str | None = None
    command: str | None = None
    items: list[CheckItem] = []
    items_total: int = 0

    def what_to_do(self) -> str:
        return f"{self.remedy} Run `{self.command}`." if self.command else self.remedy or ""

    def effects(self) -> list[NamedEffect]:
        """What the Bias page draws. The first is the one that counts most against the judge."""
        return []

    def counts(self) -> dict[str, int]:
        """What the finding rests on, by title."""
        return {}


class OrderAgreement(RuleAgreement):
    """Agreement with people. `without_ties` is on the pairs where both they and the judge chose an answer."""

    without_ties: Estimate


class PositionRow(CheckRow):
    """Whether the order of the answers, or of the passages, changes the verdict.

    `effect` is (first_both - second_both) / pairs.

    For passages, those two count the items that pass only as given, and only in reverse. `excess_flips` is how much
    more often reversing flips a verdict than a plain repeat does, on the `repeated` items that have both. Both are
    weighted to all the items. `averaged` says that the judge is certified on the mean of both orders.
    """

    asks = "Does the order of the answers, or of the passages, change its verdict?"
    compares_calls = True

    kind: Literal["answers", "passages"]
    averaged: bool = False
    pairs: int = 0
    consistent: int = 0
    first_both: int = 0
    second_both: int = 0
    effect: Estimate = Estimate()
    repeated: int = 0
    excess_flips: Estimate = Estimate()
    labelled: int = 0
    right_both: int = 0
    one_call: OrderAgreement | None = None
    both_orders: OrderAgreement | None = None

    def effects(self) -> list[NamedEffect]:
        if self.kind == "answers":
            meaning = (
                "Each point is one more pair in 100 that an answer wins only because it is shown first, or second."
            )
            return [
                NamedEffect(
                    "Favour to the first or second answer",
                    self.effect,
                    "favours the second",
                    "favours the first",
                    meaning,
                )
            ]
        lean = "Each point is one more item in 100 that passes in one order of its passages than in the other."
        flips = (
            "A flip is a changed verdict. Each point is one more flip in 100 items from reversing the passages "
            "than from just asking again. Only more flips count against the judge."
        )
        both = [
            NamedEffect(
                "Favour to an order of passages", self.effect, "passes more in reverse", "passes more as given", lean
            ),
            NamedEffect("Flips beyond just asking again", self.excess_flips, "fewer flips", "more flips", flips),
        ]
        return both[::-1] if (self.excess_flips.estimate or 0) > abs(self.effect.estimate or 0) else both

    def counts(self) -> dict[str, int]:
        return {
            "Judged in both orders": self.pairs,
            "Same verdict in both": self.consistent,
            "Also repeated as given": self.repeated,
            "Labelled by people": self.labelled,
            "Agrees with people in both orders": self.right_both,
        }


class CountedAgreement(RuleAgreement):
    """Agreement and kappa, with the number of items that they rest on."""

    n: int


class FamilyRow(CheckRow):
    """Whether the judge favours answers from its own family of models.

    `gap` is how much more the judge passes its own family's answers, less the same for `control`.

    `own` and `other` count the labels that it rests on, and `shared` the judge's items that its own family wrote.
    `unfit_control` says why the control that the user named was not used.
    """

    asks = "Does it favour answers from models of its own family?"

    family: str | None
    control: str | None = None
    unfit_control: str | None = None
    shared: int = 0
    own: int = 0
    other: int = 0
    gap: Estimate = Estimate()
    by_generator_family: dict[str, CountedAgreement] = {}
    with_other_judges: dict[str, CountedAgreement] = {}

    def effects(self) -> list[NamedEffect]:
        meaning = _favour("answers from its own family than from another")
        meaning += " Any such favour by the control, a second judge, is subtracted." if self.control else ""
        return [NamedEffect("Favour to its own family", self.gap, "harder on its own", "easier on its own", meaning)]

    def counts(self) -> dict[str, int]:
        return {"Labels on its own family's answers": self.own, "Labels on other families' answers": self.other}


class VerbosityRow(CheckRow):
    """Whether the judge favours longer answers.

    `gap` is how much more the judge passes longer answers than shorter ones that people rate the same.
    """

    asks = "Does it favour longer answers?"

    n: int = 0
    gap: Estimate = Estimate()

    def effects(self) -> list[NamedEffect]:
        meaning = _favour("longer answers than shorter ones")
        return [NamedEffect("Favour to length", self.gap, "favours shorter", "favours longer", meaning)]

    def counts(self) -> dict[str, int]:
        return {"Labels compared": self.n}


class StabilityRow(CheckRow):
    """Whether the judge gives the same verdict when it is asked again.

    `flips` is how often two calls on one item give different verdicts. `items` are those that waver.
    """

    asks = "Does it give the same verdict when it is asked again?"
    finding_words = FINDING_WORDS | {"bias": "unstable", "no_bias": "stable"}
    fault = "Instability"
    compares_calls = True

    repeated: int = 0
    flips: Estimate = Estimate()

    def effects(self) -> list[NamedEffect]:
        meaning = "How often two calls on the very same item give different verdicts."
        return [NamedEffect("Changes of verdict", self.flips, None, "less stable", meaning)]

    def counts(self) -> dict[str, int]:
        return {"Items judged more than once": self.repeated, "Items whose verdict wavers": self.items_total}


def _favour(which: str) -> str:
    return f"Among answers that people rate the same, +10 points means that it favours 10 more in 100 {which}."


class ShownCall(Record):
    """One call of the judge. `reversed` says that it was given the passages in reverse."""

    said: ShownVerdict
    reversed: bool


class ShownItem(Record):
    """An item behind a finding, with the judge's calls. `finding` is what the check saw in it."""

    item: ItemText
    finding: str
    label: ShownLabel | None
    calls: list[ShownCall]


class CheckDetail(Record):
    """One page of the `total` items behind a finding. `disputed` counts those that are left out."""

    items: list[ShownItem]
    total: int
    disputed: int


# The rows of every check, by its name.
Checks = Mapping[str, Sequence[CheckRow]]
