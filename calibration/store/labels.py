"""Labels: added, read and taken back, and never changed."""

import json
from collections.abc import Iterable
from typing import Any

from calibration.core.clock import timestamp
from calibration.core.records import Label
from calibration.store.database import Database
from calibration.store.rows import NamedRow, Row, column, from_json_or_null, insert, json_or_null, named_rows, to_json

_AS_STORED = (
    *("criterion", "version", "item", "content_key", "reviewer", "value", "note"),
    *("drawn", "grade", "seconds", "judge_seen", "created_at", "stored_at"),
)
_COLUMNS = """labels.*, (SELECT language FROM items WHERE id = item) AS language,
              (SELECT question_key FROM items WHERE id = item) AS question_key,
              (SELECT created_at FROM batches WHERE id = labels.batch) AS batch_created_at"""
# A label outlives a withdrawn item. It is work for nobody then, unless a verdict that stands matches it.
_IS_IN_USE = """((SELECT batch FROM items WHERE id = labels.item) IN committed OR EXISTS (
                    SELECT 1 FROM verdicts WHERE judge IN (SELECT id FROM judges) AND batch IN committed
                    AND criterion = labels.criterion AND content_key = labels.content_key))"""


def label_row(label: Label) -> Row:
    return {
        **{name: getattr(label, name) for name in _AS_STORED},
        "causes": to_json(label.causes),
        "claims": to_json(label.claims),
        "flags": to_json(label.flags),
        "blind": label.blind,
        "adjudicated": label.adjudicated,
        "swapped": label.swapped,
        "metadata": json_or_null(label.metadata),
    }


def _listed(stored: str) -> tuple[Any, ...]:
    return () if stored == "[]" else tuple(json.loads(stored))


def _label(row: NamedRow) -> Label:
    label = Label(
        **{name: row[name] for name in _AS_STORED},
        causes=_listed(row["causes"]),
        claims=_listed(row["claims"]),
        flags=_listed(row["flags"]),
        adjudicated=bool(row["adjudicated"]),
        blind=None if row["blind"] is None else bool(row["blind"]),
        swapped=bool(row["swapped"]),
        metadata=from_json_or_null(row["metadata"]),
        is_imported=row["batch"] is not None,
        language=row["language"],
        question_key=row["question_key"],
    )
    label.stored_at = label.stored_at or row["batch_created_at"] or label.created_at
    return label


def labels(db: Database, criterion: str) -> list[Label]:
    sql = f"SELECT {_COLUMNS} FROM active_labels AS labels WHERE criterion = ? ORDER BY id"
    return [_label(row) for row in named_rows(db, sql, [criterion])]


def labels_by_row(db: Database, rows: Iterable[int]) -> list[Label]:
    sql = f"SELECT {_COLUMNS} FROM labels WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id"
    return [_label(row) for row in named_rows(db, sql, [to_json(list(rows))])]


def labels_in_use(db: Database, criterion: str) -> list[Label]:
    """Those on items that have not been withdrawn."""
    sql = f"SELECT {_COLUMNS} FROM active_labels AS labels WHERE criterion = ? AND {_IS_IN_USE} ORDER BY id"
    return [_label(row) for row in named_rows(db, sql, [criterion])]


def labels_on(db: Database, criterion: str, content_keys: Iterable[int]) -> list[Label]:
    sql = f"""SELECT {_COLUMNS} FROM active_labels AS labels
              WHERE criterion = ? AND content_key IN (SELECT value FROM json_each(?)) ORDER BY id"""
    return [_label(row) for row in named_rows(db, sql, [criterion, to_json(list(content_keys))])]


def retracted_labels(db: Database, criterion: str, *, withdrawn: bool) -> list[Label]:
    """The labels that were `withdrawn` or set aside, or else those that were undone or moved to a text."""
    sql = f"""SELECT {_COLUMNS} FROM retractions CROSS JOIN labels ON labels.id = label
              WHERE criterion = ? AND withdrawn = ? AND value IS NOT NULL ORDER BY label"""
    return [_label(row) for row in named_rows(db, sql, [criterion, withdrawn])]


def differing_labels(db: Database, criterion: str) -> list[Label]:
    """Every label on the content keys that have been given more than one value, and have not been withdrawn."""
    sql = f"""SELECT {_COLUMNS} FROM active_labels AS labels WHERE criterion = :criterion AND content_key IN (
                  SELECT content_key FROM active_labels WHERE criterion = :criterion
                  GROUP BY content_key HAVING min(value) != max(value)
              ) AND {_IS_IN_USE} ORDER BY id"""
    return [_label(row) for row in named_rows(db, sql, {"criterion": criterion})]


