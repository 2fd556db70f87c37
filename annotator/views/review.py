"""The Review and Disputes pages, which hand over to the card. Nothing here may touch a verdict."""

from typing import NamedTuple

import streamlit as st

from annotator import components
from annotator.catalogues import catalogues
from annotator.views.links import offer_import
from calibration import Project
from calibration.core.records import SKIP_REASONS
from calibration.labelling.results import LONGEST_NAME
from calibration.labelling.tasks import review_setup


class Visitor(NamedTuple):
    """With no sign-in, everyone leads, and has no name until they give one."""

    name: str | None
    leads: bool
    is_signed_in: bool


def show_card(project: Project, visitor: Visitor, import_page: st.Page, *, disputes: bool = False) -> None:
    setup = review_setup(project.workspace, disputes=disputes)
    translations, faults = catalogues(project.folder, setup.criteria)
    components.card()(
        key="disputes" if disputes else "review",
        data={
            "project": setup.project,
            "reviewer": visitor.name,
            "leads": visitor.leads,
            "signedIn": visitor.is_signed_in,
            "longestName": LONGEST_NAME,
            "disputes": disputes,
            "verdicts": setup.verdicts,
            "criteria": [criterion.model_dump(mode="json") for criterion in setup.criteria.values()],
            "causes": [{"key": key, **cause.model_dump()} for key, cause in setup.causes.items()],
            "skipReasons": SKIP_REASONS,
            "catalogues": [each._asdict() for each in translations],
            "notices": [*setup.notices, *faults],
        },
    )
    if visitor.leads and not setup.criteria:
        with st.container(horizontal_alignment="center"):
            offer_import(import_page)
