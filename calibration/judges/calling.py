"""Makes a plan's calls, a few at a time, until they are done or the run must stop."""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from threading import Event

from calibration.core.errors import MiyarError
from calibration.core.identity import Content
from calibration.core.progress import OnProgress, unwatched
from calibration.core.records import is_retried
from calibration.judges.declared import RunnableJudge
from calibration.judges.interrupts import on_ctrl_c
from calibration.judges.planning import Call, JudgeRequest
from calibration.judges.rater import RateItem, Reply, cause_of
from calibration.judges.recorder import CallRecorder
from calibration.store import items
from calibration.store.workspace import Workspace

# After this many failures in a row the endpoint is taken to be down. Before it has answered at all, fewer show that.
_FAILURES_IN_A_ROW, _FAILURES_AT_THE_START = 8, 3
# Wrong settings, such as too low a limit of tokens, can fail every item at full price.
_UNSCORED_IN_A_ROW = 20


class Caller:
    """Makes calls in a pool of threads, and hands each reply to the recorder."""

    def __init__(
        self,
        workspace: Workspace,
        runnable: RunnableJudge,
        request: JudgeRequest,
        ledger: CallRecorder,
        on_progress: OnProgress,
    ) -> None:
        self._workspace, self._runnable, self._ledger, self._on_progress = workspace, runnable, ledger, on_progress
        self._budget = request.budget
        self._concurrency = 1 if runnable.table.kind == "nli" else request.concurrency
        self._waiting: deque[Call] = deque()
        self._open: dict[Future[Reply], Call] = {}
        self._stopping = Event()
        self._fault: BaseException | None = None
        self._failures = 0
        self._unscored: set[int] = set()

    def make(self, calls: Sequence[Call]) -> bool:
        """Whether all were made. Only the budget stops a run without an error."""
        self._waiting.extend(calls)
        pool = ThreadPoolExecutor(self._concurrency)
        try:
            with self._runnable.rater.opened(self._stopping) as rate, on_ctrl_c(self._interrupt):
                self._until_done(pool, rate, len(calls))
        finally:
            self._stopping.set()
            pool.shutdown(wait=False)
        if self._fault:
            raise self._fault
        return not self._waiting

    def _until_done(self, pool: ThreadPoolExecutor, rate: RateItem, total: int) -> None:
        """Calls that are under way are paid for, so a stop waits for them. A second Ctrl-C does not."""
        while True:
            try:
                while self._may_start():
                    call = self._waiting.popleft()
                    self._open[pool.submit(rate, self._shown(call), call.target.language)] = call
                self._show_progress(total)
                if not self._open:
                    return
                # On Windows, a wait with no end cannot be interrupted.
                for future in wait(self._open, timeout=0.2, return_when=FIRST_COMPLETED).done:
                    self._take(self._open.pop(future), future.result())
            except KeyboardInterrupt:
                self._interrupt()
            except Exception as error:
                self._stop(error)

    def _show_progress(self, total: int) -> None:
        step = (
            "Stopping once the calls under way have ended"
            if self._fault
            else f"Call {self._ledger.calls:,} of {total:,}"
        )
        try:
            self._on_progress(step, self._ledger.calls / total)
        except Exception as error:
            self._on_progress = unwatched
            self._stop(error)

    def _may_start(self) -> bool:
        # One call goes alone until the judge has answered, so that a wrong key costs one.
        room = self._concurrency if self._ledger.settled else 1
        if self._budget is not None:
            # The first calls may be the cheap ones, so no more are open than have shown their price.
            room = min(room, self._ledger.priced or 1)
        if self._fault or not self._waiting or len(self._open) >= room:
            return False
        return self._budget is None or self._ledger.can_afford(len(self._open) + 1, self._budget)

    def _shown(self, call: Call) -> Content:
        with self._workspace.store.reading() as db:
            content = items.items(db, [call.target.item])[call.target.item].content or Content()
        if not call.other_order:
            return content
        return content.with_passages_reversed() if content.answer_b is None else content.with_answers_swapped()

    def _take(self, call: Call, reply: Reply) -> None:
        self._ledger.add(call, reply)
        # That an item fails again says little about the endpoint.
        self._failures = self._failures + (call.replaces is None) if is_retried(reply.error) else 0
        if reply.error is None:
            self._unscored.clear()
        elif not is_retried(reply.error):
            self._unscored.add(call.target.content_key)
        if not self._waiting:
            return
        if self._failures >= (_FAILURES_IN_A_ROW if self._ledger.settled else _FAILURES_AT_THE_START):
            is_function = cause_of(reply.error or "") == "raised"
            step = "Mend the function." if is_function else "Check the endpoint, or raise the judge's timeout."
            raise MiyarError(f"{self._failures} calls in a row failed. {step} The last error: “{reply.error}”.")
        if len(self._unscored) >= _UNSCORED_IN_A_ROW:
            raise MiyarError(
                f"{len(self._unscored)} items in a row got no verdict. Check the judge's parameters, prompt and "
                f"output. The last error: “{reply.error}”."
            )

    def _interrupt(self) -> None:
        if self._fault:
            raise KeyboardInterrupt
        self._stop(KeyboardInterrupt())

    def _stop(self, fault: BaseException) -> None:
        self._fault = self._fault or fault
        self._stopping.set()
