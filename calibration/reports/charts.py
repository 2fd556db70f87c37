"""Charts as lists of SVG shapes, which the HTML report and the app both draw.

Widths are in percent, so a chart fits its place while its text keeps its size. Colours come from the page's styles.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from calibration.agreement import phrases
from calibration.agreement.rate_phrases import corrected_rate, judge_rate
from calibration.agreement.results import ScoreRow
from calibration.certification.decisions.records import Decision
from calibration.core.config import Policy
from calibration.core.criteria import PASS
from calibration.core.results import Estimate, Record
from calibration.reports.glossary import TERMS

# Half a year of weekly audits.
_DECISIONS_DRAWN = 26
_DATES_NAMED, _LONGEST_NAME = 3, 12
_PLOT_TOP, _PLOT_HEIGHT, _PLOT_LEFT = 8, 96, 12


class Shape(Record):
    """One SVG element."""

    tag: str
    attributes: dict[str, str]
    text: str = ""


class Chart(Record):
    """A small SVG chart. `description` stands in for it where it cannot be seen."""

    description: str
    height: int
    shapes: list[Shape]


class Trend(Record):
    """One measure over a judge's decisions and audits, or over the runs."""

    title: str
    meaning: str
    chart: Chart


class _Point(NamedTuple):
    """One moment of a chart over time. `ring` is a second figure, and `mark` stands under it."""

    name: str
    value: Estimate
    tone: str
    is_hollow: bool = False
    mark: str = ""
    ring: float | None = None


class _Measure(NamedTuple):
    title: str
    key: str
    bound: float | None
    in_words: Callable[[Estimate], str]


def _shape(tag: str, role: str, text: str = "", **attributes: object) -> Shape:
    return Shape(tag=tag, attributes={"class": role} | {k: str(v) for k, v in attributes.items()}, text=text)


def _across(share: float) -> str:
    return f"{100 * min(max(share, 0), 1):.1f}%"


def _interval(value: Estimate, y: int, tone: str) -> Iterator[Shape]:
    if value.estimate is not None and value.low is not None and value.high is not None:
        yield _shape("line", f"span {tone}", x1=_across(value.low), x2=_across(value.high), y1=y, y2=y)
        yield _shape("circle", f"dot {tone}", cx=_across(value.estimate), cy=y, r=5)


def _axis(y: int) -> Shape:
    return _shape("line", "axis", x1=0, x2="100%", y1=y, y2=y)


def kappa_track(kappa: Estimate, tone: str, bar: float | None) -> Chart:
    """Kappa's interval on a line from 0 to 1, with a tick at the bar. `tone` is an outcome, `people` or `plain`."""
    tick = [] if bar is None else [_shape("line", "bound", x1=_across(bar), x2=_across(bar), y1=0, y2=14)]
    against = "" if bar is None else f", against the bar of {bar:g}"
    words = "undefined" if kappa.estimate is None else phrases.kappa_text(kappa)
    return Chart(description=f"Kappa {words}{against}", height=14, shapes=[_axis(7), *_interval(kappa, 7, tone), *tick])


def kappa_scale(bar: float | None) -> Chart:
    """The words under a stack of tracks."""
    shapes = [_shape("text", "start", "0: none", x=0, y=11), _shape("text", "end", "1: perfect", x="100%", y=11)]
    if bar is not None:
        shapes.append(_shape("text", "middle strong", f"bar {bar:g}", x=_across(bar), y=11))
        # A bar near an end takes that end's place.
        shapes = [each for each, fits in zip(shapes, (bar > 0.3, bar < 0.7, True), strict=True) if fits]
    return Chart(description="Kappa runs from 0 to 1", height=14, shapes=shapes)


def score_track(row: ScoreRow) -> Chart:
    """A pass rate on a line from 0 to 100%. The judge's is a ring, and the corrected one a dot on its interval."""
    shapes = [_axis(7), *_interval(row.corrected_pass_rate, 7, "corrected")]
    if row.judge_pass_rate is not None:
        shapes.append(_shape("circle", "ring", cx=_across(row.judge_pass_rate), cy=7, r=6))
    rates = f"Judge says: {judge_rate(row)}. Estimated true rate: {corrected_rate(row)}"
    return Chart(description=rates, height=14, shapes=shapes)


