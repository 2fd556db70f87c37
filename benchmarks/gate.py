"""How often the gate passes a bad run or stops a good one, and what a year on a fixed set costs in labels."""

from datetime import timedelta
from typing import Literal
from unittest import mock

import numpy as np
from numpy.random import Generator

from benchmarks.daily_runs import Erring
from benchmarks.replay import Flags
from benchmarks.teams import Team, new_team, words
from calibration.core import clock
from calibration.gating.bounds import MARGIN

BOUND = 0.8
SIZES, DISTANCES = (40, 100, 300), (-0.1, -0.05, 0.0, 0.05, 0.1)
Year = Literal["unchanged answers", "three answers change each week", "and the judge drifts"]


def _run(rng: Generator, size: int, rate: float) -> Flags:
    """Exactly that share of its answers is good."""
    return np.asarray(rng.permutation(size) < round(rate * size))


def _verdicts(rng: Generator, passes: Flags, judge: Erring) -> Flags:
    return np.asarray(
        np.where(passes, rng.random(len(passes)) >= judge.false_alarms, rng.random(len(passes)) < judge.missed)
    )


def _import_run(team: Team, rng: Generator, passes: Flags, judge: Erring, run: str) -> None:
    team.import_verdicts(
        "j", dict(zip(team.ask(words(passes)), words(_verdicts(rng, passes, judge)), strict=True)), run=run
    )


def exits_with_a_trusted_judge(seed: int, judge: Erring) -> list[list[int]]:
    """By size and distance from the bound. The team labels fifty at a time until the judge is trusted."""
    rng = np.random.default_rng(seed)
    while True:
        with new_team(int(rng.integers(2**31))) as team:
            _import_run(team, rng, _run(rng, 300, judge.pass_rate), judge, "first")
            for _ in range(6):
                team.project.sample(more=50)
                team.label_the_queue()
                if team.trust_in("j"):
                    runs = [[_run(rng, size, BOUND + distance) for distance in DISTANCES] for size in SIZES]
                    return [[team.gate_file(words(_verdicts(rng, each, judge)), BOUND) for each in own] for own in runs]


def with_no_trust(seed: int, judge: Erring, size: int, distance: float) -> tuple[int, int, int]:
    """The exit code, the labels and the sittings of a team that follows the gate's advice from its first day."""
    rng = np.random.default_rng(seed)
    with new_team(seed) as team:
        _import_run(team, rng, _run(rng, size, BOUND + distance), judge, "first")
        exit_code, sittings = team.follow_the_gate(BOUND)
        return exit_code, len(team.labelled), sittings


def year_on_a_fixed_set(seed: int, year: Year, size: int = 80, weeks: int = 52) -> list[tuple[int, int, int]]:
    """For each week: the labels that it took, its new answers, and whether the ruling was right."""
    rng, judge, start, found = np.random.default_rng(seed), Erring(0.1, 0.02, 0.87), clock.now, []
    with new_team(seed) as team:
        answers = list(team.ask(words(_run(rng, size, judge.pass_rate))))
        for week in range(weeks):
            changed = rng.choice(size, 3, replace=False).tolist() if week and year != "unchanged answers" else []
            for case in changed:
                [answers[case]] = team.ask(words(rng.random(1) < judge.pass_rate), questions=[case])
            passes = np.array([team.truth[each] == "pass" for each in answers])
            today = judge._replace(missed=min(0.1 + week / 30, 1)) if "drifts" in year else judge
            with mock.patch.object(clock, "now", lambda week=week: start() + timedelta(weeks=week)):
                before = len(team.labelled)
                team.import_verdicts(
                    "j", dict(zip(answers, words(_verdicts(rng, passes, today)), strict=True)), run=str(week)
                )
                exit_code, sittings = team.follow_the_gate(BOUND)
                if sittings:
                    team.project.decide("j")
            is_right = {0: passes.mean() > BOUND - MARGIN, 5: passes.mean() < BOUND + MARGIN}.get(exit_code, False)
            found.append((len(team.labelled) - before, len(changed) if week else size, int(is_right)))
    return found
