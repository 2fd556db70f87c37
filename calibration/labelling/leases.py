"""Who is working on what. A lease lapses unless it is taken again."""

from collections.abc import Iterable
from datetime import timedelta

from calibration.core.clock import now, timestamp
from calibration.store.database import Database
from calibration.store.rows import insert

_LIFE = timedelta(minutes=10)


def release(db: Database, reviewer: str) -> None:
    """Let go of this reviewer's items, and of all whose leases have lapsed."""
    db.execute("DELETE FROM leases WHERE reviewer = ? OR expires_at < ?", [reviewer, timestamp()])


def hold(db: Database, criterion: str, content_keys: Iterable[int], reviewer: str) -> None:
    held = {"criterion": criterion, "reviewer": reviewer, "expires_at": timestamp(now() + _LIFE)}
    insert(db, "leases", [{**held, "content_key": content_key} for content_key in content_keys])
