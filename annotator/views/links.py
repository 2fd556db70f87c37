"""Links from one page to another. They keep the visitor's session, which a plain address would not."""

from collections.abc import Mapping

import streamlit as st


def link_to(page: st.Page, words: str, **choice: str) -> None:
    st.page_link(page, label=f":primary[**{words} →**]", query_params=choice or None)


def offer_import(import_page: st.Page) -> None:
    link_to(import_page, "Upload a file on the Import page")


def keep_in_address(choice: Mapping[str, str]) -> None:
    """So that a reload finds it again. One update makes one step for Back, and only a change makes any."""
    now = st.query_params.to_dict()
    if (wanted := {name: value for name, value in {**now, **choice}.items() if value}) != now:
        st.query_params.from_dict(wanted)
