"""What `miyar errors`, `improve` and `set` return."""

from typing import Literal

from pydantic import JsonValue

from calibration.core.results import Outcome, Record, Result

Way = Literal[
    "rubric", "labels", "threshold", "rule", "judge", "panel", "majority", "route", "tune", "prompt", "gate_on_labels"
]


class ErrorRow(Record):
    """An item on which the judge's `verdict` differs from people's `label`, with all that either said of it.

    `marks` is the text that the reviewer marked, and `claims` the text that the judge did. A pair's values are in the
    order of `answer` and `answer_b`.
    """

    disagreement: Literal["missed_failure", "false_alarm", "other_answer"]
    item: str | None
    run: str
    case: str
    language: str
    history: list[dict[str, str]]
    question: str | None
    contexts: list[str]
    answer: str | None
    answer_b: str | None
    reference: str | None
    label: str
    labelled_by: str
    causes: list[str]
    marks: list[str]
    note: str
    disputed: bool
    verdict: str
    score: float | None
    judge_reason: str | None
    claims: list[str]


class Errors(Result):
    """Every disagreement of one judge, among the `labels` that it has scored. `path` is the file that holds them."""

    _main_rows = "errors"
    _main_columns = ("disagreement", "language", "label", "verdict", "score", "question")

    judge: str
    criterion: str
    fingerprint: str
    labels: int
    errors: list[ErrorRow]
    path: str | None


class Option(Record):
    """One way to a usable judge in one language. Those of a lower `rank` are the better bet.

    `kappa` is what to expect of it, and `settled` the share of answers that a split would settle. `cross_validated`
    says that they were estimated by fitting on some labels and scoring on the others. `labels_needed` is how many more
    it takes to earn trust or the split, and is None where that is unlikely or unknown. `calls` is for each answer.
    A split that has been earned already `is_in_force`.
    """

    language: str
    rank: int = 0
    way: Way
    title: str
    why: str
    judge: str
    kappa: float | None = None
    settled: float | None = None
    cross_validated: bool = False
    calls: int | None = None
    labels_needed: int | None = None
    command: str
    is_in_force: bool = False


class LanguageNow(Record):
    """How the judge stands in one language. `people_kappa` is that of reviewers with each other."""

    language: str
    outcome: Outcome
    labels: int
    kappa: float | None
    people_kappa: float | None
    summary: str


class Improvements(Result):
    """The ways on from one judge, ranked in each language in which it is not trusted."""

    _main_rows = "options"
    _main_columns = ("language", "rank", "title", "kappa", "settled", "labels_needed", "command")

    judge: str
    criterion: str
    fingerprint: str
    languages: list[LanguageNow]
    options: list[Option]


class SettingResult(Result):
    """A setting of the file `path` that has changed. A `value` of None is the default."""

    path: str
    key: str
    value: JsonValue
