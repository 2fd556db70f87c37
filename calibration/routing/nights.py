"""Whether a split has been applied since the last verdicts and labels came, so that `miyar status` asks only once."""

from calibration.core.languages import ALL
from calibration.routing.results import SplitState
from calibration.store import items, project
from calibration.store.database import Database
from calibration.store.rows import column, one


def note_routing(db: Database, criterion: str, judge: str, language: str | None) -> None:
    db.execute("INSERT OR REPLACE INTO routings VALUES (?, ?, ?, ?)", [criterion, judge, language or ALL, _state(db)])


def is_due(db: Database, split: SplitState) -> bool:
    """The newest run has answers in its language, and has not been routed with all that is stored now."""
    sql = "SELECT state FROM routings WHERE criterion = ? AND judge = ? AND language IN (?, ?)"
    if split.state != "holds" or _state(db) in column(db, sql, [split.criterion, split.judge, split.language, ALL]):
        return False
    sql = "SELECT 1 FROM origins CROSS JOIN items ON items.id = item WHERE run = ? AND language = ? LIMIT 1"
    return any(one(db, sql, [run, split.language]) for run in items.runs(db)[-1:])


def _state(db: Database) -> str:
    totals = project.totals(db)
    return f"{len(items.runs(db))} {totals['verdicts']} {totals['labels']}"
