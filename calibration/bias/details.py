"""What lies behind a finding of the bias checks: its items, each with its label and the judge's calls."""

from collections.abc import Sequence
from dataclasses import replace

from calibration.agreement.loading import load_study
from calibration.agreement.study import JudgeVerdicts, Study
from calibration.bias.results import CheckDetail, CheckItem, CheckRow, ShownCall, ShownItem
from calibration.causes.catalogue import causes_for
from calibration.core.errors import MiyarError
from calibration.core.identity import Content
from calibration.core.records import Item, Verdict
from calibration.labelling import reveals
from calibration.labelling.team import teammate
from calibration.ratings.showing import item_text, shown_label, shown_verdict
from calibration.ratings.verdicts import VerdictRule, daily_verdict
from calibration.store import items
from calibration.store.verdicts import verdicts
from calibration.store.workspace import Workspace

_CHANGED = "The project has changed since this report was made. Make the report again."


def check_detail(workspace: Workspace, row: CheckRow, limit: int, viewer: str | None) -> CheckDetail:
    """One page of the items behind a finding. Disputed items are left out, and a nameless `viewer` gets none.

    Labelled items come first, since showing one that has no label costs its viewer a blind label.
    """
    study = load_study(workspace, workspace.criterion(row.criterion))
    scorings = {(each.judge.name, each.judge.fingerprint): each for each in workspace.scorings(row.criterion)}
    scoring = scorings.get((row.judge, row.fingerprint))
    judged = next((each for each in study.judges if scoring and each.judge == scoring.judge), None)
    if scoring is None or judged is None:
        raise MiyarError(_CHANGED)
    content_keys = _content_keys(study, judged, row.items)
    undisputed = [each for each in row.items if content_keys[each.item] not in study.people.disputed]
    undisputed.sort(key=lambda each: content_keys[each.item] not in study.people.counted)
    page = {content_keys[each.item]: each for each in undisputed[: limit if viewer else 0]}
    with workspace.store.reading() as db:
        calls, texts = verdicts(db, scoring, page), items.items(db, (each.item for each in page.values()))
    if viewer and page:
        name = teammate(workspace, viewer).name
        with workspace.store.writing() as db:
            reveals.record(db, row.criterion, page, name)
    shown = [
        _shown(study, judged, row, each, texts[each.item], [call for call in calls if call.content_key == content_key])
        for content_key, each in page.items()
    ]
    return CheckDetail(items=shown, total=len(undisputed), disputed=len(row.items) - len(undisputed))


def _content_keys(study: Study, judged: JudgeVerdicts, listed: Sequence[CheckItem]) -> dict[str, int]:
    """A check names an item by its label or by one of its calls."""
    content_keys = {label.item: content_key for content_key, label in study.people.counted.items()}
    for frame in (judged.verdicts, judged.calls):
        if frame is not None:
            content_keys.update(zip(frame["item"].tolist(), frame["content_key"].tolist(), strict=True))
    rated = set(judged.verdicts["content_key"].tolist())
    if any(content_keys.get(each.item) not in rated for each in listed):
        raise MiyarError(_CHANGED)
    return content_keys


def _shown(
    study: Study, judged: JudgeVerdicts, row: CheckRow, listed: CheckItem, item: Item, calls: list[Verdict]
) -> ShownItem:
    if item.content is None:
        item = replace(item, content=Content(question=f"{listed.case} (no text was imported)"))
    text, label = item_text(item, study.criterion), study.people.counted.get(calls[0].content_key)
    verdict_rule = VerdictRule(judged.judge, study.criterion, judged.mapping, study.config.seed)
    if row.compares_calls:
        # Single calls, even of a judge that is certified on their mean.
        single = verdict_rule._replace(judge=replace(judged.judge, config="{}"))
        in_order = sorted(calls, key=lambda call: (call.reversed, call.swapped, call.repeat or ""))
        classed = [daily_verdict([call], item.language, single) for call in in_order]
    else:
        classed = [daily_verdict(calls, item.language, verdict_rule)]
    return ShownItem(
        item=text,
        finding=listed.said,
        label=shown_label(replace(label, causes=causes_for(label, judged.names, study.config)), text)
        if label
        else None,
        calls=[
            ShownCall(said=shown_verdict(call, named, text, label, study.criterion), reversed=call.reversed)
            for call, named in classed
        ],
    )
