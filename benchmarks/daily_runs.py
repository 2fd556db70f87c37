"""A judge in daily use: its corrected score, and its weekly audits."""

from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from benchmarks.replay import CRITERION, LANGUAGE, USUAL_SHARES, Floats, Replay, Run
from benchmarks.stopping import NEVER, first_trusted
from calibration.agreement.cells import cells_by_language
from calibration.agreement.pass_rates import score_rows
from calibration.certification.audits.drift import gap_in, with_audit
from calibration.certification.audits.schedule import DEFAULT_AUDIT_SIZE
from calibration.certification.audits.weighing import _strongest_signal
from calibration.core.config import Config
from calibration.core.criteria import FAIL, PASS
from calibration.core.results import ErrorCounts
from calibration.labelling.sampling.allocation import first_turns
from calibration.stats.error_counts import error_counts, merged

LABEL_COUNTS = (30, 60, 200)
RUN_SIZE, WEEKS = 1000, 52
# Audits that go by without a renewal before trust has expired.
_WEEKS_TO_LAPSE = Config().policy.days // 7


class Erring(NamedTuple):
    """A judge's error rates, and the share of answers that people pass."""

    missed: float
    false_alarms: float
    pass_rate: float

    def run(self, rng: Generator, size: int, first_case: int = 0) -> Run:
        passes = rng.random(size) < self.pass_rate
        verdicts = rng.random(size) < np.where(passes, 1 - self.false_alarms, self.missed)
        return Run(passes, [verdicts.astype(float)], range(first_case, first_case + size))

    @property
    def table(self) -> Floats:
        by_label = np.array([[1 - self.false_alarms, self.false_alarms], [self.missed, 1 - self.missed]])
        return np.asarray(by_label * [[self.pass_rate], [1 - self.pass_rate]])


def score_intervals(judge: Erring, moved_to: float, seed: int) -> Floats:
    """By label count, for the labelled run and a later one: whether the interval holds the truth, and its width.

    Both are NaN where no corrected rate is given. Last comes whether the judge's own rate would have held it.
    """
    rng, replay = np.random.default_rng(seed), Replay(seed)
    runs = {"first": judge.run(rng, RUN_SIZE), "later": judge._replace(pass_rate=moved_to).run(rng, RUN_SIZE, RUN_SIZE)}
    replay.add_run(runs["first"])
    replay.sample(more=max(LABEL_COUNTS))
    replay.add_run(runs["later"])
    found = []
    for labels in LABEL_COUNTS:
        study = replay.study(labels)
        judged = study.judges[0]
        items = study.items(judged)
        verdicts = items.assign(run=np.where(items["content_key"] < RUN_SIZE, "first", "later"), is_refusal=False)
        for row in score_rows(study, judged, cells_by_language(study, judged), verdicts, list(runs)):
            truth, rate, own = runs[row.run].passes.mean(), row.corrected_pass_rate, row.judge_pass_rate or 0
            is_own_right = abs(own - truth) <= 1.96 * np.sqrt(own * (1 - own) / RUN_SIZE)
            if row.language == LANGUAGE and rate.low is not None and rate.high is not None:
                found.append((rate.low <= truth <= rate.high, rate.high - rate.low, is_own_right))
            elif row.language == LANGUAGE:
                found.append((np.nan, np.nan, is_own_right))
    return np.array(found, dtype=float).reshape(len(LABEL_COUNTS), len(runs), -1)


def _errors_that_earned_trust(judge: Erring, seed: int) -> ErrorCounts:
    """A team stops labelling at its first "trusted", so these labels flatter the judge."""
    for attempt in count():
        replay = Replay(seed)
        replay.add_run(judge.run(np.random.default_rng([seed, attempt]), RUN_SIZE))
        replay.sample(more=300)
        if (labels := first_trusted(replay, 300)) < NEVER:
            break
    return replay.cell(labels).estimator.error_counts


def _audit_labels(judge: Erring, size: int, rng: Generator) -> ErrorCounts:
    week = rng.multinomial(RUN_SIZE, judge.table.ravel()).reshape(2, 2)
    items = week.sum(axis=0)
    sizes = {PASS: int(items[0]), FAIL: int(items[1])}
    failures = first_turns(size, sizes, USUAL_SHARES(sizes), one_each=True)[FAIL]
    drawn = [rng.multivariate_hypergeometric(week[:, v], n) for v, n in enumerate((size - failures, failures))]
    return error_counts(np.array(drawn, dtype=float).T, items.astype(float))


def year_of_audits(judge: Erring, seed: int, *, missed_later: float | None = None, sound_weeks: int = 0) -> Floats:
    """The weeks, from the change if there is one, to the first doubt, to the end of trust, and to its lapse.

    Each is infinite if it never came. The system's own pass rate wanders by up to 10 points from week to week.
    """
    rng, config = np.random.default_rng(seed), Config()
    rounds, size = [_errors_that_earned_trust(judge, seed)], DEFAULT_AUDIT_SIZE
    fresh: list[ErrorCounts] = []
    doubted = np.inf
    for week in range(1 - sound_weeks, WEEKS + 1):
        now = judge._replace(pass_rate=min(judge.pass_rate + rng.uniform(-0.1, 0.1), 0.97))
        now = now._replace(missed=missed_later) if missed_later and week > 0 else now
        fresh.append(_audit_labels(now, size, rng))
        with_fresh = with_audit(rounds, merged(fresh))
        sign = _strongest_signal(with_fresh, config, CRITERION)
        doubted = min(doubted, week) if sign and week > 0 else doubted
        if sign and sign.ends_trust:
            return np.array([doubted, week, np.inf])
        if sign is None and gap_in(merged(fresh)) is None:
            rounds, fresh, size = with_fresh, [], DEFAULT_AUDIT_SIZE
        elif len(fresh) >= _WEEKS_TO_LAPSE:
            return np.array([doubted, np.inf, week])
        else:
            size = DEFAULT_AUDIT_SIZE * (2 if sign else 1)
    return np.array([doubted, np.inf, np.inf])
