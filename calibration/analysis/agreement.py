"""A judge's rows in the report: one a language, and one for all."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from calibration.analysis import estimates
from calibration.analysis.evidence import Evidence, evidence_by_language
from calibration.analysis.labels import PeoplesLabels
from calibration.analysis.trust import Findings, Ruling, rule_on, rule_on_all
from calibration.analysis.verdicts import ScoreReading, verdict_classes
from calibration.model.config import Config
from calibration.model.criteria import NO_CLAIMS, UNSCORED, Criterion
from calibration.model.judges import Judge
from calibration.model.languages import ALL
from calibration.model.results import AgreementRow, Estimate, RuleAgreement
from calibration.stats import measures


@dataclass(frozen=True)
class Comparison:
    """One judge's certified verdicts on one criterion, and what they are compared with."""

    judge: Judge
    criterion: Criterion
    reading: ScoreReading
    verdicts: pd.DataFrame
    members: pd.DataFrame
    people: PeoplesLabels
    config: Config

    def evidence(self, rule: str | None = None) -> dict[str, Evidence]:
        """The evidence of each language, and last of them all together."""
        classed = self.verdicts.assign(verdict=verdict_classes(self.verdicts, self.criterion, self.reading, rule))
        found = evidence_by_language(classed, self.members, self.people, self.criterion, self.config.seed, rule)
        return {**found, ALL: Evidence.pooled(found.values())}


def agreement_rows(comparison: Comparison, evidence: dict[str, Evidence]) -> list[AgreementRow]:
    criterion = comparison.criterion
    other_rules = {rule: comparison.evidence(rule) for rule in criterion.rules if rule != criterion.rule}
    rulings: dict[str, Ruling] = {}
    return [
        _row(
            comparison,
            language,
            cell,
            {rule: cells[language] for rule, cells in other_rules.items()},
            rulings,
        )
        for language, cell in evidence.items()
    ]


def _row(
    comparison: Comparison,
    language: str,
    evidence: Evidence,
    other_rules: dict[str, Evidence],
    rulings: dict[str, Ruling],
) -> AgreementRow:
    """`rulings` gathers each language's ruling, for the pooled row that comes last."""
    criterion, seed, classes = comparison.criterion, comparison.config.seed, comparison.criterion.classes
    counts = Counter((each.label_class, each.place.verdict) for each in evidence.labels)
    raw = np.array([[counts[label, verdict] for verdict in classes] for label in classes], dtype=float)
    compared = int(raw.sum())
    estimator = estimates.Estimator(evidence.pool, evidence.labels, criterion, seed)
    has_failures = criterion.kind != "preference"
    fresh = estimates.one_label_a_case(evidence.labels)
    findings = Findings(
        language=language,
        compared=compared,
        fresh=sum(each.is_compared for each in fresh),
        cases=evidence.cases,
        only_class=next((name for name in classes if counts[name, name] == compared > 0), None),
        checkpoint=estimates.at_checkpoint(evidence.pool, fresh, criterion, seed),
        kappa=estimator.estimate(measures.kappa),
        missed_failures=estimator.estimate(measures.missed_failures) if has_failures else Estimate(),
        unscored=estimates.unscored_share(evidence, criterion, seed),
        skipped_share=evidence.skipped / max(evidence.skipped + len(evidence.labels), 1),
    )
    ruling = rule_on(findings, comparison.config.policy)
    rulings[language] = ruling = rule_on_all(ruling, rulings) if language == ALL else ruling
    raw_kappa = float(measures.kappa(raw))
    return AgreementRow(
        criterion=criterion.name,
        judge=comparison.judge.name,
        language=language,
        fingerprint=comparison.judge.fingerprint,
        model=comparison.judge.model,
        threshold=comparison.reading.threshold if comparison.verdicts["score"].notna().any() else None,
        rule=criterion.rule,
        verdicts=evidence.verdicts,
        n=compared,
        unscored=evidence.unscored,
        no_claims=sum(each.label_class == NO_CLAIMS for each in evidence.labels),
        skipped=evidence.skipped,
        table={label: {verdict: counts[label, verdict] for verdict in (*classes, UNSCORED)} for label in classes},
        agreement=estimator.estimate(measures.agreement),
        kappa=findings.kappa,
        missed_failures=findings.missed_failures,
        false_alarms=estimator.estimate(measures.false_alarms) if has_failures else Estimate(),
        balanced_accuracy=estimator.estimate(partial(measures.balanced_accuracy, classes=raw.sum(axis=1) > 0)),
        raw_kappa=None if math.isnan(raw_kappa) else raw_kappa,
        other_rules={rule: _under_rule(cell, criterion, seed) for rule, cell in other_rules.items()},
        checkpoint=findings.checkpoint,
        **ruling._asdict(),
    )


def _under_rule(evidence: Evidence, criterion: Criterion, seed: int) -> RuleAgreement:
    estimator = estimates.Estimator(evidence.pool, evidence.labels, criterion, seed)
    return RuleAgreement(agreement=estimator.estimate(measures.agreement), kappa=estimator.estimate(measures.kappa))
