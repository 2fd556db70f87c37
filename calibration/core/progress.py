"""How a long job reports its progress."""

from collections.abc import Callable

# Called with what a long job is doing, and the share of that step that is done.
OnProgress = Callable[[str, float], None]


def unwatched(step: str, share: float) -> None:
    """The `OnProgress` of a job that nobody watches."""
