"""Keeps what was worked out from a million verdicts, for as long as its inputs stay the same."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

Made = TypeVar("Made")


class Memo:
    """One result under each name. Other inputs replace it, so a memo does not grow as they change."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, tuple[tuple[object, ...], Any]] = {}

    def get(self, name: Hashable, make: Callable[[], Made], *inputs: object) -> Made:
        """`inputs` must be all that `make` reads, apart from what the memo's owner keeps fixed."""
        kept = self._kept.get(name)
        if kept is None or kept[0] != inputs:
            # The old result goes first, so that two large ones are never in memory together.
            del kept
            self._kept.pop(name, None)
            kept = self._kept[name] = inputs, make()
        return cast(Made, kept[1])


class Same:
    """An input that counts as unchanged only while it is the very same object, such as a frame."""

    def __init__(self, held: object) -> None:
        self._held = held

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Same) and other._held is self._held

    def __hash__(self) -> int:
        return id(self._held)
