"""The review queue: what is open, who holds it, and who has seen a verdict."""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlite_utils import Database

from calibration.model.criteria import Criterion
from calibration.model.records import Label, timestamp
from calibration.model.results import QueueProgress
from calibration.store.rows import insert, one, to_json

_LEASE = timedelta(minutes=10)

_QUEUE = """members JOIN items ON items.id = members.item
            WHERE members.criterion = :criterion AND position IS NOT NULL"""
_LABELS = """SELECT 1 FROM standing_labels AS labels
             WHERE labels.criterion = :criterion AND labels.subject = members.subject
               AND version IN (SELECT value FROM json_each(:versions))"""
_DONE = f"EXISTS ({_LABELS} AND labels.value IS NOT NULL AND blind IS NOT 0)"
_SKIPPED = f"EXISTS ({_LABELS} AND labels.value IS NULL)"
_SKIPPED_BY_REVIEWER = f"EXISTS ({_LABELS} AND labels.value IS NULL AND reviewer = :reviewer)"
_SEEN = """(EXISTS (SELECT 1 FROM reveals
                    WHERE criterion = :criterion AND subject = {subject} AND reviewer = :reviewer)
            OR EXISTS (SELECT 1 FROM standing_labels
                       WHERE criterion = :criterion AND subject = {subject} AND reviewer = :reviewer
                         AND blind = 0))"""


def _of(criterion: Criterion, **others: object) -> dict[str, Any]:
    versions = to_json([criterion.version, *criterion.same_as])
    return {"criterion": criterion.name, "versions": versions, **others}


def progress(db: Database, criterion: Criterion) -> list[QueueProgress]:
    sql = f"""SELECT :criterion AS criterion, language, count(*) AS size, sum(done) AS done,
                     sum(skipped AND NOT done) AS skipped
              FROM (SELECT items.language, {_DONE} AS done, {_SKIPPED} AS skipped FROM {_QUEUE})
              GROUP BY language ORDER BY language"""
    return [QueueProgress(**row) for row in db.query(sql, _of(criterion))]


def unsampled(db: Database, criterion: Criterion) -> int:
    """Judged items that could be queued, have no label, and are in no pool."""
    sql = f"""SELECT count(*) FROM (
                  SELECT DISTINCT subject FROM verdicts JOIN items ON items.id = verdicts.item
                  WHERE criterion = :criterion AND verdicts.batch IN committed AND has_text
                  EXCEPT SELECT subject FROM members WHERE criterion = :criterion
              ) AS members WHERE NOT {_DONE}"""
    return int(one(db, sql, _of(criterion)))


def open_items(db: Database, criterion: Criterion) -> list[str]:
    sql = f"SELECT item FROM {_QUEUE} AND NOT {_DONE} ORDER BY position"
    return [item for (item,) in db.execute(sql, _of(criterion))]


def is_queued(db: Database, criterion: str, subject: int) -> bool:
    sql = "SELECT position FROM members WHERE criterion = ? AND subject = ?"
    return one(db, sql, [criterion, subject]) is not None


def lease(
    db: Database,
    criterion: Criterion,
    reviewer: str,
    *,
    count: int,
    language: str | None,
    skipped: bool,
    passed_over: Collection[str],
) -> list[str]:
    """Hold this reviewer's next open items, in place of those held before. `skipped` asks for their skips."""
    now = datetime.now(UTC)
    db.execute("DELETE FROM leases WHERE expires_at < ?", [timestamp(now)])
    sql = f"""SELECT item, subject FROM {_QUEUE} AND NOT {_DONE}
                AND (:language IS NULL OR items.language = :language)
                AND item NOT IN (SELECT value FROM json_each(:passed_over))
                AND {_SKIPPED_BY_REVIEWER} = :skipped
                AND NOT {_SEEN.format(subject="members.subject")}
                AND subject NOT IN (SELECT subject FROM leases
                                    WHERE criterion = :criterion AND reviewer != :reviewer)
              ORDER BY position LIMIT :count"""
    wanted = {
        "language": language,
        "skipped": skipped,
        "passed_over": to_json(list(passed_over)),
        "count": count,
    }
    found = db.execute(sql, _of(criterion, reviewer=reviewer, **wanted)).fetchall()
    release(db, reviewer)
    held = {"criterion": criterion.name, "reviewer": reviewer, "expires_at": timestamp(now + _LEASE)}
    insert(db, "leases", [{**held, "subject": subject} for _, subject in found])
    return [item for item, _ in found]


def release(db: Database, reviewer: str) -> None:
    db.execute("DELETE FROM leases WHERE reviewer = ?", [reviewer])


def own_skips(db: Database, criterion: Criterion, reviewer: str, language: str | None) -> int:
    sql = f"""SELECT count(*) FROM {_QUEUE} AND (:language IS NULL OR items.language = :language)
                AND {_SKIPPED_BY_REVIEWER} AND NOT {_DONE}"""
    return int(one(db, sql, _of(criterion, reviewer=reviewer, language=language)))


def has_seen_verdict(db: Database, criterion: str, subject: int, reviewer: str) -> bool:
    parameters = {"criterion": criterion, "subject": subject, "reviewer": reviewer}
    return bool(one(db, f"SELECT {_SEEN.format(subject=':subject')}", parameters))


def record_reveal(db: Database, label: Label) -> None:
    row = {"criterion": label.criterion, "subject": label.subject, "reviewer": label.reviewer}
    insert(db, "reveals", [{**row, "created_at": timestamp()}])
