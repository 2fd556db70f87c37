"""What a cell means, as people and programs write it. Each reader raises `CellError` with a remedy."""

import json
import math
import re
import unicodedata
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from dateutil import parser as date_parser

from calibration.core.clock import timestamp
from calibration.core.errors import CellError, quoted
from calibration.core.names import key_of, plain_letters, visible
from calibration.formats.json_text import parse_json
from calibration.formats.literals import nested

MISSING_WORDS = frozenset({"", "null", "none", "nan", "na", "n/a", "#n/a", "<na>", "nat", "_", "—", "–", "\\n"})
_YES, _NO = "yes y true t כן אמת نعم اجل بله بلی آری آره", "no n false f לא שקר لا كلا خیر نخیر نه"
_PASS = (
    "pass passed passes ok correct faithful ✓ ✔ ✅ 👍 עבר עברה עובר עוברת תקין נכון "
    "ناجح ناجحة نجح نجاح مقبول صح صحيح قبول قبول_شد موفق درست تایید"
)
_FAIL = (
    "fail failed fails incorrect wrong unfaithful ✗ ✘ ❌ 👎 נכשל נכשלה לא_עבר לא_עובר לא_תקין לא_נכון שגוי "
    "راسب راسبة رسب فشل فاشل مرفوض خطا غير_صحيح غير_مقبول رد رد_شد مردود ناموفق نادرست غلط"
)
_ANSWERS, _OUTCOMES = (
    {plain_letters(word): words is good for words in (good, bad) for word in words.split()}
    for good, bad in ((_YES, _NO), (_PASS, _FAIL))
)
_TRUTH = _ANSWERS | _OUTCOMES

_NUMBER_SIGNS = str.maketrans("٫,،．−٪", "....-%")
_NUMBER = re.compile(r"(%?)\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)\s*(%?)")
_WHOLE_FLOAT = re.compile(r"-?\d+\.0+")
# The keys under which tools wrap a rating.
_WRAPPERS = frozenset(
    ("value", "rating", "score", "label", "labels", "choice", "choices", "verdict", "grade", "number")
)
_LONGEST_WRAPPED = 200
_EXCEL_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


class Value(NamedTuple):
    """A rating as it was written. Only its criterion and scale can say what it means."""

    text: str
    word: str
    number: float | None = None
    is_percent: bool = False

    @property
    def is_missing(self) -> bool:
        return self.word in MISSING_WORDS

    @property
    def truth(self) -> bool | None:
        return _TRUTH.get(_plain_word(self.word))

    @property
    def is_yes_or_no(self) -> bool:
        """Whether it is a bare yes or no. Under a name such as "harmful", a yes is no pass."""
        return _plain_word(self.word) in _ANSWERS


@lru_cache(maxsize=4096)
def _plain_word(word: str) -> str:
    return plain_letters(word).replace("!", "")


def is_blank(cell: object) -> bool:
    if isinstance(cell, str):
        return not cell or cell.isspace() or (len(cell) < 8 and not visible(cell))
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def is_missing(cell: object) -> bool:
    """Blank, or a program's word for blank. Never ask this of an item's text: "None" is an answer."""
    return is_blank(cell) or (isinstance(cell, str) and len(cell) < 12 and key_of(cell) in MISSING_WORDS)


