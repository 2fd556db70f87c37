"""Keeps what takes seconds to work out from click to click, and only until the project changes."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, TypeVar, cast

from calibration import Project
from calibration.certification.decisions.history import decision_stages, revision

Made = TypeVar("Made")
_MOST_KEPT = 64


def kept(project: Project, key: Hashable, make: Callable[[], Made]) -> Made:
    # Trust expires, and audits fall due, while nothing is written.
    known = _known(project, revision(project.workspace), decision_stages(project.workspace))
    if (found := known.get(key)) is None:
        if len(known) >= _MOST_KEPT:
            known.clear()
        found = known[key] = make()
    return cast(Made, found)


@lru_cache(maxsize=1)
def _known(*_state: Hashable) -> dict[Hashable, Any]:
    return {}
