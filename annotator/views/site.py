"""What every page of a lead's is given."""

from collections.abc import Mapping
from typing import NamedTuple

import streamlit as st

from annotator.speaking import Words
from calibration import Project


class Site(NamedTuple):
    """`viewer` is None until someone gives a name, where nobody signs in. `pages` are by their path."""

    project: Project
    viewer: str | None
    is_signed_in: bool
    pages: Mapping[str, st.Page]
    words: Words
