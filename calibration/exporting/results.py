"""What `miyar export` and `miyar golden` return."""

from typing import Literal

from calibration.core.results import Result

Columns = Literal["ragas", "deepeval"]
GOLDEN_FILE = "golden.jsonl"


class ExportResult(Result):
    """The file that was written. For a sheet to label, `values` lists what each criterion allows."""

    values: dict[str, list[str]]
    path: str
    rows: int


class GoldenResult(Result):
    """The golden set's file: its number of `cases`, and how many were `added` or `updated` now."""

    path: str
    columns: Columns
    cases: int
    added: int
    updated: int
    unreviewed: int
    without_reference: int
