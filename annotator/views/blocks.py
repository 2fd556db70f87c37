"""The parts of a page that hold users' text. Streamlit's own would read it as Markdown."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from rich.console import RenderableType
from rich.table import Table

from annotator import components
from annotator.speaking import Words
from calibration.labelling.results import LONGEST_NAME
from calibration.reports.charts import Trend
from calibration.reports.results import Disagreement

Block = dict[str, object]


def show(key: str, *blocks: Block, tone: Literal["", "good", "bad"] = "", words: Words | None = None) -> None:
    """With `words`, the blocks are in that language."""
    language, direction = (words.tag, words.direction) if words else ("en", "ltr")
    components.blocks()(key=key, data={"blocks": blocks, "tone": tone, "language": language, "direction": direction})


def title(text: str) -> Block:
    return {"kind": "title", "text": text}


def heading(text: str) -> Block:
    return {"kind": "heading", "text": text}


def line(text: str, tone: str = "") -> Block:
    return {"kind": "line", "text": text, "tone": tone}


def quiet(text: str) -> Block:
    return line(text, "quiet")


def notes(lines: Iterable[str]) -> Block:
    return {"kind": "notes", "lines": list(dict.fromkeys(lines))}


def diff(text: str) -> Block:
    return {"kind": "lines", "text": text}


def table(columns: Sequence[str], rows: Iterable[Sequence[object]], *, names: int = 1, caption: str = "") -> Block:
    """Its first `names` columns are words, and the rest figures."""
    return {"kind": "table", "title": caption, "columns": columns, "names": names, "rows": list(map(list, rows))}


def charts(trends: Iterable[Trend]) -> Block:
    return {"kind": "charts", "charts": [each.model_dump() for each in trends]}


def items(disagreements: Iterable[Disagreement]) -> Block:
    return {"kind": "items", "items": [each.model_dump(mode="json") for each in disagreements]}


def name_form(action: str) -> Block:
    """Asks who is there, before verdicts are shown."""
    return {"kind": "name", "longest": LONGEST_NAME, "action": action}


def as_printed(lines: Iterable[RenderableType]) -> Iterator[Block]:
    """What a command prints, so that the app and the terminal say the same."""
    for index, each in enumerate(lines):
        if isinstance(each, Table):
            rows = zip(*([str(cell) for cell in column.cells] for column in each.columns), strict=True)
            yield table([str(column.header) for column in each.columns], rows)
        elif text := " ".join(str(each).split()):
            yield line(text, "" if index else "strong")
