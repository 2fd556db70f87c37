"""What `miyar tune` returns."""

from typing import Literal

from calibration.core.results import Record, Result


class ChangedVerdict(Record):
    """A development item on which the new prompt `mended` an error, or `made` one."""

    change: Literal["mended", "made"]
    item: str
    language: str
    question: str
    label: str
    before: str
    after: str


class TuneResult(Result):
    """The prompt of `source`, rewritten or edited, on the development `labels`.

    `prompt_file` is None where no better prompt was found, and no judge was made. `stopped` says that the budget ended
    the search early. `calls` and `cost` are what this run paid for.
    """

    _main_rows = "changes"

    judge: str
    source: str
    criterion: str
    prompt_file: str | None
    diff: str
    labels: int
    errors_before: int
    errors_after: int
    changes: list[ChangedVerdict]
    prompts_tried: int
    calls: int
    cost: float | None
    stopped: Literal["budget"] | None
