"""Where a project stands, and what to do next."""

import shlex

from calibration.certification import current
from calibration.certification.clones import about_decisions_from_elsewhere
from calibration.model.criteria import FAITHFULNESS
from calibration.model.languages import language_name
from calibration.model.results import JudgeStatus, QueueProgress, Status
from calibration.model.team import is_unread
from calibration.model.wording import listed
from calibration.reporting.next_command import is_left_to_audits, wants_an_audit
from calibration.reporting.standing import about_the_file
from calibration.store import counts, items, queue, team
from calibration.workspace import Workspace


def status(workspace: Workspace) -> Status:
    criteria, scorings = workspace.criteria(), workspace.scorings()
    queues = [workspace.queue(criterion) for criterion in criteria.values()]
    with workspace.store.reading() as db:
        totals, runs = counts.totals(db), items.runs(db)
        progress = [row for each in queues for row in queue.progress(db, each)]
        unsampled = {each.criterion: count for each in queues if (count := queue.unsampled(db, each))}
        people = team.teammates(db)
    warnings, trust = workspace.notices(), current.statuses(workspace)
    states = [each.decision for each in trust if each.decision]
    warnings += about_the_file(trust, is_stale=workspace.has_unfiled_decisions())
    if elsewhere := about_decisions_from_elsewhere(workspace):
        warnings.append(elsewhere)
    if unread := [language_name(each.language) for each in progress if each.open and is_unread(each.language, people)]:
        warnings.append(f"Nobody on the team reads {listed(sorted(set(unread)))}. `miyar team` sets who reads what.")
    return Status(
        items=totals["items"],
        verdicts=totals["verdicts"],
        labels=totals["labels"],
        runs=runs,
        judges=sorted({scoring.judge.name for scoring in scorings}),
        queue=progress,
        unsampled=unsampled,
        disputes=sum(len(workspace.disputes(criterion)) for criterion in criteria.values()),
        trust=trust,
        decisions=states,
        next=_next_command(progress, unsampled, len(criteria), {each.criterion for each in scorings}, trust)
        if totals["verdicts"]
        else _first_command(workspace, totals["items"]),
        warnings=warnings,
    )


def _first_command(workspace: Workspace, item_count: int) -> str:
    runnable = [name for name, table in workspace.config.judges.items() if table.can_run]
    return f"miyar judge {shlex.quote(runnable[0])}" if item_count and runnable else "miyar import FILE"


def _next_command(
    progress: list[QueueProgress],
    unsampled: dict[str, int],
    criteria: int,
    judged: set[str],
    trust: list[JudgeStatus],
) -> str:
    states = [each.decision for each in trust if each.decision]
    if suspended := next((each for each in states if each.suspended), None):
        return shlex.join(["miyar", "decide", "--judge", suspended.judge])
    if any(each.open > each.skipped for each in progress):
        return "miyar serve"
    if wants_an_audit(states):
        return "miyar audit"
    begun = {each.criterion for each in progress} | (judged - unsampled.keys())
    if under_way := begun - {each.criterion for each in states if each.outcome != "insufficient_evidence"}:
        # Its report says what it still needs, and when to begin another.
        unsampled = {name: n for name, n in unsampled.items() if name in under_way}
    if is_left_to_audits(states):
        unsampled = {name: n for name, n in unsampled.items() if all(each.criterion != name for each in states)}
    if unsampled:
        criterion = FAITHFULNESS if FAITHFULNESS in unsampled else next(iter(unsampled))
        return "miyar sample" + (f" --criterion {shlex.quote(criterion)}" if criteria > 1 else "")
    return "miyar report"
