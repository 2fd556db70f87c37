"""The current time, and moments as text that sorts in time order."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta

_BEHIND: ContextVar[timedelta] = ContextVar("behind", default=timedelta())

_NEVER = "9999"


def now() -> datetime:
    return datetime.now(UTC) - _BEHIND.get()


@contextmanager
def days_ago(days: int) -> Iterator[None]:
    """Lets the demo have a past."""
    token = _BEHIND.set(timedelta(days=days))
    try:
        yield
    finally:
        _BEHIND.reset(token)


def timestamp(moment: datetime | None = None) -> str:
    """A moment, by default now, as text that sorts by time."""
    return (moment or now()).astimezone(UTC).isoformat(timespec="microseconds")


def shifted(moment: str, by: timedelta) -> str:
    return timestamp(datetime.fromisoformat(moment) + by)


class Clock:
    """One moment, which remembers the next at which any answer that it gave would change."""

    def __init__(self) -> None:
        self.now, self.next_change = timestamp(), _NEVER

    def has_passed(self, moment: str) -> bool:
        if moment > self.now:
            self.next_change = min(self.next_change, moment)
        return moment <= self.now
