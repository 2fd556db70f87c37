"""The next useful command after a report."""

import shlex

from calibration.model.results import Report, Status
from calibration.reporting.phrases import judges_by_criterion


def after_report(report: Report, status: Status) -> tuple[str, str]:
    """A command, and what it is for."""
    best = [judges[0] for judges in judges_by_criterion(report.agreement).values()]
    rows = [row for judge in best for row in judge.rows.values()]
    wanting = [row for row in rows if row.labels_needed]
    if not best or (wanting and status.next != "miyar report"):
        return status.next, ""
    if command := next((row.command for row in wanting if row.command), None):
        return command, "queue more items to label"
    if wanting:
        return "miyar import FILE", "add verdicts on new questions"
    decided = {
        (each.fingerprint, each.judge, each.criterion, each.language) for each in report.decisions if not each.expired
    }
    for row in rows:
        if (
            row.outcome == "trusted"
            and row.language != "all"
            and (row.fingerprint, row.judge, row.criterion, row.language) not in decided
        ):
            return f"miyar decide --judge {shlex.quote(row.judge)}", "record the outcome"
    return "miyar serve", "see where the judge and people disagree"
