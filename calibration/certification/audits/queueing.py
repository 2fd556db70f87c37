"""Queues an audit's sample from the runs that came since the last one."""

import pandas as pd

from calibration.agreement.study import JudgeVerdicts
from calibration.certification.audits.results import AuditRow
from calibration.certification.status import Certification
from calibration.certification.untuned import fix_thresholds
from calibration.core.results import Reason, reason_fields, reasons_of
from calibration.core.wording import counted
from calibration.labelling.sampling.storing import QueueDraw, put_first
from calibration.store.workspace import Workspace

_NOTHING_NEW = Reason(
    "nothing_to_draw",
    "There are no new answers to audit. Import a recent run, with its text. If your answers never change, the "
    "gate can go by people's labels instead: queue those with `miyar sample --for-gate --fail-under X`.",
)


def with_queue(
    workspace: Workspace,
    certification: Certification,
    judged: JudgeVerdicts,
    rows: dict[str, AuditRow],
    sizes: dict[str, int],
    items: dict[str, pd.DataFrame],
) -> list[AuditRow]:
    """Draw each language's next sample from its fresh `items`, unless one still waits, and say so in its row."""
    people = certification.study.people
    unlabelled = {tag: own[~own["content_key"].isin(list(people.counted))] for tag, own in items.items()}
    waiting = {
        tag: own["content_key"][own["position"].notna() & ~own["content_key"].isin(people.skipped)].tolist()
        for tag, own in unlabelled.items()
    }
    new, spare = {}, {}
    for tag in (each for each in items if sizes[each] and not waiting[each]):
        # Items that were labelled elsewhere and imported have had their audit.
        is_labelled = items[tag]["content_key"].isin(list(people.counted))
        has_labels = items[tag]["arrival"].isin(items[tag]["arrival"][is_labelled].unique())
        unpooled = items[tag][items[tag]["pool"].isna() & ~(has_labels & (rows[tag].outcome == "renewed"))]
        if len(unpooled):
            new[tag] = unpooled
        elif rows[tag].outcome != "renewed" and unlabelled[tag]["position"].isna().any():
            spare[tag] = items[tag]
    added = _draw(workspace, judged, certification.study.criterion.name, new, spare, sizes)
    with workspace.store.writing() as db:
        content_keys = [content_key for own in (*added.values(), *waiting.values()) for content_key in own]
        put_first(db, certification.study.criterion.name, content_keys)
    found = []
    for tag, row in rows.items():
        drawn = added.get(tag, [])
        to_label = len(waiting.get(tag, [])) + sum(content_key not in people.counted for content_key in drawn)
        said = (
            [Reason("items_to_label", f"{'Queued' if drawn else 'Still to label'}: {counted(to_label, 'item')}.")]
            if to_label
            else []
        )
        if not to_label and sizes[tag] and row.outcome != "renewed":
            said = [_NOTHING_NEW]
        found.append(
            row.model_copy(
                update={"added": len(drawn), "to_label": to_label, **reason_fields([*reasons_of(row), *said])}
            )
        )
    return found


def _draw(
    workspace: Workspace,
    judged: JudgeVerdicts,
    criterion: str,
    new: dict[str, pd.DataFrame],
    spare: dict[str, pd.DataFrame],
    sizes: dict[str, int],
) -> dict[str, list[int]]:
    """Draw from the `new` items, which are in no pool yet. A language with none goes on in the pools of `spare`."""
    if not new and not spare:
        return {}
    candidates = pd.concat(new.values()) if new else judged.verdicts[:0]
    draw = QueueDraw(workspace, workspace.criterion(criterion), judged.judge, candidates)
    draw.top_up_only(pd.concat([own["content_key"] for own in (new | spare).values()]))
    for language in new | spare:
        draw.add(sizes[language], language)
    fix_thresholds(workspace)
    changed = draw.store()
    queued = changed[changed["position"].notna()]
    return {language: queued["content_key"][queued["language"] == language].tolist() for language in new | spare}
