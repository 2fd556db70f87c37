"""What the HTML report says of the system under test: its trends, its causes, and its last two runs."""

from collections.abc import Sequence
from typing import NamedTuple

from calibration.agreement.phrases import JudgeRows
from calibration.agreement.rate_phrases import by_run
from calibration.causes.phrases import Scope
from calibration.causes.ranking import causes
from calibration.certification.decisions.records import Decision
from calibration.comparison.phrases import JudgeChanges, judges_by_criterion
from calibration.comparison.results import RunComparison
from calibration.comparison.runs import compare_runs
from calibration.core.errors import MiyarError
from calibration.core.judges import exact_name
from calibration.reports.results import Report
from calibration.reports.trends import LanguageTrend, language_trends
from calibration.store.workspace import Workspace


class System(NamedTuple):
    """Each part is empty where there is nothing to show."""

    trends: list[LanguageTrend]
    scope: Scope | None
    changes: tuple[RunComparison, JudgeChanges] | None


def system_by(workspace: Workspace, report: Report, judge: JudgeRows, history: Sequence[Decision]) -> System:
    """As this judge and people see it, in the report's languages."""
    criterion, language = judge.first.criterion, judge.overall.language
    if workspace.criterion(criterion).kind == "preference":
        return System([], None, None)
    found = causes(workspace, criterion=criterion, run=None, language=None, judge=None, k=None)
    scopes = (Scope.of(found, row) for row in found.faults if (row.run, row.language) == (None, language))
    scope = next((each for each in scopes if each.causes), None)
    runs = list(by_run(report.scores, judge))
    if len(runs) < 2:
        return System([], scope, None)
    trends = list(language_trends(report, judge, history, found, workspace.config))
    return System(trends, scope, _changes(workspace, judge, runs))


def _changes(
    workspace: Workspace, judge: JudgeRows, newest_first: list[str]
) -> tuple[RunComparison, JudgeChanges] | None:
    row, (after, before, *_) = judge.first, newest_first
    try:
        result = compare_runs(
            workspace, before, after, judge=exact_name(row.judge, row.fingerprint), criterion=row.criterion, k=None
        )
    except MiyarError:
        # Daily traffic has no case in common with the day before.
        return None
    rows = [each for own in judges_by_criterion(result).get(row.criterion, []) for each in own.rows]
    shown = [each for each in rows if each.language in judge.rows]
    return (result, JudgeChanges(judge.title, shown)) if shown else None
