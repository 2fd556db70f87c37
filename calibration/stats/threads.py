"""Uses a second core for work that is mostly numpy's, which lets go of Python's lock."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_Job = TypeVar("_Job")
_Done = TypeVar("_Done")
_CORES = 2


def side_by_side(work: Callable[[_Job], _Done], jobs: Sequence[_Job]) -> list[_Done]:
    if len(jobs) < _CORES:
        return list(map(work, jobs))
    with ThreadPoolExecutor(_CORES) as threads:
        return list(threads.map(work, jobs))
