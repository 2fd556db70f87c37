"""Imports as batches of rows. A row that several imports brought counts while any of them is active."""

from calibration.core.clock import timestamp
from calibration.core.identity import digest
from calibration.core.results import Record
from calibration.store.database import Database
from calibration.store.rows import insert_one, one, to_json

# The tables with an `also` column. In each, what a withdrawn import said gives way to the next one.
_REWRITTEN = {
    "items": ("language", "detected"),
    "runs": (),
    "origins": ("case_id", "details", "metadata"),
    "aliases": (),
    "verdicts": ("claims", "metadata"),
    "notices": (),
}
# What makes a row of each the same row.
_KEYS = {
    "items": "id",
    "runs": "name",
    "origins": "item, run",
    "aliases": "run, own_id, item, swapped",
    "verdicts": "judge, criterion, content_key, key",
    "notices": "text",
}
# Of a verdict. One that is imported again is no newer for it.
FIRST_STORED = "min(coalesce(stored_at, '9'), (SELECT created_at FROM batches WHERE id = verdicts.batch))"


class ImportContents(Record):
    """What an import's files held."""

    files: list[str]
    runs: list[str]
    judges: list[str]
    items: int
    verdicts: int
    labels: int


def on_conflict(table: str) -> str:
    """What an import does with a row that is already there."""
    if table not in _REWRITTEN:
        return "DO NOTHING"
    changes = [f"{name} = iif(batch IN committed, {name}, excluded.{name})" for name in _REWRITTEN[table]]
    also = "also = json_insert(coalesce(also, '[]'), '$[#]', excluded.batch)"
    return f"({_KEYS[table]}) DO UPDATE SET {', '.join([also, *changes])}"


def start_batch(db: Database, holdings: ImportContents) -> int:
    """Add an import that is committed from the start, for verdicts that miyar makes itself."""
    started = timestamp()
    row = {
        "state": "committed",
        "holdings": holdings.model_dump_json(),
        "digest": digest("judge-run/1", holdings.judges, started),
        "replaced": to_json({"languages": [], "scorings": []}),
        "created_at": started,
    }
    return insert_one(db, "batches", row)


def has_withdrawn(db: Database) -> bool:
    return bool(one(db, "SELECT 1 FROM batches WHERE state = 'withdrawn'"))


def has_hidden_rows(db: Database) -> bool:
    """Whether any import is withdrawn or still being written. If none is, a query need not look at batches."""
    return bool(one(db, "SELECT 1 FROM batches WHERE state != 'committed'"))


def is_committed(db: Database, batch: str = "batch") -> str:
    """The SQL condition that a row's `batch` is committed."""
    return f"{batch} IN committed" if has_hidden_rows(db) else "true"


def hand_over(db: Database) -> None:
    """Give each row of a withdrawn import to the oldest active one that also brought it."""
    if not has_withdrawn(db):
        return
    heir = "(SELECT min(value) FROM json_each(also) WHERE value IN committed)"
    orphaned = f"also IS NOT NULL AND batch NOT IN committed AND {heir}"
    db.execute(f"UPDATE verdicts SET stored_at = {FIRST_STORED} WHERE {orphaned}")
    for table in _REWRITTEN:
        db.execute(f"UPDATE {table} SET batch = {heir} WHERE {orphaned}")


def withdrawn_since(db: Database, moment: str, judge: str, criterion: str) -> bool:
    """Whether this judge's verdicts, or anyone's labels on this criterion, have been withdrawn since then."""
    sql = """SELECT 1 FROM batches WHERE withdrawn_at > ?1 AND ?2 IN (SELECT value FROM json_each(holdings, '$.judges'))
             UNION ALL SELECT 1 FROM retractions CROSS JOIN labels ON labels.id = label
             WHERE withdrawn AND retractions.created_at > ?1 AND criterion = ?3 LIMIT 1"""
    return bool(one(db, sql, [moment, judge, criterion]))
