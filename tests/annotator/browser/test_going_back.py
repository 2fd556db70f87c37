"""Corrections, skips, a second tab, the end of a queue, and practice."""

import pytest
from playwright.sync_api import expect

from calibration.labelling import reveals
from tests.annotator.browser.card import (
    item_id,
    label_item,
    open_criterion,
    pass_the_moment_to_undo,
    press,
    wait_until_saved,
)
from tests.helpers import label, verdict


@pytest.fixture
def queue(shared_project, jsonl, exported):
    """Queues a criterion's rows, and gives a function that reads its labels."""

    def queue_up(criterion, rows, **options):
        shared_project.import_(jsonl([row | {"criterion": criterion} for row in rows]), **options)
        shared_project.sample(1, criterion=criterion, overlap=0)
        return lambda: [row for row in exported(shared_project) if "reviewer" in row and row["criterion"] == criterion]

    return queue_up


def reopen(page, place):
    press(page, "KeyY")
    page.locator(".entry").nth(place).click()
    expect(page.locator(".banner")).to_contain_text("An item that you have labelled.")


def test_a_correction_touches_nothing_else_and_a_skip_keeps_its_remarks(queue, shared_project, shared_app, page):
    labels = queue("corrected", [verdict(n, 3, "en") for n in range(3)], scale="1..5")
    page.clock.install()
    open_criterion(page, shared_app, "corrected")
    first = label_item(page, "Digit5")
    press(page, "KeyM", "KeyN")
    page.keyboard.insert_text("GPT טעה בסעיף 2")
    expect(page.get_by_label("Note")).to_have_css("direction", "rtl")
    skipped = label_item(page, "Escape", "KeyK", "Digit1")

    reopen(page, 1)
    press(page, "Digit2", "KeyU")
    expect(page.locator(".banner")).to_contain_text("not saved yet")
    assert item_id(page) == first
    reopen(page, 1)
    expect(page.get_by_role("radio", name="5")).to_be_checked()
    page.get_by_role("button", name="Restore the change").click()
    expect(page.get_by_role("radio", name="2")).to_be_checked()
    press(page, "Escape")
    expect(page.locator(".banner")).to_have_count(0)

    third = label_item(page, "Digit1")
    reopen(page, 2)
    expect(page.get_by_role("button", name="Restore the change")).to_have_count(0)
    pass_the_moment_to_undo(page)
    assert [(row["item"], row["value"]) for row in labels()] == [(first, "5"), (skipped, None), (third, "1")]
    with shared_project.workspace.store.reading() as db:
        assert reveals.shown_to(db, "corrected") == {}
    press(page, "Escape")
    expect(page.locator(".last")).to_contain_text("That is not your value, but both count as “Fail”.")

    page.get_by_role("button", name="Go back to what you skipped").click()
    expect(page.get_by_label("Note")).to_have_value("GPT טעה בסעיף 2")
    expect(page.locator(".caught > div")).to_have_count(1)


def test_a_second_tab_moves_on_and_a_finished_language_leads_to_the_next(queue, shared_app, page):
    labels = queue("tabs", [verdict(1, "pass", "he"), verdict(1, "pass", "ar")])
    other = page.context.new_page()
    for tab in (page, other):
        open_criterion(tab, shared_app, "tabs", "two-tabs")
    first = item_id(page)
    language = page.locator(".question .text").get_attribute("lang")
    page.get_by_label("Language of the items").select_option(language)
    other.get_by_label("Note").fill("Typed in the other tab.")
    assert label_item(page, "Digit1") == first
    expect(other.locator(".last")).to_contain_text("You had labelled that item in another tab")
    assert item_id(other) != first
    press(other, "Escape")
    reopen(other, 0)
    other.get_by_role("button", name="Restore the change").click()
    expect(other.get_by_label("Note")).to_have_value("Typed in the other tab.")
    other.close()

    expect(page.locator(".empty h2")).to_have_text("More is waiting for you:")
    page.locator(".waiting", has_text="Tabs").click()
    second = label_item(page, "Digit2")
    wait_until_saved(page)
    assert [(row["item"], row["value"]) for row in labels()] == [(first, "pass"), (second, "fail")]


def test_practice_shows_the_settled_label_and_stores_none(queue, shared_app, page):
    settled = [label(1, "fail", reviewer=name, reason="The price is wrong.", blind=True) for name in ("r8", "r9")]
    labels = queue("practised", [verdict(1, "pass"), verdict(2, "pass"), *settled])
    page.clock.install()
    open_criterion(page, shared_app, "practised", "newcomer")
    queued = item_id(page)
    page.get_by_role("button", name="Practice").click()
    expect(page.locator(".banner")).to_contain_text("Nothing here counts as a label.")
    press(page, "Digit1", "Enter", "Enter")
    expect(page.locator(".banner")).to_contain_text("You said “Pass”, and the settled label is “Fail”.")
    expect(page.locator(".opinion")).to_have_text("Settled label: FailThe price is wrong.")
    expect(page.locator(".progress")).to_have_text("Practice: you agree on 0 of 1")
    page.clock.fast_forward(600)
    press(page, "Enter")
    page.get_by_role("button", name="Start labelling").click()
    expect(page.locator(".item")).to_have_attribute("data-item", queued)
    assert {row["reviewer"] for row in labels()} == {"r8", "r9"}
