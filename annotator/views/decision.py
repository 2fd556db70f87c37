"""The Decision page: a grid of judges and languages, what is due, and all that lies behind the chosen cell."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from annotator import components
from annotator.speaking import Words
from annotator.views import decision_cell
from annotator.views.answers import answers
from annotator.views.decision_acts import Acts
from annotator.views.decision_cell import cell_id
from annotator.views.keeping import kept
from annotator.views.links import keep_in_address, link_to
from annotator.views.reports import current_report, exact_name_of, offer_report, show_no_verdicts, whole_report
from annotator.views.site import Site
from annotator.views.watching import watching
from calibration import Project, Report
from calibration.agreement import phrases
from calibration.agreement.phrases import JudgeRows
from calibration.bias import phrases as bias_phrases
from calibration.certification import phrases as certification_phrases
from calibration.certification.decisions.history import decision_history
from calibration.certification.decisions.records import Decision
from calibration.certification.phrases import key_of_cell
from calibration.core.judges import is_selected
from calibration.core.languages import language_name
from calibration.importing.blindness import Undeclared, undeclared
from calibration.labelling.results import LONGEST_NAME
from calibration.reports import glossary
from calibration.reports.briefing import Briefing, briefings, people_in
from calibration.reports.disagreements import cell_detail

_PAGE = 20
_PAGE_OF_STEP = {"review": "review", "import": "import", "bias": "bias", "improve": "improve", "setting": "improve"}
_TAKEN_TO = {"review": ("criterion", "language"), "import": ()}


def show_decision(site: Site) -> None:
    project, viewer = site.project, site.viewer
    state, acts = st.session_state.get("decision", {}), st.session_state.setdefault("decision_acts", Acts())
    if (act := state.get("act")) and acts.is_new(act):
        cell = _cells(*_in_force(project)).get(act["cell"])
        _leave_for(act["action"], cell, site)
        acts.carry_out(project, act, cell, viewer)
    with watching(project, follows_decisions=True):
        _draw(site, acts.chosen(project, state.get("choice") or {}), acts.turn)


def _draw(site: Site, choice: Mapping[str, Any], turn: int) -> None:
    project, viewer, pages = site.project, site.viewer, site.pages
    report, history = _in_force(project)
    by_criterion = phrases.judges_by_criterion(report.agreement)
    if not by_criterion:
        show_no_verdicts(pages["import"])
        return
    toolbar = st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center")
    cells = _cells(report, history)
    # A redraw that nobody asked for must not put another judge under a note that is being typed.
    still_open = st.session_state.get("decision_open") if "decision" in st.session_state else None
    wanted = choice.get("cell") or still_open or st.query_params.get("cell", "")
    chosen = cells.get(wanted) or _renamed(wanted, cells) or _linked_to(report, cells)
    criterion = chosen.row.criterion if chosen else next(iter(by_criterion))
    if len(by_criterion) > 1:
        if st.session_state.get("decision_criterion") not in by_criterion:
            st.session_state["decision_criterion"] = criterion
        criterion = toolbar.selectbox("Criterion", by_criterion, key="decision_criterion", label_visibility="collapsed")
    judges = by_criterion[criterion]
    if chosen is None or chosen.row.criterion != criterion:
        choice, chosen = {}, cells[_most_pressing(report, judges[0])]
    st.session_state["decision_open"] = cell_id(chosen.row)
    # Writing the address on arrival would add a step that Back could never get past.
    if still_open:
        keep_in_address({"cell": cell_id(chosen.row)})
    with toolbar:
        link_to(
            pages["bias"], "Check the chosen judge for bias", criterion=criterion, judge=exact_name_of(chosen.judge)
        )
        offer_report(project, viewer)
    if chosen.is_pooled:
        chosen = _cells(whole_report(project), history).get(cell_id(chosen.row), chosen)
    row, limit = chosen.row, _PAGE * choice.get("pages", 0)
    items = kept(project, (key_of_cell(row), limit, viewer), lambda: cell_detail(project.workspace, row, limit, viewer))
    components.decision()(
        key="decision",
        on_choice_change=lambda: None,
        on_act_change=lambda: None,
        data={
            **_overview(report, judges, cells),
            "headline": _headline(site.words, report, judges),
            "speech": {"lang": site.words.tag, "dir": site.words.direction},
            "due": _due(report, by_criterion, criterion, cells),
            "detail": decision_cell.in_full(chosen, items, _undeclared(project, criterion), site.words),
            "done": choice.get("done"),
            "turn": turn,
            "pages": choice.get("pages", 0),
            "longestName": None if viewer else LONGEST_NAME,
        },
    )


def _in_force(project: Project) -> tuple[Report, list[Decision]]:
    return current_report(project), decision_history(project.workspace)


def _cells(report: Report, history: Sequence[Decision]) -> dict[str, Briefing]:
    judges = phrases.every_judge(report.agreement)
    return {cell_id(cell.row): cell for judge in judges for cell in briefings(report, judge, history).values()}


def _renamed(wanted: str, cells: Mapping[str, Briefing]) -> Briefing | None:
    """Naming a judge's model changes its fingerprint, and so the ids of its cells."""
    parts = wanted.rsplit(" ", 2)[::2]
    return next((cell for key, cell in cells.items() if key.rsplit(" ", 2)[::2] == parts), None)


def _linked_to(report: Report, cells: Mapping[str, Briefing]) -> Briefing | None:
    """The most pressing cell of the judge that a link names."""
    named, criterion = st.query_params.get("judge"), st.query_params.get("criterion")
    for judge in phrases.every_judge(report.agreement) if named else ():
        row = judge.first
        if is_selected(row.judge, row.fingerprint, named or "") and criterion in (None, row.criterion):
            return cells[_most_pressing(report, judge)]
    return None


def _undeclared(project: Project, criterion: str) -> Undeclared:
    return kept(project, ("undeclared", criterion), lambda: undeclared(project.workspace, criterion))


def _headline(words: Words, report: Report, judges: Sequence[JudgeRows]) -> str:
    if words.tag == "en":
        return phrases.headline(judges)
    return " ".join(each.sentence for each in answers(words, report, judges))


def _leave_for(action: str, cell: Briefing | None, site: Site) -> None:
    if cell and (page := _PAGE_OF_STEP.get(action)):
        about = {"criterion": cell.row.criterion, "judge": exact_name_of(cell.judge), "language": cell.row.language}
        st.switch_page(site.pages[page], query_params={name: about[name] for name in _TAKEN_TO.get(page, about)})


def _most_pressing(report: Report, judge: JudgeRows) -> str:
    if notices := certification_phrases.notices(report.decisions, [judge]):
        return cell_id(notices[0].row)
    languages = judge.languages("not_trusted") or judge.languages("insufficient_evidence") or list(judge.rows)
    return cell_id(judge.rows[languages[0]])


def _overview(report: Report, judges: Sequence[JudgeRows], cells: Mapping[str, Briefing]) -> dict[str, object]:
    languages, first = phrases.languages_of(judges), judges[0].first
    bar = glossary.kappa_bar(report.policy, first)
    return {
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
