"""Times the app's pages in Chromium, on the project that it is given. It prints a table, with tabs."""

import sys
import time
from statistics import median

from playwright.sync_api import Page

from benchmarks.browser import chromium, served
from benchmarks.speed.projects import REVIEWER
from calibration import Project
from calibration.certification.decisions.history import revision

# What each page shows last.
PAGES = {
    "Review": ".item .question",
    "Home": ".jobs",
    "Disputes": "text=No dispute is waiting",
    "Progress": "table",
    "Decision": ".reasons",
    "Compare runs": "h1, [data-testid=stAlert]",
    "What to mend": ".notes",
    "Bias": ".reasons",
    "Import a file": ".past",
}
_MENUS = {
    **dict.fromkeys(("Review", "Disputes", "Progress"), "Label"),
    **dict.fromkeys(("Decision", "Bias"), "Decide"),
    **dict.fromkeys(("Compare runs", "What to mend"), "Watch"),
    "Import a file": "Import",
}


def seconds_to_open(page: Page, name: str) -> float:
    """From a click in the bar, coming from another page."""
    _open(page, "Disputes" if name == "Review" else "Review")
    start = time.perf_counter()
    _open(page, name)
    return time.perf_counter() - start


def _open(page: Page, name: str) -> None:
    if name in _MENUS:
        page.get_by_test_id("stTopNavSection").filter(has_text=_MENUS[name], visible=True).click()
    page.get_by_role("menuitem" if name in _MENUS else "link", name=name).click()
    page.locator(PAGES[name]).first.wait_for(state="attached")
    page.wait_for_selector("[data-testid=stApp][data-test-script-state=notRunning]")


def seconds_after_a_label(page: Page, project: Project, name: str) -> float:
    before = revision(project.workspace)
    _open(page, "Review")
    page.keyboard.press("1")
    page.keyboard.press("Enter")
    while revision(project.workspace) == before:
        page.wait_for_timeout(100)
    return seconds_to_open(page, name)


def main(folder: str) -> None:
    project = Project(folder)
    project.sample(more=100)
    with chromium() as browser, served(project.serve) as app:
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.set_default_timeout(60_000)
        # Anyone else would first be given items for a second opinion, which changes no figure of a judge.
        page.goto(app.url + f"?reviewer={REVIEWER}")
        print("Page", "First time", "Warm", "After a new label", sep="\t")
        for name in PAGES:
            first, warm = seconds_to_open(page, name), median(seconds_to_open(page, name) for _ in range(3))
            later = median(seconds_after_a_label(page, project, name) for _ in range(5))
            print(name, *(f"{each:.1f} s" for each in (first, warm, later)), sep="\t")


if __name__ == "__main__":
    main(sys.argv[1])
