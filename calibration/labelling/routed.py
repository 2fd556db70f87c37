"""The answers that a split left to people. They wait behind the random sample, the newest run first.

They were chosen by the judge's score, so their labels count as hand-picked: the gate uses them, and they reach a
judge's figures only where a random sample draws them too.
"""

from collections.abc import Collection

from calibration.core.criteria import Criterion
from calibration.core.identity import seeded_hash
from calibration.labelling import queue
from calibration.store import items
from calibration.store.database import Database
from calibration.store.rows import column, one, to_json
from calibration.store.workspace import Workspace

# Far behind any place in a sample.
_LAST_PLACE = 2**52


def replace(
    workspace: Workspace, criterion: Criterion, for_people: Collection[str], settled: Collection[str] = ()
) -> dict[str, int]:
    """Queue the items `for_people`, and give each one's content key. Those that are `settled` now leave the queue."""
    with workspace.store.reading() as db:
        keys = {each.id: each.content_key(criterion.shows) for each in items.items(db, for_people).values()}
    ordered = sorted(keys, key=lambda item: seeded_hash(workspace.config.seed, "order", keys[item]))
    with workspace.store.writing() as db:
        sql = "DELETE FROM routed WHERE criterion = ? AND item IN (SELECT value FROM json_each(?))"
        db.execute(sql, [criterion.name, to_json(list(settled))])
        first = (one(db, "SELECT min(position) FROM routed") or _LAST_PLACE) - len(ordered)
        rows = [(criterion.name, keys[item], item, place) for place, item in enumerate(ordered, first)]
        db.executemany("INSERT OR IGNORE INTO routed VALUES (?, ?, ?, ?)", rows)
        db.execute("DELETE FROM tally_rules")
        db.execute("UPDATE project SET work = random()")
        queue.keep_tallies(db, queue.queue_of(criterion, workspace.config))
    return keys


def has_any(db: Database, criterion: str) -> bool:
    return bool(one(db, "SELECT 1 FROM routed WHERE criterion = ?", [criterion]))


def content_keys(db: Database, criterion: str) -> set[int]:
    return set(column(db, "SELECT content_key FROM routed WHERE criterion = ?", [criterion]))
