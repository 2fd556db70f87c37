"""People's agreement with each other: the ceiling for any judge."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import permutations
from typing import NamedTuple

import numpy as np

from calibration.analysis.estimates import estimate_from
from calibration.analysis.study import Study
from calibration.model.languages import ALL
from calibration.model.results import Estimate, ReviewerAgreement, ReviewersRow
from calibration.stats import measures, posterior
from calibration.stats.measures import Floats


class _Shared(NamedTuple):
    """An item that several people labelled: each one's value, and the items that it stands for."""

    values: dict[str, str]
    weight: float


def reviewers_rows(study: Study) -> list[ReviewersRow]:
    """A row for each language with items labelled twice, and one for all."""
    weights, languages = _weights(study), study.people.shared_languages
    shared = {subject: _Shared(values, weights[subject]) for subject, values in sorted(study.people.shared.items())}
    groups = {
        language: [item for subject, item in shared.items() if language in (ALL, languages[subject])]
        for language in [*sorted({languages[subject] for subject in shared}), ALL]
    }
    return [_row(study, language, items) for language, items in groups.items() if items]


def _weights(study: Study) -> dict[int, float]:
    """A queue is rich in failures, which would flatter people's kappa as it would a judge's."""
    from_queue = {subject for subject in study.people.shared if study.people.counted[subject].drawn == "queue"}
    if not from_queue:
        return dict.fromkeys(study.people.shared, 1.0)
    columns = ("subject", "pool_language", "pool_groups", "pool_verdict")
    strata = {row[0]: row[1:] for row in zip(*(study.members[name].tolist() for name in columns), strict=True)}
    sizes, twice = Counter(strata.values()), Counter(strata[subject] for subject in from_queue)
    weights = {subject: sizes[strata[subject]] / twice[strata[subject]] for subject in from_queue}
    mean = sum(weights.values()) / len(weights)
    return {subject: weights.get(subject, mean) for subject in study.people.shared}


def _row(study: Study, language: str, items: list[_Shared]) -> ReviewersRow:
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


def _estimate(measure: Callable[[Floats], Floats], counts: Floats, seed: int) -> Estimate:
    return estimate_from(float(measure(counts)), measure(posterior.draw_counted_tables(counts, seed=seed)))
