"""The parts of the app that run in the browser. They insert users' text with `textContent` and nothing else."""

import json
from functools import cache
from importlib.resources import files
from pathlib import Path

import streamlit as st
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from streamlit.components.v2.types import ComponentRenderer

from calibration.core.names import OWN_TITLES

SCRIPTS = "/_card/scripts"
_FOLDER = Path(__file__).parent
# The HTML report draws the same charts.
_CHART_STYLES = str(files("calibration.reports") / "templates" / "charts.css")


def scripts_route() -> Mount:
    return Mount(SCRIPTS, StaticFiles(directory=_FOLDER))


@cache
def component(name: str, script: str, *styles: str) -> ComponentRenderer:
    # Streamlit runs a component from a blob, whose imports need a whole address. It takes one line for a path.
    # A proxy may serve the app under a path. The address that was loaded has it, and Streamlit rewrites `location`.
    loader = f"""
        const loaded = performance.getEntriesByType("navigation")[0]?.name ?? location.href;
        const load = (path) => import(new URL(`.{SCRIPTS}/${{path}}`, loaded));
        const [script, words] = await Promise.all(["{script}", "words.js"].map(load));
        Object.assign(words.ownTitles, {json.dumps(OWN_TITLES)});
        export default script.default;"""
    css = "\n".join((_FOLDER / each).read_text(encoding="utf-8") for each in ("text.css", *styles))
    return st.components.v2.component(f"miyar_{name}", js=loader, css=css)


def card() -> ComponentRenderer:
    return component("card", "card/main.js", "card/card.css", "card/controls.css", "card/dialogs.css")


def decision() -> ComponentRenderer:
    return component("decision", "decision.js", "grid.css", "decision.css", "wrapping_grid.css", _CHART_STYLES)


def bias() -> ComponentRenderer:
    return component("bias", "bias.js", "grid.css", "bias.css", "wrapping_grid.css")


def causes() -> ComponentRenderer:
    return component("causes", "causes.js", "grid.css", "improving.css", "wrapping_grid.css")


def compare_runs() -> ComponentRenderer:
    return component("compare_runs", "compare_runs.js", "grid.css", "improving.css", "wrapping_grid.css")


def blocks() -> ComponentRenderer:
    return component("blocks", "blocks.js", "table.css", "blocks.css", _CHART_STYLES)


def language() -> ComponentRenderer:
    return component("language", "language.js")


def progress() -> ComponentRenderer:
    return component("progress", "progress.js", "table.css", "progress.css")


def import_summary() -> ComponentRenderer:
    return component("import_summary", "import_summary.js", "table.css", "imports.css")


def import_list() -> ComponentRenderer:
    return component("import_list", "import_list.js", "table.css", "imports.css")
