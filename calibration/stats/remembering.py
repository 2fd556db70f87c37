"""Keeps the last results of seeded functions on arrays. After a new label, most cells of a report are as they were."""

import pickle
from collections.abc import Callable
from copy import deepcopy
from functools import lru_cache, wraps
from typing import ParamSpec, TypeVar

Given = ParamSpec("Given")
Made = TypeVar("Made")


def remembered(most: int) -> Callable[[Callable[Given, Made]], Callable[Given, Made]]:
    """Arrays cannot be hashed, so the arguments' pickle is the key. It never leaves this process."""

    def decorate(function: Callable[Given, Made]) -> Callable[Given, Made]:
        @lru_cache(most)
        def by_key(key: bytes) -> Made:
            arguments, options = pickle.loads(key)
            return function(*arguments, **options)

        @wraps(function)
        def called(*arguments: Given.args, **options: Given.kwargs) -> Made:
            return deepcopy(by_key(pickle.dumps((arguments, options))))

        return called

    return decorate
