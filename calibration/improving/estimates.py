"""What to expect of a judge that does not exist yet: its kappa, its split, and the labels that trust would take."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from calibration.agreement.results import FAIR_CHANCE
from calibration.agreement.study import JudgeVerdicts, Study
from calibration.certification.decisions.splits import Split
from calibration.certification.rule import bars_of
from calibration.core.development import Fit
from calibration.panels import fitting
from calibration.panels.ballots import Ballots
from calibration.routing.earning import next_look
from calibration.routing.results import DEFAULT_BOUND
from calibration.routing.thresholds import SIDES, Scored, tail_of, turned
from calibration.stats import posterior
from calibration.stats.checkpoints import CHECKPOINTS, FIRST_TRUSTING, trusting_tail
from calibration.stats.forecast import FutureLook, forecast
from calibration.stats.measures import Floats
from calibration.stats.thresholds import tables_of

_REPEATS = 2


class Expected(NamedTuple):
    """A panel in one language: its people × panel table, the labels left to vouch for it, and what it would settle.

    `settled` has a share for each choice of the labels to fit it to. One error can move a threshold, so they vary.
    """

    table: Floats
    labels: int
    settled: list[float]


def panel_estimates(
    study: Study, judges: Sequence[JudgeVerdicts], splits: Sequence[Split], *, majority: bool
) -> dict[str, Expected]:
    """Cross-validated as the panel will be made: each fold in turn fits it, and all the others score it."""
    from sklearn.model_selection import GroupKFold

    ballots = Ballots(study, judges, as_words=majority)
    labelled, questions = ballots.labelled, np.array([each.question for each in ballots.labels], dtype=np.int64)
    folds = round(1 / Fit.now(set(questions.tolist())).share)
    found: dict[str, list[Expected]] = defaultdict(list)
    for repeat in range(_REPEATS) if len(set(questions.tolist())) >= folds else ():
        splitter = GroupKFold(folds, shuffle=True, random_state=(study.config.seed + repeat) % 2**32)
        for rest, fold in splitter.split(questions, groups=questions):
            if not (seen := labelled.only(fold)).can_fit:
                continue
            numbers = fitting.majority(seen) if majority else fitting.weighted(seen, ballots.items)
            others = rest[labelled.weights[rest] > 0]
            for language in np.unique(labelled.languages[others]).tolist():
                rows = others[labelled.languages[others] == language]
                leads = numbers.leads(labelled.votes[rows], labelled.languages[rows]).round(6)
                scored = Scored(leads, leads >= 0, labelled.passes[rows], labelled.weights[rows], questions[rows])
                table = tables_of(scored.people_pass, scored.judge_passes, scored.weights)
                found[language].append(Expected(table / table.sum(), len(rows), [_settled(scored, splits, language)]))
    return {
        language: Expected(
            np.mean([each.table for each in own], axis=0),
            round(float(np.mean([each.labels for each in own]))),
            [share for each in own for share in each.settled],
        )
        for language, own in found.items()
    }


def _settled(scored: Scored, splits: Sequence[Split], language: str) -> float:
    tails = {name: tail_of(next_look(splits, language, name)) for name in SIDES}
    thresholds = [turned(scored.side(name).threshold(DEFAULT_BOUND, tails[name]), name) for name in SIDES]
    return (
        scored.share(scored.settled(*thresholds))
        if any(each is not None for each in thresholds) and scored.beats_chance
        else 0
    )


def labels_to_trust(table: Floats, labels: int, study: Study, attempt: int, tried: int = 1) -> int | None:
    """How many more labels a judge with this table would take, beside the `labels` that can vouch for it already.

    None where its chance of trust is poor.
    """
    counts, criterion, seed = table / table.sum() * labels, study.criterion, study.config.seed
    shares, is_graded = table.sum(axis=0) / table.sum(), criterion.kind == "ordinal"
    sizes = sorted({max(labels, FIRST_TRUSTING), *(each for each in CHECKPOINTS if each > max(labels, FIRST_TRUSTING))})
    looks = [
        FutureLook(size, shares * (size - labels), trusting_tail([size], attempt, ordinal=is_graded) / tried)
        for size in sizes
    ]
    truths, bars = posterior.draw_counted_tables(counts, seed=seed), bars_of(study.config.policy, criterion)
    chance, size = forecast(truths, counts, looks, bars, [], seed=seed)
    return size - labels if size is not None and chance >= FAIR_CHANCE else None
