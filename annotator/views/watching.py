"""Tells whoever has a page of figures open that the project has moved on."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from calibration import MiyarError, Project
from calibration.certification.decisions.history import decision_stages, revision

_POLL_SECONDS = 3
# It floats, so that it is seen however far the page is scrolled, and moves nothing under the pointer.
_STYLE = """<style>.st-key-changed { position: fixed; right: 1.5rem; bottom: 1rem; z-index: 100; width: auto;
max-width: calc(100vw - 3rem); padding: 0.5rem 1rem; border: 1px solid #b98900; border-radius: 0.5rem;
background: #fff4d1; } .st-key-changed p { color: #3d2e00; } .st-key-changed button p { color: inherit; }</style>"""


@contextmanager
def watching(project: Project, *, follows_decisions: bool = False) -> Iterator[None]:
    """Around the drawing of a page. Figures take seconds to work out, so only a decision redraws them unasked."""
    shown, decisions = revision(project.workspace), decision_stages(project.workspace) if follows_decisions else None
    yield
    st.html(_STYLE)
    st.fragment(_look, run_every=_POLL_SECONDS)(project, shown, decisions)


def _look(project: Project, shown: str, decisions: object) -> None:
    try:
        if decisions is not None and decision_stages(project.workspace) != decisions:
            st.rerun()
        if revision(project.workspace) == shown:
            return
    except MiyarError:
        # As when miyar.toml is half edited. A refresh will say what is wrong.
        pass
    with st.container(key="changed", horizontal=True, vertical_alignment="center"):
        st.markdown("The project has changed since these figures were worked out.", width="content")
        if st.button("Refresh"):
            st.rerun()
