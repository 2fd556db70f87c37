"""Who has seen which verdict. Their later labels on it are not blind."""

from collections.abc import Iterable
from itertools import groupby

from calibration.core.clock import timestamp
from calibration.store.database import Database
from calibration.store.rows import insert, one

# A condition on :criterion, :reviewer and a content key. A label that is not blind gives its reviewer away too.
SEEN = """(EXISTS (SELECT 1 FROM reveals
                   WHERE criterion = :criterion AND content_key = {content_key} AND reviewer = :reviewer)
           OR EXISTS (SELECT 1 FROM active_labels
                      WHERE criterion = :criterion AND content_key = {content_key}
                        AND reviewer = :reviewer AND blind = 0))"""


def has_seen_verdict(db: Database, criterion: str, content_key: int, reviewer: str) -> bool:
    parameters = {"criterion": criterion, "content_key": content_key, "reviewer": reviewer}
    return bool(one(db, f"SELECT {SEEN.format(content_key=':content_key')}", parameters))


def record(db: Database, criterion: str, content_keys: Iterable[int], reviewer: str) -> None:
    shown = {"criterion": criterion, "reviewer": reviewer, "created_at": timestamp()}
    insert(db, "reveals", [{**shown, "content_key": content_key} for content_key in content_keys])


def shown_to(db: Database, criterion: str) -> dict[int, tuple[str, ...]]:
    """The people who have been shown each content key's verdict."""
    sql = "SELECT content_key, reviewer FROM reveals WHERE criterion = ? ORDER BY content_key, reviewer"
    by_content = groupby(db.execute(sql, [criterion]), key=lambda row: row[0])
    return {content_key: tuple(reviewer for _, reviewer in rows) for content_key, rows in by_content}


def verdicts_seen_at(db: Database, criterion: str) -> dict[tuple[int, str], str]:
    """When each reviewer is first known to have seen each content key's verdict."""
    sql = """SELECT content_key, reviewer, min(created_at) FROM (
                 SELECT content_key, reviewer, created_at FROM reveals WHERE criterion = :criterion
                 UNION ALL
                 SELECT content_key, reviewer, created_at FROM active_labels WHERE criterion = :criterion AND blind = 0
             ) GROUP BY content_key, reviewer"""
    return {
        (content_key, reviewer): moment for content_key, reviewer, moment in db.execute(sql, {"criterion": criterion})
    }
