"""The app's pages, who may see which, and the frame around them."""

from collections.abc import Callable
from contextlib import nullcontext

import streamlit as st

from annotator.access import NOT_INVITED, Access
from annotator.speaking import words_of_visitor
from annotator.views.acting import forget_on_leaving
from annotator.views.bias import show_bias
from annotator.views.causes import show_causes
from annotator.views.compare_runs import show_compare_runs
from annotator.views.criteria import show_criteria
from annotator.views.data import show_data
from annotator.views.decision import show_decision
from annotator.views.home import show_home
from annotator.views.imports import show_imports
from annotator.views.improve import show_improve
from annotator.views.judges import show_judges
from annotator.views.progress import show_progress
from annotator.views.review import Visitor, show_card
from annotator.views.settings import show_settings
from annotator.views.site import Site
from annotator.views.team import show_team
from annotator.views.trends import show_trends
from annotator.views.watching import watching
from calibration import MiyarError, Project
from calibration.core.names import visible
from calibration.labelling.results import LONGEST_NAME
from calibration.labelling.session import ReviewSession
from calibration.labelling.team import teammate

# --frame is the room that Streamlit's bar takes. A reviewer has one page, and so no bar.
_FRAME = """[data-testid=stMainBlockContainer] { --frame: 3.9rem; padding: var(--frame) 1.5rem 0.5rem; }
[data-testid=stMain]:focus-visible::before { content: none; }
.st-key-column { margin: 0 auto; max-width: 1080px; padding-bottom: 3rem; }
.st-key-column :is(textarea, input) { unicode-bidi: plaintext; }
[data-testid=stLayoutWrapper]:has(> .st-key-language) { position: fixed; top: 0.8rem; z-index: 999991; width: auto; }"""
_NO_BAR = "[data-testid=stHeader] { display: none; } [data-testid=stMainBlockContainer] { --frame: 0.6rem; }"
_TURNED = """[data-testid=stHeader], [data-testid=stTopNavPopover],
[data-testid=stSidebarNav] {{ direction: {direction}; }}
[data-testid=stLayoutWrapper]:has(> .st-key-language) {{ {end}: 1.5rem; }}"""


def show_page(access: Access) -> None:
    st.set_page_config(page_title="miyar", layout="wide")
    project = access.project
    try:
        visitor = _signed_in(access) if access.sign_in else _self_named(access)
        if visitor is None:
            st.text(NOT_INVITED)
        elif visitor.leads:
            _show_to_lead(project, visitor)
        else:
            st.html(f"<style>{_FRAME} {_NO_BAR}</style>")
            _show_to_reviewer(project, visitor)
    except MiyarError as error:
        st.error("The project cannot be read.")
        # The message may quote a user's text, which an alert would read as Markdown.
        st.text(str(error))


def _show_to_reviewer(project: Project, visitor: Visitor) -> None:
    def review() -> None:
        show_card(project, visitor, start)

    start: st.Page = st.Page(review, title="Review", url_path="start", default=True)
    st.navigation([start, st.Page(review, title="Review", url_path="review")], position="hidden").run()


def _show_to_lead(project: Project, visitor: Visitor) -> None:
    pages: dict[str, st.Page] = {}
    site = Site(project, visitor.name, visitor.is_signed_in, pages, words_of_visitor(project))
    chosen, direction = st.navigation(_menu(site, visitor, pages), position="top"), site.words.direction
    turned = _TURNED.format(direction=direction, end="left" if direction == "rtl" else "right")
    st.html(f"<style>{_FRAME} {turned}</style>")
    forget_on_leaving(chosen.url_path)
    with st.container(key="language", width="content"):
        # The card has a picker of its own.
        site.words.follow_the_browser(with_choice=not _is_card(chosen, site))
    chosen.run()


def _starts_on_card(site: Site) -> bool:
    """With no sign-in everyone may open every page, but a reviewer's own address leads straight to the card."""
    return site.viewer is not None and teammate(site.project.workspace, site.viewer).role != "lead"


def _is_card(page: st.Page, site: Site) -> bool:
    return page.url_path in ("review", "disputes") or (not page.url_path and _starts_on_card(site))


def _menu(site: Site, visitor: Visitor, pages: dict[str, st.Page]) -> dict[str, list[st.Page]]:
    """By job. It fills `pages`, through which they link to each other."""
    project, viewer, t = site.project, site.viewer, site.words.t
    watched = watching(project)

    def page(path: str, title: str, show: Callable[[], None]) -> st.Page:
        pages[path] = st.Page(show, title=title, url_path=path)
        return pages[path]

    def in_column(show: Callable[[Site], None], *, has_figures: bool = False) -> Callable[[], None]:
        def shown() -> None:
            with watching(project) if has_figures else nullcontext(), st.container(key="column"):
                show(site)

        return shown

    def review() -> None:
        show_card(project, visitor, pages["import"])

    home = in_column(show_home, has_figures=True)
    first = review if _starts_on_card(site) else home
    start = st.Page(first, title="miyar", url_path="start", default=True, visibility="hidden")
    return {
        "": [start, page("home", t("Home"), home)],
        t("Import"): [
            page("import", t("Import a file"), lambda: show_imports(project, pages["review"], pages["decision"])),
            page("criteria", t("Criteria and rubrics"), in_column(show_criteria)),
            page("data", t("Export and back up"), in_column(show_data)),
        ],
        t("Label"): [
            page("review", t("Review"), review),
            page("disputes", t("Disputes"), lambda: show_card(project, visitor, pages["import"], disputes=True)),
            page("progress", t("Progress"), watched(lambda: show_progress(project, pages["import"]))),
            page("team", t("Team"), in_column(show_team)),
        ],
        t("Decide"): [
            page("decision", t("Decision"), lambda: show_decision(site)),
            page("bias", t("Bias"), watched(lambda: show_bias(project, viewer, pages["import"]))),
            page("settings", t("Policy and gate"), in_column(show_settings)),
        ],
        t("Improve"): [
            page("improve", t("Ways to a usable judge"), in_column(show_improve, has_figures=True)),
            page("judges", t("Judges"), in_column(show_judges)),
        ],
        t("Watch"): [
            page("trends", t("Trends"), in_column(show_trends, has_figures=True)),
            page(
                "compare",
                t("Compare runs"),
                watched(lambda: show_compare_runs(project, viewer, pages["import"], pages["causes"])),
            ),
            page(
                "causes", t("What to mend"), watched(lambda: show_causes(project, pages["import"], pages["decision"]))
            ),
        ],
    }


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
