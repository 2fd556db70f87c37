"""A cell's number, read with its format: a date, a percentage or a padded id."""

import re
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils.datetime import from_excel

from calibration.formats.table import plain_cell

_BRACKETED = re.compile(r"\[[^]]*]")
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')
_PADDED = re.compile("0[0 -]*0")


class _Format(NamedTuple):
    is_date: bool
    is_duration: bool
    percent_factor: int | None
    padding: str | None


@lru_cache(maxsize=1024)
def _format(code: str) -> _Format:
    plain = _BRACKETED.sub("", code).partition(";")[0]
    bare = _LITERAL.sub("", plain)
    padding = _PADDED.fullmatch(re.sub(r'["\\]', "", plain))
    # A sign in quotes is shown after the number, and does not scale it.
    percent_factor = 100 if "%" in bare else 1 if "%" in plain.replace("_%", "") else None
    return _Format(is_date_format(code), is_timedelta_format(code), percent_factor, padding[0] if padding else None)


def shown_number(number: float, format_code: str, epoch: datetime) -> object:
    """A number, or text where its format changes what it means. It is never rounded for display."""
    shown = _format(format_code)
    # A number that no date has stays a number.
    with suppress(OverflowError, ValueError):
        if shown.is_date and number >= 0:
            return str(plain_cell(from_excel(number, epoch, shown.is_duration))).removesuffix("T00:00:00")
    if shown.percent_factor:
        return f"{float(number) * shown.percent_factor:.15g}%"
    if shown.padding and number >= 0 and number % 1 == 0:
        return _padded(int(number), shown.padding)
    return number


def _padded(number: int, pattern: str) -> object:
    digits = list(str(number).zfill(pattern.count("0")))
    filled = [digits.pop() if sign == "0" else sign for sign in reversed(pattern)]
    shown = "".join([*digits, *reversed(filled)])
    return number if shown == str(number) else shown
