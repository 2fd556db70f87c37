"""What the Bias page draws and lists for a check, each with a line that explains it."""

from calibration.bias import phrases
from calibration.bias.results import CheckRow, FamilyRow, NamedEffect

_KAPPA = (
    "Kappa is agreement beyond chance: 0 is none, and 1 is perfect. After it come its likely range, and the number "
    "of items."
)
_ORDERS = (
    "The mean of both orders asks twice, and counts a change of mind as a tie. “Without ties” leaves out the pairs "
    "that people or the judge call a tie. Likely ranges are in brackets."
)


def _measured(row: CheckRow) -> list[NamedEffect]:
    return [each for each in row.effects() if each.size.estimate is not None]


def reach(row: CheckRow) -> float:
    """How far from zero its intervals go."""
    return max((abs(end or 0) for each in _measured(row) for end in (each.size.low, each.size.high)), default=0)


def drawn(row: CheckRow) -> list[dict[str, object]]:
    return list(map(_drawn, _measured(row)))


def _drawn(effect: NamedEffect) -> dict[str, object]:
    size, (sign, unit) = effect.size, ("+", " points") if effect.below else ("", "%")
    point, low, high = (
        f"{number:{sign}d}".replace("-", "−") if (number := round(100 * each)) else "0"
        for each in (size.estimate or 0, size.low or 0, size.high or 0)
    )
    unit = unit.removesuffix("s") if point.lstrip("+−") == "1" else unit
    return effect._asdict() | {"size": size.model_dump(), "point": point + unit, "range": f"{low} to {high}"}


def figures(row: CheckRow) -> dict[str, object]:
    phrased = phrases.figures(row)
    return {
        "rows": [*((title, f"{count:,}") for title, count in row.counts().items() if count), *phrased],
        "meaning": (_KAPPA if isinstance(row, FamilyRow) else _ORDERS) if phrased else None,
    }
