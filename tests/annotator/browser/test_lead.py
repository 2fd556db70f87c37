"""A lead with only a browser does the whole job, from an empty project."""

import re
import threading

from playwright.sync_api import expect

from tests.annotator.browser.card import go_to
from tests.certification.worlds import answers, labels
from tests.helpers import configure, item, label, verdict
from tests.judges.endpoint import Endpoint, scored
from tests.routing.worlds import of_members

NAME = "![x](x.png) **דנה**"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def expect_done(page, words):
    expect_shown(page, page.locator(".blocks.good").filter(has_text=words))


def expect_shown(page, what):
    """Until Streamlit has finished a page, the widgets of its last drawing stand beside the new ones."""
    expect(what.first).to_be_visible()
    page.wait_for_selector("[data-test-script-state=notRunning]")


def settings(project):
    return (project.folder / "miyar.toml").read_text(encoding="utf-8")


def test_from_an_empty_project_to_a_split_and_its_trends(project, jsonl, app, page):
    made = answers(0, 300, good=0.5, language="fa")
    page.goto(app.start().url)
    expect(page.locator(".jobs [aria-current]")).to_contain_text("Import")
    button(page, "Import a file").click()
    page.locator("input[type=file]").set_input_files(jsonl([row | {"judge_model": "m"} for row in of_members(made)]))
    button(page, "Store this import").click()
    expect_shown(page, page.get_by_text("Stored as import 1."))

    page.get_by_role("link", name="Home").click()
    expect(page.locator(".jobs [aria-current]")).to_contain_text("Label")
    project.import_(jsonl(labels(made[:220])), blind=True)
    project.decide("a")
    page.goto(app.url + "improve?judge=a")
    option = page.locator("[class*=st-key-option-fa]").filter(has_text="Split the work with a panel of all 3")
    option.get_by_role("button").dblclick()
    expect_done(page, "In Persian this judge can settle")
    assert [(each.judge, each.state) for each in project.status().splits] == [("panel", "holds")]

    page.get_by_role("link", name="Home").click()
    expect(page.locator("p.split")).to_contain_text("In Persian, “panel” can settle about")
    expect_shown(page, button(page, "Label the queued items"))

    go_to(page, "Policy and gate")
    page.get_by_label("People would pass at least").fill("0.4")
    button(page, "Save the gate").click()
    expect_shown(page, page.get_by_role("alert").filter(has_text="It is in percent"))
    page.get_by_label("People would pass at least").fill("40")
    button(page, "Save the gate").click()
    expect_done(page, "Saved in miyar.toml.")
    assert project.workspace.config.gate.fail_under == 0.4
    assert "# A miyar project. Keep this file in git" in settings(project)
    go_to(page, "Trends")
    expect_shown(page, page.get_by_text("is over the gate's bound of 40%."))
    expect(page.get_by_role("img", name="Pass rate over time").locator(".bound")).to_have_count(1)

    go_to(page, "Export and back up")
    for start, name in (("Prepare the export", "ratings.xlsx"), ("Add the reviewed cases", "golden.jsonl")):
        button(page, start).click()
        expect_shown(page, button(page, f"Download {name}"))
        with page.expect_download() as download:
            button(page, f"Download {name}").click()
        assert download.value.path().stat().st_size > 10_000
    button(page, "Back up now").click()
    expect_done(page, "220 labels")


def test_people_criteria_and_a_change_that_would_end_trust(project, jsonl, app, new_page):
    rows = [row for n in range(60) for row in (verdict(n, n % 2), label(n, bool(n % 2)))]
    project.import_(jsonl(rows), model="m", blind=True)
    project.decide("j")
    page, guest = new_page(), new_page()
    page.goto(project.invite("l1", role="lead", url=app.start(sign_in=True).url).link)
    expect(page.locator("p.trusted")).to_have_text("You can rely on “j” in Hebrew.")

    go_to(page, "Team")
    page.get_by_label("Name", exact=True).fill(NAME)
    button(page, "Make their link").click()
    expect_done(page, f"Send this link to {NAME}.")
    link = page.get_by_test_id("stCode").inner_text().strip()
    assert guest.goto(link).ok
    page.get_by_role("tab", name="Change or revoke").click()
    button(page, "Revoke their link").click()
    expect_done(page, "no longer works")
    assert guest.goto(link).status == 403
    expect(page.locator("img")).to_have_count(0)

    go_to(page, "Policy and gate")
    before = settings(project)
    page.get_by_label("Kappa must reach").fill("0.7")
    button(page, "Save the policy").click()
    expect_shown(page, page.get_by_role("alert").filter(has_text="This would end the trust in j in Hebrew."))
    button(page, "Cancel").click()
    expect(page.get_by_role("alert")).to_have_count(0)
    expect_shown(page, button(page, "Save the policy"))
    assert settings(project) == before

    go_to(page, "Criteria and rubrics")
    page.get_by_label("The rubric").fill("בדקו כל מחיר.")
    button(page, "Save the rubric").click()
    expect_shown(page, page.get_by_role("alert").filter(has_text="Say whether the new wording asks the same"))
    page.get_by_text("It asks the same as before").click()
    button(page, "Save the rubric").click()
    expect_done(page, "Saved in miyar.toml.")
    assert (project.workspace.criterion("faithfulness").rubric, project.report().agreement[0].n) == (
        "בדקו כל מחיר.",
        60,
    )
    page.get_by_role("tab", name="Write a new criterion").click()
    page.get_by_label("A short name").fill("Tone")
    page.get_by_label("The question to ask").fill("Is it polite?")
    button(page, "Add the criterion").click()
    expect_done(page, "criteria.tone.asks")
    assert project.workspace.config.criterion("tone").asks == "Is it polite?"

    go_to(page, "Team")
    page.get_by_role("tab", name="Set labels aside").click()
    expect_shown(page, page.get_by_text("this ends the trust in j in Hebrew"))
    button(page, "Set their labels aside").click()
    expect_done(page, "60 labels")
    assert project.report().agreement[0].n == 0


