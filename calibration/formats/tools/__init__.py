"""A module for each tool whose results miyar reads. Each is found by being in this folder."""

from collections.abc import Iterable
from typing import Protocol, cast

from calibration.core.discovery import modules_in
from calibration.formats.cases import Case
from calibration.formats.reading import Reading
from calibration.formats.table import Cells, Rows


class Tool(Protocol):
    """What a tool's module provides. `TITLE` in lower case is the judge's name, unless the user gives another."""

    TITLE: str

    def recognises(self, first: Cells, reading: Reading) -> bool: ...

    def cases(self, records: Rows, reading: Reading) -> Iterable[Case]: ...


def tool_of(first: Cells, reading: Reading) -> Tool | None:
    """The tool that wrote a table, going by its first record."""
    tools = (cast(Tool, module) for module in modules_in(__name__).values())
    return next((tool for tool in tools if tool.recognises(first, reading)), None)
