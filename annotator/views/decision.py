"""The Decision page: a grid of judges and languages, what is due, and all that lies behind the chosen cell."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import streamlit as st

from annotator import components
from annotator.views import decision_cell
from annotator.views.decision_acts import Acts
from annotator.views.decision_cell import cell_id
from annotator.views.keeping import kept
from annotator.views.links import link_to
from annotator.views.reports import current_report, exact_name_of, show_no_verdicts
from annotator.views.watching import watching
from calibration import Project, Report
from calibration.agreement import phrases
from calibration.agreement.phrases import JudgeRows
from calibration.bias import phrases as bias_phrases
from calibration.certification import phrases as certification_phrases
from calibration.certification.decisions.history import decision_history
from calibration.certification.decisions.records import Decision
from calibration.certification.phrases import key_of_cell
from calibration.core.languages import language_name
from calibration.labelling.results import LONGEST_NAME
from calibration.reports import glossary
from calibration.reports.briefing import Briefing, briefings, people_in
from calibration.reports.disagreements import cell_detail
from calibration.reports.publishing import html_for_viewer

_PAGE = 20


class Neighbours(NamedTuple):
    """The pages that a next step may lead to."""

    review: st.Page
    imports: st.Page
    bias: st.Page


def show_decision(project: Project, viewer: str | None, pages: Neighbours) -> None:
    state, acts = st.session_state.get("decision", {}), st.session_state.setdefault("decision_acts", Acts())
    if (act := state.get("act")) and acts.is_new(act):
        cell = _cells(*_in_force(project)).get(act["cell"])
        _leave_for(act["action"], cell, pages)
        acts.carry_out(project, act, cell, viewer)
    with watching(project, follows_decisions=True):
        _draw(project, viewer, pages, acts.chosen(state.get("choice") or {}), acts.turn)


def _draw(project: Project, viewer: str | None, pages: Neighbours, choice: Mapping[str, Any], turn: int) -> None:
    report, history = _in_force(project)
    by_criterion = phrases.judges_by_criterion(report.agreement)
    if not by_criterion:
        show_no_verdicts(pages.imports)
        return
    toolbar = st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center")
    criterion = next(iter(by_criterion))
    if len(by_criterion) > 1:
        criterion = toolbar.selectbox(
            "Criterion", list(by_criterion), key="decision_criterion", label_visibility="collapsed"
        )
    judges, cells = by_criterion[criterion], _cells(report, history)
    # A redraw that nobody asked for must not put another judge under a note that is being typed.
    still_open = st.session_state.get("decision_open", "") if "decision" in st.session_state else ""
    chosen = cells.get(choice.get("cell", still_open))
    if chosen is None or chosen.row.criterion != criterion:
        choice, chosen = {}, cells[_most_pressing(report, judges[0])]
    st.session_state["decision_open"] = cell_id(chosen.row)
    with toolbar:
        link_to(pages.bias, "Check the chosen judge for bias", criterion=criterion, judge=exact_name_of(chosen.judge))
        _offer_download(project, viewer)
    row, limit = chosen.row, _PAGE * choice.get("pages", 1)
    items = kept(project, (key_of_cell(row), limit, viewer), lambda: cell_detail(project.workspace, row, limit, viewer))
    components.decision()(
        key="decision",
        on_choice_change=lambda: None,
        on_act_change=lambda: None,
        data={
            **_overview(report, judges, cells),
            "due": _due(report, by_criterion, criterion, cells),
            "detail": decision_cell.in_full(chosen, items),
            "done": choice.get("done"),
            "turn": turn,
            "pages": choice.get("pages", 1),
            "longestName": None if viewer else LONGEST_NAME,
        },
    )


def _in_force(project: Project) -> tuple[Report, list[Decision]]:
    return current_report(project), decision_history(project.workspace)


def _cells(report: Report, history: Sequence[Decision]) -> dict[str, Briefing]:
    judges = phrases.every_judge(report.agreement)
    return {cell_id(cell.row): cell for judge in judges for cell in briefings(report, judge, history).values()}


def _leave_for(action: str, cell: Briefing | None, pages: Neighbours) -> None:
    if action == "bias" and cell:
        st.switch_page(pages.bias, query_params={"criterion": cell.row.criterion, "judge": exact_name_of(cell.judge)})
    if page := {"review": pages.review, "import": pages.imports}.get(action):
        st.switch_page(page)


def _most_pressing(report: Report, judge: JudgeRows) -> str:
    if notices := certification_phrases.notices(report.decisions, [judge]):
        return cell_id(notices[0].row)
    languages = judge.languages("not_trusted") or judge.languages("insufficient_evidence") or list(judge.rows)
    return cell_id(judge.rows[languages[0]])


def _offer_download(project: Project, viewer: str | None) -> None:
    st.download_button(
        "Download a report to send",
        lambda: html_for_viewer(project.workspace, current_report(project), viewer),
        file_name="miyar-report.html",
        mime="text/html",
        on_click="ignore",
        help=None if viewer else "It will hold examples once you have given your name, at the foot of this page.",
    )


def _overview(report: Report, judges: Sequence[JudgeRows], cells: Mapping[str, Briefing]) -> dict[str, object]:
    languages, first = phrases.languages_of(judges), judges[0].first
    bar = glossary.kappa_bar(report.policy, first)
    return {
        "headline": phrases.headline(judges),
        "criterion": first.criterion,
        "legend": glossary.grid_legend(report.policy, first),
        "languages": [language_name(language) for language in languages],
        "judges": [
            {
                "title": judge.title,
                "facts": phrases.judge_facts(judge),
                "cells": [
                    decision_cell.in_grid(cells[cell_id(judge.rows[tag])]) if tag in judge.rows else None
                    for tag in languages
                ],
            }
            for judge in judges
        ],
        "people": [decision_cell.of_people(people_in(report, first.criterion, tag), bar) for tag in languages],
        "notes": [*bias_phrases.biased(report.checks(), judges), *report.warnings],
    }


def _due(
    report: Report, by_criterion: Mapping[str, Sequence[JudgeRows]], shown: str, cells: Mapping[str, Briefing]
) -> list[dict[str, object]]:
    """Of every criterion, so that nothing expires unseen."""
    return [
        {
            "sentence": notice.sentence if criterion == shown else f"On {criterion}: {notice.sentence}",
            "cell": cell_id(notice.row),
            "step": decision_cell.step_of(cells[cell_id(notice.row)]) if criterion == shown else None,
        }
        for criterion, judges in by_criterion.items()
        for notice in certification_phrases.notices(report.decisions, judges)
    ]