def test_a_judge_is_added_priced_run_stopped_and_given_a_new_prompt(project, jsonl, app, page):
    released = threading.Event()

    def answer(request):
        number = int(re.search(r"plan (\d+)", request.item)[1])
        if len(endpoint.requests) > 8:
            released.wait(20)
        return scored(1 if number % 3 == 0 and ("price" in request.item.partition("<")[0] or number % 2) else 5)

    with Endpoint() as endpoint:
        endpoint.answer = answer
        configure(project, f'[judges.provider]\nbase_url = "{endpoint.url}"\n')
        project.import_(jsonl([item(n, "en") for n in range(60)]))
        page.goto(app.start().url + "judges?reviewer=lead")
        for field, typed in (("Its name", "mine"), ("The model, as", "m"), ("tokens sent", "1")):
            page.get_by_label(field).fill(typed)
        button(page, "Add the judge").click()
        expect_done(page, "Added mine")
        page.get_by_role("button", name="to see the cost").click()
        expect_shown(page, page.get_by_text("Still to make: 57 calls, for about"))

        button(page, "Run the judge").click()
        expect(button(page, "Stop").first).to_be_visible()
        page.reload()
        button(page, "Stop").click()
        expect(page.get_by_text("Stopping").first).to_be_visible()
        released.set()
        expect_shown(page, page.get_by_text("Stopped. The replies that had arrived are stored"))
        assert project.status().verdicts == len(endpoint.requests) < 20
        button(page, "Run the judge").click()
        expect_shown(page, button(page, "Queue items to label"))
        assert len(endpoint.requests) == 60

        project.import_(jsonl([label(n, "contradicted" if n % 3 == 0 else "supported", "en") for n in range(60)]))
        page.reload()
        page.get_by_role("tab", name="Its errors").click()
        button(page, "Show its errors").click()
        expect(page.locator(".rated")).to_have_count(10)
        expect_shown(page, page.locator(".rated"))
        page.get_by_role("tab", name="Its prompt").click()
        page.get_by_label("The prompt").fill("miyar.toml\nCheck every price.")
        page.get_by_label("The prompt").blur()
        expect(button(page, "Discard my changes")).to_be_enabled()
        page.reload()
        page.get_by_role("tab", name="Its prompt").click()
        expect(page.get_by_label("The prompt")).to_have_value("miyar.toml\nCheck every price.")
        button(page, "Discard my changes").click()
        expect(page.get_by_label("The prompt")).not_to_have_value(re.compile("Check every price"))
        page.get_by_label("The prompt").fill("miyar.toml\nCheck every price.")
        button(page, "Try my prompt").click()
        expect_shown(page, page.get_by_text("mine-2 makes 0 errors"))
    assert (project.folder / "prompts" / "mine-2.txt").read_text() == "miyar.toml\nCheck every price.\n"


def test_the_navigation_and_the_main_answer_follow_the_interface_s_language(project, jsonl, app, page):
    project.import_(jsonl([row for n in range(40) for row in (verdict(n, 1, "fa"), label(n, bool(n % 2), "fa"))]))
    page.goto(app.start().url + "home")
    page.get_by_label("Language of the interface").select_option("he")
    answer = page.locator("p.not_trusted")
    expect(answer).to_contain_text("אין לסמוך על")
    expect(answer).to_contain_text("פרסית")
    expect(answer).to_have_css("direction", "rtl")
    home, last = (page.get_by_test_id("stHeader").get_by_text(each).first for each in ("דף הבית", "מעקב"))
    assert home.bounding_box()["x"] > last.bounding_box()["x"]
    page.goto(app.url + "decision")
    expect(page.locator("h1[dir=rtl]")).to_contain_text("אין לסמוך על")
