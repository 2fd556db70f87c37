"""The one command that a terminal suggests after a whole report. `steps.py` has each language's own."""

import shlex
from collections.abc import Callable, Sequence
from functools import cache

from calibration.model.languages import ALL
from calibration.model.report import Report
from calibration.model.results import DecisionState, Status
from calibration.reporting.phrases import JudgeRows, judges_by_criterion
from calibration.reporting.steps import has_a_fair_chance


def after_report(
    report: Report, status: Callable[[], Status], *, judge: str | None = None, criterion: str | None = None
) -> tuple[str, str]:
    """A command, and what it is for. It keeps to the `judge` and `criterion` that the report was asked for."""
    best = [judges[0] for judges in judges_by_criterion(report.agreement).values()]
    if any(row.setting for each in best for row in each.rows.values()):
        return "miyar report" + _flags(judge, criterion), "see the effect once you have changed miyar.toml"
    if not best:
        return status().next, ""
    # Those with labels come first, so one is seen through to its decision before another is begun.
    status = cache(status)
    steps = (_for_criterion(report, each, status, judge, criterion) for each in best)
    return next(filter(None, steps), ("miyar serve", "see where the judge and people disagree"))


def wants_an_audit(states: Sequence[DecisionState]) -> bool:
    return any(each.audit in ("due", "labelled") for each in states)


def is_left_to_audits(states: Sequence[DecisionState]) -> bool:
    """New runs of a trusted judge take only an audit's sample."""
    return bool(states) and all(each.outcome == "trusted" and not each.settings_changed for each in states)


def _for_criterion(
    report: Report, best: JudgeRows, status: Callable[[], Status], judge: str | None, criterion: str | None
) -> tuple[str, str] | None:
    rows, name = [row for row in best.rows.values() if row.language != ALL], best.first.criterion
    states = [each for each in report.decisions if each.criterion == name]
    if suspended := next((each for each in states if each.suspended), None):
        return "miyar decide" + _flags(suspended.judge, criterion), "record that it has lost its trust"
    if wanting := [row for row in rows if row.labels_needed and has_a_fair_chance(row)]:
        now = status()
        if any(each.criterion == name and each.open > each.skipped for each in now.queue):
            return "miyar serve", ""
        if wants_an_audit(states):
            return "miyar audit" + _flags(judge, criterion), ""
        others = {*now.unsampled, *(each.criterion for each in now.queue), *(row.criterion for row in report.agreement)}
        sample = "miyar sample" + _flags(judge, name if criterion or others != {name} else None)
        if name in now.unsampled and not is_left_to_audits(states):
            return sample, ""
        if commands := [row.command for row in wanting if row.command]:
            # A row names its judge only where the criterion has several.
            asked = "" if "--judge" in shlex.split(commands[0]) else _flags(judge, None)
            return f"{sample} --next" if len(commands) > 2 else commands[0] + asked, "queue more items to label"
        return "miyar import FILE", "add verdicts on new questions"
    if any(row.outcome == "trusted" and not row.recorded for row in rows):
        has_others = any(row.judge == best.first.judge and row.criterion != name for row in report.agreement)
        return "miyar decide" + _flags(best.first.judge, name if has_others else criterion), "record the outcome"
    return None


def _flags(judge: str | None, criterion: str | None) -> str:
    given = {"--judge": judge, "--criterion": criterion}
    return "".join(f" {flag} {shlex.quote(value)}" for flag, value in given.items() if value)
