"""The parts that all results share: their base classes, estimates, outcomes and reasons."""

import json
from typing import TYPE_CHECKING, ClassVar, Literal

from pydantic import BaseModel, ConfigDict

if TYPE_CHECKING:
    import pandas as pd


Outcome = Literal["trusted", "not_trusted", "insufficient_evidence"]
Finding = Literal["bias", "no_bias", "inconclusive", "not_checked"]
JSON_SCHEMA = 1


class Record(BaseModel):
    # A command uses few of these, and building them all would be most of its time to start.
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Result(Record):
    _main_rows: ClassVar[str | None] = None
    warnings: list[str] = []

    def to_frame(self, part: str | None = None) -> "pd.DataFrame":
        """Its main list of rows, or the one named, with columns such as `kappa.estimate`. With no list, one row."""
        import pandas as pd

        part = part or self._main_rows
        if part is None:
            return pd.json_normalize([self.model_dump(exclude={"warnings"})])
        return pd.json_normalize([row.model_dump() for row in getattr(self, part)])

    def to_json(self) -> str:
        return json.dumps({"schema": JSON_SCHEMA, **self.model_dump(mode="json")}, indent=2, allow_nan=False)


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
