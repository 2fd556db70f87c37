"""Builds the report."""

import math
from collections.abc import Sequence
from functools import partial

from calibration.agreement.cells import Cell
from calibration.agreement.pass_rates import score_rows
from calibration.agreement.results import DisagreeingItem
from calibration.agreement.study import JudgeVerdicts, Study
from calibration.agreement.warnings import about_coverage, about_judges, about_labels, about_reviewers
from calibration.bias.advisory import advisory_checks
from calibration.bias.checks import all_checks, trust_checks
from calibration.bias.phrases import about_shared_family
from calibration.causes.catalogue import causes_for
from calibration.certification.assessment import Assessment
from calibration.certification.current import certify, certify_and_remember, statuses
from calibration.certification.decisions.history import recorded_splits
from calibration.certification.decisions.splits import Split, latest_splits
from calibration.certification.phrases import key_of_cell, only_tried
from calibration.certification.results import JudgeStatus
from calibration.certification.status import Certification
from calibration.core.errors import MiyarError, quoted
from calibration.core.languages import ALL
from calibration.core.names import key_of
from calibration.core.results import reason_fields, reasons_of
from calibration.formats.options import Flags
from calibration.ratings.attributes import REVIEWER, Attributes
from calibration.ratings.runs import questions, run_names, run_verdicts
from calibration.reports.results import Report
from calibration.routing.pass_rates import by_split
from calibration.routing.states import state_of
from calibration.store.workspace import Workspace

# For each judge and language. The app lists them all.
_DISAGREEMENTS_SHOWN = 10


def report(
    workspace: Workspace,
    *,
    judge: str | None = None,
    criterion: str | None = None,
    language: str | None = None,
    pass_at: float | None = None,
    by: Sequence[str] = (),
    control: str | None = None,
    pooled_details: bool = True,
    newest_runs: int | None = None,
) -> Report:
    """See `Project.report`. A view that shows less may ask for less, which changes no outcome.

    `pooled_details` is that of `Assessment.of`. With `newest_runs`, only that many of a judge's runs get pass rates.
    """
    flags = Flags.checked(judge=judge, criterion=criterion, language=language, pass_at=pass_at)
    judge, criterion, language = flags.judge, flags.criterion, flags.language
    # The newest runs may have nothing in the one language.
    newest_runs = newest_runs if language is None else None
    criteria = workspace.criteria()
    chosen = workspace.scorings(workspace.criterion(criterion).name if criterion else None, judge)
    result = empty_report(workspace)
    names = [criterion] if criterion else dict.fromkeys(each.criterion for each in chosen) if judge else criteria
    as_asked = partial(certify, pass_at=pass_at, judge=judge, control=control)
    is_plain = (pass_at, judge, control) == (None, None, None)
    certified = [(certify_and_remember if is_plain else as_asked)(workspace, criteria[name]) for name in names]
    if control:
        workspace.scorings(judge=control)
    _check_columns([each.study for each in certified], by)
    for certification in certified:
        shown = [each for each in certification.study.judges if not judge or each.judge.is_selected_by(judge)]
        _add_criterion(result, workspace, certification, shown, by, pooled_details, newest_runs)
    if pass_at is not None:
        _keep_decisions(result, statuses(workspace, list(names)))
        result.warnings.insert(0, only_tried(pass_at))
    result.warnings[:] = dict.fromkeys(result.warnings)
    return result if language is None else _in_language(result, language)


def _keep_decisions(result: Report, actual: Sequence[JudgeStatus]) -> None:
    """A threshold that is only tried voids no decision, so each stands as the project's own status has it."""
    by_cell = {each.key: each for each in actual}
    result.decisions[:] = [by_cell[key_of_cell(each)].decision or each for each in result.decisions]
    for index, row in enumerate(result.agreement):
        if row.basis == "void" and by_cell[key_of_cell(row)].basis != "void":
            reasons = (each for each in reasons_of(row) if each.code != "decision_void")
            result.agreement[index] = row.model_copy(update={"basis": "round", **reason_fields(reasons)})


