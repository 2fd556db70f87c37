"""Agreement split by the generator's family, and between judges of different families."""

from collections import defaultdict

import numpy as np
import pandas as pd

from calibration.agreement.estimates import Estimator, estimate_from
from calibration.agreement.item_sets import ItemSet
from calibration.agreement.study import JudgeVerdicts, Study
from calibration.bias import findings
from calibration.bias.family import generator_families
from calibration.bias.results import CountedAgreement, FamilyRow
from calibration.core.families import family_key
from calibration.ratings.categories import derived, is_one_of
from calibration.ratings.verdicts import mirrored_where
from calibration.stats import measures
from calibration.stats.posterior import draw_counted_tables

_MOST_FAMILIES = 12
ByLanguage = dict[str, dict[str, CountedAgreement]]


def with_agreement(study: Study, judged: JudgeVerdicts, rows: list[FamilyRow]) -> list[FamilyRow]:
    generators, judges = _by_generator(study, judged), _with_other_judges(study, judged)
    return [
        row.model_copy(
            update={"by_generator_family": generators[row.language], "with_other_judges": judges[row.language]}
        )
        for row in rows
    ]


def _by_generator(study: Study, judged: JudgeVerdicts) -> ByLanguage:
    items = study.item_set(judged)

    def by_family() -> dict[str, ItemSet]:
        names = derived(_together, *(column for _, column in generator_families(study, judged.verdicts).items()))
        largest = names.value_counts(sort=False).drop("", errors="ignore").nlargest(_MOST_FAMILIES).index
        return {name: items.where(is_one_of(names, [name])) for name in sorted(largest)}

    found: ByLanguage = defaultdict(dict)
    for name, own in items.memo.get("by generator", by_family).items():
        for language, evidence in study.builder(judged).by_language(own).items():
            if count := len(evidence.compared):
                estimator = Estimator(evidence.pool, evidence.labels, study.criterion.classes, study.config.seed)
                agreement, kappa = map(estimator.estimate, (measures.agreement, measures.kappa))
                found[language][name] = CountedAgreement(n=count, agreement=agreement, kappa=kappa)
    return found


def _together(*families: str) -> str:
    return " and ".join(sorted(set(families))) if all(families) else ""


def _with_other_judges(study: Study, judged: JudgeVerdicts) -> ByLanguage:
    """On every item that both have scored, labelled or not."""
    found: ByLanguage = defaultdict(dict)
    family, classes = family_key(judged.family), list(study.criterion.classes)
    for other in study.judges if family else ():
        if family_key(other.family) not in ("", family):
            both = _stored_verdicts(study, judged).merge(_stored_verdicts(study, other), on=["content_key", "language"])
            for language, own in findings.by_language(judged, both):
                counted = own.value_counts(["verdict_x", "verdict_y"]).to_dict()
                table = np.array(
                    [[counted.get((row, column), 0) for column in classes] for row in classes], dtype=float
                )
                if table.any():
                    draws = draw_counted_tables(table, seed=study.config.seed)
                    agreement, kappa = (
                        estimate_from(float(each(table)), each(draws)) for each in (measures.agreement, measures.kappa)
                    )
                    found[language][other.judge.name] = CountedAgreement(
                        n=int(table.sum()), agreement=agreement, kappa=kappa
                    )
    return found


def _stored_verdicts(study: Study, judged: JudgeVerdicts) -> pd.DataFrame:
    items = study.items(judged)
    return items[["content_key", "language"]].assign(verdict=mirrored_where(items["swapped"], items["verdict"]))