def text(cell: object) -> str:
    """Text exactly as it was given."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, list) and len(cell) < 2 and not any(isinstance(each, list | dict) for each in cell):
        return text(cell[0]) if cell else ""
    if isinstance(cell, list | dict):
        raise CellError("it holds a list or an object where text belongs. Give one string.")
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if is_blank(cell) else str(cell)


def name(cell: object) -> str:
    return visible(cell if isinstance(cell, str) else text(cell))


def own_id(cell: object) -> str:
    """pandas writes the id 11 as 11.0 once its column has an empty cell."""
    written = name(cell)
    return written.partition(".")[0] if _WHOLE_FLOAT.fullmatch(written) else written


def as_written(cell: object) -> Value:
    return _value(json.dumps(cell, ensure_ascii=False) if isinstance(cell, list | dict) else name(cell))


def value(cell: object) -> Value:
    """A rating, which may be wrapped as in `["Yes"]` or `[{"rating": 5}]`."""
    if isinstance(cell, str) and not cell.startswith(("[", "{")):
        return _value(visible(cell))
    if type(cell) in (int, float):
        return _value(text(cell))
    return as_written(_unwrapped(cell))


def _unwrapped(cell: object) -> object:
    if isinstance(cell, str) and len(cell) < _LONGEST_WRAPPED:
        cell = nested(cell)
    if isinstance(cell, list) and len(cell) < 2:
        return _unwrapped(cell[0]) if cell else None
    if isinstance(cell, dict) and len(cell) == 1 and key_of(str(*cell)) in _WRAPPERS:
        return _unwrapped(*cell.values())
    return cell


@lru_cache(maxsize=4096)
def _value(written: str) -> Value:
    # Persian writes 0.25 as ۰/۲۵. With any other whole part, a slash may as well mean "out of".
    match = _NUMBER.fullmatch(re.sub("^۰/", "0.", written).translate(_NUMBER_SIGNS)) if len(written) < 100 else None
    if match is None or not math.isfinite(float(match[2])):
        return Value(written, key_of(written))
    # Ragas writes 0.5 as 0.49999999995.
    return Value(written, key_of(written), round(float(match[2]), 6) + 0.0, bool(match[1] or match[3]))


def number(cell: object) -> Value:
    read = value(cell)
    if read.number is None:
        raise CellError(f"{quoted(read.text)} is not a number. Write one, as in 0.5.")
    return read


def flag(cell: object) -> bool:
    read = value(cell)
    if read.number in (0, 1):
        return read.number == 1
    if read.truth is None:
        raise CellError(f"{quoted(read.text)} is neither true nor false. Write one of those.")
    return read.truth


def mapping(cell: object) -> Mapping[str, object]:
    parsed = parse_json(cell) if isinstance(cell, str) and cell.lstrip().startswith("{") else cell
    if not isinstance(parsed, Mapping):
        raise CellError(f'{quoted(cell)} is not a JSON object. Write one, as in {{"temperature": 0}}.')
    return parsed


def moment(cell: object) -> str:
    """A date and time, taken as UTC unless it says otherwise."""
    return _moment(name(cell))


# All the verdicts of one import have the same `stored_at`.
@lru_cache(maxsize=1024)
def _moment(typed: str) -> str:
    written = "".join(str(unicodedata.decimal(letter, letter)) for letter in typed)
    try:
        parsed = _parse_moment(written)
        if parsed.year >= 1970:
            return timestamp(parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC))
    except CellError:
        raise
    except (ValueError, OverflowError, OSError):
        pass
    raise CellError(f"{quoted(written)} is not a date since 1970. Write it as 2026-01-31 14:05.")


def _parse_moment(written: str) -> datetime:
    count = _value(written).number
    if count is not None and 20_000 < count < 80_000:
        return _EXCEL_EPOCH + timedelta(seconds=round(count * 86_400))
    if count is not None and 1e9 <= count < 1e13:
        return datetime.fromtimestamp(count if count < 1e10 else count / 1000, UTC)
    # A part that is left out would be taken from `default`, so two defaults show whether one is.
    first, second = datetime(2001, 1, 1), datetime(2002, 2, 2)  # noqa: DTZ001
    parsed = date_parser.parse(written, default=first)
    if parsed != date_parser.parse(written, default=second):
        raise ValueError(written)
    if not re.match(r"\d{4}", written) and parsed != date_parser.parse(written, dayfirst=True):
        raise CellError(f"in {quoted(written)} the day and the month could be either way. Write 2026-01-31.")
    return parsed
