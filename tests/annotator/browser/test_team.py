"""Several people on one project, and who may see what."""

import json
import re
from collections import Counter

from playwright.sync_api import expect

from tests.annotator.browser.card import go_to, item_id, label_item, open_card, press
from tests.helpers import cell, label, verdict


def test_two_reviewers_at_once_get_the_planned_overlap_and_no_more(project, jsonl, stored, app, new_page):
    project.import_(jsonl([verdict(n, 1) for n in range(100)]))
    project.sample(0.2, overlap=0.25)
    pages = [new_page(), new_page()]
    app.start()
    for name, page in zip(("r1", "r2"), pages, strict=True):
        open_card(page, app, name)
    working = list(pages)
    while working:
        for page in list(working):
            expect(page.locator(".item :is(.question, h2)")).to_be_visible()
            if item_id(page):
                label_item(page, "Digit1")
            else:
                working.remove(page)
    labels = stored(*pages)
    assert Counter(Counter(row["item"] for row in labels).values()) == {1: 15, 2: 5}
    assert len({(row["item"], row["reviewer"]) for row in labels}) == 25


def test_a_lead_rules_on_both_labels_without_the_verdict(project, jsonl, stored, app, page):
    marked = {"claims": ["£39"], "reason": "No such price.", "causes": ["contradiction"]}
    rows = [verdict(1, 1, "en", judge="SECRET", reason="SECRET"), label(1, "supported", "en", reason="It matches.")]
    project.import_(jsonl([*rows, label(1, "contradicted", "en", "r2", **marked)]))
    responses = []
    page.on("requestfinished", lambda request: request.method == "POST" and responses.append(request.response()))
    open_card(page, app.start(), "lead", "disputes")
    expect(page.locator(".opinion", has_text="r1")).to_have_text("r1: SupportedIt matches.")
    expect(page.locator(".opinion", has_text="r2")).to_have_text("r2: ContradictedContradiction£39No such price.")
    label_item(page, "Digit3")
    expect(page.get_by_text("No dispute is waiting for you.")).to_be_visible()
    page.wait_for_timeout(3500)
    assert b"SECRET" not in b"".join(each.body() for each in responses)
    said = {row["reviewer"]: row["value"] for row in stored(page)}
    assert said == {"r1": "supported", "r2": "contradicted", "lead": "contradicted"}
    assert cell(project.report(), "en").table["fail"]["pass"] == 1


def test_progress_shows_what_is_done_and_skipped(project, jsonl, stored, app, page):
    project.import_(jsonl([verdict(n, 1, "fa") for n in range(4)]))
    project.sample(overlap=0)
    open_card(page, app.start())
    label_item(page, "Digit1")
    label_item(page, "KeyK", "Digit2")
    assert [row["value"] for row in stored(page)] == ["supported", None]
    go_to(page, "Progress")
    expect(page.get_by_role("heading", name="1 of 4 items are labelled.")).to_be_visible()
    assert page.get_by_role("table", name="By language").locator("tbody td").all_inner_texts()[:5] == list("13010")
    expect(page.get_by_role("table", name="Why items were skipped").locator("tbody")).to_have_text(
        "It needs an expert1"
    )


def test_with_sign_in_a_visitor_sees_nothing_and_a_reviewer_no_report(project, jsonl, stored, app, new_page):
    rows = [verdict(n, 1, tag, judge="SECRET-judge") for tag in ("he", "fa") for n in range(5)]
    project.import_(jsonl([*rows, label(9, "supported", "fa", "SECRET-colleague")]))
    project.sample(0.2)
    app.start_by_command("--sign-in")
    visitor, reviewer, lead = new_page(), new_page(), new_page()
    about = {
        "project": project.workspace.project_id(),
        "wanted": {"criterion": "faithfulness"},
        "criterion": "faithfulness",
    }

    def post(page, route, name):
        body = json.dumps(about | {"reviewer": name})
        return page.request.post(f"{app.url}_card/{route}", data=body, headers={"Content-Type": "application/json"})

    for path in ("", "?reviewer=r1", "decision", "join/guess", "_card/scripts/dom.js", "media/x"):
        assert visitor.goto(app.url + path).status == 403
        expect(visitor.locator("body")).to_contain_text("Open your invitation link")
    assert post(visitor, "next", "r1").status == 403

    frames = []
    reviewer.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.extend([frame])))
    reviewer.goto(project.invite("r1", languages=["fa"], url=app.url).link)
    for path in ("decision", "progress", "disputes", "?reviewer=SECRET-colleague"):
        reviewer.goto(app.url + path)
        expect(reviewer.locator(".reviewer")).to_have_text("r1")
        expect(reviewer.locator(".progress")).to_have_text("0 of 5 labelled")
        expect(reviewer.get_by_role("link", name=re.compile("Agreement|Progress|Disputes"))).to_have_count(0)
    assert b"Do the passages support every claim?" in b"".join(frames)
    assert b"SECRET-judge" not in b"".join(frames)
    asked = [("next", "r1"), ("disputes", "r1"), ("history", "SECRET-colleague")]
    assert [post(reviewer, *each).status for each in asked] == [200, 403, 403]
    assert reviewer.request.get(app.url + "media/x").status == 403
    assert project.workspace.project_id() not in reviewer.evaluate("document.cookie")

    lead.goto(project.invite("l1", role="lead", url=app.url).link)
    go_to(lead, "Decision")
    expect(lead.locator(".cells")).to_contain_text("SECRET-judge")

    project.revoke("r1")
    made = item_id(reviewer)
    press(reviewer, "Digit1", "Enter")
    expect(reviewer.locator(".saving")).to_contain_text("Open your invitation link")
    expect(reviewer.get_by_text("You cannot label here any more.")).to_be_visible()
    press(reviewer, "KeyU", "Digit1", "Enter")
    reviewer.on("dialog", lambda dialog: dialog.accept())
    reviewer.goto(project.invite("r1", url=app.url).link)
    expect(reviewer.locator(".progress")).to_have_text("1 of 5 labelled")
    assert [row["item"] for row in stored(reviewer) if row["reviewer"] == "r1"] == [made]
