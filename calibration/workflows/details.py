"""What lies behind a cell of the report: its causes, and the items where judge and person disagree."""

from collections import Counter
from dataclasses import replace

from calibration.model.errors import MiyarError
from calibration.model.identity import Content
from calibration.model.results import AgreementRow
from calibration.model.review import CellDetail, Disagreement
from calibration.store import items
from calibration.store.verdicts import verdicts
from calibration.workflows.showing import item_text, judge_said
from calibration.workflows.studies import load_study
from calibration.workflows.workspace import Workspace


def cell_detail(workspace: Workspace, row: AgreementRow, limit: int) -> CellDetail:
    criterion = workspace.criterion(row.criterion)
    scorings = [
        each
        for each in workspace.scorings(criterion.name)
        if (each.judge.name, each.judge.fingerprint) == (row.judge, row.fingerprint)
    ]
    study = load_study(workspace, criterion)
    judged = next((each for each in study.judges if scorings and each.judge == scorings[0].judge), None)
    evidence = study.evidence(study.items(judged)).get(row.language) if judged else None
    if judged is None or evidence is None:
        raise MiyarError("The project has changed since this report was made. Make the report again.")
    apart = evidence.disagreements
    page = apart[:limit]
    subjects = [each.label.subject for each in page]
    certified_keys = set(judged.verdicts["key"][judged.verdicts["subject"].isin(subjects)])
    with workspace.store.reading() as db:
        said = {each.subject: each for each in verdicts(db, scorings[0], subjects) if each.key in certified_keys}
        texts = items.items(db, (each.label.item for each in page))
    disagreements = []
    for each in page:
        label, item = each.label, texts[each.label.item]
        if item.content is None:
            item = replace(item, content=Content(question=f"{each.case} (no text was imported)"))
        disagreements.append(
            Disagreement(
                item=item_text(item, criterion),
                reviewer=label.reviewer,
                label=label.value or "",
                causes=label.causes,
                note=label.note,
                said=judge_said(said[label.subject], each.place.verdict, label, criterion),
            )
        )
    causes = Counter(cause for each in evidence.labels for cause in each.label.causes)
    ranked = sorted(causes.items(), key=lambda pair: (-pair[1], pair[0]))
    return CellDetail(causes=dict(ranked), disagreements=disagreements, total=len(apart))