def trends(decisions: Sequence[Decision], policy: Policy) -> list[Trend]:
    """One judge in one language, at each decision and audit. An audit tests the error rates, so they are drawn too."""
    if len(decisions) < 2:
        return []
    by_rates = policy.measure == "error_rates" and PASS in decisions[-1].table
    measures = [_Measure("Kappa", "kappa", None if by_rates else policy.kappa, phrases.kappa_text)]
    if PASS in decisions[-1].table:
        measures += [
            _Measure("Missed failures", "missed_failures", policy.max_missed_failures, phrases.share_text),
            _Measure("False alarms", "false_alarms", policy.max_false_alarms if by_rates else None, phrases.share_text),
        ]
    return [
        Trend(
            title=measure.title,
            meaning=_meaning(measure),
            chart=_over_time([_decided(each, measure) for each in decisions[-_DECISIONS_DRAWN:]], measure),
        )
        for measure in measures
    ]


def pass_rates(rows: Sequence[ScoreRow], bound: float | None) -> Trend:
    """One judge in one language, with the oldest run first."""
    points = [_Point(e.run, e.corrected_pass_rate, "corrected", ring=e.judge_pass_rate) for e in rows]
    meaning = "A dot is the estimated true rate, on its likely range. A ring is what the judge says."
    return Trend(
        title="Pass rate",
        meaning=meaning + " The dashes are the lowest rate that the gate accepts." * (bound is not None),
        chart=_over_time(points[-_DECISIONS_DRAWN:], _Measure("Pass rate", "rate", bound, phrases.share_text)),
    )


def _decided(decision: Decision, measure: _Measure) -> _Point:
    mark, is_audit = phrases.OUTCOME_SYMBOLS[decision.outcome], decision.made_by == "audit"
    return _Point(decision.decided_at[:10], getattr(decision, measure.key), decision.outcome, is_audit, mark)


def _meaning(measure: _Measure) -> str:
    if measure.key == "kappa":
        return "Agreement beyond luck. Higher is better." + (
            " The dashes are the kappa that trust requires." if measure.bound else ""
        )
    limit = "" if measure.bound is None else " The dashes are the policy's limit."
    return f"{TERMS[measure.title].meaning} Lower is better.{limit}"


def _height_of(value: float) -> float:
    return round(_PLOT_TOP + _PLOT_HEIGHT * (1 - min(max(value, 0), 1)), 1)


def _over_time(points: Sequence[_Point], measure: _Measure) -> Chart:
    """Evenly spaced, since two may be minutes apart, or months."""
    shapes, count, floor = list(_frame(measure)), len(points), _height_of(0)
    named_every, names_at = math.ceil(count / _DATES_NAMED), floor + (30 if points[0].mark else 16)
    for index, (name, value, tone, is_hollow, mark, ring) in enumerate(points):
        x = f"{_PLOT_LEFT + (100 - _PLOT_LEFT) * (index + 0.5) / count:.1f}%"
        if value.estimate is not None and value.low is not None and value.high is not None:
            ends = {"y1": _height_of(value.low), "y2": _height_of(value.high)}
            shapes.append(_shape("line", f"span thin {tone}", "", x1=x, x2=x, **ends))
            role = f"dot {tone}" + " hollow" * is_hollow
            shapes.append(_shape("circle", role, cx=x, cy=_height_of(value.estimate), r=4))
        if ring is not None:
            shapes.append(_shape("circle", "ring", cx=x, cy=_height_of(ring), r=5))
        if mark:
            shapes.append(_shape("text", f"middle {tone}", mark, x=x, y=floor + 16))
        if (count - 1 - index) % named_every == 0:
            short = name if len(name) <= _LONGEST_NAME else f"…{name[1 - _LONGEST_NAME :]}"
            shapes.append(_shape("text", "middle", short, x=x, y=names_at))
    values = "; ".join(f"{each.name} {measure.in_words(each.value)}" for each in points)
    return Chart(description=f"{measure.title} over time: {values}", height=int(names_at) + 4, shapes=shapes)


def _frame(measure: _Measure) -> Iterator[Shape]:
    left = f"{_PLOT_LEFT}%"
    for level in (0, 0.5, 1):
        y = _height_of(level)
        yield _shape("line", "axis faint", x1=left, x2="100%", y1=y, y2=y)
        yield _shape("text", "start", f"{level:g}" if measure.key == "kappa" else f"{level:.0%}", x=0, y=y + 4)
    if measure.bound is not None:
        y = _height_of(measure.bound)
        yield _shape("line", "bound dashed", x1=left, x2="100%", y1=y, y2=y)
