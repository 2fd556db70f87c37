"""Conversations and long items, as the card and the other pages draw them."""

from playwright.sync_api import expect

from calibration.core.identity import Turn
from tests.annotator.browser.card import label_item, open_criterion, pass_the_moment_to_undo, press, wait_until_saved
from tests.helpers import verdict

TURNS = [
    Turn("system", "Answer <b>briefly</b>."),
    *[Turn("user", "מה המחיר של חבילת eSIM?"), Turn("assistant", "המחיר הוא 39 ש״ח לחודש.")] * 6,
    Turn("user", "Can I cancel it?"),
    Turn("assistant", "Yes, at any time."),
]
DRAWN = [[each.content, "ltr" if each.content.isascii() else "rtl"] for each in TURNS]


def drawn_turns(within):
    expect(within.locator(".turns li")).to_have_count(len(TURNS))
    return within.locator(".turns p").evaluate_all("lines => lines.map(line => [line.textContent, line.dir])")


def test_a_conversation_shows_its_turns_and_what_is_rated(shared_project, shared_app, jsonl, page):
    names = ("last_turn", "whole_chat")
    history = [{"role": each.role, "content": each.content} for each in TURNS]
    last, whole = (verdict(1, "pass", criterion=name, history=history) for name in names)
    shared_project.import_(jsonl([last, whole | {"question": None, "answer": None}]))
    for name in names:
        shared_project.sample(1, criterion=name, overlap=0)

    open_criterion(page, shared_app, "last_turn")
    assert drawn_turns(page) == DRAWN
    expect(page.locator(".answer h3")).to_have_text("The answer that is rated")
    for part in (".turns li >> nth=-1", ".question", ".answer", ".passages li"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.9)
    press(page, *["PageUp"] * 6)
    expect(page.locator(".turns li").first).to_be_in_viewport()

    page.get_by_label("Criterion", exact=True).select_option("whole_chat")
    expect(page.locator(".conversation h3")).to_contain_text("The whole conversation is rated")
    assert (drawn_turns(page), page.locator(".question, .answer").count()) == (DRAWN, 0)
    press(page, "Digit2", "KeyB", "Enter")
    wait_until_saved(page)

    page.goto(shared_app.url + "progress")
    page.get_by_role("combobox", name="Criterion").click()
    page.get_by_role("option", name="whole_chat").click()
    assert drawn_turns(page.locator(".rated")) == DRAWN
    expect(page.locator(".rated .opinion")).to_contain_text("On the whole conversation")


def test_a_long_item_leaves_room_for_its_passages_and_its_verdict(shared_project, shared_app, jsonl, page):
    long = {"criterion": "long", "answer": "המשלוח עולה 39 שקלים ומגיע תוך שבוע. " * 30}
    long["contexts"] = [f"קטע {number} מסביר כמה עולה המשלוח. " * 12 for number in range(8)]
    shared_project.import_(jsonl([verdict(1, "pass", reason="It holds. " * 40, **long)]))
    shared_project.sample(1, criterion="long", overlap=0)

    def check(least_heights):
        for width, height in ((768, 950), (1280, 600)):
            page.set_viewport_size({"width": width, "height": height})
            for part, least in least_heights.items():
                assert page.locator(part).bounding_box()["height"] >= least, (part, width)
            expect(page.locator(".actions")).to_be_in_viewport(ratio=0.9)

    page.clock.install()
    open_criterion(page, shared_app, "long")
    check({".asked": 130, ".scroller": 150})
    expect(page.locator(".scroller")).to_be_in_viewport(ratio=0.99)
    label_item(page, "Digit2")
    pass_the_moment_to_undo(page)
    expect(page.locator(".last")).to_contain_text("The judge disagrees")
    press(page, "KeyJ")
    check({".asked": 130, ".scroller": 150, ".ratings": 70})
    expect(page.locator(".ratings")).to_be_in_viewport(ratio=0.99)
