"""Take the manual's screenshots from the demo and a made-up project: python -m docs.screenshots"""

import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from playwright.sync_api import Page

from benchmarks.browser import chromium, served
from calibration import Project

IMAGES = Path(__file__).parent / "images"
RAGAS_RESULTS = Path(__file__).parents[1] / "tests" / "exports" / "ragas-0.4.3_evaluate_to_csv.csv"
TEXTS = {
    "ar": ("ما سعر الباقة {}؟", "سعر الباقة {} هو ٣٩ ريالًا.", "الباقة {} بسعر ٣٩ ريالًا."),
    "en": ("What does plan {} cost?", "Plan {} costs £39.", "It is £39 for plan {}."),
    "fa": ("قیمت بستهٔ {} چقدر است؟", "بستهٔ {} را ۳۹ هزار تومان می‌فروشیم.", "بستهٔ {} ۳۹ هزار تومان است."),
    "he": ("מה המחיר של חבילה {}?", "חבילה {} עולה 39 ש״ח, כולל eSIM.", "המחיר של חבילה {} הוא 39 ש״ח."),
}


def take(page: Page, url: str) -> None:
    page.set_viewport_size({"width": 1280, "height": 540})
    page.goto(url + "home?reviewer=demo")
    page.wait_for_selector(".jobs", timeout=120_000)
    page.wait_for_selector("[data-test-script-state=notRunning]")
    page.screenshot(path=IMAGES / "home.png")

    page.set_viewport_size({"width": 1280, "height": 1400})
    page.goto(url + "decision?reviewer=demo")
    page.wait_for_selector(".cell", timeout=120_000)
    top, notes = page.locator("h1").bounding_box(), page.locator(".notes", has_text="Demo:").bounding_box()
    assert top
    assert notes
    height = notes["y"] + notes["height"] + 8 - top["y"]
    page.screenshot(path=IMAGES / "decision.png", clip={"x": 0, "y": top["y"], "width": 1280, "height": height})

    page.set_viewport_size({"width": 1280, "height": 760})
    page.goto(url + "?reviewer=demo")
    page.get_by_label("Language of the items").select_option("fa")
    page.wait_for_selector(".question [lang=fa]")
    page.screenshot(path=IMAGES / "review.png")

    page.goto(url + "import?reviewer=demo")
    page.set_viewport_size({"width": 1280, "height": 1100})
    page.locator("input[type=file]").set_input_files(RAGAS_RESULTS)
    page.get_by_role("button", name="Store this import").wait_for()
    last = page.locator(".past").bounding_box()
    assert last
    page.screenshot(
        path=IMAGES / "import.png", clip={"x": 0, "y": 0, "width": 1280, "height": last["y"] + last["height"] + 16}
    )


def biased_ratings() -> Iterator[dict[str, object]]:
    """judge-a is easy on its own family in Arabic, follows the passages' order in Persian, and wavers in Hebrew."""
    chance = random.Random(1).random
    for language, (question, passage, answer) in TEXTS.items():
        for number in range(400):
            family, is_good = ("acme", "globex")[number % 2], chance() < 0.6
            passages = [passage.format(number), passage.format(number + 1)]
            item: dict[str, object] = {
                "question": question.format(number),
                "contexts": passages,
                "answer": " ".join([answer.format(number)] * (1 + (chance() < 0.5))),
                "language": language,
                "criterion": "faithfulness",
                "generator_family": family,
            }
            is_favoured = (language, family) == ("ar", "acme") and chance() < 0.6
            passes = is_favoured or is_good != (chance() < 0.04)
            again = passes != (chance() < (0.14 if language == "he" else 0.01))
            in_reverse = again and not (language == "fa" and chance() < 0.3)
            first = item | {"judge": "judge-a", "judge_model": "made-up-1", "judge_family": "acme"}
            yield first | {"value": int(passes), "repeat": 1}
            yield first | {"value": int(again), "repeat": 2}
            yield first | {"value": int(in_reverse), "reversed": True, "contexts": passages[::-1]}
            second = item | {"judge": "judge-b", "judge_model": "made-up-2", "judge_family": "initech"}
            yield second | {"value": int(is_good != (chance() < 0.2))}
            if number < 300:
                yield item | {"reviewer": "r1", "value": "supported" if is_good else "unsupported"}


def biased_project(folder: Path) -> Project:
    project = Project.init(folder)
    project.import_(pd.DataFrame(biased_ratings()))
    return project


def take_bias(page: Page, url: str) -> None:
    page.goto(url + "bias?reviewer=demo")
    page.get_by_role("button", name="Family, Arabic").click(timeout=120_000)
    page.get_by_role("heading", name="Family in Arabic").wait_for()
    # The page may be drawn once more.
    page.wait_for_timeout(2000)
    last = page.get_by_role("button", name="Show 5 items").bounding_box()
    assert last
    page.screenshot(
        path=IMAGES / "bias.png", clip={"x": 0, "y": 0, "width": 1280, "height": last["y"] + last["height"] + 8}
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        with served(Project.demo(Path(folder, "demo")).serve) as app:
            take(browser.new_page(), app.url)
        with served(biased_project(Path(folder, "biased")).serve) as app:
            take_bias(browser.new_page(viewport={"width": 1280, "height": 1400}), app.url)


if __name__ == "__main__":
    main()
