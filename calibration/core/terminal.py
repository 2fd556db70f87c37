"""Text and tables for a terminal. Users' text always goes through `plain`, so it is never read as markup."""

import re
import shutil
import textwrap
from collections.abc import Sequence

from rich.table import Table
from rich.text import Text

from calibration.core.languages import ALL, language_name

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# Looking a name up loads Babel's names, which would slow `miyar status` by a tenth.
_USUAL_NAMES = {ALL: "All", "he": "Hebrew", "ar": "Arabic", "fa": "Persian", "en": "English", "und": "Unknown"}


def without_controls(text: str) -> str:
    return _CONTROL_CHARACTERS.sub("?", text)


def plain(text: object, style: str = "") -> Text:
    return Text(without_controls(str(text)), style=style)


def unbroken(text: str, style: str = "") -> Text:
    """A line that names a path. Only the terminal wraps it, so the path can be copied."""
    return Text(without_controls(text), style=style, no_wrap=True)


def language_cell(language_slice: str) -> str:
    """A name that is short enough for a table, and that `--language` takes: "Hebrew", or "Hebrew/English"."""
    return "/".join(_USUAL_NAMES.get(tag) or language_name(tag) for tag in language_slice.split("/"))


def table(headers: Sequence[str], rows: Sequence[Sequence[object]], *, gap: int = 2) -> Table:
    result = Table(box=None, padding=(0, gap, 0, 0), pad_edge=False, header_style="bold")
    for index, header in enumerate(headers):
        is_count = all(isinstance(row[index], int) for row in rows)
        result.add_column(plain(header), justify="right" if is_count else "left", overflow="fold")
    for row in rows:
        result.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
    return result


def item_line(facts: str, question: str | None, case: str) -> Text:
    """One line about an item. Its question comes last, where right-to-left text disturbs nothing."""
    line = plain(f"  {facts}: {' '.join((question or case).split())}")
    line.truncate(79, overflow="ellipsis")
    return line


def paragraph(lead: str, text: str) -> Text:
    """An indented paragraph under a bold lead. A command in backticks stays on one line, so it can be copied."""
    glued = re.sub("`[^`]*`", lambda command: command[0].replace(" ", "\0"), without_controls(f"{lead}: {text}"))
    width = shutil.get_terminal_size().columns
    lines = textwrap.wrap(glued, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
    result = Text("\n".join(lines).replace("\0", " "))
    result.stylize("bold", 0, len(lead) + 1)
    return result
