"""The share of one run's own answers that people would pass, where each part of it is known in its own way."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from calibration.stats.correction import Rate
from calibration.stats.measures import Floats
from calibration.stats.posterior import DRAWS

TAIL = 0.025


class RatePart(NamedTuple):
    """Answers that count in the rate, and how many of them pass: at worst and at best, as estimates and as draws.

    The draws can be of more answers than the estimates, where those leave some out.
    """

    answers: float
    least: float
    most: float
    drawn_answers: Floats | float
    drawn_least: Floats | float
    drawn_most: Floats | float


class RunRate(NamedTuple):
    """A run's true pass rate.

    `least` and `most` differ where nothing is known of some answers. `low` to `high` is a 95% interval.
    """

    least: float
    most: float
    low: float
    high: float

    @property
    def estimate(self) -> float | None:
        return self.least if self.least == self.most else None


def labelled(passed: float, failed: float) -> RatePart:
    return RatePart(passed + failed, passed, passed, passed + failed, passed, passed)


def unknown(answers: float) -> RatePart:
    return RatePart(answers, 0, answers, answers, 0, answers)


def unscored(answers: float) -> RatePart:
    """Unscored answers. They are in no estimate, and widen the interval: a judge may fail on the worst answers."""
    return RatePart(0, 0, 0, answers, 0, answers)


def _share_that_passes(chance: Floats, size: float, generator: Generator) -> Floats:
    count = max(round(size), 1)
    return np.asarray(generator.binomial(count, chance) / count)


def judged(answers: float, size: float, chance: Rate, generator: Generator) -> RatePart:
    """Answers with one verdict, each of which is good with that `chance`. `size` is their effective number."""
    passes = answers * _share_that_passes(chance.draws, size, generator)
    return RatePart(answers, answers * chance.point, answers * chance.point, answers, passes, passes)


def sampled(answers: float, size: float, counts: Sequence[int], gone: int, generator: Generator) -> RatePart:
    """Unlabelled answers whose sample has these `counts` in the run: passed, failed, and claiming nothing.

    The sample had `gone` more failures. A team mends those that it has seen, and not their like among the unlabelled.
    """
    passed, failed, silent = counts
    claiming = answers * (generator.beta(passed + failed + 0.5, silent, DRAWS) if silent else 1.0)
    least, most = (
        claiming * _share_that_passes(generator.beta(passed + 0.5, failures + 0.5, DRAWS), size, generator)
        for failures in (failed + gone, failed)
    )
    passes = answers * passed / sum(counts)
    return RatePart(answers * (passed + failed) / sum(counts), passes, passes, claiming, least, most)


class BoundedError(NamedTuple):
    """An error rate's estimate, and the most that it has been shown to be."""

    expected: float
    at_most: float


def settled(
    others: Sequence[RatePart],
    passed: int,
    failed: int,
    together: float,
    missed: BoundedError,
    alarms: BoundedError,
    generator: Generator,
) -> RatePart:
    """Answers that a split `passed` and `failed`, beside the run's `others`. So many answers move `together`.

    For each failure that it misses, a judge lets (1 - rate) / rate be seen, so those that are seen bound those that it
    missed. The same holds of passes and false alarms. The interval takes each rate at its bound.
    """

    def drawn(seen: Floats | float, rate: float, most: int) -> Floats:
        wrong = generator.negative_binomial(np.maximum(seen, 0) / together + 1, 1 - rate, DRAWS)
        return np.asarray(np.minimum(together * wrong, most))

    def expected(passes: float) -> float:
        hidden = (rest.answers - passes + failed) * missed.expected / (1 - missed.expected)
        alarmed = (passes + passed) * alarms.expected / (1 - alarms.expected)
        return passed - min(hidden, passed) + min(alarmed, failed)

    rest = total_of(others)
    least = passed - drawn(rest.drawn_answers - rest.drawn_least + failed, missed.at_most, passed)
    most = passed + drawn(rest.drawn_most + passed, alarms.at_most, failed)
    return RatePart(passed + failed, expected(rest.least), expected(rest.most), passed + failed, least, most)


def total_of(parts: Sequence[RatePart]) -> RatePart:
    return RatePart(*(sum(each) for each in zip(labelled(0, 0), *parts, strict=True)))


def run_rate(parts: Sequence[RatePart]) -> RunRate | None:
    """
    >>> run_rate([labelled(70, 10), unknown(20)])
    RunRate(least=0.7, most=0.9, low=0.7, high=0.9)
    """
    answers, least, most, drawn_answers, drawn_least, drawn_most = total_of(parts)
    if not answers:
        return None
    low = min(np.quantile(drawn_least / drawn_answers, TAIL), least / answers)
    high = max(np.quantile(drawn_most / drawn_answers, 1 - TAIL), most / answers)
    return RunRate(*(round(float(each), 10) for each in (least / answers, most / answers, low, high)))
