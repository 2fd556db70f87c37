"""Numbers and lists as they stand in a sentence."""

from collections.abc import Mapping, Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def tallies(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())


def apart_from(number: float, bar: float, decimals: int = 2) -> str:
    """The number, with enough decimals that it does not read as the bar that it is compared with."""
    while decimals < 4 and number != bar and round(number, decimals) == round(bar, decimals):
        decimals += 1
    return f"{round(number, decimals) + 0.0:.{decimals}f}"


def percent_apart_from(share: float, bound: float) -> str:
    return apart_from(100 * share, 100 * bound, 0) + "%"


def percent(share: float | None) -> str:
    """A share that is neither none nor all never reads as either."""
    if share is None:
        return "-"
    return "<1%" if 0 < share <= 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"
