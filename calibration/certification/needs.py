"""How many more labels and questions a judge's round needs."""

import math
from typing import NamedTuple

import numpy as np

from calibration.agreement.cells import Cell
from calibration.certification.audits.schedule import DEFAULT_AUDIT_SIZE
from calibration.certification.rounds.trials import RunningTrial
from calibration.certification.rule import bars_of, missed_failures_bar
from calibration.core.config import Config
from calibration.stats.checkpoints import CHECKPOINTS, FIRST_TRUSTING
from calibration.stats.forecast import FutureLook, forecast

# With less chance than this, more labels are not worth asking for.
_OUT_OF_REACH = 0.05


class LabelsNeeded(NamedTuple):
    """What a judge's round still needs.

    `labels` is None where trust is out of reach. `chance` is None where there is too little to go on.

    `to_queue` is how many more items it takes in the queue to get them.
    """

    labels: int | None = None
    new_questions: int | None = None
    chance: float | None = None
    to_queue: int = 0


def need_of(running: RunningTrial, config: Config) -> LabelsNeeded:
    """For a trial that is waiting for labels."""
    cell, evidence = running.whole, running.whole.evidence
    target, chance = (
        (evidence.questions + DEFAULT_AUDIT_SIZE, None) if running.log.trusting_look else _target(running, config)
    )
    if target is None:
        return LabelsNeeded(chance=chance)
    at_hand = evidence.cases.open + evidence.cases.spare
    labels = at_hand if target == evidence.questions + at_hand else cell.labels_for(target)
    unlabelled = running.open_questions().nunique()
    wanted = max(min(labels - evidence.cases.open, evidence.cases.spare), 0)
    return LabelsNeeded(labels, max(labels - max(unlabelled, at_hand), 0), chance, _items_for(running, wanted))


def _target(running: RunningTrial, config: Config) -> tuple[int | None, float | None]:
    """The number of questions at which trust is likely to come, and the chance that it ever does."""
    cell, criterion, evidence = running.whole, running.criterion, running.whole.evidence
    later = [count for count in CHECKPOINTS if count > evidence.questions and count >= FIRST_TRUSTING]
    if not later or evidence.questions < CHECKPOINTS[0] or cell.only_class is not None:
        return next(iter(later), None), None
    tails = {count: running.tail([count], count, is_end=False) for count in later}
    end = evidence.questions + evidence.cases.open + evidence.cases.spare
    if not running.has_had_its_end and max(evidence.questions + 1, FIRST_TRUSTING) <= end < CHECKPOINTS[-1]:
        tails[end] = running.tail([end] if end in tails else [], end, is_end=True)
    failure_share = None if criterion.kind == "preference" else config.sampling.failure_share
    steps = [
        FutureLook(count, _gained(cell, count, failure_share), tail / running.log.trial.tried)
        for count, tail in sorted(tails.items())
    ]
    met = [] if criterion.kind == "preference" else [missed_failures_bar(config.policy)]
    shown, estimator = bars_of(config.policy, criterion), cell.estimator
    chance, target = forecast(estimator.draws, estimator.effective_counts, steps, shown, met, seed=config.seed)
    return target if chance >= _OUT_OF_REACH else None, chance


def _gained(cell: Cell, count: int, failure_share: float | None) -> np.ndarray:
    """Each verdict's labels up to a look, as the sampler would draw them if only the questions needed were added."""
    pool = cell.estimator.draws[:200].sum(axis=(0, 1))
    shares, more = pool / pool.sum(), count - cell.evidence.questions
    if failure_share is None:
        return np.asarray(shares * more)
    failures_left = shares[1] * max(cell.evidence.cases.all, count) - cell.raw[:, 1].sum()
    failures = np.clip(max(shares[1], failure_share) * more, 0, max(failures_left, 0))
    return np.array([more - failures, failures])


def _items_for(running: RunningTrial, questions: int) -> int:
    """A draw cannot pass over the items whose question has a label, so it takes more items than questions."""
    items, evidence = running.items.frame(["case_code", "has_text", "position"]), running.whole.evidence
    undrawn = items["case_code"][items["has_text"] & items["position"].isna()]
    if not questions or questions >= evidence.cases.spare:
        return len(undrawn) if questions else 0
    reached = items["case_code"][items["position"].notna()]
    return min(math.ceil(questions * undrawn[~undrawn.isin(reached)].nunique() / evidence.cases.spare), len(undrawn))
