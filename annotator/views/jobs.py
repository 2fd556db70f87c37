"""Long work in a thread of its own, since Streamlit stops a page's script at any click."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from typing import Generic, TypeVar

import streamlit as st

from calibration.core.progress import OnProgress

Outcome = TypeVar("Outcome")
_REDRAW_SECONDS = 0.2


class Job(Generic[Outcome]):
    def __init__(self, work: Callable[[OnProgress], Outcome]) -> None:
        self.future: Future[Outcome] = Future()
        self._work = work
        self._started = threading.Lock()
        self._is_abandoned = False
        self._progress = ("Working", 0.0)

    def start(self) -> "Job[Outcome]":
        """Only the first call counts. After a double click, two runs of the script may both get here."""
        if self._started.acquire(blocking=False):
            threading.Thread(target=self._run, daemon=True).start()
        return self

    def abandon(self) -> None:
        """The work stops when it next reports its progress."""
        self._is_abandoned = True

    def show_until_done(self) -> None:
        bar, words = st.progress(0.0), st.empty()
        while not self.future.done():
            step, share = self._progress
            step = "Stopping" if self._is_abandoned else step
            bar.progress(min(share, 1.0))
            # A step may name a file, and the bar's own text is read as Markdown.
            words.text(f"{step}…")
            wait([self.future], _REDRAW_SECONDS)

    def _run(self) -> None:
        try:
            self.future.set_result(self._work(self._report))
        except Exception as error:
            self.future.set_exception(error)
        finally:
            # It may hold large files.
            del self._work

    def _report(self, step: str, share: float) -> None:
        if self._is_abandoned:
            raise CancelledError
        self._progress = (step, share)
