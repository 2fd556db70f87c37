"""A list in one cell: as JSON, or as Python or numpy prints one. Nothing in a cell is ever run."""

import codecs
import re
from collections.abc import Mapping
from contextlib import suppress

from calibration.core.errors import CellError
from calibration.core.names import visible
from calibration.formats.cells import name, text
from calibration.formats.json_text import parse_json

EXCELS_LONGEST_CELL = 32_767
CUT_OFF = " [The spreadsheet cut the passages off here.]"

_STARTS_AS_LIST = re.compile(r"""(?:array\()?\[\s*(?:["'“{]|np\.str_\(|\[\s*["']|\](?:$|, dtype))""")
_ARRAY = re.compile(r"array\((.*\]),?\s*(?:dtype=\S+)?\)", re.DOTALL)
_ESCAPE = r"""\\(?:[\\'"nrt]|x[0-9a-f]{2}|u(?!d[89a-f])[0-9a-f]{4}|U00(?:0[1-9a-f]|10)[0-9a-f]{4})"""
_STRING = rf"""'(?:[^'\\]++|{_ESCAPE})*+'|"(?:[^"\\]++|{_ESCAPE})*+\""""
# numpy leaves out the commas, which is why `ast.literal_eval` would join its passages into one.
_ENTRY = re.compile(rf"\s*+(?:({_STRING})|np\.str_\(({_STRING})\)|(-?\d+)|None|nan)(?:\s*,|\s+|(?=\]))")
_PASSAGE_KEYS = ("text", "content", "page_content", "context")


def _as_list(cell: object) -> list[object] | None:
    if not isinstance(cell, str) or not _STARTS_AS_LIST.match(visible(cell[:30])):
        return cell if isinstance(cell, list) else None
    written = visible(cell[:3]) + cell[3:-3] + visible(cell[-3:]) if not cell.endswith("]") and len(cell) > 6 else cell
    with suppress(CellError):
        if isinstance(parsed := parse_json(written), list):
            return parsed
    written = written.strip()
    found, rest = _printed(array[1] if (array := _ARRAY.fullmatch(written)) else written)
    if rest == "]":
        return found
    if EXCELS_LONGEST_CELL in (len(cell), len(cell.encode("utf-16-le")) // 2):
        return [*found, _unescaped(rest[1:]) + CUT_OFF]
    raise CellError(
        'the cell starts like a list, but is not a list of plain strings. Write ["one", "two"], as json.dumps does. '
        "If it is cut off, save the results as JSON Lines."
    )


def _printed(written: str) -> tuple[list[object], str]:
    """The entries of a printed list, and the text after the last one."""
    found: list[object] = []
    position = 1
    while match := _ENTRY.match(written, position):
        string = match[1] or match[2]
        found.append(_unescaped(string[1:-1]) if string else match[3])
        position = match.end()
    return found, written[position:].strip()


def _unescaped(string: str) -> str:
    return re.sub(_ESCAPE, lambda escape: codecs.decode(escape[0], "unicode_escape"), string)


def entries(cell: object) -> tuple[object, ...]:
    """A list. Anything else is a list of one."""
    found = _as_list(cell)
    return (cell,) if found is None else tuple(found)


def passages(cell: object) -> tuple[str, ...]:
    if isinstance(cell, list) and set(map(type, cell)) == {str}:
        return tuple(cell)
    found = [
        next((entry[key] for key in _PASSAGE_KEYS if key in entry), entry) if isinstance(entry, Mapping) else entry
        for entry in entries(cell)
    ]
    if any(isinstance(passage, list | dict) for passage in found):
        raise CellError("a passage is a list, or an object with no text. Give each passage as one string.")
    return tuple(map(text, found))


def names(cell: object) -> tuple[str, ...]:
    """A list, or names with commas between them."""
    if (parts := _as_list(cell)) is None:
        written = name(cell)
        between = r"[,\s]+" if re.fullmatch(r"\[[\d\s]*\]", written) else r"[,;|\n،؛]"
        parts = list(re.split(between, written.strip("[]")))
    return tuple(filter(None, map(name, parts)))
