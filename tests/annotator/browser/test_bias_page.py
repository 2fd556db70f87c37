"""A lead reads the bias checks, and sees no verdict without asking for it."""

import re

from playwright.sync_api import expect

from annotator.views import bias
from calibration.bias.results import PositionRow
from calibration.core.results import Estimate
from calibration.labelling import reveals
from tests.helpers import label, verdict

JUDGE = "![x](x.png) **b** <img src=x.png>"


def ratings(tag="he"):
    """The judge passes all that its family wrote, and so does one of the two others. People fail half."""
    for n in range(80):
        family, is_good = ("gpt", "llama")[n % 2], n % 4 < 2
        for judge, own, is_easy in ((JUDGE, "gpt", True), ("easy", "qwen", True), ("fair", "claude", False)):
            passes = is_good or (is_easy and family == "gpt")
            yield verdict(n, int(passes), tag, judge=judge, judge_family=own, generator_family=family)
        yield label(n, "supported" if is_good else "unsupported", tag, generator_family=family)


def who_has_seen(project):
    with project.workspace.store.reading() as db:
        return list(reveals.shown_to(db, "faithfulness").values())


def test_from_agreement_to_a_finding_its_control_and_its_items(project, jsonl, app, page):
    project.import_(jsonl(ratings()))
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(app.start().url + "decision")
    page.get_by_role("button", name=f"{JUDGE}, Hebrew").click()
    expect(page.get_by_role("heading", name=f"{JUDGE} in Hebrew")).to_be_visible()
    page.get_by_role("link", name="Check the chosen judge for bias").click()
    expect(page.locator(".warning")).to_contain_text(JUDGE)

    page.get_by_role("button", name="Position, Hebrew: not checked").click()
    expect(page.get_by_role("heading", name="Position in Hebrew")).to_be_visible()
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == project.report().position[0].command

    page.get_by_role("button", name="Family, Hebrew").click()
    page.get_by_label("Control").select_option(label="easy")
    expect(page.locator(".reasons")).to_contain_text("easy")
    expect(page.locator(".effect strong")).to_have_text("0 points")
    page.get_by_label("Control").select_option(label="fair")
    expect(page.get_by_role("button", name="Family, Hebrew: biased, +50 points")).to_be_visible()

    page.get_by_label("give your name").fill("lead")
    page.get_by_role("button", name="Continue").click()
    show = page.get_by_role("button", name="Show 5 items")
    expect(show).to_be_visible()
    assert who_has_seen(project) == []
    show.click()
    expect(page.locator(".rated .question p[dir=rtl]")).to_have_count(5)
    assert who_has_seen(project) == [("lead",)] * 5
    page.get_by_role("button", name="Show 5 more").click()
    expect(page.locator(".rated")).to_have_count(10)
    expect(page.locator("img")).to_have_count(0)

    page.get_by_label("Control").select_option(label="easy")
    expect(page.locator(".effect strong")).to_have_text("0 points")
    expect(page.locator(".rated")).to_have_count(0)
    assert len(who_has_seen(project)) == 10


def test_the_step_to_a_bias_opens_that_check_in_that_language_and_a_reload_keeps_a_choice(project, jsonl, app, page):
    project.import_(jsonl([*ratings("ar"), *ratings("he")]))
    page.goto(app.start().url + "decision")
    page.get_by_role("button", name=f"{JUDGE}, Hebrew: biased").click()
    expect(page.get_by_role("heading", name=f"{JUDGE} in Hebrew")).to_be_visible()
    page.get_by_role("button", name="See the bias").click()
    expect(page.get_by_role("heading", name="Family in Hebrew")).to_be_visible()
    page.get_by_role("button", name="Position, Arabic").click()
    expect(page).to_have_url(re.compile("cell=position"))
    page.reload()
    expect(page.get_by_role("heading", name="Position in Arabic")).to_be_visible()


def test_a_row_of_checks_names_its_measures_where_they_differ():
    cell = {"criterion": "faithfulness", "judge": "j", "fingerprint": "f", "language": "he"}
    small, large = (Estimate(estimate=size, low=0, high=0.5) for size in (0.1, 0.3))
    leans, flips = (
        PositionRow.model_construct(**cell, finding="bias", kind="passages", effect=lean, excess_flips=flip)
        for lean, flip in ((large, small), (small, large))
    )
    row = bias._check("position", [leans, flips], 0.05)
    assert row["isMixed"]
    assert [each["effects"][0]["title"] for each in row["cells"]] == [
        each.effects()[0].title for each in (leans, flips)
    ]
    assert leans.effects()[0].title != flips.effects()[0].title
