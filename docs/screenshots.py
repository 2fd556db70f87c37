"""Take the manual's screenshots from the demo: python docs/screenshots.py"""

import os
import shutil
import socket
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from calibration import Project

IMAGES = Path(__file__).parent / "images"


def wait_for(port: int) -> None:
    for _ in range(300):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    raise TimeoutError("The app did not start.")


def take(page: Page, url: str) -> None:
    page.goto(url + "agreement")
    page.wait_for_selector(".cell")
    top, notes = page.locator(".grid").bounding_box(), page.locator(".notes").bounding_box()
    assert top
    assert notes
    height = notes["y"] + notes["height"] + 8 - top["y"]
    page.screenshot(path=IMAGES / "agreement.png", clip={"x": 0, "y": top["y"], "width": 1280, "height": height})

    page.goto(url + "?reviewer=demo")
    page.get_by_label("Language").select_option("fa")
    page.wait_for_selector(".question [lang=fa]")
    page.screenshot(path=IMAGES / "review.png")


def main() -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder, Project.demo(folder).serve(port=port) as app:
        try:
            wait_for(port)
            with sync_playwright() as playwright:
                chromium = shutil.which(os.environ.get("MIYAR_CHROMIUM", "chromium"))
                browser = playwright.chromium.launch(executable_path=chromium)
                take(browser.new_page(viewport={"width": 1280, "height": 760}), f"http://127.0.0.1:{port}/")
        finally:
            app.terminate()


if __name__ == "__main__":
    main()
