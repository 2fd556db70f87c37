"""Where a project stands, and what to do next."""

from calibration.certification import current
from calibration.certification.decisions.history import about_decisions_from_elsewhere, has_unfiled_decisions
from calibration.certification.phrases import about_the_file
from calibration.core.languages import language_name
from calibration.core.wording import listed
from calibration.labelling import queue, team
from calibration.labelling.queue import queue_of
from calibration.labelling.results import is_unread
from calibration.ratings.labels import disputed_labels
from calibration.reports.next_step import for_empty_project, for_project, for_unjudged_run
from calibration.reports.results import Status
from calibration.routing.nights import due_splits
from calibration.routing.states import split_states
from calibration.store import items, project
from calibration.store.workspace import Workspace


def status(workspace: Workspace) -> Status:
    criteria, scorings = workspace.criteria(), workspace.scorings()
    queues = [queue_of(criterion, workspace.config) for criterion in criteria.values()]
    with workspace.store.reading() as db:
        totals, runs = project.totals(db), items.runs(db)
        progress = [row for each in queues for row in queue.progress(db, each)]
        unsampled = {each.criterion: count for each in queues if (count := queue.unsampled(db, each))}
        people = team.teammates(db)
    warnings, trust = workspace.notices(), current.statuses(workspace)
    states, splits = [each.decision for each in trust if each.decision], split_states(workspace)
    with workspace.store.reading() as db:
        to_route = due_splits(db, splits)
    warnings += about_the_file(trust, is_stale=has_unfiled_decisions(workspace))
    if elsewhere := about_decisions_from_elsewhere(workspace):
        warnings.append(elsewhere)
    if unread := [language_name(each.language) for each in progress if each.open and is_unread(each.language, people)]:
        warnings.append(
            f"No reviewer reads {listed(sorted(set(unread)))}, so those items will wait. "
            "Give someone the language with `miyar team NAME --languages ...`."
        )
    return Status(
        items=totals["items"],
        verdicts=totals["verdicts"],
        labels=totals["labels"],
        runs=runs,
        judges=sorted({scoring.judge.name for scoring in scorings}),
        queue=progress,
        unsampled=unsampled,
        disputes=sum(len(disputed_labels(workspace, criterion)) for criterion in criteria.values()),
        trust=trust,
        decisions=states,
        splits=splits,
        next=for_unjudged_run(workspace)
        or for_project(
            progress, unsampled, len(criteria), {each.criterion for each in scorings}, trust, splits, to_route
        )
        if totals["verdicts"]
        else for_empty_project(workspace, totals["items"]),
        warnings=[*warnings, *workspace.about_labels()],
    )
