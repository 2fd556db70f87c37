"""JSON that can be stored: of bounded depth, with no NaN and no half of a character."""

import json
import math
import re

from calibration.core.errors import CellError
from calibration.formats.limits import DEEPEST_NESTING

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_TOO_DEEP = f"the JSON is nested too deeply: the limit is {DEEPEST_NESTING} levels. Simplify it."


def _finite_or_none(written: str) -> float | None:
    return float(written) if math.isfinite(float(written)) else None


_DECODER = json.JSONDecoder(parse_constant=lambda _: None, parse_float=_finite_or_none)


def parse_json(source: str) -> object:
    try:
        parsed = _DECODER.decode(source)
        if "\\u" in source and _SURROGATE_ESCAPE.search(source):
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
    if source.count("[") + source.count("{") > DEEPEST_NESTING:
        _check_depth(parsed)
    return parsed


def _check_depth(parsed: object) -> None:
    level = [parsed] if isinstance(parsed, list | dict) else []
    for _ in range(DEEPEST_NESTING):
        inside = (each for outer in level for each in (outer.values() if isinstance(outer, dict) else outer))
        level = [each for each in inside if isinstance(each, list | dict)]
    if level:
        raise CellError(_TOO_DEEP)
