"""Correcting a detected language on the card."""

import pytest
from playwright.sync_api import expect

from tests.annotator.browser.card import item_id, label_item, open_card, press, wait_until_saved
from tests.helpers import verdict
from tests.labelling.sessions import queue_up

HEBREW, PERSIAN, ENGLISH = "Digit1", "Digit3", "Digit4"


@pytest.fixture
def card(project, jsonl, app, page):
    """Open on Hebrew items that were taken for English."""
    rows = [verdict(n, 1, context_language="en", language_detected=True) | {"language": "en"} for n in range(3)]
    project.import_(jsonl([row | {"question": f"Ragas או DeepEval {n}?"} for n, row in enumerate(rows)]), model="m")
    project.sample(1, overlap=0)
    open_card(page, app.start())
    return page


def heading(page):
    return page.locator(".item .question h3")


def languages(rows):
    return [(row["language"], row.get("context_language"), row.get("language_detected")) for row in rows]


def test_the_keyboard_corrects_both_languages_and_the_direction_follows(card, stored):
    question = card.locator(".item .question p")
    expect(heading(card)).to_contain_text("English (detected)")
    expect(question).to_have_attribute("dir", "ltr")
    press(card, "KeyL", HEBREW)
    expect(question).to_have_attribute("dir", "rtl")
    press(card, "KeyF", "Enter")
    card.reload()
    expect(heading(card)).to_contain_text("Hebrew")
    expect(heading(card)).not_to_contain_text("detected")
    label_item(card, "Digit1")
    expect(heading(card)).to_contain_text("English (detected)")
    assert languages(stored(card)) == [("he", "en", None)]


def test_the_mouse_corrects_it_from_the_heading_or_the_flag(card, stored):
    flag = card.get_by_role("checkbox", name="Wrong language")
    for opener in (card.get_by_role("button", name="Change"), flag):
        opener.click()
        card.get_by_role("group", name="Question").get_by_role("radio", name="Hebrew").click()
        card.get_by_role("button", name="Done").click()
        expect(flag).not_to_be_checked()
        label_item(card, "Digit1")
    assert languages(stored(card)) == [("he", None, None)] * 2


def test_skipping_for_the_language_asks_which_and_an_undo_lets_one_choose_again(card, stored):
    first = item_id(card)
    press(card, "KeyK", "Digit3", "Enter", "Enter")
    expect(card.get_by_role("button", name="Hand it over")).to_be_disabled()
    label_item(card, PERSIAN)
    wait_until_saved(card)
    press(card, "KeyU")
    expect(card.locator(".item")).to_have_attribute("data-item", first)
    press(card, "KeyL", HEBREW, "KeyK")
    [skip] = stored(card)
    assert (skip["item"], skip["language"], skip["design"]["flags"]) == (first, "he", ["wrong_language", "handed_over"])


def test_none_of_these_only_flags_it(card, stored):
    press(card, "KeyL", HEBREW, "KeyL")
    label_item(card, "Digit1")
    [row] = stored(card)
    assert (languages([row]), row["design"]["flags"]) == ([("en", None, True)], ["wrong_language"])


def test_a_correction_waits_in_the_outbox(card, app, stored):
    app.kill()
    press(card, "KeyL", HEBREW, "Enter")
    label_item(card, "Digit1")
    expect(card.get_by_role("status").filter(has_text="No connection")).to_be_visible()
    app.start()
    assert languages(stored(card)) == [("he", None, None)]


def test_with_the_verdict_in_sight_there_is_only_the_flag(card):
    press(card, "KeyL", ENGLISH, "Enter")
    label_item(card, "Digit1")
    card.get_by_role("button", name="Open").click()
    press(card, "KeyL")
    expect(card.get_by_role("checkbox", name="Wrong language")).to_be_checked()
    expect(card.get_by_role("button", name="Change")).to_have_count(0)


def test_a_stated_language_offers_no_choice(project, jsonl, app, page):
    queue_up(project, jsonl, 1)
    open_card(page, app.start())
    press(page, "KeyL")
    expect(page.get_by_role("checkbox", name="Wrong language")).to_be_checked()
    expect(heading(page)).to_have_text("Question · Hebrew")


def test_a_claim_that_ends_a_line_of_the_reason_is_shown_once_in_its_own_direction(project, jsonl, app, page):
    claims = ["אין דמי ביטול.", "המחיר סופי."]
    project.import_(jsonl([verdict(1, 0, reason=f"The context is silent. {claims[0]}", claims=claims)]), model="m")
    project.sample(1)
    open_card(page, app.start())
    label_item(page, "Digit1")
    expect(page.locator(".last mark.judged")).to_have_text(claims[::-1])
    expect(page.locator(".last .remark p[dir=ltr] mark")).to_have_attribute("dir", "rtl")