def own_labels(db: Database, criterion: str, reviewer: str, *, start: int, count: int) -> list[Label]:
    """A reviewer's last word on each item that has text, the newest first."""
    sql = f"""SELECT {_COLUMNS}, max(created_at) AS last FROM active_labels AS labels
             WHERE criterion = ? AND reviewer = ? AND (SELECT has_text FROM items WHERE id = item)
             GROUP BY content_key ORDER BY last DESC, content_key LIMIT ? OFFSET ?"""
    return [_label(row) for row in named_rows(db, sql, [criterion, reviewer, count, start])]


def own_label(db: Database, criterion: str, content_key: int, reviewer: str) -> Label | None:
    sql = f"""SELECT {_COLUMNS} FROM active_labels AS labels WHERE criterion = ? AND content_key = ? AND reviewer = ?
              ORDER BY created_at DESC LIMIT 1"""
    return next(map(_label, named_rows(db, sql, [criterion, content_key, reviewer])), None)


def counts_by_reviewer(db: Database) -> dict[str, tuple[int, int]]:
    """The items on which each has a label in use, and those on which theirs is set aside."""
    sources = ("active_labels WHERE", "retractions CROSS JOIN labels ON labels.id = label WHERE set_aside AND")
    count = "count(DISTINCT criterion || content_key)"
    queries = (f"SELECT reviewer, {count} FROM {each} value IS NOT NULL GROUP BY reviewer" for each in sources)
    in_use, aside = (dict(db.execute(each).fetchall()) for each in queries)
    return {name: (in_use.get(name, 0), aside.get(name, 0)) for name in sorted({*in_use, *aside})}


def label_of_event(db: Database, event: str) -> Label | None:
    rows = named_rows(db, f"SELECT {_COLUMNS} FROM active_labels AS labels WHERE event = ?", [event])
    return _label(rows[0]) if rows else None


def add_label(db: Database, event: str, label: Label) -> None:
    """Save a label from the app. Saving the same event again changes nothing."""
    insert(db, "labels", [{"event": event, **label_row(label)}], on_conflict="(event) DO NOTHING")


def imported_labels(db: Database, *, set_aside: bool = False) -> dict[int, Label]:
    """The labels that came from files and stand, or else are `set_aside`, by their row."""
    rows = "(SELECT * FROM labels WHERE id IN (SELECT label FROM retractions WHERE set_aside))"
    sql = f"SELECT {_COLUMNS} FROM {rows if set_aside else 'active_labels'} AS labels WHERE batch IS NOT NULL"
    return {row["id"]: _label(row) for row in named_rows(db, sql)}


def retract_rows(db: Database, rows: Iterable[int], *, withdrawn: bool = False) -> None:
    insert(db, "retractions", [{"label": row, "withdrawn": withdrawn, "created_at": timestamp()} for row in rows])


def retract(db: Database, event: str) -> None:
    db.execute("INSERT OR IGNORE INTO retractions SELECT id, 0, ?, 0 FROM labels WHERE event = ?", [timestamp(), event])


def set_aside(db: Database, reviewer: str) -> None:
    """Withdraw all that this reviewer has given, from files and from the app."""
    sql = "INSERT INTO retractions SELECT id, 1, ?, 1 FROM active_labels WHERE reviewer = ?"
    db.execute(sql, [timestamp(), reviewer])
    db.execute("DELETE FROM tally_rules")


def restore(db: Database, reviewer: str) -> None:
    sql = "DELETE FROM retractions WHERE set_aside AND (SELECT reviewer FROM labels WHERE id = label) = ?"
    db.execute(sql, [reviewer])
    db.execute("DELETE FROM tally_rules")


def reviewers(db: Database) -> list[str]:
    return column(db, "SELECT DISTINCT reviewer FROM labels ORDER BY reviewer")


def has_labels(db: Database, criterion: str) -> bool:
    return db.execute("SELECT 1 FROM labels_ever_given WHERE criterion = ?", [criterion]).fetchone() is not None


def unjudged_labels(db: Database, item_ids: list[str]) -> dict[int, Label]:
    """The labels on these items that no verdict matches, by their row."""
    sql = f"""SELECT {_COLUMNS} FROM active_labels AS labels WHERE item IN (SELECT value FROM json_each(?))
             AND NOT EXISTS (SELECT 1 FROM verdicts WHERE judge IN (SELECT id FROM judges) AND batch IN committed
                             AND criterion = labels.criterion AND content_key = labels.content_key)"""
    return {row["id"]: _label(row) for row in named_rows(db, sql, [to_json(item_ids)])}


def labelled_questions(db: Database, criterion: str) -> set[int]:
    sql = """SELECT DISTINCT question_key FROM active_labels JOIN items ON items.id = item
             WHERE criterion = ? AND value IS NOT NULL"""
    return set(column(db, sql, [criterion]))
