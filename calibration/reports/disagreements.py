"""The items on which a judge and people disagree, in full, for the app and the HTML report."""

from collections import defaultdict
from dataclasses import replace

from calibration.agreement.loading import load_study
from calibration.agreement.phrases import JudgeRows
from calibration.agreement.results import AgreementRow, DisagreeingItem
from calibration.causes.catalogue import causes_for, judge_causes, ranked_causes
from calibration.causes.shares import disagreement_causes
from calibration.core.errors import MiyarError
from calibration.core.identity import Content
from calibration.labelling import reveals
from calibration.labelling.team import teammate
from calibration.ratings.showing import item_text, shown_label, shown_verdict
from calibration.ratings.verdicts import VerdictRule, daily_verdict
from calibration.reports.results import CellDetail, Disagreement, Report
from calibration.store import items
from calibration.store.verdicts import verdicts
from calibration.store.workspace import Workspace

_FOR_EACH_LANGUAGE = 2


def cell_detail(workspace: Workspace, row: AgreementRow, limit: int, viewer: str | None) -> CellDetail:
    """Disputed items are kept back, so that whoever reads this can still rule on them blind.

    A `viewer` with no name is shown no item, since nothing could then keep their later labels on it from counting.
    """
    criterion = workspace.criterion(row.criterion)
    scorings = [
        each
        for each in workspace.scorings(criterion.name)
        if (each.judge.name, each.judge.fingerprint) == (row.judge, row.fingerprint)
    ]
    study = load_study(workspace, criterion)
    judged = next((each for each in study.judges if scorings and each.judge == scorings[0].judge), None)
    evidence = study.evidence_of(judged).get(row.language) if judged else None
    if judged is None or evidence is None:
        raise MiyarError("The project has changed since this report was made. Make the report again.")
    apart = [each for each in evidence.disagreements if each.label.content_key not in study.people.disputed]
    page = apart[:limit] if viewer else []
    content_keys = [each.label.content_key for each in page]
    verdict_rule = VerdictRule(judged.judge, criterion, judged.mapping, workspace.config.seed)
    with workspace.store.reading() as db:
        calls = verdicts(db, scorings[0], content_keys)
        texts = items.items(db, (each.label.item for each in page))
    if viewer:
        name = teammate(workspace, viewer).name
        with workspace.store.writing() as db:
            reveals.record(db, criterion.name, content_keys, name)
    disagreements = []
    for each in page:
        label, item = (
            replace(each.label, causes=causes_for(each.label, judged.names, study.config)),
            texts[each.label.item],
        )
        if item.content is None:
            item = replace(item, content=Content(question=f"{each.case} (no text was imported)"))
        text = item_text(item, criterion)
        said = daily_verdict(
            [call for call in calls if call.content_key == label.content_key], each.place.language, verdict_rule
        )
        verdict = shown_verdict(*said, text, label, criterion)
        disagreements.append(Disagreement(item=text, label=shown_label(label, text), said=verdict))
    about_judge = judge_causes(workspace.config)
    named = (cause for label in evidence.labels.given for cause in label.causes)
    blamed = disagreement_causes(study, judged, evidence)
    return CellDetail(
        causes=ranked_causes(cause for cause in named if cause not in about_judge),
        judge_errors={cause: count for cause, count in blamed.items() if cause in about_judge},
        disagreements=disagreements,
        total=len(apart),
        disputed=len(evidence.disagreements) - len(apart),
    )


def report_examples(workspace: Workspace, report: Report, judge: JudgeRows, reader: str | None) -> list[Disagreement]:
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
    labels = {
        each.item: each for each in study.people.counted.values() if each.content_key not in study.people.disputed
    }
    chosen = _first_few([each for each in apart if each.item in labels])
    content_keys = [labels[each.item].content_key for each in chosen]
    with workspace.store.reading() as db:
        calls, texts = verdicts(db, scorings[0], content_keys), items.items(db, (each.item for each in chosen))
    if reader:
        name = teammate(workspace, reader).name
        with workspace.store.writing() as db:
            reveals.record(db, criterion.name, content_keys, name)
    verdict_rule, found = VerdictRule(judged.judge, criterion, judged.mapping, workspace.config.seed), []
    for each in chosen:
        label, text = replace(labels[each.item], causes=tuple(each.causes)), item_text(texts[each.item], criterion)
        call, said = daily_verdict(
            [call for call in calls if call.content_key == label.content_key], each.language, verdict_rule
        )
        # The report may have tried another threshold than the project's.
        verdict = shown_verdict(call, said if criterion.kind == "preference" else each.verdict, text, label, criterion)
        found.append(Disagreement(item=text, label=shown_label(label, text), said=verdict))
    return found


def _first_few(apart: list[DisagreeingItem]) -> list[DisagreeingItem]:
    by_language: dict[str, list[DisagreeingItem]] = defaultdict(list)
    for each in apart:
        by_language[each.language].append(each)
    return [each for own in by_language.values() for each in own[:_FOR_EACH_LANGUAGE]]
