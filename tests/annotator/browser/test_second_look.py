"""What follows a label: the verdict, why the judge erred, and corrections."""

import pytest
from playwright.sync_api import expect

from tests.annotator.browser.card import go_to, item_id, label_item, open_card, press
from tests.helpers import cell, configure, verdict


@pytest.fixture(autouse=True)
def _queued(project, jsonl):
    rows = [verdict(n, 0, "en", reason="The price differs.", claims=[f"£39 for plan {n}"]) for n in range(8)]
    project.import_(jsonl(rows))
    project.sample(overlap=0)


def test_one_key_opens_the_verdict_and_the_blind_label_still_counts(project, stored, app, page):
    open_card(page, app.start())
    first = label_item(page, "Digit1")
    second = item_id(page)
    expect(page.locator(".last")).to_contain_text("The judge disagrees")
    press(page, "KeyU")
    assert item_id(page) == second
    press(page, "KeyJ")
    expect(page.locator("[data-field=answer] .judged")).to_contain_text("£39 for plan")
    assert label_item(page, "Shift+Digit3") == first
    assert item_id(page) == second
    assert [(row.get("causes"), row["blind"]) for row in stored(page)][-1] == (["numbers_dates"], False)
    assert cell(project.report(), "en").table["pass"]["fail"] == 1
    go_to(page, "Decision")
    expect(page.locator(".panel", has_text="Why reviewers say the judge erred")).to_contain_text("Numbers and dates")


def test_any_label_is_corrected_from_the_history_and_with_no_verdicts_stays_blind(project, stored, app, page):
    configure(project, '[review]\nverdicts = "never"')
    open_card(page, app.start())
    first, _ = label_item(page, "Digit1"), label_item(page, "Digit1")
    page.wait_for_timeout(3500)
    expect(page.locator(".card")).not_to_contain_text("The price differs.")
    press(page, "KeyY")
    expect(page.locator(".entry").first).to_be_focused()
    press(page, "ArrowDown", "Enter")
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert label_item(page, "Digit3", "KeyL") == first
    last = stored(page)[-1]
    assert (last["item"], last["value"], last["design"]["flags"], last["blind"]) == (
        *(first, "contradicted"),
        *(["wrong_language"], True),
    )
    expect(page.locator(".progress")).to_have_text("2 of 8 labelled")


def test_a_label_made_with_the_verdict_in_sight_does_not_count(project, stored, app, page):
    configure(project, '[review]\nverdicts = "first"')
    open_card(page, app.start())
    expect(page.locator(".item .judge")).to_contain_text("The price differs.")
    label_item(page, "Digit2")
    assert [row["blind"] for row in stored(page)] == [False]
    assert cell(project.report(), "en").n == 0
