"""Simulated judges whose true kappa is known."""

from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np
from numpy.random import Generator

from benchmarks.replay import Flags, Floats, Run


class World(NamedTuple):
    """People pass `pass_rate` of the answers. The judge errs equally both ways, or `only` in one."""

    kappa: float
    pass_rate: float
    only: Literal["misses", "false alarms"] | None = None

    @property
    def error_rates(self) -> tuple[float, float]:
        """Missed failures and false alarms."""
        kappa, passes = self.kappa, self.pass_rate
        if self.only:
            other = passes if self.only == "misses" else 1 - passes
            rate = 2 * other * (1 - kappa) / (2 * other - kappa * (2 * other - 1))
            return (rate, 0.0) if self.only == "misses" else (0.0, rate)
        return (1 - kappa) * passes, (1 - kappa) * (1 - passes)

    @property
    def table(self) -> Floats:
        missed, false_alarms = self.error_rates
        by_label = np.array([[1 - false_alarms, false_alarms], [missed, 1 - missed]])
        return np.asarray(np.diag([self.pass_rate, 1 - self.pass_rate]) @ by_label)

    def people(self, rng: Generator, size: int) -> Flags:
        return np.asarray(rng.random(size) < self.pass_rate)

    def scores(self, rng: Generator, passes: Flags) -> Floats:
        """Scores that pass from 0.5. Errors lie near it, as they do for a judge whose numbers mean something."""
        missed, false_alarms = (NormalDist().inv_cdf(max(rate, 1e-12)) for rate in self.error_rates)
        return np.asarray(1 / (1 + np.exp(-rng.normal(np.where(passes, -false_alarms, missed)))))

    def run(self, rng: Generator, size: int, first_case: int = 0) -> Run:
        passes = self.people(rng, size)
        return Run(passes, [self.scores(rng, passes)], range(first_case, first_case + size))
