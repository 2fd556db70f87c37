"""No label lands on the wrong item, and none is lost."""

import re

import pytest
from playwright.sync_api import expect

from calibration.labelling.session import ReviewSession
from tests.annotator.browser.card import item_id, label_item, open_card, press, wait_until_saved
from tests.helpers import cell, configure, verdict
from tests.labelling.sessions import held

SHIFT = 8


@pytest.fixture
def labels(project, jsonl, stored, app, page):
    """Opens the card on 20 items, and gives a function that reads the stored labels."""
    project.import_(jsonl([verdict(n, 1, "fa") for n in range(100)]))
    project.sample(0.2)
    open_card(page, app.start())
    return lambda: [(row["item"], row["value"]) for row in stored(page)]


def test_a_double_press_a_held_key_or_a_double_click_labels_one_item(labels, page):
    first = label_item(page, "Digit1")
    press(page, "Enter")
    second = item_id(page)
    for _ in range(15):
        page.keyboard.down("Digit2")
        page.keyboard.down("Enter")
    page.keyboard.up("Digit2")
    page.keyboard.up("Enter")
    third = item_id(page)
    page.get_by_role("radio", name="contradicted").click()
    page.get_by_role("button", name="Save").dblclick()
    fourth = item_id(page)
    page.wait_for_timeout(500)
    press(page, "KeyK", "KeyK", "Digit1", "Digit1", "Enter", "Enter")
    assert labels() == [(first, "supported"), (second, "unsupported"), (third, "contradicted"), (fourth, None)]


def test_a_persian_layout_s_keys_work(labels, page):
    first, session = item_id(page), page.context.new_cdp_session(page)
    for code, key in [("Digit2", "۲"), ("KeyA", "ش")]:
        session.send("Input.dispatchKeyEvent", {"type": "keyDown", "code": code, "key": key, "text": key})
    expect(page.get_by_role("checkbox", name="Ungrounded claim")).to_be_checked()
    session.send("Input.dispatchKeyEvent", {"type": "keyDown", "code": "Slash", "key": "؟", "modifiers": SHIFT})
    expect(page.get_by_role("dialog")).to_contain_text("Pick a value")
    press(page, "Escape", "NumpadEnter")
    assert labels() == [(first, "unsupported")]


def test_a_slip_can_be_undone_and_a_draft_survives_a_reload(labels, page):
    first = item_id(page)
    press(page, "Digit3", "Enter", "KeyU")
    assert (item_id(page), labels()) == (first, [])
    press(page, "Digit1", "KeyN")
    page.keyboard.type("half a note")
    page.reload()
    expect(page.get_by_label("Note")).to_have_value("half a note")
    assert label_item(page) == first
    assert labels() == [(first, "supported")]


def test_an_undo_that_is_on_its_way_is_not_called_saved(labels, page):
    late = []
    page.route("**/_card/undo", lambda route: late.extend([route]))
    label_item(page, "Digit3")
    wait_until_saved(page)
    with page.expect_request("**/_card/undo"):
        press(page, "KeyU")
    expect(page.locator(".saving")).to_have_text("Saving…")
    late[0].continue_()
    assert labels() == []


def test_labels_made_while_the_server_is_down_all_arrive_once(labels, app, page):
    made = [label_item(page, "Digit1")]
    wait_until_saved(page)
    app.kill()
    made += [label_item(page, "Digit1") for _ in range(3)]
    expect(page.locator(".saving")).to_contain_text("Kept in this browser until it is saved: 3")
    page.wait_for_timeout(3200)
    expect(page.locator(".last")).not_to_contain_text("The judge")
    app.start()
    expect(page.locator(".last")).to_contain_text("The judge agrees")
    wait_until_saved(page)
    app.kill()
    made.append(label_item(page, "Digit1"))
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("about:blank")
    open_card(page, app.start())
    made.append(label_item(page, "Digit1"))
    assert labels() == [(each, "supported") for each in made]
    assert len(set(made)) == 6


def test_nothing_takes_the_place_of_the_item_that_is_being_read(labels, project, page):
    first = label_item(page, "Digit1")
    wait_until_saved(page)
    second, late = item_id(page), []
    page.route("**/_card/revisit", lambda route: late.extend([route]))
    press(page, "KeyY")
    with page.expect_request("**/_card/revisit"):
        page.locator(".entry").click()
    press(page, "Escape")
    with page.expect_response("**/_card/revisit"):
        late[0].continue_()
    ReviewSession(project.workspace, "r1").release()
    assert second in [item.id for item in held(ReviewSession(project.workspace, "r2"))]
    with page.expect_response("**/_card/next"):
        page.evaluate("dispatchEvent(new Event('focus'))")
    page.wait_for_timeout(300)
    label_item(page, "Digit3")
    assert labels() == [(first, "supported"), (second, "contradicted")]


