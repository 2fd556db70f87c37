"""The Beta distribution. Loading scipy takes a fifth of a second, so it waits for the first call."""


def beta_cdf(a: float, b: float, share: float) -> float:
    from scipy.special import betainc

    return float(betainc(a, b, share))


def beta_quantile(a: float, b: float, chance: float) -> float:
    from scipy.special import betaincinv

    return float(betaincinv(a, b, chance))
