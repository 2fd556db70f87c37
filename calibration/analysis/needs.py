"""How many more labels and questions a cell needs."""

from typing import NamedTuple

import numpy as np

from calibration.analysis.cells import Cell
from calibration.analysis.study import Study
from calibration.analysis.trust import bars_of, missed_failures_bar
from calibration.stats.checkpoints import CHECKPOINTS, FIRST_TRUSTING, tail_at
from calibration.stats.forecast import Step, forecast

# With less chance than this, more labels are not worth asking for.
_OUT_OF_REACH = 0.05


class Need(NamedTuple):
    """`labels` is None where trust is out of reach. `chance` is None where there is too little to go on."""

    labels: int | None
    new_questions: int | None
    chance: float | None


def need_of(study: Study, cell: Cell) -> Need:
    """For a cell that is waiting for labels."""
    evidence, fresh = cell.evidence, cell.findings.fresh
    later = [count for count in CHECKPOINTS if count > fresh and count >= FIRST_TRUSTING]
    target, chance = next(iter(later), None), None
    if later and fresh >= CHECKPOINTS[0] and cell.findings.only_class is None:
        bars = bars_of(study.config.policy, study.criterion)
        met = [] if study.criterion.kind == "preference" else [missed_failures_bar(study.config.policy)]
        steps = [_step(study, cell, count) for count in later]
        chance, target = forecast(
            cell.estimator.draws, cell.estimator.effective_counts, steps, bars, met, seed=study.config.seed
        )
        target = target if chance >= _OUT_OF_REACH else None
    if target is None:
        return Need(None, None, chance)
    labels = cell.labels_for(target)
    unlabelled = evidence.cases - len({each.case for each in evidence.labels})
    return Need(labels, max(labels - max(unlabelled, evidence.open_cases + evidence.spare_cases), 0), chance)


def _step(study: Study, cell: Cell, count: int) -> Step:
    """The labels up to a checkpoint, as the sampler would draw them if only the questions needed were added."""
    pool = cell.estimator.draws[:200].sum(axis=(0, 1))
    shares, more = pool / pool.sum(), count - cell.findings.fresh
    gained = shares * more
    if study.criterion.kind != "preference":
        failures_left = shares[1] * max(cell.evidence.cases, count) - cell.raw[:, 1].sum()
        failures = np.clip(max(shares[1], study.config.sampling.failure_share) * more, 0, max(failures_left, 0))
        gained = np.array([more - failures, failures])
    return Step(count, gained, tail_at(count, ordinal=study.criterion.kind == "ordinal") / cell.tried)
