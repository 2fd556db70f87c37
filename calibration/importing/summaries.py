"""What an import's verdicts add up to, and whether its questions can certify a judge."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from calibration.certification.decisions.history import decision_history
from calibration.certification.decisions.records import latest_of
from calibration.certification.outlook import outlook_of
from calibration.certification.results import Outlook
from calibration.core.criteria import NO_CLAIMS, PASS, Criterion
from calibration.core.judges import Judge
from calibration.core.languages import UNKNOWN
from calibration.core.records import Batch, Verdict
from calibration.core.score_mapping import ScoreMapping
from calibration.formats.rating import FromMetric
from calibration.importing.results import JudgeSummary, MetricSummary
from calibration.ratings.verdicts import VerdictRule, class_of_call
from calibration.store import labels, verdicts
from calibration.store.workspace import Workspace

# Of those that are stored, in each language. More could not change the answer.
_MOST_COUNTED = 3000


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


def outlooks(workspace: Workspace, batch: Batch, tallies: Sequence[JudgeTally]) -> list[Outlook]:
    """Whether each language's questions can certify a judge, where the judge is new or nothing is labelled yet."""
    granted = {key for key, each in latest_of(decision_history(workspace)).items() if each.last_grant}
    widest = {each.criterion.name: each for each in sorted(tallies, key=lambda each: len(each.verdicts))}
    found = []
    for name, (judge, criterion, mapping, _, own) in sorted(widest.items()):
        verdict_rule = VerdictRule(judge, criterion, mapping, workspace.config.seed)
        by_question: dict[str, dict[int, tuple[str | None, float | None]]] = defaultdict(dict)
        with workspace.store.reading() as db:
            given = [label for label in labels.labels(db, name) if label.value is not None]
        is_new = all(each.judge != judge for each in workspace.scorings(name) if given)
        is_untuned = any(each.untuned_at for each in batch.scorings)
        brought = {label.content_key for label in batch.labels}
        known = {
            label.question_key or label.content_key
            for label in given
            if label.content_key not in brought and not is_untuned
        }
        labelled_in = {label.language for label in given}
        for each in own:
            item = batch.items[each.item]
            by_question[item.language].setdefault(item.question_key or each.content_key, (each.value, each.score))
        for language, said in sorted(by_question.items()):
            if (
                language == UNKNOWN
                or (judge.name, name, judge.fingerprint, language) in granted
                or (language in labelled_in and not is_new)
            ):
                continue
            with workspace.store.reading() as db:
                stored = verdicts.by_question(db, name, judge, language, _MOST_COUNTED)
            classes: Counter[str] = Counter()
            for call, count in Counter(
                call for question, call in (stored | said).items() if question not in known
            ).items():
                classes[class_of_call(*call, language, verdict_rule)] += count
            scored = {each: classes[each] for each in criterion.classes}
            found.append(outlook_of(scored, language, criterion, workspace.config, len(known & said.keys())))
    return found
