"""The page that says whether a change helped: two runs on the same cases."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from annotator import components
from annotator.views.keeping import kept
from annotator.views.links import link_to, offer_import
from calibration import MiyarError, Project, RunComparison
from calibration.agreement.phrases import distinct_languages, language_in_sentence
from calibration.comparison import phrases
from calibration.comparison.flips import flip_detail
from calibration.comparison.phrases import (
    NO_SETTINGS,
    POINTS,
    TRENDS,
    JudgeChanges,
    by_measure,
    change_range,
    judges_by_criterion,
    measure_words,
    no_judge,
    setting_words,
)
from calibration.comparison.results import Change
from calibration.core.languages import ALL, language_name
from calibration.core.names import title_of
from calibration.core.wording import counted, percent
from calibration.labelling.results import LONGEST_NAME
from calibration.ratings.runs import run_names

_TURNS = ("now_fails", "now_passes")


def show_compare_runs(project: Project, viewer: str | None, import_page: st.Page, causes_page: st.Page) -> None:
    runs = run_names(project.workspace)
    if len(runs) < 2:
        st.info(
            f"A comparison takes two runs, and this project has {'one' if runs else 'none'}. Ask your system the same "
            "questions before and after a change, and import each set of results under a run name of its own."
        )
        offer_import(import_page)
        return
    state = st.session_state.get("compare", {})
    choice = state.get("choice") or st.query_params.to_dict()
    a, b = (choice[side] if choice.get(side) in runs else run for side, run in zip("ab", runs[-2:], strict=True))
    data: dict[str, object] = {"runs": [(each, each) for each in runs[::-1]], "choice": {"a": a, "b": b}}
    try:
        result = kept(project, ("runs", a, b), lambda: project.compare_runs(a, b))
    except MiyarError as refusal:
        data["refusal"] = str(refusal)
    else:
        data |= _comparison(project, result, choice, state.get("asked"), viewer)
    components.compare_runs()(key="compare", on_choice_change=lambda: None, on_asked_change=lambda: None, data=data)
    link_to(causes_page, "See what is left to mend in the later run", run=b)


def _comparison(
    project: Project,
    result: RunComparison,
    choice: Mapping[str, str],
    asked: Mapping[str, Any] | None,
    viewer: str | None,
) -> dict[str, object]:
    by_criterion, notices = judges_by_criterion(result), project.workspace.notes()
    criterion = choice["criterion"] if choice.get("criterion") in by_criterion else next(iter(by_criterion), "")
    judges = by_criterion.get(criterion, [])
    judge = next((each for each in judges if each.exact_name == choice.get("judge")), next(iter(judges), None))
    shown = {name: judge if judge and name == criterion else own[0] for name, own in by_criterion.items()}
    every_row = (*result.changes, *result.retrieval, *result.abstention)
    languages = distinct_languages(row.language for row in every_row)
    language = choice["language"] if choice.get("language") in languages else next(reversed(languages), ALL)
    here = {
        "a": result.a,
        "b": result.b,
        "criterion": criterion,
        "judge": judge.exact_name if judge else "",
        "language": language,
        "turn": choice["turn"] if choice.get("turn") in _TURNS else _TURNS[0],
    }
    return {
        "choice": here,
        "judges": [(each.exact_name, each.title) for each in judges],
        "headlines": [each.headline(result) for each in shown.values()] or [no_judge(result)],
        "basis": f"On the {counted(result.shared_cases, 'question')} that both runs were asked. {POINTS}",
        "warnings": [
            *phrases.harms(result),
            *dict.fromkeys(each.caveat for each in shown.values() if each.caveat),
            *(each for each in result.warnings if each not in notices),
        ],
        "notes": notices,
        "settings": [[each.name, *setting_words(each)] for each in result.settings],
        "noSettings": NO_SETTINGS,
        "languages": [(each, language_name(each)) for each in languages],
        "judged": [
            _row(title_of(name), f"The share of items that {each.title} passes.", each.rows, languages)
            | {"criterion": name}
            for name, each in shown.items()
        ],
        "measured": [_row(*measure_words(own[-1]), own, languages) for own in by_measure(result).values()],
        "flips": _flips(project, result, judge, here, asked, viewer) if judge else None,
        "longestName": None if viewer else LONGEST_NAME,
    }


def _row(title: str, meaning: str, rows: Sequence[Change], languages: Sequence[str]) -> dict[str, object]:
    """A row's languages share a scale, so that they can be compared by eye."""
    cells = {row.language: _cell(row) for row in rows if row.n}
    reach = max(abs(end or 0) for row in rows for end in (row.change.low, row.change.high))
    return {"title": title, "meaning": meaning, "reach": 1.08 * reach, "cells": [cells.get(each) for each in languages]}


def _cell(row: Change) -> dict[str, object]:
    return {
        "finding": row.finding,
        "words": TRENDS[row.finding],
        "point": phrases.points(row.change.estimate),
        "range": change_range(row),
        "rates": f"{percent(row.a)} → {percent(row.b)}",
        "cases": counted(row.n, "case"),
        "size": row.change.model_dump(),
    }


def _flips(
    project: Project,
    result: RunComparison,
    judge: JudgeChanges,
    here: Mapping[str, str],
    asked: Mapping[str, Any] | None,
    viewer: str | None,
) -> dict[str, object]:
    """`asked` lasts for one run of the page, so no verdict is shown without a click of its own."""
    flips = [each for each in judge.flips(result) if here["language"] in (ALL, each.language)]
    chosen = [each for each in flips if each.turn == here["turn"]]
    count = int(asked["count"]) if asked and asked["choice"] == here and chosen else 0
    shown = flip_detail(project.workspace, (result.a, result.b), chosen, count, viewer) if count else None
    where = language_in_sentence(here["language"])
    return {
        "title": f"Cases that flipped on {judge.whole.criterion.replace('_', ' ')}, in {where}",
        "counts": {turn: sum(each.turn == turn for each in flips) for turn in _TURNS},
        "sameText": sum(each.same_text for each in flips),
        "leftOut": sum(row.left_out for row in judge.rows if row.language == here["language"]),
        "shown": shown and shown.model_dump(mode="json"),
    }
