"""The app's pages, and the frame around them."""

import streamlit as st

from annotator.views.agreement import show_agreement
from annotator.views.review import show_review
from calibration import MiyarError, Project

_LESS_PADDING = "<style>[data-testid=stMainBlockContainer] { padding: 3.9rem 1.5rem 0.5rem; }</style>"


def show_page(project: Project) -> None:
    st.set_page_config(page_title="miyar", layout="wide")
    st.html(_LESS_PADDING)
    pages = [
        st.Page(lambda: show_review(project), title="Review", url_path="review", default=True),
        st.Page(lambda: show_agreement(project), title="Agreement", url_path="agreement"),
    ]
    try:
        st.navigation(pages, position="top").run()
    except MiyarError as error:
        st.error("The project cannot be read.")
        # The message may quote a user's text, which an alert would read as Markdown.
        st.text(str(error))
