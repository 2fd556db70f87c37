"""Text shows as typed, is marked exactly, and is found however it is spelt."""

import re

import pytest
from playwright.sync_api import expect

from tests.annotator.browser.card import label_item, open_card, press, wait_until_saved
from tests.helpers import CASES, read_jsonl, verdict

LINES = "lines => lines.map(line => [line.textContent, getComputedStyle(line).direction])"
# The window's point just inside one edge of a letter, which is given by its UTF-16 offset in the line.
EDGE = """(line, [offset, side]) => {
  const texts = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
  while (texts.nextNode().length <= offset) offset -= texts.currentNode.length;
  const range = document.createRange();
  range.setStart(texts.currentNode, offset);
  range.setEnd(texts.currentNode, offset + 1);
  const box = range.getBoundingClientRect();
  return [side === "left" ? box.left + 1 : box.right - 1, box.top + box.height / 2];
}"""


def shown(within, parts):
    return [within.locator(f"{part} .text p").evaluate_all(LINES) for part in parts]


def typed(row, parts):
    def direction(line):
        return "ltr" if row["language"] == "en" or line == "return x[0];" else "rtl"

    texts = {".question": row["question"], ".passages": row["contexts"][0]}
    return [[[line, direction(line)] for line in texts.get(part, row["answer"]).splitlines()] for part in parts]


def test_text_shows_as_typed_and_in_its_direction_on_every_page(project, jsonl, app, page):
    """Each answer is also the judge's reason and a reviewer's note."""
    rows = read_jsonl(CASES / "literal-text.jsonl")
    project.import_(jsonl([row | {"reason": row["answer"]} for row in rows]))
    project.sample()
    requested, item = [], (".question", ".answer", ".passages")
    page.on("request", lambda request: requested.append(request.url))

    def check(blocks, parts):
        expect(blocks).to_have_count(len(rows))
        assert sorted(shown(each, parts) for each in blocks.all()) == sorted(typed(row, parts) for row in rows)

    def row_in_hand():
        expect(page.locator(".item .question")).to_be_visible()
        [row] = [row for row in rows if typed(row, item) == shown(page.locator(".item"), item)]
        return row

    open_card(page, app.start())
    for _ in rows:
        row = row_in_hand()
        page.get_by_label("Note").fill(row["answer"])
        label_item(page, "Escape", "Digit2", "KeyB")
    expect(page.locator(".last")).to_contain_text("The judge disagrees")
    assert shown(page, [".last"]) == typed(row, [".last"])
    press(page, "KeyY")
    check(page.locator(".entry"), (".question", ".start", ".remark"))

    page.goto(app.url + "progress")
    check(page.locator(".rated"), (*item, ".opinion"))
    page.goto(app.url + "decision?reviewer=r1")
    page.get_by_role("button", name="j, All languages").click()
    expect(page.get_by_role("heading", name="j in all languages")).to_be_visible()
    page.get_by_role("button", name="Show the items").click()
    check(page.locator(".rated"), (*item, ".opinion", ".judge"))

    other = {"judge": None, "reviewer": "r2", "value": "supported", "blind": True}
    project.import_(jsonl([row | other | {"reason": row["answer"]} for row in rows]))
    open_card(page, app, "lead", "disputes")
    for _ in rows:
        row = row_in_hand()
        assert [shown(each, [".remark"]) for each in page.locator(".opinion").all()] == [typed(row, [".remark"])] * 2
        label_item(page, "Digit1")
    assert page.title() == "miyar"
    assert not [url for url in requested if "pixel" in url]


@pytest.fixture
def card_on(project, jsonl, app, page):
    def open_on(language, answer, contexts=("p",)):
        project.import_(jsonl([verdict(1, 1, language, answer=answer, contexts=contexts)]))
        project.sample()
        open_card(page, app.start())

    return open_on


@pytest.mark.parametrize("browser_lacks", ["nothing", "getComposedRanges"])
def test_a_mark_comes_back_exact_after_emoji_vowel_marks_and_crlf(card_on, stored, page, browser_lacks):
    page.add_init_script(f"delete Selection.prototype.{browser_lacks}")
    answer = "😀👨‍👩‍👧 שָׁלוֹם לכולם.\r\nהמחיר 39 ש״ח. זה סופי\r\nוגם מחייב. 😀 תּוֹדָה!"
    card_on("he", answer)
    lines = page.locator("[data-field=answer] .text p")
    page.locator(".sentence", has_text="המחיר").click()
    page.mouse.move(*lines.nth(1).evaluate(EDGE, ["המחיר 39 ש״ח. זה סופי".index("סופי"), "right"]))
    page.mouse.down()
    page.mouse.move(*lines.nth(2).evaluate(EDGE, [2, "left"]), steps=5)
    page.mouse.up()
    press(page, "ArrowRight", "ArrowRight", "KeyM")
    quotes = ["המחיר 39 ש״ח.", "סופי\r\nוגם", "😀 תּוֹדָה!"]
    expect(page.locator(".caught > div")).to_have_count(3)
    label_item(page, "Digit2")

    [row] = stored(page)
    assert [(each["text"], answer[each["start"] : each["end"]]) for each in row["claims"]] == [(q, q) for q in quotes]
    page.reload()
    expect(page.get_by_text("This queue is done.")).to_be_visible()
    press(page, "KeyY")
    page.locator(".entry").click()
    expect(page.locator("[data-field=answer] .marked").first).to_be_visible()
    assert "".join(page.locator("[data-field=answer] .marked").all_text_contents()) == "".join(quotes).replace(
        "\r\n", ""
    )
    page.locator("[data-field=answer] .marked").first.click()
    press(page, "Enter")
    expect(page.get_by_text("This queue is done.")).to_be_visible()
    assert [each["text"] for each in stored(page)[-1]["claims"]] == quotes[1:]


