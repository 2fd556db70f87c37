"""miyar as users get it: installed outside the checkout, and run in a locale that is not UTF-8.

With MIYAR_FRESH_INSTALL set, pip fetches the dependencies too, and a git URL is tried as well. That takes minutes.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.annotator.browser.card import label_item, open_card
from tests.annotator.browser.servers import App

ROOT = Path(__file__).parents[3]
IS_FRESH = bool(os.environ.get("MIYAR_FRESH_INSTALL"))
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
NOT_SOURCE = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "miyar-demo")


def wheel(folder):
    """Built from a copy, since an earlier build's leftovers could fill a gap."""
    source = shutil.copytree(ROOT, folder / "source", ignore=NOT_SOURCE)
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", folder, source], check=True)
    return next(folder.glob("*.whl"))


def git_url(_):
    return f"git+{ROOT.as_uri()}"


def installed(package, environment):
    """Gives the environment's folders."""
    venv.create(environment)
    paths = sysconfig.get_paths("venv", {"base": str(environment), "platbase": str(environment)})
    if not IS_FRESH:
        Path(paths["purelib"], "dependencies.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    options = [] if IS_FRESH else ["--no-deps", "--ignore-installed"]
    subprocess.run([*PIP, "--python", environment, "install", *options, package], check=True)
    return paths


@pytest.mark.parametrize("package", [wheel, git_url] if IS_FRESH else [wheel])
def test_the_demo_the_app_and_the_report(package, tmp_path, monkeypatch, new_page):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.chdir(tmp_path)
    paths = installed(package(tmp_path), tmp_path / "environment")
    for name in ("annotator", "calibration"):
        wanted = {each.relative_to(ROOT) for each in (ROOT / name).rglob("*.*") if each.suffix != ".pyc"}
        assert [each for each in wanted if not Path(paths["purelib"], each).is_file()] == []

    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    miyar, app = shutil.which("miyar", path=paths["scripts"]), App(tmp_path / "miyar-demo")
    subprocess.run([miyar, "demo", "--no-serve"], check=True)
    subprocess.run([miyar, "report", "--judge", "daily", "--html", "report.html", "--project", app.folder], check=True)
    assert re.search("[א-ת]{3}.*<svg|<svg.*[א-ת]{3}", Path("report.html").read_text(encoding="utf-8"), re.DOTALL)
    try:
        page = new_page(locale="he-IL")
        open_card(page, app.start_by_command(program=miyar))
        label_item(page, "1")
        expect(page.locator(".controls")).to_contain_text(re.compile("[א-ת]{3}"))
    finally:
        app.kill()