def _add_criterion(
    result: Report,
    workspace: Workspace,
    certification: Certification,
    shown: Sequence[JudgeVerdicts],
    by: Sequence[str],
    pooled_details: bool,
    newest_runs: int | None,
) -> None:
    study, assessment = certification.study, Assessment(certification, name_criterion=len(workspace.criteria()) > 1)
    result.reviewers.extend(assessment.reviewers)
    result.warnings.extend([*about_labels(study), *about_judges(study)])
    for judged in shown:
        found = assessment.of(judged, by, pooled_details=pooled_details)
        result.agreement.extend(found.rows)
        result.slices.extend(found.slices)
        result.thresholds.extend(found.thresholds)
        if study.criterion.kind != "preference":
            verdicts = run_verdicts(workspace, judged.judge, study.criterion, judged.mapping)
            moved_in = [row.language for row in found.rows if row.basis == "audit"]
            splits = _add_splits(result, workspace, certification, judged)
            routed = {language: partial(by_split, study, judged, split) for language, split in splits.items()}
            runs = run_names(workspace)
            result.scores.extend(score_rows(study, judged, found.cells, verdicts, runs, moved_in, routed, newest_runs))
        for name, rows in all_checks(workspace, study, judged).items():
            result.checks()[name].extend(rows)
        result.warnings.extend(about_shared_family(trust_checks(study, judged).family))
        result.disagreements.extend(_disagreements(workspace, study, judged, found.cells))
        result.warnings.extend(about_coverage(judged, found.cells, found.rows))
        states = (certification.status_of(judged, row.language).decision for row in found.rows if row.language != ALL)
        result.decisions.extend(filter(None, states))
    result.warnings.extend(about_reviewers(study))


def _add_splits(
    result: Report, workspace: Workspace, certification: Certification, judged: JudgeVerdicts
) -> dict[str, Split]:
    """Add the state of each split that the judge has earned, and give those that hold, by language."""
    own = judged.judge.name, certification.study.criterion.name, judged.judge.fingerprint
    earned = [each for key, each in sorted(latest_splits(recorded_splits(workspace)).items()) if key[:3] == own]
    states = [(each, state_of(each, certification.rounds)) for each in earned if each.grant]
    result.splits.extend(state for _, state in states)
    return {each.language: each for each, state in states if state.state == "holds"}


def _disagreements(
    workspace: Workspace, study: Study, judged: JudgeVerdicts, cells: dict[str, Cell]
) -> list[DisagreeingItem]:
    apart = [
        each
        for language, cell in cells.items()
        if language != ALL
        for each in cell.evidence.disagreements.where(slice(_DISAGREEMENTS_SHOWN))
    ]
    asked = questions(workspace, (each.label.item for each in apart))
    return [
        DisagreeingItem(
            criterion=study.criterion.name,
            judge=judged.judge.name,
            fingerprint=judged.judge.fingerprint,
            language=each.place.language,
            item=each.label.item,
            case=each.case,
            question=asked.get(each.label.item),
            label=each.label_class if study.criterion.kind == "preference" else each.label.value or "",
            verdict=each.place.verdict,
            score=None if math.isnan(each.score) else each.score,
            causes=list(causes_for(each.label, judged.names, study.config)),
        )
        for each in apart
    ]


def _check_columns(studies: Sequence[Study], by: Sequence[str]) -> None:
    if by:
        known = dict.fromkeys(
            name for study in studies for each in study.judges for name in (*Attributes(each.verdicts).names, REVIEWER)
        )
        if unknown := [name for name in by if key_of(name) not in known]:
            remedy = f"Slice by one of: {', '.join(known)}." if known else "Import a judge's verdicts first."
            raise MiyarError(f"No item has the column {quoted(unknown[0])}. {remedy}")


def _in_language(result: Report, language: str) -> Report:
    known = sorted({row.language for row in result.agreement} - {ALL})
    if language not in known:
        raise MiyarError(f"No verdict is in the language {quoted(language)}. Choose one of: {', '.join(known)}.")
    return result.in_language(language)


def empty_report(workspace: Workspace) -> Report:
    """A report with no judge, and an empty list for every check."""
    report = Report(policy=workspace.config.policy, agreement=[], warnings=workspace.notes())
    return report.model_copy(update={name: [] for name in advisory_checks()})
