"""Import, sample, label blind by keyboard, and read the report."""

import json

from playwright.sync_api import expect

from tests.annotator.browser.card import go_to, label_item, open_card, press, wait_until_saved
from tests.helpers import CASES, label, verdict

SECRETS = {"judge": "SECRET-judge", "judge_model": "SECRET-model", "generator": "SECRET-generator", "run": "SECRET-run"}
# Every key that the card is sent before a label is saved. Only `said`, `own` and `opinions` could hold a rating.
BLIND_KEYS = {
    *("version", "tasks", "progress", "own_skips", "withheld"),
    *("item", "is_labelled", "said", "own", "opinions", "adjudicates"),
    *("id", "question", "contexts", "answer", "answer_b", "swapped", "reference", "gold", "gold_missed"),
    *("language", "direction", "context_language", "context_direction", "detected", "languages"),
    *("history", "is_whole_conversation", "practises", "practice", "own_skip", "waiting", "known_as", "labelled"),
    *("criterion", "size", "done", "skipped", "second_wanted"),
}


def keys_in(value):
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return set(value if isinstance(value, dict) else ()).union(*map(keys_in, inner))


def test_the_main_job(miyar, project, jsonl, exported, app, page):
    rows = [
        verdict(n, 0.4321, tag, reason=f"SECRET-reason-{tag}", **SECRETS)
        for tag in ("he", "ar", "fa")
        for n in range(50)
    ]
    miyar("--project", project.folder, "import", jsonl(rows))
    miyar("--project", project.folder, "sample", "--fraction", "0.2")
    frames, responses = [], []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.extend([frame])))
    page.on("requestfinished", lambda request: responses.append(request.response()))
    open_card(page, app.start_by_command())
    press(page, "Digit2", "KeyA")
    expect(page.get_by_role("checkbox", name="Ungrounded claim")).to_be_checked()

    from_card = [json.loads(each.body()) for each in responses if each.request.method == "POST"]
    assert keys_in(from_card) == BLIND_KEYS
    assert not any(
        task[key] for lease in from_card for task in lease["tasks"] for key in ("said", "own", "opinions", "own_skip")
    )
    sent = b"".join([*frames, *(each.body() for each in responses if "/static/" not in each.url and each.ok)])
    assert b"Do the passages support every claim?" in sent
    assert b"SECRET" not in sent
    assert b"0.4321" not in sent
    press(page, "KeyA")

    said = {"he": ("Digit1", "KeyW"), "ar": ("Numpad2", "KeyQ", "KeyA"), "fa": ("Digit3", "KeyS")}
    for tag, keys in said.items():
        page.get_by_label("Language of the items").select_option(tag)
        expect(page.locator(f".answer [lang={tag}] p")).to_have_css("direction", "rtl")
        press(page, "KeyN")
        page.keyboard.type("note 1 as\n")
        label_item(page, "Escape", *keys)
        expect(page.locator(".last")).not_to_contain_text("SECRET")
        expect(page.locator(".last")).to_contain_text(f"SECRET-reason-{tag}")
        expect(page.locator(".last")).to_contain_text("The judge disagrees" if tag == "he" else "The judge agrees")
        expect(page.locator(".progress")).to_have_text("1 of 10 labelled")

    labels = {row["language"]: row for row in exported(project) if "reviewer" in row}
    assert {tag: (row["value"], row["causes"], row["reason"], row["blind"]) for tag, row in labels.items()} == {
        "he": ("supported", ["ranked_low"], "note 1 as", True),
        "ar": ("unsupported", ["retrieval_miss", "ungrounded_claim"], "note 1 as", True),
        "fa": ("contradicted", ["contradiction"], "note 1 as", True),
    }
    go_to(page, "Decision")
    page.get_by_role("button", name="SECRET-judge, Hebrew").click()
    expect(page.locator(".detail h2").first).to_contain_text("SECRET-judge in Hebrew")
    expect(page.locator(".bar-row")).to_have_text("Ranked low1")
    page.get_by_role("button", name="Show the items").click()
    expect(page.locator(".rated .question")).to_contain_text(labels["he"]["question"])
    expect(page.locator(".counts tr").nth(1)).to_have_text("People: pass010")

    go_to(page, "Review")
    label_item(page, "Digit1")
    wait_until_saved(page)
    go_to(page, "Decision")
    expect(page.get_by_role("button", name="SECRET-judge, Persian")).to_contain_text("2 labels")
    report = json.loads(miyar("--project", project.folder, "report", "--json").stdout)
    assert {row["language"]: row["n"] for row in report["agreement"]} == {"ar": 1, "fa": 2, "he": 1, "all": 4}


def test_an_empty_project_says_what_to_do_and_a_visitor_is_asked_a_name(project, jsonl, app, page):
    page.goto(app.start().url + "decision")
    expect(page.get_by_text("There are no verdicts yet")).to_be_visible()
    page.goto(app.url + "review")
    expect(page.get_by_text("Nothing is queued yet")).to_be_visible()
    project.import_(jsonl([verdict(1, 1)]))
    project.sample()
    page.reload()
    page.get_by_label("Your name").fill("בודקת **1**")
    press(page, "Enter")
    expect(page.locator(".reviewer")).to_have_text("בודקת **1**")
    page.reload()
    expect(page.locator(".reviewer")).to_have_text("בודקת **1**")


def test_long_lists_of_disagreements_and_other_criteria(project, jsonl, app, page):
    rows = [row for n in range(25) for row in (verdict(n, 1), label(n, "unsupported"))]
    project.import_(jsonl(rows))
    project.import_(CASES / "two-labels.csv", criterion="tone")
    page.goto(app.start().url + "decision")
    expect(page.get_by_role("heading", name="disagree: 25")).to_be_visible()
    expect(page.locator(".rated")).to_have_count(0)
    page.get_by_label("Your name").fill("lead")
    press(page, "Enter")
    page.get_by_role("button", name="Show the items").click()
    expect(page.locator(".rated")).to_have_count(20)
    page.get_by_role("button", name="Show more (5 left)").click()
    expect(page.locator(".rated")).to_have_count(25)
    page.reload()
    page.get_by_role("combobox", name="Criterion").click()
    page.get_by_role("option", name="tone").click()
    expect(page.locator(".cell")).to_contain_text("2 labels")
