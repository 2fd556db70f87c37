"""Any Python function as a judge."""

import math
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from numbers import Real
from threading import Event

from calibration.core.criteria import FAIL, PASS, Criterion
from calibration.core.errors import quoted
from calibration.core.identity import Content, Turn
from calibration.core.names import key_of
from calibration.core.scale import Scale
from calibration.judges.rater import RateItem, Reply


@dataclass(frozen=True, slots=True)
class ItemToJudge:
    """What a function that judges is given. A field that the criterion does not show is empty.

    `history` has the turns before the question. With no question and no answer, it is itself what is to be rated.
    """

    question: str
    contexts: tuple[str, ...]
    answer: str
    answer_b: str | None
    reference: str
    language: str
    history: tuple[Turn, ...] = ()


JudgeFunction = Callable[[ItemToJudge], object]


class FunctionRater:
    """A judge that calls a function, which returns a verdict, or a verdict and its reason."""

    # Code can be fitted to the labels just as a prompt can.
    own_prompt = "function"

    def __init__(self, function: JudgeFunction, criterion: Criterion, scale: Scale) -> None:
        self._function, self._criterion, self._scale = function, criterion, scale
        self.settings: dict[str, object] = {}
        self.scale: Scale | None = None if criterion.kind == "preference" else scale

    def opened(self, stopping: Event) -> AbstractContextManager[RateItem]:
        return nullcontext(self._rate)

    def _rate(self, shown: Content, language: str) -> Reply:
        shows, started = self._criterion.shows, time.monotonic()
        item = ItemToJudge(
            shown.question,
            shown.contexts if "contexts" in shows else (),
            shown.answer if "answer" in shows else "",
            shown.answer_b if "answer" in shows else None,
            shown.reference if "reference" in shows else "",
            language,
            shown.history,
        )
        try:
            returned = self._function(item)
        # Whatever the user's code raises, the verdicts so far must stand.
        except Exception as error:
            return Reply.failed("raised", f"{type(error).__name__}: {error}".encode(errors="replace").decode())
        verdict, reason = returned if isinstance(returned, tuple) and len(returned) == 2 else (returned, None)
        told = None if reason is None else str(reason).encode(errors="replace").decode()
        return replace(self._reply(verdict), reason=told, seconds=time.monotonic() - started)

    def _reply(self, returned: object) -> Reply:
        # numpy's numbers and truth values give their Python ones.
        verdict = returned.item() if getattr(returned, "shape", None) == () and hasattr(returned, "item") else returned
        if verdict is None or (isinstance(verdict, float) and math.isnan(verdict)):
            return Reply.failed("empty", "the function returned no verdict")
        if isinstance(verdict, bool) and self.scale:
            return Reply(value=PASS if verdict else FAIL)
        if isinstance(verdict, Real) and self.scale and self.scale.holds(float(verdict)):
            return Reply(score=float(verdict))
        if isinstance(verdict, str) and self._criterion.has_value(key_of(verdict)):
            return Reply(value=key_of(verdict))
        allowed = f"True, False, a number in {self._scale} or " * bool(self.scale) + ", ".join(self._criterion.values)
        return Reply.failed("unreadable", f"the function returned {quoted(verdict)}, and may return {allowed}")
