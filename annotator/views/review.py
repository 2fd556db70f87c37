"""The Review page: asks who is there, then hands over to the card. Nothing here may touch a verdict."""

import streamlit as st

from annotator import components
from calibration import Project
from calibration.model.causes import cause_title
from calibration.model.languages import language_name
from calibration.model.names import visible
from calibration.model.review import ReviewSetup
from calibration.workflows.reviewing import LONGEST_NAME, reviewer_name


def show_review(project: Project) -> None:
    setup = project.review_desk().setup()
    if not setup.criteria:
        st.info("Nothing is queued yet. Run `miyar import FILE` and `miyar sample`, then reload this page.")
        return
    named = visible(st.query_params.get("reviewer", "")) or st.session_state.get("reviewer")
    if not named:
        _ask_name(setup)
        return
    # The address keeps the name over a reload, and the session keeps it over a change of page.
    st.session_state["reviewer"] = reviewer = reviewer_name(named[:LONGEST_NAME])
    if st.query_params.get("reviewer") != reviewer:
        st.query_params["reviewer"] = reviewer
    components.card()(
        key="card",
        data={
            "project": setup.project,
            "reviewer": reviewer,
            "criteria": [criterion.model_dump(mode="json") for criterion in setup.criteria.values()],
            "causes": [
                {"key": key, "title": cause_title(key), **cause.model_dump()}
                for key, cause in setup.causes.items()
                if cause.stage != "judge"
            ],
            "languageNames": {each.language: language_name(each.language) for each in setup.progress},
            "notices": setup.notices,
        },
    )


def _ask_name(setup: ReviewSetup) -> None:
    _, middle, _ = st.columns([1, 2, 1])
    with middle, st.form("name"):
        st.subheader("Who is reviewing?", anchor=False)
        left = sum(each.open for each in setup.progress)
        st.text(f"Items left to label: {left:,}. You see the judge's verdict only after you have given yours.")
        name = st.text_input("Your name", max_chars=LONGEST_NAME)
        if st.form_submit_button("Start", type="primary") and visible(name):
            st.session_state["reviewer"] = name
            st.rerun()
        for notice in setup.notices:
            st.text(notice)
