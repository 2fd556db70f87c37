"""Whether a split has been applied since the last verdicts and labels came, so that `miyar status` asks only once."""

from collections.abc import Sequence

from calibration.core.languages import ALL
from calibration.routing.results import SplitState
from calibration.store import items, project, runs
from calibration.store.database import Database
from calibration.store.rows import column, one


def note_routing(db: Database, criterion: str, judge: str, language: str | None) -> None:
    db.execute("INSERT OR REPLACE INTO routings VALUES (?, ?, ?, ?)", [criterion, judge, language or ALL, _state(db)])


def due_splits(db: Database, splits: Sequence[SplitState]) -> list[SplitState]:
    """Those whose language the newest run has, and that have not been applied to all that is stored now."""
    if not (holding := [each for each in splits if each.state == "holds"]):
        return []
    state, newest = _state(db), runs.newest(db)
    routed = "SELECT state FROM routings WHERE criterion = ? AND judge = ? AND language IN (?, ?)"
    in_run = "SELECT 1 FROM origins CROSS JOIN items ON items.id = item WHERE run = ? AND language = ? LIMIT 1"
    return [
        each
        for each in holding
        if state not in column(db, routed, [each.criterion, each.judge, each.language, ALL])
        and one(db, in_run, [newest, each.language])
    ]


def _state(db: Database) -> str:
    totals = project.totals(db)
    return f"{len(items.runs(db))} {totals['verdicts']} {totals['labels']}"
