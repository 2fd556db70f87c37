"""Takes a backup, and says what it holds."""

from contextlib import closing
from pathlib import Path

from calibration.model.results import BackupResult
from calibration.store import counts
from calibration.store.database import DATABASE_FILE, Store
from calibration.workspace import Workspace


def back_up(workspace: Workspace, out: Path | None) -> BackupResult:
    folder = workspace.store.back_up(out)
    with closing(Store(folder / DATABASE_FILE)) as copy, copy.reading() as db:
        totals = counts.totals(db)
    return BackupResult(path=str(folder), verdicts=totals["verdicts"], labels=totals["labels"])
