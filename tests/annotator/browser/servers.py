"""Starts the real app. Most tests fork it from a process that has done its imports, which saves seconds each time."""

import http.client
import multiprocessing
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

from calibration import MiyarError
from calibration.core.addresses import LOOPBACK, app_command, app_url
from tests.annotator.browser.forking import run_module

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.annotator.browser.warm_server"])


def installed(names, advice):
    """The first of these programs that is there. In CI, a test that finds none fails instead of skipping."""
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("MIYAR_REQUIRE_BROWSER") else pytest.skip)(advice)
    return path


class App:
    # A browser caches by address, so a server takes the port of the one before it where it can.
    _last_port = 0

    def __init__(self, folder):
        self.folder, self.port, self._stop = folder, 0, None

    def start(self, *, sign_in=False):
        try:
            command = app_command(self.folder, LOOPBACK, self.port or App._last_port, sign_in=sign_in)
        except MiyarError:
            command = app_command(self.folder, LOOPBACK, self.port, sign_in=sign_in)
        App._last_port = int(command[-2])
        process = _FORKS.Process(target=run_module, args=command[command.index("-m") + 1 :])
        process.start()
        self._stop = (process.kill, process.join)
        return self._answering(App._last_port)

    def start_by_command(self, *flags, program=None):
        program = program or shutil.which("miyar", path=Path(sys.executable).parent)
        arguments = [program, "serve", "--project", self.folder, "--port", str(self.port), *flags]
        process = subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True)
        self._stop = (process.kill, process.communicate)
        found = next(match for line in process.stdout if (match := re.search(r"http://127.0.0.1:(\d+)/", line)))
        return self._answering(int(found[1]))

    def kill(self):
        for step in self._stop or ():
            step()
        self._stop = None

    def _answering(self, port):
        self.url, self.port = app_url(LOOPBACK, port), port
        for _ in range(3000):
            with suppress(ConnectionError), closing(http.client.HTTPConnection(LOOPBACK, port, timeout=30)) as asking:
                asking.request("GET", "/_stcore/health")
                if asking.getresponse().status == 200:
                    return self
            time.sleep(0.02)
        raise TimeoutError("The app did not start.")
