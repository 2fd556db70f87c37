"""The parts of the app that run in the browser. They insert users' text with `textContent` and nothing else."""

from functools import cache
from importlib.resources import files

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer


def _joined(*names: str) -> str:
    return "\n".join(files(__name__).joinpath(name).read_text(encoding="utf-8") for name in names)


@cache
def card() -> ComponentRenderer:
    scripts = _joined("text.js", "outbox.js", "card_view.js", "card_keys.js", "card.js")
    return st.components.v2.component("miyar_card", js=scripts, css=_joined("text.css", "card.css"))


@cache
def grid() -> ComponentRenderer:
    return st.components.v2.component(
        "miyar_grid", js=_joined("text.js", "grid.js"), css=_joined("text.css", "grid.css")
    )