def test_search_ignores_vowel_marks_zwnj_and_the_forms_of_yeh_and_kaf(card_on, page):
    card_on("fa", "پاسخ", ["او می‌خواهد كتاب بخرد.", "الْكِتَابُ في ١٤ يومًا", "שָׁלוֹם (a+b) میخواهد"])
    found = {
        "کتاب": ["كتاب", "كِتَابُ"],
        "ميخواهد": ["می‌خواهد", "میخواهد"],
        "می خواهد": ["می‌خواهد"],
        "۱۴ یوما": ["١٤ يومًا"],
        "שלום": ["שָׁלוֹם"],
        "(A+B": ["(a+b"],
        "غایب": [],
    }
    press(page, "Slash")
    for query, hits in found.items():
        page.locator("input:focus").fill(query)
        assert page.locator(".found").all_text_contents() == hits, query
    expect(page.locator(".search")).to_contain_text("Not found")


def test_ten_long_passages_leave_the_answer_in_sight_and_point_to_its_words(card_on, page):
    passages = ["טקסט אחר לגמרי, בלי קשר. " * 60] * 10
    passages[7] += "המשלוח עולה 39 שקלים."
    passages[3] += "האחריות תקפה שנתיים."
    card_on("he", "משלוח עולה 39 שקלים. יש אחריות עד 2031.", passages)
    expect(page.locator(".hints button")).to_have_text(["8"])
    expect(page.locator(".shared")).to_have_text(["המשלוח", "עולה", "39", "שקלים"])
    press(page, "KeyP")
    for part in (".shared >> nth=0", ".answer", ".question", ".values", ".actions"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    press(page, "ArrowLeft")
    expect(page.locator(".hints button")).to_have_text(["4"])
    expect(page.locator(".lost")).to_have_text("Digits in no passage: 2031")
    wait_until_saved(page)


def test_a_passage_with_the_whole_name_comes_before_one_with_scattered_words(card_on, page):
    passages = ["استان ما امامزاده و سکینه دارد.", "امامزاده بی بی سکینه در ورامین است.", "چیز دیگری"]
    card_on("fa", "امامزاده بی بی سکینه در استان تهران است.", passages)
    expect(page.locator(".hints button")).to_have_text(["2", "1"])
    expect(page.locator(".unmatched")).to_have_text("Words not found: تهران")


def test_a_negation_beside_shared_words_stands_out_and_a_bare_yes_is_passed_over(card_on, page):
    card_on("he", "כן. הנפח משותף לכל הקווים.", ["לא חשוב איפה גרים כולם כרגע. הנפח אינו משותף."])
    expect(page.locator(".shared")).to_have_text(["הנפח", "משותף"])
    expect(page.locator(".negation")).to_have_text(["אינו"])


@pytest.mark.parametrize("locale", ["he-IL", "ar-EG", "fa-IR"])
def test_the_interface_follows_the_browser_s_language_mirrors_and_works_by_touch(
    project, jsonl, stored, app, new_page, locale
):
    project.import_(jsonl([verdict(1, 1, "en")]))
    project.sample()
    page = new_page(locale=locale, has_touch=True, is_mobile=True, viewport={"width": 1180, "height": 820})
    open_card(page, app.start())

    def controls_are_on_the_left():
        return page.locator(".controls").bounding_box()["x"] < page.locator(".item").bounding_box()["x"]

    assert controls_are_on_the_left()
    expect(page.locator(".answer .text p")).to_have_css("direction", "ltr")
    assert set(re.findall("[A-Za-z]{2,}", page.locator(".controls").inner_text())) == {"Enter"}
    for control in (".sentence", "[value=unsupported]", "[value=ungrounded_claim]", ".primary"):
        page.locator(control).first.tap()
    page.locator("header select").last.select_option("en")
    [row] = stored(page)
    assert (row["value"], row["causes"], len(row["claims"])) == ("unsupported", ["ungrounded_claim"], 1)
    page.reload()
    expect(page.get_by_text("This queue is done.")).to_be_visible()
    assert not controls_are_on_the_left()
