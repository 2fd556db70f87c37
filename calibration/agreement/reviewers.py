"""Agreement between reviewers, which is the ceiling for any judge, and reviewers who are outliers."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import permutations
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd

from calibration.agreement.estimates import estimate_from
from calibration.agreement.results import ReviewerAgreement, ReviewersRow
from calibration.agreement.study import JudgeVerdicts, Study
from calibration.core.criteria import NO_CLAIMS, UNSCORED
from calibration.core.languages import ALL
from calibration.core.records import Label
from calibration.core.results import Estimate
from calibration.ratings.categories import combinations, is_one_of
from calibration.ratings.labels import counted_labels
from calibration.ratings.verdicts import mirrored_where
from calibration.stats import measures, posterior
from calibration.stats.measures import Floats
from calibration.stats.remembering import remembered

_FALSE_ALARMS = 0.01
_LEAST_LABELS = 10
_MATERIAL_GAP = 0.1


class _Shared(NamedTuple):
    """An item that several people labelled: each one's value, and the items that it stands for."""

    values: dict[str, str]
    weight: float


def reviewers_rows(study: Study) -> list[ReviewersRow]:
    """A row for each language with items labelled twice, and one for all."""
    weights, languages = _weights(study), study.people.shared_languages
    shared = {
        content_key: _Shared(values, weights[content_key])
        for content_key, values in sorted(study.people.shared.items())
    }
    groups = {
        language: [item for content_key, item in shared.items() if language in (ALL, languages[content_key])]
        for language in [*sorted({languages[content_key] for content_key in shared}), ALL]
    }
    return [_reviewers_row(study, language, items) for language, items in groups.items() if items]


def _weights(study: Study) -> dict[int, float]:
    """A queue is rich in failures, which would flatter people's kappa as it would a judge's."""
    from_queue = {
        content_key for content_key in study.people.shared if study.people.counted[content_key].drawn == "queue"
    }
    if not from_queue:
        return dict.fromkeys(study.people.shared, 1.0)
    keys = sorted(from_queue)
    strata, sizes = study.sampled_strata(keys)
    weights = dict(zip(keys, (sizes[strata] / np.bincount(strata)[strata]).tolist(), strict=True))
    mean = sum(weights.values()) / len(weights)
    return {content_key: weights.get(content_key, mean) for content_key in study.people.shared}


def _reviewers_row(study: Study, language: str, items: list[_Shared]) -> ReviewersRow:
    criterion, seed = study.criterion, study.config.seed
    classed = _within(items, criterion.classes, criterion.class_of)
    names = sorted({name for item in classed for name in item.values})
    each = {name: [item for item in classed if name in item.values] for name in names}
    is_graded = criterion.kind == "ordinal" and len(criterion.values) <= measures.MOST_CLASSES
    graded = _within(items, criterion.values, str) if is_graded else []
    alpha = partial(measures.alpha, values=sum(len(item.values) for item in graded or classed), ordinal=bool(graded))
    # Two people are Cohen's two raters. Among more, nobody is "the first", so every pairing counts both ways.
    pair = _counts(classed, criterion.classes, names[0] if len(names) == 2 else None)
    return ReviewersRow(
        criterion=criterion.name,
        language=language,
        n=len(classed),
        kappa=_estimate(measures.kappa, pair if pair.tolist() >= pair.T.tolist() else pair.T, seed),
        alpha=_estimate(
            alpha, _counts(graded, criterion.values) if graded else _counts(classed, criterion.classes), seed
        ),
        against_the_rest={
            name: ReviewerAgreement(
                n=len(own), kappa=_estimate(measures.kappa, _counts(own, criterion.classes, name), seed)
            )
            for name, own in each.items()
        },
    )


def _within(items: list[_Shared], classes: Sequence[str], class_of: Callable[[str], str]) -> list[_Shared]:
    """The items with two or more values among `classes`. That leaves out refusals, as for a judge."""
    kept = (
        _Shared(
            {name: class_of(value) for name, value in item.values.items() if class_of(value) in classes}, item.weight
        )
        for item in items
    )
    return [item for item in kept if len(item.values) > 1]


def _counts(items: list[_Shared], classes: Sequence[str], first: str | None = None) -> Floats:
    """The table of `first` against the others, or of everyone against everyone, at its effective size."""
    table = np.zeros((len(classes), len(classes)))
    for values, weight in items:
        for one, other in permutations(values, 2):
            if first in (None, one):
                table[classes.index(values[one]), classes.index(values[other])] += weight / (len(values) - 1)
    weights = np.array([item.weight for item in items])
    return (table / table.sum() * weights.sum() ** 2 / (weights**2).sum()).round(9) if items else table


@remembered(256)
def _estimate(measure: Callable[[Floats], Floats], counts: Floats, seed: int) -> Estimate:
    return estimate_from(float(measure(counts)), measure(posterior.draw_counted_tables(counts, seed=seed)))


class OutlierReviewer(NamedTuple):
    """The shares of their labels, and of the others' on like items, that differ from the judge's verdict."""

    reviewer: str
    judge: str
    share: float
    others: float


def outlier_reviewers(study: Study) -> Iterator[OutlierReviewer]:
    """The reviewers who differ from the best judge far more often than their colleagues do.

    They are compared within each language, run and verdict, since error rates differ between those.
    """
    by_reviewer = defaultdict(list)
    for label in study.stored.active:
        if not label.adjudicated:
            by_reviewer[label.reviewer].append(label)
    if len(by_reviewer) < 2 or not study.judges:
        return
    evidence = {judged: study.evidence_of(judged)[ALL] for judged in study.judges}
    judged = max(evidence, key=lambda each: len(evidence[each].compared) - 2 * len(evidence[each].disagreements))
    strata = _differences(study, judged, list(by_reviewer.values()))
    least = NormalDist().inv_cdf(1 - _FALSE_ALARMS / len(by_reviewer))
    for row, reviewer in enumerate(by_reviewer):
        own_counts = np.hstack([strata[:, row], strata.sum(axis=1)])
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
            yield OutlierReviewer(reviewer, judged.judge.name, float(share), float(others))


def _differences(study: Study, judged: JudgeVerdicts, by_reviewer: Sequence[Sequence[Label]]) -> Floats:
    """For each stratum and reviewer: their labels, and those of them that differ from the verdict."""
    counted = study.people.counted
    # A second opinion may have been asked for because the first differed.
    firsts = [
        (row, label)
        for row, own in enumerate(by_reviewer)
        for content_key, label in counted_labels(own, study.criterion, study.config).counted.items()
        if label.value != NO_CLAIMS and label.drawn != "picked" and counted[content_key].reviewer == label.reviewer
    ]
    places, rows = judged.keys.matches(label.content_key for _, label in firsts)
    items = study.items(judged)[["run", "arrival", "swapped", "verdict"]].take(rows).reset_index(drop=True)
    labels, class_of = [firsts[place][1] for place in places.tolist()], cache(study.criterion.class_of)
    verdicts, languages = mirrored_where(items["swapped"], items["verdict"]), [label.language for label in labels]
    strata, found = combinations([pd.Series(languages, dtype="str"), items["run"], items["arrival"], verdicts])
    differs = np.array([class_of(label.value or "") for label in labels], dtype=object) != verdicts.to_numpy()
    is_scored, counts = ~is_one_of(verdicts, [UNSCORED]), np.zeros((len(found), len(by_reviewer), 2))
    reviewers = np.array([row for row, _ in firsts], dtype=np.intp)[places]
    np.add.at(counts, (strata, reviewers), np.stack([is_scored, is_scored & differs], axis=1))
    return counts
