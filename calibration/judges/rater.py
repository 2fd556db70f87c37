"""What every kind of judge offers to a run, and what one call gives back."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from threading import Event
from typing import Literal, Protocol, Self

from calibration.core.identity import Content
from calibration.core.scale import Scale

CallFailure = Literal[
    "truncated", "refused", "filtered", "empty", "unreadable", "too_long", "rejected", "deadline", "transport", "raised"
]


def cause_of(error: str) -> str:
    return error.partition(":")[0]


@dataclass(frozen=True, slots=True)
class Reply:
    """What one call gave. A pair's `value` is in the order shown. `error` is a cause, a colon and the details."""

    value: str | None = None
    score: float | None = None
    reason: str | None = None
    claims: tuple[str, ...] = ()
    error: str | None = None
    raw: str | None = None
    # The name that the endpoint gave for its model.
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    seconds: float | None = None

    @classmethod
    def failed(cls, cause: CallFailure, details: str) -> Self:
        return cls(error=f"{cause}: {details}")


class RateItem(Protocol):
    """Rates one item."""

    def __call__(self, shown: Content, language: str) -> Reply:
        """One call, from any thread. It raises `MiyarError` only where no other call could succeed either."""


class Rater(Protocol):
    """A kind of judge that miyar can run."""

    # All that changes a verdict, beside the model's name.
    settings: dict[str, object]
    # What the user wrote of its prompt. It is empty for a built-in one.
    own_prompt: str
    # That of its numbers, if it gives any.
    scale: Scale | None

    def opened(self, stopping: Event) -> AbstractContextManager[RateItem]:
        """Open the judge for calls. Once `stopping` is set, no call waits to be tried again."""
