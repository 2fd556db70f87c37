"""The real app in real Chromium."""

import os

import pytest
from playwright.sync_api import expect, sync_playwright

from calibration import Project
from tests.annotator.browser.card import wait_until_saved
from tests.annotator.browser.servers import App, installed
from tests.annotator.browser.tabs import Tab

OWN_ADDRESSES = ("http://127.0.0.1:", "https://127.0.0.1:", "blob:", "data:")
# A page lives for seconds, which is too short for optimised code to pay for its compiling.
CHROMIUM_FLAGS = ["--disable-gpu", "--js-flags=--no-opt --no-maglev --no-flush-bytecode --min-semi-space-size=64"]
expect.set_options(timeout=20_000)


@pytest.fixture
def app(project):
    """Not yet started, so that a test can fill the project first."""
    app = App(project.folder)
    yield app
    app.kill()


# Playwright keeps an event loop running in this thread, and later tests start their own.
@pytest.fixture(scope="package")
def browser():
    # The headless shell is Chromium without its own windows, which take as long to open as a page of the app.
    names = (
        os.environ.get("MIYAR_CHROMIUM", "chromium-headless-shell"),
        "chromium",
        "chromium-browser",
        "google-chrome",
    )
    path = installed(names, "install Chromium, or name its program in MIYAR_CHROMIUM")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)
        yield browser
        browser.close()


@pytest.fixture(scope="package")
def shared_app(tmp_path_factory):
    """One server for many tests, each of which keeps to criteria and reviewers of its own."""
    app = App(Project.init(tmp_path_factory.mktemp("shared") / "project").folder)
    yield app.start()
    app.kill()


@pytest.fixture
def shared_project(shared_app):
    return Project(shared_app.folder)


@pytest.fixture(scope="package")
def idle_tabs():
    return []


@pytest.fixture
def new_page(browser, idle_tabs):
    """Opens one person's browser. It fails the test if its page throws, or tries to reach anything but the app.

    With no options, it may have the app's static files from an earlier visit.
    """
    tabs, faults = [], []

    def open_browser(**options):
        tabs.append(idle_tabs.pop() if idle_tabs and not options else Tab(browser, **options))
        page = tabs[-1].page
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: sent.url.startswith(OWN_ADDRESSES) or faults.append(sent))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        return page

    yield open_browser
    idle_tabs.extend(tab for tab in reversed(tabs) if tab.reset())
    assert faults == []


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def stored(project, exported):
    """Gives the project's labels, once the pages have nothing left to send."""

    def labels(*pages):
        for page in pages:
            wait_until_saved(page)
        return [row for row in exported(project) if "reviewer" in row]

    return labels
