"""The NLI model as a judge that a run can call."""

import time
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from threading import Event

from calibration.core.criteria import NO_CLAIMS
from calibration.core.identity import Content
from calibration.core.scale import UNIT, Scale
from calibration.judges.nli.checker import NliModel
from calibration.judges.rater import RateItem, Reply


class OfflineRater:
    """A judge that checks faithfulness with a local NLI model."""

    def __init__(self, model: str, folder: Path) -> None:
        local = folder / Path(model).expanduser()
        self._model = NliModel(str(local.resolve()) if local.is_dir() else model)
        self.settings: dict[str, object] = {"kind": "nli", **self._model.settings}
        self.own_prompt = ""
        self.scale: Scale | None = UNIT

    def opened(self, stopping: Event) -> AbstractContextManager[RateItem]:
        return nullcontext(self._rate)

    def _rate(self, shown: Content, language: str) -> Reply:
        started = time.monotonic()
        result = self._model.check(shown.rated_text, shown.contexts)
        return Reply(
            value=NO_CLAIMS if result.score is None else None,
            score=result.score,
            reason=result.reason,
            claims=result.unsupported,
            seconds=time.monotonic() - started,
        )
