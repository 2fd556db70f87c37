"""The real app, started by the real command, in real Chromium."""

import os
import re
import shutil
import subprocess
import sys
import urllib.request

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=20_000)


class App:
    def __init__(self, folder):
        self.folder, self.port, self.process = folder, 0, None

    def start(self):
        command = shutil.which("miyar", path=os.path.dirname(sys.executable))  # noqa: PTH120
        arguments = [command, "serve", "--project", self.folder, "--port", str(self.port)]
        self.process = subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True)
        found = next(match for line in self.process.stdout if (match := re.search(r"http://127.0.0.1:(\d+)/", line)))
        self.url, self.port = found[0], int(found[1])
        urllib.request.urlopen(self.url + "_stcore/health", timeout=30).close()
        return self

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.communicate()
            self.process = None


@pytest.fixture
def app(project):
    """Not yet started, so that a test can fill the project first."""
    app = App(project.folder)
    yield app
    app.kill()


@pytest.fixture(scope="session")
def browser():
    names = (os.environ.get("MIYAR_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("MIYAR_REQUIRE_BROWSER") else pytest.skip
        give_up("install Chromium, or name its program in MIYAR_CHROMIUM")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """Fails its test if the page throws, or tries to reach anything but the app."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("request", lambda sent: sent.url.startswith(("http://127.0.0.1:", "blob:", "data:")) or faults.append(sent))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    yield page
    context.close()
    assert faults == []
