"""A demand that a sample hold enough items of some kind."""

import math
import re
from typing import NamedTuple

from calibration.core.errors import CellError, quoted
from calibration.core.names import key_of

_QUOTA = re.compile(r"([^=]+)=(.+):\s*(\d{1,9})\s*(%?)\s*")


class Quota(NamedTuple):
    """A demand for `size` sampled items whose `column` is `value` or, with `is_percent`, that share of them."""

    column: str
    value: str
    size: int
    is_percent: bool

    @classmethod
    def parse(cls, text: str) -> "Quota":
        match = _QUOTA.fullmatch(text)
        if not match or (match[4] and int(match[3]) > 100):
            raise CellError(
                f"{quoted(text)} is not a quota. Write COLUMN=VALUE:COUNT, as in kind=unanswerable:20, "
                "or a share of such items, as in kind=unanswerable:50%."
            )
        return cls(key_of(match[1]), key_of(match[2]), int(match[3]), bool(match[4]))

    @property
    def group(self) -> str:
        return f"{self.column}={self.value}"

    def wanted(self, available: int) -> int:
        return math.ceil(available * self.size / 100) if self.is_percent else min(self.size, available)
