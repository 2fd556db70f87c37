"""The next useful command after a report."""

import math
import shlex

from calibration.model.languages import ALL
from calibration.model.results import Report, Status
from calibration.reporting.phrases import judges_by_criterion


def after_report(report: Report, status: Status) -> tuple[str, str]:
    """A command, and what it is for."""
    by_criterion = judges_by_criterion(report.agreement)
    wanting = [row for judges in by_criterion.values() for row in judges[0].rows.values() if row.labels_needed]
    if not by_criterion or (wanting and status.next != "miyar report"):
        return status.next, ""
    queued = {(each.criterion, each.language): each.size for each in status.queue}
    for row in wanting:
        size = queued.get((row.criterion, row.language))
        if row.language != ALL and size is not None and size < row.verdicts:
            fraction = min(math.ceil(20 * (size + (row.labels_needed or 0)) / row.verdicts) / 20, 1)
            criterion = f" --criterion {shlex.quote(row.criterion)}" if len(by_criterion) > 1 else ""
            return f"miyar sample --fraction {fraction:g}{criterion}", "queue more items to label"
    if wanting:
        return "miyar import FILE", "add verdicts on new questions"
    return "miyar serve", "see where the judge and people disagree"
