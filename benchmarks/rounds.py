"""How often, and how soon, rounds trust a judge. Every team here works in a real project."""

from typing import Any, Literal

import numpy as np
from numpy.random import Generator

from benchmarks.replay import Flags
from benchmarks.stopping import NEVER
from benchmarks.teams import Team, Value, new_team, words
from benchmarks.worlds import World

Way = Literal["queue", "imported labels", "tuned thresholds", "graded scale"]
ROUNDS = 10
# Each round's new questions, as they come in when labels are imported. The first part gets the widest look.
_DELIVERIES = (80, 140)


def _grades(rng: Generator, passes: Flags) -> list[Value]:
    return list(np.where(passes, rng.integers(4, 6, len(passes)), rng.integers(1, 4, len(passes))).tolist())


def _ratings(rng: Generator, world: World, way: Way) -> tuple[list[Value], list[Value]]:
    """What people and the judge say of one round's new answers."""
    run = world.run(rng, sum(_DELIVERIES))
    if way == "graded scale":
        return _grades(rng, run.passes), _grades(rng, run.scores[0] >= 0.5)
    return words(run.passes), run.scores[0].round(3).tolist() if way == "tuned thresholds" else words(
        run.scores[0] >= 0.5
    )


def round_of_first_trust(world: World, seed: int, way: Way, rounds: int = ROUNDS) -> int:
    """The first of so many judges to be trusted, or NEVER.

    Each is right on every item that the team has labelled so far, and is withdrawn when it fails.
    """
    rng, options = np.random.default_rng(seed), dict[str, Any]()
    if way == "graded scale":
        options = {"scale": "1..5", "pass_at": 4}
    with new_team(seed) as team:
        for number in range(1, rounds + 1):
            judge, (people, verdicts) = f"j{number}", _ratings(rng, world, way)
            fitted = {each: team.truth[each] for each in team.labelled}
            if way == "tuned thresholds":
                fitted = {each: float(value == "pass") for each, value in fitted.items()}
            new = team.ask(people)
            imported = team.import_verdicts(judge, fitted | dict(zip(new, verdicts, strict=True)), **options)
            if _earns_trust(team, judge, new, way, options):
                return number
            team.project.withdraw(imported)
    return NEVER


def _earns_trust(team: Team, judge: str, new: range, way: Way, options: dict[str, Any]) -> bool:
    if way == "imported labels":
        for part in (new[: _DELIVERIES[0]], new[_DELIVERIES[0] :]):
            team.import_labels(part)
            if team.trust_in(judge):
                return True
        return False
    team.project.sample(1, judge=judge, seed=team.seed, overlap=0)
    team.label_the_queue(**options)
    return bool(team.trust_in(judge) or (way == "tuned thresholds" and _is_trusted_once_tuned(team, judge)))


def _is_trusted_once_tuned(team: Team, judge: str) -> bool:
    [tuned] = team.project.report(judge=judge).thresholds
    with (team.project.folder / "miyar.toml").open("a", encoding="utf-8") as settings:
        settings.write(f"\n{tuned.setting}\n")
    return team.trust_in(judge) is not None


def is_trusted_on_80_questions(seed: int, way: Way) -> bool:
    """People fail a fifth of the answers, and the judge agrees with them on 96%."""
    rng = np.random.default_rng(seed)
    passes = rng.random(80) < 0.8
    with new_team(seed) as team:
        numbers = team.ask(words(passes))
        team.import_verdicts("j", dict(enumerate(words(passes == (rng.random(80) < 0.96)))))
        if way == "queue":
            team.project.sample(1, seed=seed)
            team.label_the_queue()
        else:
            team.import_labels(numbers)
        return team.trust_in("j") is not None


def labels_in_the_first_round(world: World, seed: int, a_night: int, most: int = 220) -> int:
    """The labels at the look that trusts the judge, or NEVER. Each night brings ten times as many new questions."""
    rng = np.random.default_rng(seed)
    with new_team(seed) as team:
        for night in range(most // a_night):
            run = world.run(rng, 10 * a_night)
            verdicts = dict(zip(team.ask(words(run.passes)), words(run.scores[0] >= 0.5), strict=True))
            team.import_verdicts("j", verdicts, run=f"night {night}")
            team.project.sample(0.1, seed=seed)
            team.label_the_queue()
            if (status := team.trust_in("j")) and status.checkpoint:
                return status.checkpoint.labels
    return NEVER
