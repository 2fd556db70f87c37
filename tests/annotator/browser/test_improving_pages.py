"""A lead finds what to mend and what a change did, and a reviewer is offered a cause."""

from playwright.sync_api import expect

from calibration.labelling import reveals
from tests.annotator.browser.card import label_item, open_card, press, wait_until_saved
from tests.helpers import configure, label, verdict

MARKUP = "![x](x.png) **b** <img src=x.png>"
MISSED = {"context_ids": ["found"], "gold_ids": ["missed"]}


def ratings():
    """The later run fails its first 12 Hebrew cases, where people name a cause."""
    for n in range(20):
        for language in ("he", "en"):
            yield verdict(n, 1, language, judge=MARKUP, run="before", prompt="old", **MISSED)
            fails, later = (
                language == "he" and n < 12,
                {"run": MARKUP, "answer": f"תשובה {n} {MARKUP}", "prompt": MARKUP},
            )
            yield verdict(n, int(not fails), language, judge=MARKUP, **later, **MISSED)
            causes = ["contradiction", "bad_source"][: fails + (fails and n < 2)]
            yield label(n, "contradicted" if fails else "supported", language, causes=causes, **later, **MISSED)


def who_has_seen(project):
    with project.workspace.store.reading() as db:
        return list(reveals.shown_to(db, "faithfulness").values())


def test_from_a_change_to_its_flipped_cases_and_what_to_mend(project, jsonl, app, page):
    app.start()
    for path, words in (("causes", "There is nothing to mend yet"), ("compare", "A comparison takes two runs")):
        page.goto(app.url + path)
        expect(page.get_by_text(words)).to_be_visible()

    for run in ("before", MARKUP):
        project.import_(jsonl(row for row in ratings() if row["run"] == run), model="m")
    page.reload()
    expect(page.locator("h1")).to_contain_text(f"{MARKUP} scores worse than before on faithfulness: -30")
    expect(page.locator(".setting")).to_contain_text(MARKUP)
    page.get_by_role("button", name="Faithfulness, Hebrew: worse, -60 points").click()
    expect(page.get_by_role("heading", name="Cases that flipped on faithfulness, in Hebrew")).to_be_visible()
    page.get_by_label("give your name").fill("lead")
    page.get_by_role("button", name="Continue").click()
    show = page.get_by_role("button", name="Show 5 cases")
    expect(show).to_be_visible()
    assert who_has_seen(project) == []
    show.click()
    expect(page.locator(".flip .question p[dir=rtl]")).to_have_count(5)
    expect(page.locator(".flip").first).to_contain_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)
    assert who_has_seen(project) == [("lead",)] * 10

    page.get_by_role("link", name="See what is left to mend").click()
    expect(page.locator("h1")).to_have_text("Mend first: Contradiction, in generation. It affects about 30% of items.")
    expect(page.get_by_label("Run", exact=True)).to_have_value(MARKUP)
    page.get_by_label("Language", exact=True).select_option("he")
    expect(page.locator("h1")).to_contain_text("about 60% of items")
    page.get_by_role("button", name="Bad source").click()
    expect(page.locator(".remedy")).to_contain_text("Correct or remove the document")
    page.get_by_text("Read 2 of the 2").click()
    expect(page.locator(".rated .question p[dir=rtl]")).to_have_count(2)
    expect(page.locator(".rated").first).to_contain_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)
    assert len(who_has_seen(project)) == 10


def test_a_cause_is_suggested_only_once_the_label_stands(project, jsonl, app, page, stored):
    configure(project, '[review]\nverdicts = "never"')
    project.import_(jsonl(verdict(n, 1, **MISSED) for n in range(3)))
    project.sample(1, overlap=0)
    asked = []
    page.on("request", lambda sent: sent.url.endswith("/suggest") and asked.append(sent))
    page.clock.install()
    open_card(page, app.start())
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 30)
    label_item(page, "1")
    wait_until_saved(page)
    assert asked == []
    page.clock.resume()
    expect(page.locator(".suggestion")).to_contain_text("None of the right passages was retrieved.")
    press(page, "u", "+")
    expect(page.locator(".suggestion")).to_contain_text("Added the cause")
    assert [(row.get("causes") or [], row["blind"]) for row in stored(page)] == [([], True), (["retrieval_miss"], True)]
