"""A lead goes from a cell's next step to a recorded decision, and sends the report."""

import re
from datetime import timedelta

from playwright.sync_api import expect

from calibration.certification.decisions.history import decision_history
from calibration.core import clock
from calibration.core.criteria import UNNAMED
from calibration.labelling import reveals
from calibration.labelling.session import ReviewSession
from tests.certification.daily import is_good, judged, label_the_queue, trust
from tests.helpers import label, table_rows, verdict
from tests.labelling.sessions import as_judged, work_through

JUDGE = "![x](x.png) **b** <img src=x.png>"
NOTE = "לריצות הלילה <img src=x.png> **b**"


def ratings():
    """Sound in Hebrew, where two people labelled. It passes everything in Persian, and has no labels in Arabic."""
    for n in range(40):
        for tag, passes in {"he": n % 2, "fa": 1, "ar": n % 2}.items():
            yield verdict(n, passes, tag, judge=JUDGE, reason=NOTE)
        yield from (label(n, bool(n % 2), tag) for tag in ("he", "fa"))
        yield label(n, bool(n % 2), reviewer="r2")


def choose(page, language):
    page.get_by_role("button", name=f"{JUDGE}, {language}").click()
    expect(page.get_by_role("heading", name=f"{JUDGE} in {language}")).to_be_visible()


def test_each_cell_s_next_step_and_the_report_to_send(project, jsonl, app, page, browser, tmp_path):
    project.import_(jsonl(ratings()), run=NOTE)
    page.goto(app.start().url + "decision")
    expect(page.locator(".plain")).to_contain_text("Do not rely on this judge in Persian.")
    expect(page.locator(".terms")).to_contain_text("Kappa: Agreement with people beyond")
    expect(page.locator(".unchecked")).to_contain_text("Family: not checked.")
    expect(page.locator(".rates tbody tr")).to_contain_text(f"{NOTE}100%50% (")
    expect(page.get_by_role("button", name=f"{JUDGE}, All languages")).to_have_text("trusted in 1 of 3")
    page.get_by_role("button", name="See the ways to a usable judge").click()
    expect(page.locator(".blocks p.not_trusted")).to_contain_text("In Persian")
    page.go_back()

    choose(page, "Hebrew")
    expect(page.locator(".summary .panel")).to_contain_text("People with each other on 40 items1.00")
    page.get_by_role("button", name="Record the decision").click()
    page.get_by_label("Note", exact=True).fill(NOTE)
    page.get_by_label("Decided by").fill("lead")
    expect(page).to_have_url(re.compile("cell=.*he$"))
    page.reload()
    expect(page.get_by_role("heading", name=f"{JUDGE} in Hebrew")).to_be_visible()
    page.get_by_label("The judge's model").fill("m")
    page.get_by_label("were made blind").check()
    page.get_by_role("button", name="Record with this note").dblclick()
    expect(page.locator(".done")).to_contain_text("The decision is recorded.")
    assert [(each.language, each.outcome, each.author, each.note) for each in decision_history(project.workspace)] == [
        ("ar", "insufficient_evidence", "lead", NOTE),
        ("fa", "not_trusted", "lead", NOTE),
        ("he", "trusted", "lead", NOTE),
    ]
    expect(page.locator(".past .note")).to_have_text(NOTE)
    expect(page.locator(".cell[aria-pressed=true]")).to_contain_text("Trusted until")

    choose(page, "Arabic")
    expect(page.locator(".done")).to_have_count(0)
    page.get_by_role("button", name="Queue 30 more items in Arabic").click()
    expect(page.locator(".done")).to_contain_text("Queued 30 items.")
    assert {each.language: each.open for each in project.status().queue if each.open} == {"ar": 30}
    expect(page.locator("img")).to_have_count(0)

    page.goto(app.url + "decision?reviewer=lead")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download a report to send").click()
    download.value.save_as(sent := tmp_path / "sent.html")
    project.sample(more=5, language="he")
    page.reload()
    choose(page, "Arabic")
    page.get_by_role("button", name="Label the queued items in Arabic").click()
    expect(page.locator(".question [lang=ar]")).to_be_visible()

    with browser.new_context(offline=True, viewport={"width": 390, "height": 800}) as context:
        reader, asked = context.new_page(), []
        reader.on("request", lambda request: asked.append(request.url))
        reader.goto(sent.as_uri())
        expect(reader.locator(".headline")).to_contain_text(JUDGE)
        expect(reader.locator(".question [lang=fa] p").first).to_have_css("direction", "rtl")
        expect(reader.locator("img, script")).to_have_count(0)
        assert asked == [sent.as_uri()]
        assert reader.evaluate("document.documentElement.scrollWidth") == 390


