"""A module for each tool whose results miyar reads. Each is found by being in this folder."""

from collections.abc import Iterable
from typing import Protocol, cast

from calibration.core.discovery import modules_in
from calibration.formats.cases import Case
from calibration.formats.headers import column_key
from calibration.formats.reading import Reading
from calibration.formats.table import Cells, Rows


class Tool(Protocol):
    """What a tool's module provides. `TITLE` in lower case is the judge's name, unless the user gives another."""

    TITLE: str

    def recognises(self, first: Cells, reading: Reading) -> bool: ...

    def cases(self, records: Rows, reading: Reading) -> Iterable[Case]: ...


def tool_of(first: Cells, reading: Reading) -> Tool | None:
    """The tool that wrote a table, going by its first record."""
    return next((tool for tool in _tools() if tool.recognises(first, reading)), None)


def tool_with_headers_retyped(first: Cells, reading: Reading) -> Tool | None:
    """The tool whose table this is in `snake_case`. A tool that writes one sets `WRITES_A_TABLE`."""
    plain = in_snake_case(first)
    tools = (tool for tool in _tools() if getattr(tool, "WRITES_A_TABLE", False))
    return next(
        (tool for tool in tools if tool.recognises(plain, reading) and not tool.recognises(first, reading)), None
    )


def in_snake_case(row: Cells) -> Cells:
    return {column_key(header): cell for header, cell in row.items()}


def _tools() -> Iterable[Tool]:
    return (cast(Tool, module) for module in modules_in(__name__).values())
