"""What lies behind a cell of the report: its causes, and the items where judge and person disagree."""

from dataclasses import replace

from calibration.analysis.verdicts import Daily, certified_call
from calibration.model.causes import ranked_causes
from calibration.model.errors import MiyarError
from calibration.model.identity import Content
from calibration.model.results import AgreementRow
from calibration.model.review import CellDetail, Disagreement
from calibration.store import items, reveals
from calibration.store.verdicts import verdicts
from calibration.studies import load_study
from calibration.workflows.showing import item_text, judge_said, opinion
from calibration.workflows.team import teammate
from calibration.workspace import Workspace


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
    apart = [each for each in evidence.disagreements if each.label.subject not in study.people.disputed]
    page = apart[:limit] if viewer else []
    subjects = [each.label.subject for each in page]
    daily = Daily(judged.judge, criterion, judged.reading, workspace.config.seed)
    with workspace.store.reading() as db:
        calls = verdicts(db, scorings[0], subjects)
        texts = items.items(db, (each.label.item for each in page))
    if viewer:
        name = teammate(workspace, viewer).name
        with workspace.store.writing() as db:
            reveals.record(db, criterion.name, subjects, name)
    disagreements = []
    for each in page:
        label, item = replace(each.label, causes=study.causes_for(judged, each.label)), texts[each.label.item]
        if item.content is None:
            item = replace(item, content=Content(question=f"{each.case} (no text was imported)"))
        text = item_text(item, criterion)
        said = certified_call([call for call in calls if call.subject == label.subject], each.place.language, daily)
        verdict = judge_said(*said, text, label, criterion)
        disagreements.append(Disagreement(item=text, label=opinion(label, text), said=verdict))
    about_judge = workspace.config.judge_causes
    named = (cause for each in evidence.labels for cause in each.label.causes)
    blamed = study.disagreement_causes(judged, evidence)
    return CellDetail(
        causes=ranked_causes(cause for cause in named if cause not in about_judge),
        judge_errors={cause: count for cause, count in blamed.items() if cause in about_judge},
        disagreements=disagreements,
        total=len(apart),
        disputed=len(evidence.disagreements) - len(apart),
    )
