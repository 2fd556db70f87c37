"""A lead uploads files, sees what they hold, stores them and takes them back."""

import json

from playwright.sync_api import expect

from tests.annotator.browser.card import go_to
from tests.helpers import CASES, label, verdict

MARKUP = "![x](x.png) **b** <img src=x.png> :red[r]"


def upload(page, files):
    page.locator("input[type=file]").set_input_files(files)


def in_memory(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def store_button(page):
    return page.get_by_role("button", name="Store this import")


def test_a_lead_previews_stores_once_and_withdraws(project, app, page):
    page.goto(app.start().url + "review")
    page.get_by_role("link", name="Upload a file on the Import page").click()
    upload(page, CASES / "sheet.csv")
    summary = page.locator(".summary")
    expect(summary).to_contain_text("Read 5 items (5 new), 5 verdicts (5 new) and 5 labels (5 new).")

    # The click also ends the typing, so it falls on a preview that is out of date.
    page.get_by_label("--model").fill("m-1")
    store_button(page).click()
    expect(summary.locator("tbody tr > *")).to_have_text(["Judge", "quality", "m-1", ">=0.5", "5", "0", "0.44"])
    assert project.imports().imports == []

    store_button(page).dblclick()
    expect(summary).to_contain_text("Stored as import 1.")
    expect(page.get_by_role("link", name="Next: see whether the judge agrees")).to_be_visible()
    expect(page.get_by_label("--model")).to_have_value("")
    assert {row.model for row in project.report().agreement} == {"m-1"}

    page.get_by_role("button", name="Withdraw: import 1").click()
    expect(page.get_by_role("dialog")).to_contain_text("People's labels stay.")
    page.get_by_role("button", name="Withdraw", exact=True).click()
    expect(summary).to_contain_text("Import 1 is withdrawn")
    assert (project.status().verdicts, project.status().labels) == (0, 5)

    page.get_by_role("button", name="Withdraw labels: import 1").click()
    page.get_by_role("button", name="Withdraw", exact=True).click()
    expect(page.locator(".past")).to_contain_text("withdrawn with its labels")
    assert project.status().labels == 0


def test_a_lead_draws_the_queue_for_a_criterion_and_a_judge(project, jsonl, app, page):
    rows = [verdict(n, n % 2, judge=MARKUP, criterion=name) for n in range(40) for name in ("faithfulness", "tone")]
    project.import_(jsonl([*rows, *(verdict(n, 1, judge="wider", criterion="tone") for n in range(60))]))
    page.goto(app.start().url + "?reviewer=lead")
    expect(page.get_by_text("upload a judge's verdicts and draw the queue")).to_be_visible()
    go_to(page, "Import a file")
    page.get_by_role("combobox", name="Criterion to label").click()
    page.get_by_role("option", name="tone").click()
    expect(page.get_by_text("60 items judged on tone")).to_be_visible()
    page.get_by_role("combobox", name="Judge to draw for").click()
    page.get_by_role("option", name=MARKUP).click()
    page.get_by_label("Share to label").fill("50")
    page.get_by_role("button", name="Draw the queue").click()
    expect(page.locator(".summary")).to_contain_text("Queued 20 items.")
    assert [(each.criterion, each.size) for each in project.status().queue] == [("tone", 20)]
    page.get_by_role("link", name="Next: label them").click()
    expect(page.locator(".question")).to_be_visible()


def test_errors_and_names_stay_text_and_storing_outlives_a_change_of_page(project, app, page):
    page.goto(app.start().url + "import")
    upload(page, in_memory(f"{MARKUP}.png", "x"))
    expect(page.get_by_role("alert")).to_contain_text(f"{MARKUP}.png: miyar reads .csv")
    expect(store_button(page)).to_have_count(0)

    page.get_by_role("button", name="Remove").click()
    rows = [verdict(1, 1, judge=MARKUP, **{MARKUP: "x"}), label(1, "supported")]
    upload(page, in_memory(f"{MARKUP}.jsonl", "\n".join(map(json.dumps, rows))))
    expect(page.locator(".summary")).to_contain_text(f"Kept as metadata: {MARKUP}.")
    expect(page.locator(".summary").get_by_role("rowheader", name=MARKUP)).to_be_visible()

    with project.workspace.store.job_lock():
        store_button(page).click()
        expect(page.get_by_text(f"Reading {MARKUP}.jsonl…")).to_be_visible()
        expect(page.get_by_role("progressbar")).to_be_visible()
        expect(store_button(page)).to_have_count(0)
        go_to(page, "Decision")
        expect(page.get_by_text("There are no verdicts yet")).to_be_visible()
    go_to(page, "Import a file")
    expect(page.locator(".summary")).to_contain_text("Stored as import 1.")

    page.get_by_role("button", name="Withdraw: import 1").click()
    expect(page.get_by_role("dialog")).to_contain_text(f"{MARKUP}.jsonl")
    expect(page.locator("img")).to_have_count(0)
    page.get_by_label("Also withdraw the label").check()
    page.get_by_role("button", name="Withdraw", exact=True).click()
    expect(page.locator(".summary")).to_contain_text("1 item, 1 verdict and 1 label no longer count")


def test_with_sign_in_only_a_lead_sees_the_page_and_uploads(project, app, new_page):
    app.start(sign_in=True)
    lead, reviewer = new_page(), new_page()
    lead.goto(project.invite("l1", role="lead", url=app.url).link)
    go_to(lead, "Import a file")
    with lead.expect_request(lambda sent: sent.method == "PUT") as uploading:
        upload(lead, CASES / "sheet.csv")
    expect(store_button(lead)).to_be_visible()

    reviewer.goto(project.invite("r1", url=app.url).link)
    reviewer.goto(app.url + "import")
    expect(reviewer.get_by_text("Nothing is queued yet")).to_be_visible()
    expect(reviewer.get_by_text("Your lead queues the items")).to_be_visible()
    expect(reviewer.locator("input[type=file], a[href*=import]")).to_have_count(0)
    refusal = reviewer.request.put(uploading.value.url)
    assert (refusal.status, refusal.text()) == (403, "That is for leads.")

    project.revoke("l1")
    store_button(lead).click()
    expect(lead.get_by_text("Open your invitation link")).to_be_visible()
    assert project.imports().imports == []


def choose(page, name, option):
    page.get_by_role("combobox", name=name).click()
    page.get_by_role("option", name=option, exact=True).click()


def test_a_lead_chooses_columns_and_words_once(project, jsonl, app, page):
    project.import_(jsonl([verdict(n, 1, judge=name, criterion="tone") for n in range(3) for name in ("k", "l")]))

    def rows(*numbers):
        asked = ({"ask": {"text": f"מה המחיר של חבילה {n}?"}, MARKUP: "made up" if n % 2 else "fine"} for n in numbers)
        return "\n".join(map(json.dumps, asked))

    # Scrolling closes an open list of options.
    page.set_viewport_size({"width": 1280, "height": 1500})
    page.goto(app.start().url + "import")
    upload(page, in_memory("first.jsonl", rows(1, 2, 3)))
    expect(page.get_by_role("alert")).to_contain_text("no question, answer or item column")
    expect(page.get_by_text("מה המחיר של חבילה 2?")).to_be_visible()
    summary = page.locator(".summary")
    choose(page, "Column 1 holds", "The question")
    expect(summary).to_contain_text("first.jsonl has no rating")
    choose(page, "Column 2 holds", "A judge's verdicts")
    expect(page.get_by_role("alert")).to_contain_text("'made up' is not a value")
    choose(page, "Value 1 means", "fail")
    expect(summary).to_contain_text("'fine' is not a value")
    choose(page, "Value 2 means", "pass")
    expect(summary.locator("tbody td").last).to_have_text("0.33")
    expect(page.locator("img")).to_have_count(0)
    store_button(page).click()
    expect(summary).to_contain_text("Next: draw the queue below")
    expect(page.get_by_text("3 items judged on quality")).to_be_visible()
    expect(page.get_by_role("combobox", name="Judge to draw for")).to_have_count(0)

    upload(page, in_memory("second.jsonl", rows(4, 6)))
    expect(summary.locator("tbody td").last).to_have_text("1.00")
