"""`miyar compare`: two judges on the labels that both have scored."""

from collections import Counter

from calibration.analysis.comparing import comparison_row, joint_evidence
from calibration.model.comparisons import ComparedCost, Comparison, PartingItem
from calibration.model.errors import MiyarError, quoted
from calibration.model.judges import Judge
from calibration.model.languages import ALL
from calibration.reporting import report_warnings
from calibration.studies import load_study, questions
from calibration.workflows.judging.usage import Spending
from calibration.workspace import Workspace


def compare(workspace: Workspace, a: str, b: str, criterion: str | None) -> Comparison:
    only = workspace.criterion(criterion).name if criterion else None
    firsts, seconds = (_by_criterion(workspace, name, only) for name in (a, b))
    shared = [name for name in firsts if name in seconds]
    if not shared:
        raise MiyarError(f"{quoted(a)} and {quoted(b)} have rated no criterion in common, so no label scores both.")
    if any(firsts[name] == seconds[name] for name in shared):
        raise MiyarError(f"{quoted(a)} and {quoted(b)} are the same judge. Name two.")
    result = Comparison(a=a, b=b, differences=[], items=[], warnings=workspace.notices())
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
            for usage in Spending(workspace, judge, name).by_language(traffic)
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
        result.warnings.extend(report_warnings.about_labels(study))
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
