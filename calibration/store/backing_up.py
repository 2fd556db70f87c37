"""Takes a backup, and says what it holds."""

from contextlib import closing
from pathlib import Path

from calibration.core.results import Result
from calibration.store import project
from calibration.store.database import DATABASE_FILE, Store
from calibration.store.workspace import Workspace


class BackupResult(Result):
    """A backup. `path` is a project's folder, which holds this many verdicts and labels."""

    path: str
    verdicts: int
    labels: int


def back_up(workspace: Workspace, out: Path | None) -> BackupResult:
    folder = workspace.store.back_up(out)
    with closing(Store(folder / DATABASE_FILE)) as copy, copy.reading() as db:
        totals = project.totals(db)
    return BackupResult(path=str(folder), verdicts=totals["verdicts"], labels=totals["labels"])