def test_many_judges_are_folded_and_a_step_that_is_out_of_date_is_not_taken(project, jsonl, app, page):
    rows = [
        row | {"judge": f"j{n}"} if "judge" in row else row for n in range(6) for row in table_rows([[5, 5], [5, 5]])
    ]
    project.import_(jsonl([*rows, *(verdict(n, n % 2, "ar", judge="j5", criterion=UNNAMED) for n in range(40))]))
    page.goto(app.start().url + "decision?reviewer=lead")
    expect(page.locator(".cells th[scope=row]")).to_have_count(3)
    page.get_by_label("Note", exact=True).fill("About the first judge")
    page.get_by_role("button", name="Show 3 more judges (none trusted in any language)").click()
    page.get_by_role("button", name="j5, Arabic").click()
    queue = page.get_by_role("button", name="Queue 30 more items in Arabic")
    expect(queue).to_be_visible()
    expect(page.get_by_label("Note", exact=True)).to_have_value("")
    with project.workspace.store.reading() as db:
        assert not reveals.shown_to(db, UNNAMED)
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.locator(".wide").first.evaluate("grid => grid.scrollWidth <= grid.clientWidth")
    project.sample(judge="j5", more=30, language="ar")
    queue.click()
    expect(page.locator(".done")).to_contain_text("nothing was done")
    assert [each.size for each in project.status().queue] == [30]


def test_a_due_audit_is_started_and_finished_and_ends_trust_in_one_language(project, jsonl, app, page, monkeypatch):
    with monkeypatch.context() as earlier:
        then = clock.now() - timedelta(days=25)
        earlier.setattr(clock, "now", lambda: then)
        sound = table_rows([[30, 0], [0, 30]]) + table_rows([[30, 0], [0, 30]], "fa")
        project.import_(jsonl(sound), criterion="faithfulness", model="m", blind=True)
        project.decide("j")
    project.import_(jsonl([verdict(n, n % 2, tag) for tag in ("he", "fa") for n in range(30)]), run="new", model="m")
    page.goto(app.start().url + "decision?reviewer=lead")
    expect(page.locator(".due")).to_contain_text("An audit of j in Persian and Hebrew is due. Trust expires on")
    page.locator(".due").get_by_role("button", name="Start the audit").click()
    expect(page.locator(".done")).to_contain_text("The audit is waiting for labels.")

    session = ReviewSession(project.workspace, "r1")
    assert len(work_through(session, lambda item: as_judged(item) if item.language == "he" else "unsupported")) == 60
    page.reload()
    page.locator(".due").get_by_role("button", name="Finish the audit").click()
    expect(page.locator(".done")).to_contain_text("The audit is recorded.")
    audits = [(each.language, each.outcome, each.author) for each in decision_history(project.workspace)[2:]]
    assert audits == [("fa", "not_trusted", "lead"), ("he", "trusted", "lead")]
    expect(page.locator(".due")).to_have_count(0)
    expect(page.get_by_role("button", name="j, Hebrew: trusted")).to_be_visible()
    page.get_by_role("button", name="j, Persian: not trusted").click()
    expect(page.locator(".plain")).to_contain_text("Do not rely on this judge in Persian.")
    expect(page.get_by_text("An audit ended trust on")).to_be_visible()
    expect(page.get_by_role("img", name="Missed failures over time").locator("circle")).to_have_count(2)


def test_an_open_page_follows_an_audit_made_elsewhere_and_keeps_the_note(project, jsonl, exported, app, page):
    trust(project, jsonl)
    page.clock.install()
    page.goto(app.start().url + "decision?reviewer=lead")
    note, notice = page.get_by_label("Note", exact=True), page.get_by_text("The project has changed since")
    note.press_sequentially("ac")
    page.keyboard.press("ArrowLeft")
    expect(notice).to_have_count(0)

    project.import_(jsonl(judged(1000)), run="second", model="m")
    project.audit()
    label_the_queue(project, jsonl, exported, lambda n, _: is_good(n, 2))
    page.clock.fast_forward("03")
    expect(notice).to_be_in_viewport()
    expect(page.locator(".rates tbody tr")).to_have_count(1)

    project.audit()
    page.clock.fast_forward("03")
    expect(page.get_by_text("An audit ended trust on")).to_be_visible()
    expect(notice).to_have_count(0)
    page.keyboard.type("b")
    expect(note).to_have_value("abc")

    project.import_(jsonl(judged(2000, 1)), run="third", model="m")
    page.clock.fast_forward("03")
    page.get_by_role("button", name="Refresh").click()
    expect(page.locator(".rates tbody tr")).to_have_count(3)
    expect(notice).to_have_count(0)
    expect(note).to_have_value("abc")
