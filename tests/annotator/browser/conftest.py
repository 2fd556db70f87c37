"""The real app in real Chromium."""

import os

import pytest
from playwright.sync_api import expect, sync_playwright

from calibration import Project
from tests.annotator.browser.card import wait_until_saved
from tests.annotator.browser.servers import App, installed

OWN_ADDRESSES = ("http://127.0.0.1:", "https://127.0.0.1:", "blob:", "data:")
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
    names = (os.environ.get("MIYAR_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    path = installed(names, "install Chromium, or name its program in MIYAR_CHROMIUM")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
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


@pytest.fixture
def new_page(browser):
    """Opens one person's browser. It fails the test if its page throws, or tries to reach anything but the app."""
    contexts, faults = [], []

    def open_browser(**options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: sent.url.startswith(OWN_ADDRESSES) or faults.append(sent))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        return page

    yield open_browser
    for context in contexts:
        context.close()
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
