"""What `miyar judge` returns."""

from typing import Literal

from calibration.core.results import Record, Result


class Usage(Record):
    """A judge's calls in one language: mean tokens and median seconds of one, and what 1,000 items cost in daily use.

    What was not measured, or has no price, is None.
    """

    language: str
    calls: int = 0
    input_tokens: float | None = None
    output_tokens: float | None = None
    seconds: float | None = None
    cost_per_1000: float | None = None


class ProjectedUsage(Usage):
    """Usage, with the cost of a day's items."""

    daily_cost: float | None = None


class JudgeResult(Result):
    """One run. `id` is its number among the imports, and None if it stored nothing.

    `items` were chosen, `calls` made, and `remaining` calls are still missing. `usage` covers earlier runs too.
    """

    _main_rows = "usage"
    id: int | None
    judge: str
    criterion: str
    model: str
    fingerprint: str
    items: int
    calls: int
    scored: int
    no_claims: int
    unscored: dict[str, int]
    remaining: int
    stopped: Literal["budget", "trial"] | None
    cost: float | None
    remaining_cost: float | None
    usage: list[ProjectedUsage]
