"""--value: what a team's own words and numbers mean."""

from collections.abc import Collection, Mapping

from calibration.core.names import key_of
from calibration.formats import cells
from calibration.formats.cells import Value

Token = str | float


def token_of(value: Value) -> Token:
    """What two spellings of one value share: `1` and `1.0`, `Factual` and `factual`."""
    return value.word if value.number is None else value.number


def is_own_word(typed: str) -> bool:
    """Whether it has no meaning without --value. A number or a yes has one, which --value may turn round."""
    value = cells.value(typed.rpartition(":")[2])
    return value.number is None and value.truth is None


def is_number(typed: str) -> bool:
    return cells.value(typed.rpartition(":")[2]).number is not None


class Meanings:
    """`WORD=VALUE` holds for every rater. `RATER:WORD=VALUE` holds for a column, a name, `judge` or `reviewer`."""

    def __init__(self, typed: Mapping[str, str]) -> None:
        self._by_rater: dict[str, dict[Token, Value]] = {}
        for left, right in typed.items():
            # A word may have a colon of its own, so both readings are kept.
            rater, _, word = left.rpartition(":")
            for scope, written in {("", left), (key_of(rater), word)}:
                self._by_rater.setdefault(scope, {})[token_of(cells.value(written))] = cells.value(right)

    def of(self, names: Collection[str]) -> dict[Token, Value]:
        """For the rater who goes by these names, of which the last is the most exact."""
        return {token: value for name in ("", *names) for token, value in self._by_rater.get(key_of(name), {}).items()}

    def of_only(self, names: Collection[str]) -> set[Token]:
        """The words that were explained for this rater in particular."""
        return {token for name in names if name for token in self._by_rater.get(key_of(name), {})}

    def explains(self, value: Value) -> bool:
        return value.number is None and any(value.word in words for words in self._by_rater.values())
