"""JSON that can be stored: of bounded depth, with no NaN and no half of a character."""

import json
import math
import re
from collections.abc import Iterable
from typing import Any

from calibration.core.errors import CellError
from calibration.formats.limits import DEEPEST_NESTING

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_NESTS = frozenset((list, dict))
_TOO_DEEP = f"the JSON is nested too deeply: the limit is {DEEPEST_NESTING} levels. Simplify it."


def _finite_or_none(written: str) -> float | None:
    return number if math.isfinite(number := float(written)) else None


_DECODER = json.JSONDecoder(parse_constant=lambda _: None, parse_float=_finite_or_none)


def parse_json(source: str) -> object:
    try:
        parsed = _DECODER.decode(source)
        if (escape := source.find("\\")) >= 0 and _SURROGATE_ESCAPE.search(source, escape):
            json.dumps(parsed, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise CellError("the text has half of an emoji (a lone \\ud800-\\udfff). Remove that escape.") from None
    except json.JSONDecodeError as error:
        if source.startswith("<<<<<<< ", error.pos):
            raise CellError("git has marked a merge conflict here. Resolve it.") from None
        line = f"line {error.lineno}, " if error.lineno > 1 else ""
        raise CellError(
            f"the JSON is broken at {line}character {error.colno} ({error.msg.removesuffix(' at')}). "
            "Mend it, or write the file again if it was cut off."
        ) from None
    except ValueError:
        raise CellError("the JSON has a number that is too long to read. Remove it.") from None
    except RecursionError:
        raise CellError(_TOO_DEEP) from None
    if _is_deeper((parsed,), DEEPEST_NESTING):
        raise CellError(_TOO_DEEP)
    return parsed


def _is_deeper(entries: Iterable[Any], levels: int) -> bool:
    """Whether lists and objects are nested in the entries to more than so many levels."""
    for each in entries:
        if type(each) in _NESTS and (
            not levels or _is_deeper(each.values() if type(each) is dict else each, levels - 1)
        ):
            return True
    return False
