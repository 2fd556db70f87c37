"""Adds the bias checks to a report."""

from collections.abc import Sequence

from calibration.analysis.checks.across_families import with_agreement
from calibration.analysis.checks.advisory import advisory_checks
from calibration.analysis.checks.standing import standing_of
from calibration.analysis.study import Judged, Study
from calibration.model.checks import CheckRow
from calibration.model.report import Report
from calibration.reporting.check_phrases import about_shared_family
from calibration.studies import questions
from calibration.workspace import Workspace


def empty_report(workspace: Workspace) -> Report:
    """It has a list for every check, whether or not there is a judge to run it on."""
    report = Report(policy=workspace.config.policy, agreement=[], warnings=workspace.notices())
    return report.model_copy(update={name: [] for name in advisory_checks()})


def add_checks(report: Report, workspace: Workspace, study: Study, judged: Judged) -> None:
    standing = standing_of(study, judged)
    found: dict[str, Sequence[CheckRow]] = {
        "position": standing.position,
        "family": with_agreement(study, judged, standing.family),
        **{name: rows(study, judged) for name, rows in advisory_checks().items()},
    }
    asked = questions(workspace, {each.item for rows in found.values() for row in rows for each in row.items})
    for name, rows in found.items():
        for row in rows:
            items = [each.model_copy(update={"question": asked.get(each.item)}) for each in row.items]
            report.checks()[name].append(row.model_copy(update={"items": items}))
    report.warnings.extend(about_shared_family(standing.family))
