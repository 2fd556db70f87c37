"""What `miyar judge` was asked to do."""

import math
from dataclasses import dataclass

from calibration.model.errors import MiyarError

_TRIAL_FOR_PROJECTION = 10
_WHOLE_NUMBERS = {"repeats": (1, 100), "trial": (0, 10**6), "daily": (1, 10**12), "concurrency": (1, 256)}


@dataclass(frozen=True)
class JudgeRequest:
    labelled: bool
    fraction: float | None
    seed: int | None
    run: str | None
    language: str | None
    swap: bool
    repeats: int
    trial: int | None
    daily: int | None
    budget: float | None
    concurrency: int
    untuned: bool = False

    def __post_init__(self) -> None:
        if self.fraction is not None and not 0 < self.fraction <= 1:
            raise MiyarError("--fraction must be above 0 and at most 1, as in --fraction 0.05.")
        if self.budget is not None and not 0 < self.budget < math.inf:
            raise MiyarError("--budget must be an amount above 0.")
        for name, (least, most) in _WHOLE_NUMBERS.items():
            given = getattr(self, name)
            if given is not None and not (isinstance(given, int) and least <= given <= most):
                raise MiyarError(f"--{name} must be a whole number from {least} to {most:,}.")

    @property
    def trial_size(self) -> int | None:
        """Whoever asks what a day would cost does not mean to pay for everything."""
        return _TRIAL_FOR_PROJECTION if self.trial is None and self.daily else self.trial
