"""The Improve page: the ways to a usable judge in each language, each with a button that takes it."""

import streamlit as st

from annotator.views import blocks
from annotator.views.acting import show_done
from annotator.views.choices import choose_judge
from annotator.views.keeping import kept
from annotator.views.reports import current_report, exact_name_of, show_no_verdicts
from annotator.views.site import Site
from annotator.views.steps import name_of, offer
from calibration.improving.phrases import CROSS_VALIDATED, option_figures
from calibration.improving.results import Option
from calibration.routing.phrases import state_sentence

_BUTTONS = {
    "threshold": "Use this threshold",
    "rule": "Use this rule",
    "panel": "Make the panel",
    "majority": "Make the panel",
    "route": "Split the work",
    "tune": "Tune the prompt",
    "prompt": "Read its errors",
    "gate_on_labels": "Queue what the gate needs",
}


def show_improve(site: Site) -> None:
    project, report = site.project, current_report(site.project)
    if not report.agreement:
        show_no_verdicts(site.pages["import"])
        return
    kappa = "Kappa is a judge's agreement with people beyond chance: 0 is none, and 1 is perfect."
    blocks.show("title", blocks.title("The ways to a usable judge"), blocks.quiet(kappa))
    judge = choose_judge(report)
    name, criterion = exact_name_of(judge), judge.first.criterion
    if (done := show_done("improve")) and done.then and name_of(done.then.command) != "set":
        offer(site, "improve", done.then.command)
    result = kept(project, ("improve", name, criterion), lambda: project.improve(name, criterion=criterion))
    asked = st.query_params.get("language")
    for now in sorted(result.languages, key=lambda each: (each.language != asked, each.outcome == "trusted")):
        splits = [e for e in report.splits if (e.criterion, e.language, e.state) == (criterion, now.language, "holds")]
        said = [blocks.line(now.summary, now.outcome), *(blocks.line(state_sentence(each)) for each in splits)]
        blocks.show(f"language-{now.language}", *said)
        for option in (each for each in result.options if each.language == now.language):
            _show_option(site, option)
    estimates = [CROSS_VALIDATED] if any(each.cross_validated for each in result.options) else []
    blocks.show("notes", blocks.notes([*estimates, *result.warnings]))


def _show_option(site: Site, option: Option) -> None:
    key = f"option-{option.language}-{option.rank}"
    with st.container(border=True, key=key):
        words, act = st.columns([3, 1], vertical_alignment="center")
        with words:
            said = [blocks.line(f"{option.rank}. {option.title}", "strong"), blocks.line(option.why)]
            blocks.show(f"{key}-words", *said, blocks.quiet(option_figures(option)))
        with act, st.container(horizontal_alignment="right"):
            if option.way != "rubric":
                offer(site, "improve", option.command, _button(option), is_main=option.rank == 1, unique=key)
            elif st.button("Edit the rubric", key=f"{key}-rubric", type="primary"):
                st.switch_page(site.pages["criteria"])


def _button(option: Option) -> str | None:
    if option.way == "judge":
        return "See this judge" if name_of(option.command) == "report" else "Use it at the gate"
    return None if option.way == "route" and option.labels_needed else _BUTTONS.get(option.way)
