"""Who has seen which verdict. Their later labels on it are not blind."""

from collections.abc import Iterable
from itertools import groupby

from calibration.core.clock import timestamp
from calibration.store.database import Database
from calibration.store.rows import insert, one

# A condition on :criterion, :reviewer and a subject. A label that is not blind gives its reviewer away too.
SEEN = """(EXISTS (SELECT 1 FROM reveals
                   WHERE criterion = :criterion AND subject = {subject} AND reviewer = :reviewer)
           OR EXISTS (SELECT 1 FROM standing_labels
                      WHERE criterion = :criterion AND subject = {subject} AND reviewer = :reviewer AND blind = 0))"""


def has_seen_verdict(db: Database, criterion: str, subject: int, reviewer: str) -> bool:
    parameters = {"criterion": criterion, "subject": subject, "reviewer": reviewer}
    return bool(one(db, f"SELECT {SEEN.format(subject=':subject')}", parameters))


def record(db: Database, criterion: str, subjects: Iterable[int], reviewer: str) -> None:
    shown = {"criterion": criterion, "reviewer": reviewer, "created_at": timestamp()}
    insert(db, "reveals", [{**shown, "subject": subject} for subject in subjects])


def shown_to(db: Database, criterion: str) -> dict[int, tuple[str, ...]]:
    """The people who have been shown each subject's verdict."""
    sql = "SELECT subject, reviewer FROM reveals WHERE criterion = ? ORDER BY subject, reviewer"
    by_subject = groupby(db.execute(sql, [criterion]), key=lambda row: row[0])
    return {subject: tuple(reviewer for _, reviewer in rows) for subject, rows in by_subject}


def verdicts_seen_at(db: Database, criterion: str) -> dict[tuple[int, str], str]:
    """When each reviewer is first known to have seen each subject's verdict."""
    sql = """SELECT subject, reviewer, min(created_at) FROM (
                 SELECT subject, reviewer, created_at FROM reveals WHERE criterion = :criterion
                 UNION ALL
                 SELECT subject, reviewer, created_at FROM standing_labels WHERE criterion = :criterion AND blind = 0
             ) GROUP BY subject, reviewer"""
    return {(subject, reviewer): moment for subject, reviewer, moment in db.execute(sql, {"criterion": criterion})}
