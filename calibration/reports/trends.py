"""One judge's languages over time: each run's pass rate and causes, and the judge's errors in audits."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from calibration.agreement.phrases import JudgeRows, share_text
from calibration.agreement.rate_phrases import by_run, is_assumed, is_corrected, judge_rate
from calibration.agreement.results import ScoreRow
from calibration.causes.results import Causes
from calibration.certification.decisions.records import Decision
from calibration.core.config import Config
from calibration.core.languages import ALL
from calibration.core.names import title_of
from calibration.core.wording import percent
from calibration.gating.bounds import bounds_in
from calibration.reports import charts
from calibration.reports.briefing import briefings
from calibration.reports.results import Report

AUDITS = "In the charts of the judge's errors, a dot is a decision, and a ring is an audit on its own few labels."
NO_AUDIT = "The judge's errors over time will be drawn here once it has two decisions or audits."
_RUNS_OF_CAUSES, _CAUSES = 6, 5


class LanguageTrend(NamedTuple):
    """`cause_rows` have a cause's title, and then the share of each run's answers that have it."""

    language: str
    summary: str
    pass_rate: charts.Trend
    errors: list[charts.Trend]
    cause_columns: list[str]
    cause_rows: list[list[str]]


def language_trends(
    report: Report, judge: JudgeRows, history: Sequence[Decision], causes: Causes, config: Config
) -> Iterator[LanguageTrend]:
    """For each language in which the judge has a pass rate."""
    runs, criterion = list(by_run(report.scores, judge).values())[::-1], judge.first.criterion
    for language, cell in briefings(report, judge, history).items():
        if language != ALL and (rows := [each[language] for each in runs if language in each]):
            bound = bounds_in(config, criterion, language).fail_under
            table = _causes(causes, criterion, language)
            yield LanguageTrend(
                language, _summary(rows[-1], bound), charts.pass_rates(rows, bound), cell.trends, *table
            )


def _summary(newest: ScoreRow, bound: float | None) -> str:
    rate, start = newest.corrected_pass_rate, f"In the last run that it rated, {newest.run},"
    if not is_corrected(newest):
        return (
            f"{start} the true pass rate is unknown. The judge says {judge_rate(newest)}. {newest.note or ''}".strip()
        )
    said = (
        f"{start} the estimated true rate is {share_text(rate)}: that is the share of answers that people would pass."
    )
    if is_assumed(newest):
        said += " The run has too few labels, so this assumes that the judge errs as often as before."
    if bound is None:
        return said
    side = "over" if (rate.low or 0) >= bound else "under" if (rate.high or 0) < bound else "too close to call against"
    return f"{said} The rate is {side} the gate's bound of {bound:.0%}."


def _causes(causes: Causes, criterion: str, language: str) -> tuple[list[str], list[list[str]]]:
    own = [row for row in causes.causes if (row.criterion, row.language) == (criterion, language)]
    shares = {(row.cause, row.run): row.share.estimate for row in own}
    labelled = (row for row in causes.faults if (row.criterion, row.language) == (criterion, language) and row.labels)
    runs = [row.run for row in labelled if row.run is not None][-_RUNS_OF_CAUSES:]
    rows = [
        [title_of(row.cause), *(percent(shares.get((row.cause, run), 0)) for run in runs)]
        for row in own
        if row.run is None and runs
    ]
    return ["Share of answers with this fault", *runs], rows[:_CAUSES]
