"""The `design` column: how an item was drawn and rated. It lets an export give the project's own report."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from calibration.core.errors import CellError
from calibration.core.names import key_of
from calibration.core.records import Drawn
from calibration.formats import cells

_Moment = Annotated[str, AfterValidator(cells.moment)]


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class PoolPlace(_Strict):
    """The item's pool, its stratum there with that stratum's size, and its place in the queue."""

    id: str
    judge: str
    seed: int = Field(ge=0, lt=2**63)
    sequence: int = Field(ge=0, lt=2**53)
    language: str
    verdict: str
    groups: tuple[str, ...] = ()
    size: int
    number: float = Field(ge=0, le=1)
    reviewers: int = Field(default=1, ge=1, le=2)
    position: int | None = Field(default=None, ge=0, lt=2**53)


class RoundsPart(_Strict):
    """Part `number` of the `parts` that a project's rounds in one criterion and language were packed into."""

    project: str
    id: str
    number: int
    parts: int
    text: str


class Design(_Strict):
    """The `design` cell of one exported row."""

    drawn: Drawn | None = None
    pool: PoolPlace | None = None
    skipped: bool = False
    # Its reviewer gave a later label in its place. An import works that out again from the dates.
    replaced: bool = False
    # The number that became a label's pass or fail.
    grade: float | None = Field(default=None, allow_inf_nan=False)
    # On a verdict whose threshold was chosen with the labels in sight: the one that stood before.
    first_threshold: float | None = Field(default=None, allow_inf_nan=False)
    # Given only for a label made under a rubric that has since been replaced.
    rubric: str | None = None
    flags: tuple[str, ...] = ()
    seconds: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    adjudicated: bool = False
    judge_seen: str | None = None
    # On a verdict: the people who have been shown it, and can no longer label its item blind.
    seen_by: tuple[str, ...] = ()
    # When a project first had it. That says which labels a judge could have learnt from, and which verdicts are new.
    stored_at: _Moment | None = None
    # On a verdict: it is a further call, made when the item had a label.
    after_label: bool = False
    # On a verdict: those of its `Scoring`.
    untuned_at: _Moment | None = None
    prompt_since: Literal[""] | _Moment | None = None
    fit: tuple[_Moment, Annotated[float, Field(gt=0, le=1)]] | None = None
    # On a judge's first verdicts in each language: the `questions` of its fit, or a part of them.
    fitted_to: str = ""
    # On a verdict: how often its item was given in its run.
    times: int = Field(default=1, ge=1, le=10**9)
    rounds: tuple[RoundsPart, ...] = ()


def read_design(cell: object) -> Design:
    is_word = isinstance(cell, str) and not cell.lstrip().startswith("{")
    try:
        return Design.model_validate({"drawn": key_of(str(cell))} if is_word else cells.mapping(cell))
    except ValidationError:
        raise CellError(
            "it must be random, picked, or what `miyar export` wrote. If the column is your own, rename it."
        ) from None
