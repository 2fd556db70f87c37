"""The range of a rater's numbers."""

import math
import re
from typing import NamedTuple

from calibration.core.errors import CellError, quoted

_NUMBER = r"(-?\d{1,9}(?:\.\d{1,6})?)"
_SCALE = re.compile(rf"\s*{_NUMBER}\s*(?:\.\.|-|–|to)\s*{_NUMBER}\s*")
_MOST_GRADES = 101


class Scale(NamedTuple):
    """The lowest and highest number that a rater can give."""

    low: float
    high: float

    @classmethod
    def parse(cls, text: str) -> "Scale":
        match = _SCALE.fullmatch(text)
        if not match or float(match[1]) >= float(match[2]):
            raise CellError(f"{quoted(text)} is not a scale. Write the lowest and highest number, as in 1..5.")
        return cls(float(match[1]), float(match[2]))

    def __str__(self) -> str:
        return "..".join(f"{end:f}".rstrip("0").rstrip(".") for end in self)

    def holds(self, number: float) -> bool:
        return self.low <= number <= self.high

    @property
    def grades(self) -> tuple[str, ...]:
        """The whole numbers of an ordinal scale. Empty for 0..1, and for one too fine to label on."""
        whole = self.low.is_integer() and self.high.is_integer()
        if not whole or not 2 <= self.high - self.low < _MOST_GRADES:
            return ()
        return tuple(str(grade) for grade in range(int(self.low), int(self.high) + 1))

    @property
    def above_midpoint(self) -> float:
        """The lowest grade above the middle; the middle itself where there are no grades."""
        middle = (self.low + self.high) / 2
        return float(math.floor(middle) + 1) if self.grades else middle


UNIT = Scale(0.0, 1.0)
