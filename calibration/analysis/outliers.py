"""Finds a reviewer who stands apart from the others, so that a misread rubric is not laid on the judge."""

import math
from collections import defaultdict
from collections.abc import Iterator
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from calibration.analysis.labels import peoples_labels
from calibration.analysis.study import Study
from calibration.model.criteria import NO_CLAIMS, UNSCORED
from calibration.model.languages import ALL
from calibration.stats.measures import Floats

_FALSE_ALARMS = 0.01
_LEAST_LABELS = 10
_MATERIAL_GAP = 0.1


class Apart(NamedTuple):
    """The shares of their labels, and of the others' on like items, that differ from the judge's verdict."""

    reviewer: str
    judge: str
    share: float
    others: float


def reviewers_apart(study: Study) -> Iterator[Apart]:
    """Against the judge that agrees with people most. Within each language, run and verdict, where errors differ."""
    by_reviewer = defaultdict(list)
    for label in study.stored.standing:
        if not label.adjudicated:
            by_reviewer[label.reviewer].append(label)
    if len(by_reviewer) < 2 or not study.judges:
        return
    evidence = {judged: study.evidence_of(judged)[ALL] for judged in study.judges}
    judged = max(evidence, key=lambda each: len(evidence[each].compared) - 2 * len(evidence[each].disagreements))
    verdicts = study.verdicts_on(judged, list(study.people.counted))
    labelled = judged.verdicts[judged.verdicts["subject"].isin(list(verdicts))]
    runs = dict(zip(labelled["subject"].tolist(), zip(labelled["run"], labelled["arrival"], strict=True), strict=True))
    # For each stratum: every reviewer's labels, and those that differ.
    strata: dict[tuple[object, ...], Floats] = defaultdict(lambda: np.zeros((len(by_reviewer), 2)))
    for row, own in enumerate(by_reviewer.values()):
        for subject, label in peoples_labels(own, study.criterion, study.config).counted.items():
            verdict = verdicts.get(subject, UNSCORED)
            # A second opinion may have been asked for because the first differed.
            is_first = study.people.counted[subject].reviewer == label.reviewer
            if verdict != UNSCORED and label.value != NO_CLAIMS and is_first and label.drawn != "picked":
                strata[label.language, runs[subject], verdict][row] += (
                    1,
                    study.criterion.class_of(label.value or "") != verdict,
                )
    least = NormalDist().inv_cdf(1 - _FALSE_ALARMS / len(by_reviewer))
    for row, reviewer in enumerate(by_reviewer):
        own_counts = np.array([[*counts[row], *counts.sum(axis=0)] for counts in strata.values()]).reshape(-1, 4)
        labels, errors, all_labels, all_errors = own_counts[
            (own_counts[:, 0] > 0) & (own_counts[:, 0] < own_counts[:, 2])
        ].T
        if min(labels.sum(), (all_labels - labels).sum()) < _LEAST_LABELS:
            continue
        # The Cochran-Mantel-Haenszel test.
        rate = all_errors / all_labels
        variance = (labels * rate * (1 - rate) * (all_labels - labels) / (all_labels - 1)).sum()
        share = errors.sum() / labels.sum()
        others = (labels * (all_errors - errors) / (all_labels - labels)).sum() / labels.sum()
        if share - others >= _MATERIAL_GAP and (errors - labels * rate).sum() - 0.5 > least * math.sqrt(variance):
            yield Apart(reviewer, judged.judge.name, float(share), float(others))
