"""The Criteria page: what reviewers and judges are asked, and the rubric that they go by."""

import streamlit as st

from annotator.views import blocks
from annotator.views.acting import refuse, show_done, turn
from annotator.views.choices import choose
from annotator.views.settings_form import save_settings
from annotator.views.site import Site
from calibration import MiyarError
from calibration.core.criteria import Criterion
from calibration.core.names import title_of
from calibration.core.wording import counted
from calibration.improving.criteria import counting_again, criterion_names, labels_by_wording, new_criterion, reworded

_SHOWN = {"contexts": "The passages", "answer": "The answer", "reference": "The reference answer"}
_SAME, _NEW = "It asks the same as before: keep the labels", "It asks something new: the labels stop counting"


def show_criteria(site: Site) -> None:
    workspace = site.project.workspace
    names = criterion_names(workspace)
    said = "A criterion is one question that is asked about each answer. Its rubric tells people how to answer it."
    blocks.show("title", blocks.title("Criteria and their rubrics"), blocks.quiet(said))
    show_done("criteria")
    editing, adding = st.tabs(["Edit a rubric", "Write a new criterion"])
    with editing:
        name = choose("Criterion", "criterion", {each: title_of(each) for each in names})
        if criterion := workspace.criteria().get(name) or workspace.config.criterion(name):
            _offer_rewording(site, criterion)
    with adding:
        _offer_new(site)


def _offer_rewording(site: Site, criterion: Criterion) -> None:
    workspace, changes = site.project.workspace, None
    labels, left_out = labels_by_wording(workspace, criterion)
    with st.form(f"reword-{turn('criteria')}-{criterion.name}", border=False):
        asks = st.text_input("The question that people are asked", criterion.asks)
        rubric = st.text_area("The rubric", criterion.rubric, height="content")
        label = f"This wording has {counted(labels, 'label')}. If you change it, what will it ask?"
        kept = st.radio(label, [_SAME, _NEW], index=None) if labels else _NEW
        is_saved = st.form_submit_button("Save the rubric", type="primary")
    if is_saved and kept is None:
        refuse(
            "rubric", "Say whether the new wording asks the same, since that decides whether the labels still count."
        )
    elif is_saved:
        changes = reworded(workspace, criterion, asks, rubric, asks_the_same=kept == _SAME)
    for version, count in left_out.items():
        st.write(f"Not counted, since they were made under an earlier wording: {counted(count, 'label')}.")
        if st.button("That wording asks the same: count them again", key=f"{turn('criteria')}-{version}"):
            changes = counting_again(workspace, criterion, version)
    save_settings(site, "criteria", changes, asked_as=criterion.name)


def _offer_new(site: Site) -> None:
    changes = None
    with st.form(f"new-criterion-{turn('criteria')}", border=False):
        name = st.text_input("A short name", placeholder="Tone")
        asks = st.text_input("The question to ask", placeholder="Is the tone right for a customer?")
        rubric = st.text_area("Its rubric", placeholder="Judge the wording, not the facts.")
        shows = st.multiselect("Shown beside the question", _SHOWN, ["answer"], format_func=_SHOWN.__getitem__)
        passing = st.text_area("Choices that pass, one on each line", "pass", height="content")
        failing = st.text_area("Choices that fail, one on each line", "fail", height="content")
        is_saved = st.form_submit_button("Add the criterion", type="primary")
    try:
        if is_saved:
            choices = passing.splitlines(), failing.splitlines()
            changes = new_criterion(site.project.workspace, name, asks, rubric, shows, *choices)
    except MiyarError as error:
        refuse("new-criterion", str(error))
    save_settings(site, "criteria", changes)
