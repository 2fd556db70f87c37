"""Signals that ask a run to stop."""

import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from types import FrameType

_Handler = Callable[[int, FrameType | None], object]


def terminating_as_ctrl_c() -> AbstractContextManager[None]:
    """For a program's own command: CI and containers stop a process with SIGTERM."""
    return _replacing(signal.SIG_DFL, signal.default_int_handler, [signal.SIGTERM])


def on_ctrl_c(call: Callable[[], None]) -> AbstractContextManager[None]:
    """Have Ctrl-C run `call`. A KeyboardInterrupt could fall between a reply and its storing."""
    return _replacing(signal.default_int_handler, lambda *_: call(), [signal.SIGINT, signal.SIGTERM])


@contextmanager
def _replacing(usual: _Handler | signal.Handlers, ours: _Handler, numbers: Sequence[int]) -> Iterator[None]:
    """A handler that the caller has set is left alone."""
    is_allowed = threading.current_thread() is threading.main_thread()
    replaced = [number for number in numbers if is_allowed and signal.getsignal(number) is usual]
    try:
        for number in replaced:
            signal.signal(number, ours)
        yield
    finally:
        for number in replaced:
            signal.signal(number, usual)
