"""Drives the card as a reviewer does."""

from playwright.sync_api import expect

MENUS = {
    "Import": ("Import a file", "Criteria and rubrics", "Export and back up"),
    "Label": ("Review", "Disputes", "Progress", "Team"),
    "Decide": ("Decision", "Bias", "Policy and gate"),
    "Improve": ("Ways to a usable judge", "Judges"),
    "Watch": ("Trends", "Compare runs", "What to mend"),
}


def open_card(page, app, reviewer="r1", path=""):
    page.goto(f"{app.url}{path}?reviewer={reviewer}")
    expect(page.locator(".item .question")).to_be_visible()


def item_id(page):
    return page.locator(".item").get_attribute("data-item")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def label_item(page, *keys):
    """Press the keys and Enter on the item in hand, and give its id."""
    expect(page.locator(".item .question")).to_be_visible()
    labelled = item_id(page)
    press(page, *keys, "Enter")
    expect(page.locator(".item")).not_to_have_attribute("data-item", labelled)
    return labelled


def wait_until_saved(page):
    expect(page.get_by_role("status").filter(has_text="All saved")).to_be_visible()


def go_to(page, title):
    """Open a page through the navigation, whose menus are the jobs."""
    job = next(job for job, titles in MENUS.items() if title in titles)
    page.get_by_test_id("stHeader").get_by_test_id("stTopNavSection").filter(has_text=job, visible=True).click()
    page.get_by_test_id("stTopNavPopover").get_by_role("menuitem", name=title).click()


def open_criterion(page, app, criterion, reviewer="r1", path=""):
    """On a server that other tests share."""
    page.goto(f"{app.url}{path}?reviewer={reviewer}")
    expect(page.locator(".card")).to_be_visible()
    if (picker := page.get_by_label("Criterion", exact=True)).count():
        picker.select_option(criterion)
    expect(page.locator(".item .field").first).to_be_visible()


def pass_the_moment_to_undo(page):
    """The page's clock has to be installed before it opens."""
    wait_until_saved(page)
    page.clock.fast_forward(3100)
