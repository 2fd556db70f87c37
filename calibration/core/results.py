"""The parts that all results share: their base classes, estimates, outcomes and reasons."""

import json
from collections.abc import Iterable
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Protocol

from pydantic import BaseModel, ConfigDict

from calibration.core.display import Glance, glance

if TYPE_CHECKING:
    import pandas as pd


Outcome = Literal["trusted", "not_trusted", "insufficient_evidence"]
Finding = Literal["bias", "no_bias", "inconclusive", "not_checked"]
JSON_SCHEMA = 1


class Record(BaseModel):
    """An immutable row of a result."""

    # A command uses few of these, and building them all would be most of its time to start.
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Result(Record):
    """What a command returns. `warnings` holds what a reader should know beside the figures."""

    _main_rows: ClassVar[str | None] = None
    _main_columns: ClassVar[tuple[str, ...]] = ()
    warnings: list[str] = []

    def to_frame(self, part: str | None = None) -> "pd.DataFrame":
        """Return the main list of rows, or the list named `part`, as a DataFrame.

        Nested fields become columns such as `kappa.estimate`. A result with no list gives one row.
        """
        import pandas as pd

        part = part or self._main_rows
        if part is None:
            return pd.json_normalize([self.model_dump(exclude={"warnings"})])
        return pd.json_normalize([row.model_dump() for row in getattr(self, part)])

    def to_json(self) -> str:
        """Return what the command prints with `--json`."""
        return json.dumps({"schema": JSON_SCHEMA, **self.model_dump(mode="json")}, indent=2, allow_nan=False)

    def __repr__(self) -> str:
        return self._glance().as_text()

    __str__ = __repr__

    def _repr_html_(self) -> str:
        return self._glance().as_html()

    def _glance(self) -> Glance:
        rows = getattr(self, self._main_rows) if self._main_rows else []
        return glance(type(self).__name__, dict(self), rows, self._main_columns, self.warnings)


class Reason(NamedTuple):
    """Why an outcome is what it is. docs/reference/reasons.md lists each stable `code`. The `text` is for people."""

    code: str
    text: str


def reason_fields(reasons: Iterable[Reason]) -> dict[str, Any]:
    """The fields `reasons` and `reason_codes` of a row, in one order and with no reason twice."""
    distinct = list(dict.fromkeys(reasons))
    return {"reasons": [each.text for each in distinct], "reason_codes": [each.code for each in distinct]}


class _Explained(Protocol):
    @property
    def reasons(self) -> list[str]: ...

    @property
    def reason_codes(self) -> list[str]: ...


def reasons_of(row: _Explained) -> list[Reason]:
    """The reverse of `reason_fields`. The first release recorded its decisions with no codes."""
    return [Reason(*each) for each in zip_longest(row.reason_codes, row.reasons, fillvalue="recorded")]


class Estimate(Record):
    """A weighted estimate with its 95% interval. All three are None where it is undefined."""

    estimate: float | None = None
    low: float | None = None
    high: float | None = None


class ErrorCounts(Record):
    """What some labels say of a judge's errors, in the criterion's order of classes.

    `labels` is the people × judge table with each verdict's column at its effective number of labels, and `items`
    has the number of items that each column stands for.
    """

    labels: list[list[float]]
    items: list[float]
