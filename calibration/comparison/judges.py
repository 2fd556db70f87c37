"""`miyar compare`: two judges on the labels that both have scored."""

from collections import Counter
from collections.abc import Callable

from calibration.agreement.estimates import Estimator
from calibration.agreement.evidence import Evidence
from calibration.agreement.joint import joint_evidence
from calibration.agreement.loading import load_study
from calibration.agreement.study import Study
from calibration.agreement.warnings import about_labels
from calibration.comparison.results import ComparedCost, Comparison, ComparisonRow, PartingItem
from calibration.core.errors import MiyarError, quoted
from calibration.core.judges import Judge
from calibration.core.languages import ALL
from calibration.core.results import Estimate
from calibration.judges.costs import CallCosts
from calibration.ratings.runs import questions
from calibration.stats import measures
from calibration.stats.measures import Floats
from calibration.store.workspace import Workspace

_Measure = Callable[[Floats], Floats]


def compare(workspace: Workspace, a: str, b: str, criterion: str | None) -> Comparison:
    only = workspace.criterion(criterion).name if criterion else None
    firsts, seconds = (_by_criterion(workspace, name, only) for name in (a, b))
    shared = [name for name in firsts if name in seconds]
    if not shared:
        raise MiyarError(f"{quoted(a)} and {quoted(b)} have rated no criterion in common, so no label scores both.")
    if any(firsts[name] == seconds[name] for name in shared):
        raise MiyarError(f"{quoted(a)} and {quoted(b)} are the same judge. Name two.")
    result = Comparison(a=a, b=b, differences=[], items=[], warnings=workspace.notes())
    for name in shared:
        study = load_study(workspace, workspace.criterion(name))
        judged = {each.judge: each for each in study.judges}
        evidence = joint_evidence(study, judged[firsts[name]], judged[seconds[name]])
        if not evidence[ALL].verdicts:
            raise MiyarError(
                f"{quoted(a)} and {quoted(b)} have rated no item in common on {name}. Run both on the labelled items."
            )
        result.differences.extend(comparison_row(study, language, each, (a, b)) for language, each in evidence.items())
        traffic = Counter({language: each.verdicts for language, each in evidence.items() if language != ALL})
        result.costs.extend(
            ComparedCost(criterion=name, judge=called, **usage.model_dump())
            for called, judge in ((a, firsts[name]), (b, seconds[name]))
            for usage in CallCosts(workspace, judge, name).by_language(traffic)
        )
        said = [(each, each.place.verdict.split()) for each in evidence[ALL].labels if each.is_compared]
        parted = [(each, verdicts) for each, verdicts in said if verdicts[0] != verdicts[1]]
        asked = questions(workspace, (each.label.item for each, _ in parted))
        result.items.extend(
            PartingItem(
                criterion=name,
                language=each.place.language,
                item=each.label.item,
                case=each.case,
                question=asked.get(each.label.item),
                label=each.label_class,
                a=first,
                b=second,
            )
            for each, (first, second) in parted
        )
        result.warnings.extend(about_labels(study))
    result.warnings[:] = dict.fromkeys(result.warnings)
    return result


def _by_criterion(workspace: Workspace, name: str, only: str | None) -> dict[str, Judge]:
    found: dict[str, Judge] = {}
    for scoring in workspace.scorings(only, name):
        if other := found.get(scoring.criterion):
            raise MiyarError(
                f"{quoted(name)} stands for more than one judge of {scoring.criterion}. "
                f"Name one, such as {other.exact_name} or {scoring.judge.exact_name}."
            )
        found[scoring.criterion] = scoring.judge
    return found


def comparison_row(study: Study, language: str, evidence: Evidence, names: tuple[str, str]) -> ComparisonRow:
    classes = study.criterion.classes
    estimator = Estimator(evidence.pool, evidence.labels, classes, study.config.seed, joint=True)

    def of_judge(measure: _Measure, index: int) -> _Measure:
        return lambda tables: measure(tables.reshape(*tables.shape[:-1], len(classes), -1).sum(axis=-1 - index))

    def difference(measure: _Measure) -> Estimate:
        return estimator.estimate(lambda tables: of_judge(measure, 0)(tables) - of_judge(measure, 1)(tables))

    right = [
        tuple(verdict == each.label_class for verdict in each.place.verdict.split())
        for each in evidence.labels
        if each.is_compared
    ]
    kappa = difference(measures.kappa)
    return ComparisonRow(
        criterion=study.criterion.name,
        language=language,
        n=len(right),
        kappa_a=estimator.estimate(of_judge(measures.kappa, 0)),
        kappa_b=estimator.estimate(of_judge(measures.kappa, 1)),
        kappa_difference=kappa,
        agreement_difference=difference(measures.agreement),
        missed_failures_difference=Estimate() if len(classes) > 2 else difference(measures.missed_failures),
        only_a_right=right.count((True, False)),
        only_b_right=right.count((False, True)),
        better=names[0] if (kappa.low or 0) > 0 else names[1] if (kappa.high or 0) < 0 else None,
    )
