"""Whether groups were labelled at one rate."""

from calibration.stats.measures import Floats

_ONE_IN_A_THOUSAND = 3.09


def unevenness(labelled: Floats, sizes: Floats) -> float:
    """Chi-squared over the value that luck passes once in 1,000 (Wilson-Hilferty). Above 1, rates differ."""
    freedom = len(sizes) - 1
    if freedom < 1 or labelled.sum() in (0, sizes.sum()):
        return 0.0
    rate = labelled.sum() / sizes.sum()
    chi_squared = ((labelled - sizes * rate) ** 2 / (sizes * rate * (1 - rate))).sum()
    spread = 2 / (9 * freedom)
    return float(chi_squared / (freedom * (1 - spread + _ONE_IN_A_THOUSAND * spread**0.5) ** 3))
