"""What a card needs before its first item."""

from calibration.model.review import ReviewSetup
from calibration.store import samples, settings
from calibration.workspace import Workspace


def review_setup(workspace: Workspace, *, disputes: bool) -> ReviewSetup:
    """Labels from files can be disputed with no queue at all."""
    criteria = workspace.criteria()
    with workspace.store.reading() as db:
        queued = {name for name in criteria if samples.pools(db, name)}
        project, notices = settings.project_id(db), settings.notices(db)
    if disputes:
        disputed = {name: each for name, each in criteria.items() if workspace.disputes(each)}
        criteria = disputed or criteria
    else:
        criteria = {name: each for name, each in criteria.items() if name in queued}
    config = workspace.config
    return ReviewSetup(
        project=project, criteria=criteria, causes=config.all_causes, verdicts=config.review.verdicts, notices=notices
    )
