"""What `miyar export` and `miyar golden` return."""

from typing import Literal

from calibration.core.results import Result

Columns = Literal["ragas", "deepeval"]
GOLDEN_FILE = "golden.jsonl"


class ExportResult(Result):
    """`values` says, for a --todo sheet, what can be filled in for each criterion."""

    values: dict[str, list[str]]
    path: str
    rows: int


class GoldenResult(Result):
    """Of the file's `cases`, so many were `added` now, and so many `updated`."""

    path: str
    columns: Columns
    cases: int
    added: int
    updated: int
    unreviewed: int
    without_reference: int
