"""The disagreements that a report to send shows in full."""

from collections import defaultdict
from dataclasses import replace

from calibration.analysis.verdicts import Daily, certified_call
from calibration.model.report import Report
from calibration.model.results import DisagreeingItem
from calibration.model.review import Disagreement
from calibration.reporting.phrases import JudgeRows
from calibration.store import items, reveals
from calibration.store.verdicts import verdicts
from calibration.studies import load_study
from calibration.workflows.showing import item_text, judge_said, opinion
from calibration.workflows.team import teammate
from calibration.workspace import Workspace

_FOR_EACH_LANGUAGE = 2


def examples_of(workspace: Workspace, report: Report, judge: JudgeRows, reader: str | None) -> list[Disagreement]:
    """Disputed items are kept back, so that a lead can still rule on them blind. A named `reader` is noted."""
    apart = [each for each in report.disagreements if judge.owns(each) and each.question is not None]
    criterion, wanted = workspace.criterion(judge.first.criterion), (judge.first.judge, judge.first.fingerprint)
    scorings = [
        each for each in workspace.scorings(criterion.name) if (each.judge.name, each.judge.fingerprint) == wanted
    ]
    if not apart or not scorings:
        return []
    study = load_study(workspace, criterion)
    judged = next(each for each in study.judges if each.judge == scorings[0].judge)
    labels = {each.item: each for each in study.people.counted.values() if each.subject not in study.people.disputed}
    chosen = _first_few([each for each in apart if each.item in labels])
    subjects = [labels[each.item].subject for each in chosen]
    with workspace.store.reading() as db:
        calls, texts = verdicts(db, scorings[0], subjects), items.items(db, (each.item for each in chosen))
    if reader:
        name = teammate(workspace, reader).name
        with workspace.store.writing() as db:
            reveals.record(db, criterion.name, subjects, name)
    daily, found = Daily(judged.judge, criterion, judged.reading, workspace.config.seed), []
    for each in chosen:
        label, text = replace(labels[each.item], causes=tuple(each.causes)), item_text(texts[each.item], criterion)
        call, said = certified_call([call for call in calls if call.subject == label.subject], each.language, daily)
        # The report may have tried another threshold than the project's.
        verdict = judge_said(call, said if criterion.kind == "preference" else each.verdict, text, label, criterion)
        found.append(Disagreement(item=text, label=opinion(label, text), said=verdict))
    return found


def _first_few(apart: list[DisagreeingItem]) -> list[DisagreeingItem]:
    by_language: dict[str, list[DisagreeingItem]] = defaultdict(list)
    for each in apart:
        by_language[each.language].append(each)
    return [each for own in by_language.values() for each in own[:_FOR_EACH_LANGUAGE]]
