"""The arithmetic of a split."""

import numpy as np
import pytest
from scipy.stats import beta

from calibration.routing.thresholds import Scored, tail_of
from calibration.stats import run_rate


def scored(scores, people_pass, weights=None, questions=None):
    scores = np.array(scores, dtype=float)
    weights = np.ones(len(scores)) if weights is None else np.array(weights, dtype=float)
    questions = np.arange(len(scores)) if questions is None else np.array(questions)
    return Scored(scores, scores >= 0.5, np.array(people_pass, dtype=bool), weights, questions)


def test_the_threshold_is_the_lowest_whose_exact_bound_holds():
    failures = np.linspace(0.2, 0.9, 100)
    side = scored([*failures, 1.0], [False] * 100 + [True]).side("missed_failures")
    allowed = max(errors for errors in range(20) if beta.ppf(0.96, errors + 1, 100 - errors) <= 0.1)
    assert (allowed, side.threshold(0.1, 0.04)) == (4, failures[-5])
    assert side.at_most(4, 0.04) == pytest.approx(beta.ppf(0.96, 5, 96))


@pytest.mark.parametrize(("failures", "expected"), [(30, None), (31, 0)])
def test_a_bound_of_a_tenth_takes_31_failures(failures, expected):
    side = scored([0] * failures + [1], [False] * failures + [True]).side("missed_failures")
    assert side.threshold(0.1, tail_of(1)) == expected


def test_the_looks_share_five_percent():
    assert sum(map(tail_of, range(1, 60))) == pytest.approx(0.05)


def test_oversampled_failures_count_for_less_and_an_error_for_at_most_one():
    labels = scored([0] * 40 + [1] * 4, [False] * 42 + [True] * 2, [1] * 40 + [5] * 4)
    side = labels.side("missed_failures")
    assert (side.size, side.errors(0.5)) == (10, 2)


def test_answers_to_one_question_count_as_one():
    labels = scored([0] * 60 + [1], [False] * 60 + [True], questions=[*np.arange(60) // 3, 99])
    assert labels.side("missed_failures").size == 20


def test_a_coin_is_no_better_than_chance():
    generator = np.random.default_rng(0)
    coins = [scored(generator.random(150), generator.random(150) < 0.5).beats_chance for _ in range(100)]
    assert sum(coins) <= 2
    assert scored([0.2] * 20 + [0.8] * 20, [False] * 20 + [True] * 20).beats_chance


def test_the_failures_that_are_seen_bound_those_that_are_missed():
    bounded = run_rate.BoundedError(0.1, 0.1), run_rate.BoundedError(0, 0)
    seen = [run_rate.labelled(200, 90)]
    rate = run_rate.run_rate([*seen, run_rate.settled(seen, 710, 0, 1, *bounded, np.random.default_rng(0))])
    assert rate.estimate == pytest.approx(0.9)
    assert 0.89 < rate.low < 0.895 < rate.high == 0.91
