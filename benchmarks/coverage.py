"""How often the 95% interval holds the true kappa. Each function plays one team, and says whether it did."""

import numpy as np

from benchmarks.replay import LANGUAGE, Replay, Run
from benchmarks.worlds import World
from calibration.agreement.cells import cells_by_language
from calibration.agreement.joint import joint_evidence
from calibration.comparison.judges import comparison_row
from calibration.core.quotas import Quota
from calibration.core.results import Estimate
from calibration.stats.measures import kappa

LABEL_COUNTS = (15, 30, 60, 100, 200)


def holds(estimate: Estimate, truth: float) -> bool:
    """An undefined kappa counts as a miss."""
    return estimate.low is not None and estimate.high is not None and estimate.low <= truth <= estimate.high


def as_labels_grow(world: World, seed: int) -> list[bool]:
    replay = Replay(seed)
    replay.add_run(world.run(np.random.default_rng(seed), 1000))
    held = []
    for before, count in zip((0, *LABEL_COUNTS), LABEL_COUNTS, strict=False):
        replay.sample(more=count - before)
        held.append(holds(replay.cell().kappa, world.kappa))
    return held


def with_a_quota(world: World, seed: int) -> bool:
    """A tenth of the questions are hard: half fail, and the judge's kappa is 0.3. They get 30 of about 85 labels."""
    rng, hard = np.random.default_rng(seed), World(0.3, 0.5)
    is_hard = rng.random(1000) < 0.1
    usual, special = world.run(rng, 1000), hard.run(rng, 1000)
    replay = Replay(seed)
    scores = np.where(is_hard, special.scores[0], usual.scores[0])
    replay.add_run(Run(np.where(is_hard, special.passes, usual.passes), [scores], usual.cases))
    replay.sample(more=66, quotas={Quota.parse("kind=hard:30"): set(np.flatnonzero(is_hard).tolist())})
    return holds(replay.cell().kappa, float(kappa(0.9 * world.table + 0.1 * hard.table)))


def with_many_quotas(world: World, seed: int) -> bool:
    """Fifteen topics get at least 4 labels each, beside 40 at random."""
    replay = Replay(seed)
    replay.add_run(world.run(np.random.default_rng(seed), 1000))
    replay.sample(more=40, quotas={Quota.parse(f"topic={n}:4"): set(range(n, 1000, 20)) for n in range(15)})
    return holds(replay.cell().kappa, world.kappa)


def over_fifty_runs(world: World, seed: int) -> bool:
    """Each run has 15 new questions, of which 20% are labelled."""
    rng, replay = np.random.default_rng(seed), Replay(seed)
    for number in range(50):
        replay.add_run(world.run(rng, 15, first_case=15 * number))
        replay.sample(fraction=0.2)
    return holds(replay.cell().kappa, world.kappa)


def rerun_five_times(world: World, seed: int, *, same_verdicts: bool, questions: int = 100) -> Replay:
    """A question passes or fails alike in every run. The judge repeats its errors, or makes them afresh."""
    rng, replay = np.random.default_rng(seed), Replay(seed)
    first = world.run(rng, questions)
    for _ in range(5):
        replay.add_run(first if same_verdicts else Run(first.passes, [world.scores(rng, first.passes)], first.cases))
        replay.sample(fraction=0.2)
    return replay


def over_reruns(world: World, seed: int, *, same_verdicts: bool) -> bool:
    return holds(rerun_five_times(world, seed, same_verdicts=same_verdicts).cell().kappa, world.kappa)


def for_a_second_judge(world: World, seed: int, *, labelled_only: bool) -> list[bool]:
    """100 labels are drawn for a judge of kappa 0.7. Gives the other judge's interval, and that of the difference."""
    rng, sampled = np.random.default_rng(seed), World(0.7, world.pass_rate)
    run, replay = sampled.run(rng, 1000), Replay(seed)
    replay.add_run(Run(run.passes, [run.scores[0], world.scores(rng, run.passes)], run.cases))
    replay.sample(more=100)
    study = replay.study(others_on_labelled_only=labelled_only)
    second = cells_by_language(study, study.judges[1])[LANGUAGE].kappa
    difference = comparison_row(study, LANGUAGE, joint_evidence(study, *study.judges)[LANGUAGE], ("a", "b"))
    return [holds(second, world.kappa), holds(difference.kappa_difference, 0.7 - world.kappa)]
