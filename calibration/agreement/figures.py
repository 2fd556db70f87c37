"""The agreement figures of a report's row: kappa, error rates, other rules and grades."""

import math
from collections.abc import Collection, Mapping
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from calibration.agreement.cells import Cell
from calibration.agreement.estimates import Estimator, Measure, estimate_together
from calibration.agreement.item_sets import ItemSet
from calibration.agreement.results import Grades, RuleAgreement
from calibration.agreement.study import JudgeVerdicts, Study
from calibration.core.criteria import NO_CLAIMS, UNSCORED, Criterion
from calibration.core.languages import ALL
from calibration.core.records import Label
from calibration.ratings.categories import from_codes
from calibration.stats import measures

_OF_A_RULE = (measures.agreement, measures.kappa)


def agreement_figures(
    study: Study, judged: JudgeVerdicts, cells: Mapping[str, Cell], items: ItemSet, other_rules_in: Collection[str] = ()
) -> dict[str, dict[str, Any]]:
    """For each of `cells`, which were measured on `items`, the fields of an `AgreementRow` that no status bears on."""
    criterion, mapping = study.criterion, judged.mapping
    rules = [rule for rule in criterion.rules if other_rules_in and rule != criterion.rule]
    other_rules = {rule: _under_rule(study, judged, items, rule, other_rules_in) for rule in rules}
    grades = grades_by_language(study, judged, items)
    gives_numbers = items.memo.get("has scores", lambda: not np.isnan(items.column("score")).all())
    of_rules = [(each, _OF_A_RULE) for by_language in other_rules.values() for each in by_language.values()]
    estimate_together([*of_rules, *((cell.estimator, _measures_of(cell, criterion)) for cell in cells.values())])
    figures = {}
    for language, cell in cells.items():
        evidence, covered = cell.evidence, [tag for tag in cells if tag != ALL] if language == ALL else [language]
        thresholds = {mapping.threshold_in(tag) for tag in covered}
        raw_kappa = float(measures.kappa(cell.raw))
        figures[language] = {
            "criterion": criterion.name,
            "judge": judged.judge.name,
            "language": language,
            "fingerprint": judged.judge.fingerprint,
            "model": judged.judge.model,
            "threshold": thresholds.pop() if gives_numbers and len(thresholds) == 1 else None,
            "lower_is_better": mapping.lower_is_better,
            "tuned": gives_numbers and any(map(mapping.is_tuned, covered)),
            "rule": criterion.rule,
            "verdicts": evidence.verdicts,
            "unscored": evidence.unscored + cell.unrated,
            "no_claims": sum(count for (label, _), count in evidence.labels.counts.items() if label == NO_CLAIMS),
            "skipped": evidence.skipped,
            **main_figures(cell, criterion.classes),
            "balanced_accuracy": cell.estimator.estimate(_balanced_accuracy(cell)),
            "raw_kappa": None if math.isnan(raw_kappa) else raw_kappa,
            "other_rules": {
                rule: _rule_agreement(own[language]) for rule, own in other_rules.items() if language in own
            },
            "grades": grades.get(language),
        }
    return figures


def _measures_of(cell: Cell, criterion: Criterion) -> list[Measure]:
    rates = () if criterion.kind == "preference" else (measures.missed_failures, measures.false_alarms)
    return [*_OF_A_RULE, *rates, _balanced_accuracy(cell)]


def _balanced_accuracy(cell: Cell) -> Measure:
    return _balanced_over(*(cell.raw.sum(axis=1) > 0).tolist())


@cache
def _balanced_over(*has_labels: bool) -> Measure:
    return partial(measures.balanced_accuracy, classes=np.array(has_labels))


def main_figures(cell: Cell, classes: tuple[str, ...]) -> dict[str, Any]:
    """The count table, agreement, kappa and error rates. A decision records these too."""
    counts = cell.evidence.labels.counts
    return {
        "n": cell.compared,
        "table": {label: {verdict: counts[label, verdict] for verdict in (*classes, UNSCORED)} for label in classes},
        "agreement": cell.estimator.estimate(measures.agreement),
        "kappa": cell.kappa,
        "missed_failures": cell.missed_failures,
        "false_alarms": cell.false_alarms,
    }


def _under_rule(
    study: Study, judged: JudgeVerdicts, items: ItemSet, rule: str, languages: Collection[str]
) -> dict[str, Estimator]:
    reread = items.read_under(study.criterion, judged.mapping, rule)
    builder = study.builder(judged).with_classes(study.classes_under(rule))
    return {
        language: Estimator(evidence.pool, evidence.labels, study.criterion.classes, study.config.seed)
        for language, evidence in builder.by_language(reread).items()
        if language in languages
    }


def _rule_agreement(estimator: Estimator) -> RuleAgreement:
    return RuleAgreement(agreement=estimator.estimate(measures.agreement), kappa=estimator.estimate(measures.kappa))


def grades_by_language(study: Study, judged: JudgeVerdicts, items: ItemSet) -> dict[str, Grades]:
    scale, criterion = judged.mapping.scale, study.criterion
    classes = scale.grades
    if not 0 < len(classes) <= measures.MOST_CLASSES or (criterion.kind == "ordinal" and criterion.scale != scale):
        return {}

    def grade_of(label: Label) -> str:
        """A plain pass or fail has no grade, and is left out as a refusal is."""
        grade = label.value if label.grade is None else f"{label.grade:g}"
        return grade if grade in classes else NO_CLAIMS

    def graded() -> ItemSet:
        scores = pd.Series(items.column("score"))
        nearest = ((judged.mapping.upward(scores) + 0.5) // 1).where(scores.between(*scale))
        places = pd.Index(list(map(float, classes))).get_indexer(pd.Index(nearest))
        return items.with_verdicts(from_codes(places, [*classes, UNSCORED], scores.index))

    builder, found = study.builder(judged).with_classes(list(map(grade_of, study.people.counted.values()))), {}
    for language, evidence in builder.by_language(items.memo.get("grades", graded)).items():
        if compared := len(evidence.compared):
            estimator = Estimator(evidence.pool, evidence.labels, classes, study.config.seed)
            found[language] = Grades(
                kappa=estimator.estimate(measures.kappa),
                quadratic_kappa=estimator.estimate(partial(measures.kappa, quadratic=True)),
                alpha=estimator.estimate(partial(measures.alpha, values=2 * compared, ordinal=True)),
            )
    return found
