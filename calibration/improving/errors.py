"""`miyar errors`: every item on which a judge and people disagree, in full."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from calibration.agreement.loading import load_study
from calibration.agreement.study import JudgeVerdicts, Study
from calibration.causes.catalogue import causes_for
from calibration.core.criteria import FAIL, NO_CLAIMS, PASS, UNSCORED
from calibration.core.records import Label, Scoring, Verdict
from calibration.formats.files import check_own_file, write_file
from calibration.improving.results import ErrorRow, Errors
from calibration.labelling.sampling.request import one_judge
from calibration.ratings.showing import item_text, shown_label, shown_verdict
from calibration.ratings.verdicts import VerdictRule, daily_verdict
from calibration.store import items, verdicts
from calibration.store.workspace import Workspace

_COLUMNS = (*ErrorRow.model_fields, "data_notice")
_KINDS = {PASS: "missed_failure", FAIL: "false_alarm"}


def errors(workspace: Workspace, judge: str, criterion: str | None, language: str | None, out: Path | None) -> Errors:
    if out:
        check_own_file(out, _COLUMNS, "disagreement")
    scoring = one_judge(workspace, judge, criterion)
    study = load_study(workspace, workspace.criterion(scoring.criterion))
    [judged] = [each for each in study.judges if each.judge == scoring.judge]
    labels = {key: each for key, each in study.people.counted.items() if language in (None, each.language)}
    said = study.verdicts_on(judged, list(labels))
    compared = [labels[key] for key, verdict in said.items() if verdict != UNSCORED and labels[key].value != NO_CLAIMS]
    apart = [each for each in compared if study.criterion.class_of(each.value or "") != said[each.content_key]]
    rows = sorted(
        _rows(workspace, study, judged, scoring, apart),
        key=lambda each: (each.disagreement != "missed_failure", each.language, each.case, each.item or ""),
    )
    notices = workspace.notices()
    if out:
        notice = {"data_notice": " ".join(notices)} if notices else {}
        write_file(out, [each.model_dump() | notice for each in rows], empty_columns=_COLUMNS, order=_COLUMNS)
    return Errors(
        judge=scoring.judge.name,
        criterion=scoring.criterion,
        fingerprint=scoring.judge.fingerprint,
        labels=len(compared),
        errors=rows,
        path=str(out) if out else None,
        warnings=workspace.notes(),
    )


def _rows(
    workspace: Workspace, study: Study, judged: JudgeVerdicts, scoring: Scoring, apart: list[Label]
) -> Iterator[ErrorRow]:
    criterion, content_keys = study.criterion, [each.content_key for each in apart]
    calls: dict[int, list[Verdict]] = defaultdict(list)
    with workspace.store.reading() as db:
        found = items.items(db, (each.item for each in apart))
        for call in verdicts.verdicts(db, scoring, content_keys):
            calls[call.content_key].append(call)
    placed = judged.verdicts[judged.verdicts["content_key"].isin(content_keys)].set_index("content_key")
    rule = VerdictRule(judged.judge, criterion, judged.mapping, study.config.seed)
    for label in apart:
        item, place = found[label.item], placed.loc[label.content_key]
        text, content = item_text(item, criterion), item.content
        verdict = shown_verdict(
            *daily_verdict(calls[label.content_key], str(place["language"]), rule), text, label, criterion
        )
        yield ErrorRow.model_validate(
            {
                "disagreement": _KINDS.get(verdict.verdict, "other_answer"),
                "item": item.id if content else None,
                "run": place["run"],
                "case": place["case"],
                "language": item.language,
                **{name: getattr(content, name, None) for name in ("question", "answer", "answer_b")},
                "history": [each.model_dump() for each in text.history],
                "contexts": content.contexts if content else [],
                "reference": text.reference,
                "label": label.value,
                "labelled_by": label.reviewer,
                "causes": causes_for(label, judged.names, study.config),
                "marks": [each.text for each in shown_label(label, text).marks],
                "note": label.note,
                "disputed": label.content_key in study.people.disputed,
                "verdict": verdict.word or verdict.verdict,
                "score": verdict.score,
                "judge_reason": verdict.reason,
                "claims": [each.text for each in verdict.marks],
            }
        )
