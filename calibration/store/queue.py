"""The review queue: what is open, who holds it, and who has seen a verdict."""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlite_utils import Database

from calibration.model.criteria import Criterion
from calibration.model.records import Label, timestamp
from calibration.model.results import QueueProgress
from calibration.store.rows import column, insert, one, to_json

_LEASE = timedelta(minutes=10)

_QUEUE = """members JOIN items ON items.id = members.item
            WHERE members.criterion = :criterion AND position IS NOT NULL"""
_LABELS = """SELECT 1 FROM standing_labels AS labels
             WHERE labels.criterion = :criterion AND labels.subject = members.subject
               AND version IN (SELECT value FROM json_each(:versions))"""
_DONE = f"EXISTS ({_LABELS} AND labels.value IS NOT NULL AND blind IS NOT 0)"
_REVIEWERS = (
    f"({_LABELS.replace('SELECT 1', 'SELECT count(DISTINCT reviewer)')} AND value IS NOT NULL AND blind IS NOT 0)"
)
_DONE_BY_REVIEWER = f"EXISTS ({_LABELS} AND labels.value IS NOT NULL AND reviewer = :reviewer)"
_SKIPPED = f"EXISTS ({_LABELS} AND labels.value IS NULL)"
_SKIPPED_BY_REVIEWER = f"EXISTS ({_LABELS} AND labels.value IS NULL AND reviewer = :reviewer)"
# Someone who has labelled an item may hold it a moment longer, and must not count twice.
_HELD_BY_OTHERS = f"""(SELECT count(*) FROM leases
                       WHERE criterion = :criterion AND subject = members.subject AND reviewer != :reviewer
                         AND NOT EXISTS ({_LABELS} AND labels.reviewer = leases.reviewer AND value IS NOT NULL))"""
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
                     sum(skipped AND NOT done) AS skipped, sum(second_wanted) AS second_wanted
              FROM (SELECT items.language, {_DONE} AS done, {_SKIPPED} AS skipped,
                           reviewers > 1 AND {_REVIEWERS} = 1 AS second_wanted FROM {_QUEUE})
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


def open_items(db: Database, criterion: Criterion, reviewer: str | None) -> list[str]:
    """The items with no label and, for a named reviewer, those that want theirs as a second."""
    sql = f"""SELECT item FROM {_QUEUE} AND {_REVIEWERS} < iif(:reviewer IS NULL, 1, reviewers)
                AND NOT {_DONE_BY_REVIEWER} AND NOT {_SEEN.format(subject="members.subject")} ORDER BY position"""
    return [item for (item,) in db.execute(sql, _of(criterion, reviewer=reviewer))]


def held_subjects(db: Database, criterion: str) -> set[int]:
    """What someone is working on now."""
    sql = "SELECT subject FROM leases WHERE criterion = ? AND expires_at >= ?"
    return set(column(db, sql, [criterion, timestamp()]))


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
) -> dict[str, bool]:
    """Hold this reviewer's next items in place of those held before, each with whether it has a label already.

    `skipped` asks for the reviewer's own skips.
    """
    now = datetime.now(UTC)
    db.execute("DELETE FROM leases WHERE expires_at < ?", [timestamp(now)])
    sql = f"""SELECT item, subject, {_DONE} FROM {_QUEUE} AND NOT {_DONE_BY_REVIEWER}
                AND (:language IS NULL OR items.language = :language)
                AND item NOT IN (SELECT value FROM json_each(:passed_over))
                AND {_SKIPPED_BY_REVIEWER} = :skipped
                AND NOT {_SEEN.format(subject="members.subject")}
                AND {_REVIEWERS} + {_HELD_BY_OTHERS} < reviewers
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
    insert(db, "leases", [{**held, "subject": subject} for _, subject, _ in found])
    return {item: bool(is_labelled) for item, _, is_labelled in found}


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


def verdicts_seen_at(db: Database, criterion: str) -> dict[tuple[int, str], str]:
    """When each reviewer is first known to have seen each subject's verdict."""
    sql = """SELECT subject, reviewer, min(created_at) FROM (
                 SELECT subject, reviewer, created_at FROM reveals WHERE criterion = :criterion
                 UNION ALL
                 SELECT subject, reviewer, created_at FROM standing_labels WHERE criterion = :criterion AND blind = 0
             ) GROUP BY subject, reviewer"""
    return {(subject, reviewer): moment for subject, reviewer, moment in db.execute(sql, {"criterion": criterion})}
