"""What an import's verdicts add up to."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from calibration.core.criteria import NO_CLAIMS, PASS, Criterion
from calibration.core.judges import Judge
from calibration.core.records import Verdict
from calibration.core.score_mapping import ScoreMapping
from calibration.formats.rating import FromMetric
from calibration.importing.results import JudgeSummary, MetricSummary


class JudgeTally(NamedTuple):
    """The verdicts that an import read of one judge on one criterion."""

    judge: Judge
    criterion: Criterion
    mapping: ScoreMapping
    metric: FromMetric | None
    verdicts: list[Verdict]


def judge_summaries(tallies: Sequence[JudgeTally]) -> list[JudgeSummary]:
    return [
        JudgeSummary(
            judge=each.judge.name,
            criterion=each.criterion.name,
            model=each.judge.model,
            fingerprint=each.judge.fingerprint,
            scale=str(each.mapping.scale),
            threshold=each.mapping.threshold if any(verdict.score is not None for verdict in each.verdicts) else None,
            lower_is_better=each.mapping.lower_is_better,
            **_summary([each]).model_dump(),
        )
        for each in sorted(tallies, key=lambda each: (each.criterion.name, each.judge.name))
    ]


def metric_summaries(tallies: Sequence[JudgeTally]) -> dict[str, MetricSummary]:
    """A summary of each metric under its name in the file, or as `name/criterion` if it rated several."""
    named: dict[tuple[str, str], list[JudgeTally]] = defaultdict(list)
    for each in tallies:
        if not (each.metric and each.metric.is_derived):
            named[each.metric.name if each.metric else each.judge.name, each.criterion.name].append(each)
    names = [name for name, _ in named]
    return {
        name if names.count(name) == 1 else f"{name}/{criterion}": _summary(own)
        for (name, criterion), own in sorted(named.items())
    }


def _summary(tallies: Sequence[JudgeTally]) -> MetricSummary:
    numbers = [_number(verdict, each) for each in tallies for verdict in each.verdicts]
    scored = [number for number in numbers if number is not None]
    has_mean = scored and tallies[0].criterion.kind != "preference"
    mean = round(sum(scored) / len(scored), 6) if has_mean else None
    return MetricSummary(scored=len(scored), unscored=len(numbers) - len(scored), mean=mean)


def _number(verdict: Verdict, tally: JudgeTally) -> float | None:
    if verdict.score is not None:
        return verdict.score if tally.mapping.scale.holds(verdict.score) else None
    if verdict.value in (None, NO_CLAIMS):
        return None
    return float(tally.criterion.class_of(verdict.value or "") == PASS)