def test_what_a_closed_tab_left_unsent_comes_before_a_newer_label(labels, app, page):
    other = page.context.new_page()
    open_card(other, app)
    other.route("**/_card/save", lambda route: route.abort())
    first = label_item(other, "Digit1")
    other.close()
    assert label_item(page, "Digit2") == first
    assert labels() == [(first, "supported"), (first, "unsupported")]


def test_with_no_storage_a_change_of_language_keeps_unsent_labels(labels, page):
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    page.route("**/_card/save", lambda route: route.abort())
    made = [label_item(page, "Digit1") for _ in range(2)]
    for language in ("he", "en"):
        page.locator("header select").last.select_option(language)
    expect(page.locator(".saving")).to_contain_text("until it is saved: 2")
    expect(page.locator(".last")).to_contain_text("you said “Supported”")
    page.unroute("**/_card/save")
    assert labels() == [(each, "supported") for each in made]


def test_streamlit_s_own_dialogs_do_not_cover_the_card(labels, app, page):
    open_card(page, app, path="no-such-page")
    first = item_id(page)
    page.get_by_role("radio", name="contradicted").click()
    page.get_by_role("button", name="Save").click()
    assert labels() == [(first, "contradicted")]


def test_a_note_stays_a_note_when_streamlit_notices_that_the_server_is_gone(labels, app, page):
    page.evaluate("""() => new MutationObserver(changes => {
      window.sawDialog ||= changes.some(({addedNodes}) => [...addedNodes].some(node => /error/.test(node.textContent)));
    }).observe(document.body, {childList: true})""")
    press(page, "Digit1", "KeyN")
    app.kill()
    page.wait_for_function("() => window.sawDialog", timeout=60_000)
    page.keyboard.type("2 has a bad sum, and so has 3", delay=80)
    expect(page.get_by_label("Note")).to_have_value(re.compile("bad sum, and so has 3$"))
    first = label_item(page, "Escape")
    app.start()
    assert labels() == [(first, "supported")]


def test_a_reason_that_was_written_of_the_other_order_says_so(project, jsonl, app, page):
    pairs = [{"question": f"q{n}", "answer": f"good {n}", "answer_b": f"bad {n}", "language": "en"} for n in range(8)]
    project.import_(jsonl([pair | {"judge": "j", "value": "a", "reason": "A is right."} for pair in pairs]))
    project.sample(0.2)
    configure(project, '[review]\nverdicts = "first"')
    open_card(page, app.start())
    seen = set()
    for _ in pairs:
        expect(page.locator(".item .judge")).to_be_visible()
        seen.add(("good" in page.locator(".answer").first.inner_text(), page.locator(".item .other-order").count()))
        label_item(page, "Digit3")
    assert seen == {(True, 0), (False, 1)}


def test_a_skipped_pair_can_be_labelled_later_in_the_order_shown(project, jsonl, app, page):
    pairs = [{"question": f"q{n}", "answer": f"good {n}", "answer_b": f"bad {n}", "language": "en"} for n in range(6)]
    project.import_(jsonl([pair | {"judge": "j", "value": "a"} for pair in pairs]))
    project.sample(0.2)
    open_card(page, app.start())
    page.wait_for_timeout(500)
    press(page, "KeyK", "Digit1", "Enter")
    for left in range(6, 0, -1):
        if left == 1:
            page.get_by_role("button", name="Go back to what you skipped (1)").click()
        label_item(page, "Digit1" if "good" in page.locator(".answer").first.inner_text() else "Digit2")
    expect(page.locator(".last")).to_contain_text("The judge agrees")
    row = cell(project.report(), "en")
    assert (row.table["a"]["a"], row.skipped) == (6, 0)


def test_undoing_keeps_the_next_item_s_draft_and_a_new_rubric_reloads_the_card(labels, project, page):
    label_item(page, "Digit1")
    press(page, "Digit2", "KeyN")
    page.keyboard.type("kept")
    press(page, "Escape", "KeyU", "Enter")
    expect(page.get_by_label("Note")).to_have_value("kept")
    configure(project, '[criteria.faithfulness]\nrubric = "Be stricter."')
    label_item(page)
    expect(page.locator(".last").get_by_text("Be stricter.")).to_be_visible()
    expect(page.locator(".progress")).to_have_text("0 of 20 labelled")


def test_a_digit_is_the_grade_and_a_long_item_is_read_from_its_top(project, jsonl, stored, app, page):
    rows = [verdict(n, 5, "en", criterion="fluency", answer=f"{n} " + "A long answer. " * 400) for n in range(3)]
    project.import_(jsonl(rows), scale="0..10")
    project.sample(0.2)
    open_card(page, app.start())
    press(page, "Space")
    assert page.locator(".asked").evaluate("pane => pane.scrollTop") > 100
    label_item(page, "Digit7")
    page.set_viewport_size({"width": 700, "height": 400})
    page.get_by_role("radio", name="10").click()
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".question")).to_be_in_viewport()
    assert [row["value"] for row in stored(page)] == ["7", "10"]
