"""A criterion's labels for a process that asks again after each new one."""

from calibration.core.records import Label
from calibration.store.database import Database
from calibration.store.labels import labels_by_row


class ActiveLabels:
    """Reads each label once, since none ever changes. It holds only while the project's content version does."""

    def __init__(self, criterion: str) -> None:
        self._criterion = criterion
        self._known: dict[tuple[int, str], Label] = {}

    def read(self, db: Database) -> list[Label]:
        # A database that was restored from a backup gives its row numbers out again.
        sql = "SELECT id, created_at FROM active_labels WHERE +criterion = ? ORDER BY id"
        rows = db.execute(sql, [self._criterion]).fetchall()
        new = [row for row in rows if row not in self._known]
        self._known |= dict(zip(new, labels_by_row(db, [number for number, _ in new]), strict=True))
        return [self._known[row] for row in rows]
