"""The app's pages, who may see which, and the frame around them."""

from collections.abc import Callable

import streamlit as st

from annotator.access import NOT_INVITED, Access
from annotator.views.bias import show_bias
from annotator.views.causes import show_causes
from annotator.views.compare_runs import show_compare_runs
from annotator.views.decision import Neighbours, show_decision
from annotator.views.imports import show_imports
from annotator.views.progress import show_progress
from annotator.views.review import Visitor, show_card
from annotator.views.watching import watching
from calibration import MiyarError, Project
from calibration.core.names import visible
from calibration.labelling.results import LONGEST_NAME
from calibration.labelling.session import ReviewSession

# --frame is the room that Streamlit's bar takes. A reviewer has one page, and so no bar.
_FRAME = """[data-testid=stMainBlockContainer] { --frame: 3.9rem; padding: var(--frame) 1.5rem 0.5rem; }
[data-testid=stMain]:focus-visible::before { content: none; }"""
_NO_BAR = "[data-testid=stHeader] { display: none; } [data-testid=stMainBlockContainer] { --frame: 0.6rem; }"


def show_page(access: Access) -> None:
    st.set_page_config(page_title="miyar", layout="wide")
    project = access.project
    try:
        visitor = _signed_in(access) if access.sign_in else _self_named(access)
        if visitor is None:
            st.text(NOT_INVITED)
            return
        st.html(f"<style>{_FRAME} {'' if visitor.leads else _NO_BAR}</style>")
        st.navigation(_pages(project, visitor), position="top").run()
    except MiyarError as error:
        st.error("The project cannot be read.")
        # The message may quote a user's text, which an alert would read as Markdown.
        st.text(str(error))


def _pages(project: Project, visitor: Visitor) -> list[st.Page]:
    def figures(show: Callable[[], None], title: str, url_path: str) -> st.Page:
        def watched() -> None:
            with watching(project):
                show()

        return st.Page(watched, title=title, url_path=url_path)

    imports: st.Page = st.Page(lambda: show_imports(project, review, decision), title="Import", url_path="import")
    review = st.Page(lambda: show_card(project, visitor, imports), title="Review", url_path="review", default=True)
    disputes = st.Page(
        lambda: show_card(project, visitor, imports, disputes=True), title="Disputes", url_path="disputes"
    )
    progress = figures(lambda: show_progress(project, imports), title="Progress", url_path="progress")
    bias = figures(lambda: show_bias(project, visitor.name, imports), title="Bias", url_path="bias")
    neighbours = Neighbours(review, imports, bias)
    decision = st.Page(lambda: show_decision(project, visitor.name, neighbours), title="Decision", url_path="decision")
    causes = figures(lambda: show_causes(project, imports, decision), title="What to mend", url_path="causes")
    compare = figures(
        lambda: show_compare_runs(project, visitor.name, imports, causes), title="Compare runs", url_path="compare"
    )
    return [review, disputes, progress, decision, compare, causes, bias, imports] if visitor.leads else [review]


def _signed_in(access: Access) -> Visitor | None:
    """Checked on each run, since a page's connection outlives a link that is revoked."""
    person = access.invited(st.context.cookies)
    return None if person is None else Visitor(person.name, leads=person.role == "lead", is_signed_in=True)


def _self_named(access: Access) -> Visitor:
    """The address keeps the name over a reload, and the session keeps it over a change of page."""
    typed = visible(st.query_params.get("reviewer", ""))[:LONGEST_NAME] or st.session_state.get("reviewer")
    st.session_state["reviewer"] = name = ReviewSession(access.project.workspace, typed).person.name if typed else None
    if name and st.query_params.get("reviewer") != name:
        st.query_params["reviewer"] = name
    return Visitor(name, leads=True, is_signed_in=False)
