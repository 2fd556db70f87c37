"""What a run needs of any judge."""

from contextlib import AbstractContextManager
from threading import Event
from typing import Protocol

from calibration.model.calls import Reply
from calibration.model.identity import Content
from calibration.model.scale import Scale


class Rate(Protocol):
    def __call__(self, shown: Content, language: str) -> Reply:
        """One call, from any thread. It raises `MiyarError` only where no other call could succeed either."""


class Rater(Protocol):
    # All that changes a verdict, beside the model's name.
    settings: dict[str, object]
    # What the user wrote of its prompt. It is empty for a built-in one.
    own_prompt: str
    # That of its numbers, if it gives any.
    scale: Scale | None

    def opened(self, stopping: Event) -> AbstractContextManager[Rate]:
        """Once `stopping` is set, no call waits to be tried again."""
