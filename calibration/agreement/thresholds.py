"""The best threshold for a judge that gives numbers, language by language."""

import math

import numpy as np

from calibration.agreement.cells import Cell
from calibration.agreement.results import CurvePoint, ThresholdRow
from calibration.agreement.study import JudgeVerdicts, Study
from calibration.agreement.weighting import weighed
from calibration.core.criteria import PASS
from calibration.core.names import toml_key
from calibration.stats import measures, thresholds

_LEAST_QUESTIONS = 20
_LEAST_OF_A_CLASS = 3


def threshold_row(study: Study, judged: JudgeVerdicts, language: str, cell: Cell) -> ThresholdRow | None:
    """The best threshold in one language. None if the labels are too few, or the scores offer no choice."""
    labels, weights = weighed(cell.evidence.pool, cell.evidence.labels)
    has_score = ~np.isnan(labels.scores)
    labels, weights = labels.where(has_score), weights[has_score]
    passes, scores, cases = (
        labels.is_class(PASS),
        labels.scores,
        np.unique(labels.cases.astype(str), return_inverse=True)[1],
    )
    if cases.max(initial=0) + 1 < _LEAST_QUESTIONS or min(passes.sum(), (~passes).sum()) < _LEAST_OF_A_CLASS:
        return None
    mapping = judged.mapping
    scale, current, merits = mapping.scale, mapping.threshold_in(language), mapping.upward(scores).round(6)
    options = thresholds.candidates(merits, scale)
    if not len(options):
        return None
    tuning = thresholds.tune(passes, merits, weights, cases, options)
    # A number that splits the labels just as the current one does is no change worth making.
    is_same = np.array_equal(merits >= tuning.best, merits >= round(mapping.upward(current), 6))
    best = current if is_same else round(mapping.upward(tuning.best), 6)
    kappa = float(measures.kappa(tuning.held_out))
    table = ".".join(["thresholds", toml_key(study.criterion.name), toml_key(judged.judge.exact_name)])
    return ThresholdRow(
        criterion=study.criterion.name,
        judge=judged.judge.name,
        language=language,
        fingerprint=judged.judge.fingerprint,
        n=len(scores),
        current=current,
        best=best,
        held_out_kappa=None if math.isnan(kappa) else round(kappa, 10),
        held_out_agreement=round(float(measures.agreement(tuning.held_out)), 10),
        auc=round(tuning.auc, 10),
        curve=[
            CurvePoint(score=round(score, 6), pass_rate=round(rate, 6), n=count)
            for score, rate, count in thresholds.calibration_curve(passes, scores, weights, scale)
        ],
        setting=f"[{table}]\n{toml_key(language)} = {best:g}",
    )
