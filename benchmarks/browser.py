"""Servers on loopback, and Chromium to visit them."""

import os
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from playwright.sync_api import Browser, sync_playwright

Start = Callable[..., "subprocess.Popen[bytes]"]


class Server(NamedTuple):
    url: str
    pid: int


@contextmanager
def served(start: Start) -> Iterator[Server]:
    """`start` takes a `port`, and gives the process that listens on it."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with start(port=port) as process:
        try:
            _wait_for(port)
            yield Server(f"http://127.0.0.1:{port}/", process.pid)
        finally:
            process.terminate()


def _wait_for(port: int) -> None:
    for _ in range(600):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    raise TimeoutError("The server did not start.")


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which(os.environ.get("MIYAR_CHROMIUM", "chromium")))
