"""Time the review screen in Chromium: python -m benchmarks.review_screen [--items N] [--labels N]"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from functools import partial
from importlib.resources import files
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import Browser, Page

from annotator.server import SETTINGS
from benchmarks.browser import Server, chromium, served
from calibration import Project

CARD_QUESTION, BUTTONS_QUESTION = ".item .question", "[data-testid=stText]"
VALUES = ("supported", "unsupported", "contradicted")
REVIEWERS = 10
WARM_UP = 5
# The verdict is fetched three seconds after a label, unless the next label comes sooner.
UNTIL_THE_VERDICT_MS = 3300

# Resolves to the time from the next key until the frame that shows another question has been painted.
TIME_NEXT_KEY = """(question, selector) => {
  const [root, before] = [question.getRootNode(), question.textContent];
  window.painted = new Promise(resolve => addEventListener("keydown", ({timeStamp}) => {
    const look = () => (root.querySelector(selector)?.textContent ?? before) === before
      ? requestAnimationFrame(look)
      : setTimeout(() => resolve(performance.now() - timeStamp));
    requestAnimationFrame(look);
  }, {capture: true, once: true}));
}"""
# Labels from inside the page, so that all the reviewers' browsers work at the same time.
KEEP_LABELLING = """(item, count) => { window.made = (async () => {
  const made = [];
  while (made.length < count) {
    await new Promise(resolve => setTimeout(resolve, 50));
    if (!item.dataset.item) continue;
    const digit = 1 + made.length % 3;
    made.push([item.dataset.item, digit]);
    for (const code of [`Digit${digit}`, "Enter"]) document.body.dispatchEvent(new KeyboardEvent("keydown", {code}));
  }
  return made;
})() }"""


def numbered_verdicts(count: int) -> Iterator[dict[str, object]]:
    """The demo's items over and over, each question with a number of its own."""
    lines = (files("calibration.demo") / "demo.jsonl").read_bytes().splitlines()
    judged = [row for row in map(json.loads, lines) if "judge" in row and "question" in row]
    for number, row in zip(range(count), cycle(judged)):
        text = {key: row.get(key) for key in ("contexts", "answer", "language", "reason")}
        rating = {"criterion": "faithfulness", "judge": "judge", "value": int(number % 5 > 0)}
        yield {"question": f"{row['question']} ({number})", **text, **rating}


def half_labelled_project(folder: Path, items: int) -> Project:
    project = Project.init(folder)
    project.import_(pd.DataFrame(numbered_verdicts(items)))
    project.sample()
    todo = pd.read_json(project.export(folder / "todo.jsonl", todo=True).path, lines=True)
    project.import_(todo.head(len(todo) // 2).assign(value=VALUES[0], reviewer="earlier"))
    return project


def start_button_page(project: Project, port: int) -> "subprocess.Popen[bytes]":
    settings = {**SETTINGS, "server.address": "127.0.0.1", "server.port": port}
    flags = [f"--{name}={str(value).lower()}" for name, value in settings.items()]
    page = Path(__file__).with_name("button_page.py")
    return subprocess.Popen([sys.executable, "-m", "streamlit", "run", *flags, page, "--", project.folder])


def open_page(browser: Browser, url: str, question: str) -> Page:
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.goto(url)
    page.wait_for_selector(question, timeout=120_000)
    return page


def stolen_share(before: dict[str, float], after: dict[str, float]) -> float:
    """How much of the CPU time that this machine asked for went to its host's other guests. Only Linux says."""
    spent = {kind: after[kind] - before[kind] for kind in after if kind not in ("idle", "iowait")}
    return spent.get("steal", 0) / sum(spent.values())


def timed_row(browser: Browser, server: Server, question: str, labels: int, pause_ms: int) -> str:
    page = open_page(browser, server.url + "?reviewer=timed", question)
    *picking, saving = ("Digit1", "Enter") if question == CARD_QUESTION else ("Digit1",)
    process = psutil.Process(server.pid)

    def label() -> float:
        for key in picking:
            page.keyboard.press(key)
            page.wait_for_timeout(100)
        page.locator(question).first.evaluate(TIME_NEXT_KEY, question)
        page.keyboard.press(saving)
        painted = float(page.evaluate("window.painted"))
        page.wait_for_timeout(pause_ms)
        return painted

    page.wait_for_timeout(2000)
    for _ in range(WARM_UP):
        label()
    cpu_before, machine_before = sum(process.cpu_times()[:2]), psutil.cpu_times()
    median, p95 = np.percentile([label() for _ in range(labels)], [50, 95])
    cpu = 1000 * (sum(process.cpu_times()[:2]) - cpu_before) / labels
    stolen = stolen_share(machine_before._asdict(), psutil.cpu_times()._asdict())
    page.close()
    return f"{median:.0f} ms | {p95:.0f} ms | {cpu:.0f} ms | {stolen:.0%}"


def crowd_line(browser: Browser, server: Server, project: Project, labels: int) -> str:
    names = [f"crowd {number}" for number in range(REVIEWERS)]
    pages = {name: open_page(browser, f"{server.url}?reviewer={name}", CARD_QUESTION) for name in names}
    for page in pages.values():
        page.locator(".item").evaluate(KEEP_LABELLING, labels)
    made: Counter[tuple[str, str, str]] = Counter()
    for name, page in pages.items():
        made.update((name, item, VALUES[digit - 1]) for item, digit in page.evaluate("window.made"))
        page.get_by_text("All saved").wait_for(timeout=120_000)
    with Path(project.export(project.folder / "all.jsonl").path).open(encoding="utf-8") as lines:
        rows = (row for row in map(json.loads, lines) if row.get("reviewer") in names)
        stored = Counter((row["reviewer"], row["item"], row["value"]) for row in rows)
    lost, extra = (made - stored).total(), (stored - made).total()
    if lost or extra:
        raise SystemExit(f"Of {made.total():,} labels, {lost} were lost, and {extra} doubled or misplaced.")
    return f"{REVIEWERS} reviewers at once made {made.total():,} labels, and each was stored once, on its item."


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.review_screen", description="Time the review screen.")
    parser.add_argument("--items", type=int, default=100_000, help="items in the project; default: 100000")
    parser.add_argument("--labels", type=int, default=100, help="labels a row, and a reviewer; default: 100")
    arguments = parser.parse_args()
    labels = arguments.labels
    with tempfile.TemporaryDirectory() as folder:
        project = half_labelled_project(Path(folder), arguments.items)
        with chromium() as browser:
            with served(partial(start_button_page, project)) as server:
                rows = {"Streamlit's buttons": timed_row(browser, server, BUTTONS_QUESTION, labels, 700)}
            with served(project.serve) as server:
                for name, pause_ms in (("The card", 700), ("The card, and each verdict", UNTIL_THE_VERDICT_MS)):
                    rows[name] = timed_row(browser, server, CARD_QUESTION, labels, pause_ms)
                crowd = crowd_line(browser, server, project, labels)
    print("\n| Page | Key to paint, median | 95th percentile | Server CPU a label | CPU stolen |")
    print("|---|---|---|---|---|")
    print(*(f"| {name} | {row} |" for name, row in rows.items()), "", crowd, sep="\n")


if __name__ == "__main__":
    main()
