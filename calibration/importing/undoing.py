"""The SQL that lists imports and undoes one."""

import json
from typing import Any

from calibration.core.clock import timestamp
from calibration.core.records import Batch
from calibration.importing.results import PastImport
from calibration.store import items, judges, labels
from calibration.store.batches import hand_over
from calibration.store.database import Database
from calibration.store.rows import column, named_rows, one, to_json

_OF_IMPORT = "SELECT id FROM batches WHERE ? IN (id, repeats) AND id IN written"
_OF_SCORING = "judge = scorings.judge AND criterion = scorings.criterion"
_RESTORED = (
    "scale",
    "file_threshold",
    "file_thresholds",
    "flag_threshold",
    "overruled_threshold",
    "lower_is_better",
    "untuned_at",
)


def past_imports(db: Database) -> list[PastImport]:
    sql = "SELECT id, created_at, state = 'withdrawn' AS withdrawn, labels_withdrawn, holdings FROM batches"
    return [
        PastImport(**json.loads(row.pop("holdings")), **row)
        for row in named_rows(db, f"{sql} WHERE id IN written AND repeats IS NULL")
    ]


def replaced_by(db: Database, batch: Batch) -> str:
    """What a batch is about to change: items' languages, how stored judges are read, and labels that follow a text."""
    before = items.active_languages(db, batch.changed_languages)
    unchanged = judges.scorings(db)
    sql = f"SELECT judge, criterion, {', '.join(_RESTORED)} FROM scorings WHERE judge = ? AND criterion = ?"
    return to_json(
        {
            "languages": [[item, *earlier, batch.items[item].language] for item, earlier in before.items()],
            "scorings": [
                row
                for each in batch.scorings
                if each not in unchanged
                for row in named_rows(db, f"{sql} AND NOT withdrawn", [judges.judge_id(db, each.judge), each.criterion])
            ],
            "labels": [[row, moved.key] for row, (_, moved) in batch.moved_labels.items()],
        }
    )


def withdraw(db: Database, number: int) -> None:
    """Hide an import's items and verdicts, but for those that another import brought too. Nothing is deleted."""
    from calibration.panels.voting import before_withdrawal

    batch_ids = column(db, f"{_OF_IMPORT} AND state != 'withdrawn' ORDER BY id DESC", [number])
    before_withdrawal(db, batch_ids)
    db.execute(
        f"""UPDATE batches SET state = 'withdrawn', withdrawn_at = ?
            WHERE id IN ({_OF_IMPORT}) AND state != 'withdrawn'""",
        [timestamp(), number],
    )
    hand_over(db)
    for batch_id in batch_ids:
        replaced = _replaced(db, batch_id)
        _restore_languages(db, replaced["languages"])
        _restore_scorings(db, batch_id, replaced["scorings"])
        _restore_labels(db, replaced["labels"])
    is_gone = f"NOT withdrawn AND NOT EXISTS (SELECT 1 FROM verdicts WHERE {_OF_SCORING} AND batch IN committed)"
    has_met_labels = f"""EXISTS (SELECT 1 FROM verdicts JOIN labels_ever_given USING (criterion, content_key)
                                 WHERE {_OF_SCORING})"""
    db.execute(f"UPDATE scorings SET withdrawn = 1 WHERE {is_gone} AND {has_met_labels}")
    db.execute(f"DELETE FROM scorings WHERE {is_gone}")
    _forget_unused_criteria(db)


def _replaced(db: Database, batch_id: int) -> dict[str, list[Any]]:
    kept = json.loads(one(db, "SELECT replaced FROM batches WHERE id = ?", [batch_id]) or "{}")
    return {name: kept.get(name, []) for name in ("languages", "scorings", "labels")}


def _restore_languages(db: Database, changes: list[Any]) -> None:
    now = items.item_languages(db, (item for item, *_ in changes))
    items.set_languages(db, [(item, *earlier) for item, *earlier, given in changes if now[item] == given])


def _restore_scorings(db: Database, batch_id: int, earlier: list[Any]) -> None:
    """Where a later import has changed a judge again, it is that one's withdrawal that will put these back."""
    waiting = {(row["judge"], row["criterion"]): row for row in earlier}
    for later_id in column(db, "SELECT id FROM committed WHERE id > ? ORDER BY id", [batch_id]) if waiting else ():
        later = _replaced(db, later_id)
        later["scorings"] = [waiting.pop((row["judge"], row["criterion"]), row) for row in later["scorings"]]
        db.execute("UPDATE batches SET replaced = ? WHERE id = ?", [to_json(later), later_id])
    # An import of the first release recorded no claim.
    rows = [{"untuned_at": None} | row for row in waiting.values()]
    changes = ", ".join(f"{name} = :{name}" for name in _RESTORED)
    db.executemany(f"UPDATE scorings SET {changes} WHERE judge = :judge AND criterion = :criterion", rows)


def _restore_labels(db: Database, moves: list[Any]) -> None:
    """A label that followed its id to a text goes back to the id, if no import gives that text an id any more."""
    original_of = {key: row for row, key in moves}
    named = set(column(db, "SELECT item FROM aliases WHERE batch IN committed")) if moves else set()
    for row, label in labels.imported_labels(db).items() if moves else ():
        if label.key in original_of and label.item not in named:
            labels.retract_rows(db, [row])
            db.execute("DELETE FROM retractions WHERE label = ?", [original_of[label.key]])


def withdraw_labels(db: Database, number: int) -> None:
    """Retract the labels that this import's files held and no other import's, and what it alone called blind."""
    db.execute(f"UPDATE batches SET labels_withdrawn = 1 WHERE id IN ({_OF_IMPORT})", [number])
    sql = """SELECT key FROM brought_labels WHERE batch = ? EXCEPT SELECT key FROM brought_labels
             WHERE batch IN (SELECT id FROM batches WHERE id IN written AND NOT labels_withdrawn)"""
    keys, aside = set(column(db, sql, [number])), labels.imported_labels(db, set_aside=True)
    active = labels.imported_labels(db) | aside
    stay = {label.key for label in active.values() if label.blind_key not in keys}
    gone = {
        row for row, label in active.items() if label.key in keys or (label.blind_key in keys and label.key in stay)
    }
    # Restoring their reviewer must not bring these back.
    db.executemany("UPDATE retractions SET set_aside = 0 WHERE label = ?", [[row] for row in gone & aside.keys()])
    labels.retract_rows(db, sorted(gone - aside.keys()), withdrawn=True)
    _forget_unused_criteria(db)


def _forget_unused_criteria(db: Database) -> None:
    """One with a pool stays, since a label on it may yet be on its way."""
    db.execute(
        """DELETE FROM criteria WHERE name NOT IN (
               SELECT criterion FROM scorings WHERE NOT withdrawn UNION SELECT criterion FROM active_labels
               UNION SELECT criterion FROM retractions CROSS JOIN labels ON labels.id = label WHERE set_aside
               UNION SELECT criterion FROM pools UNION SELECT json_extract(decision, '$.criterion') FROM decisions
           )"""
    )
