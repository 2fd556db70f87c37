"""The Bias page: one judge's checks in each language, and what lies behind the chosen one."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from annotator import components
from annotator.views import bias_effects
from annotator.views.links import keep_in_address
from annotator.views.reports import current_report, exact_name_of, report_against, show_no_verdicts
from calibration import Project, Report
from calibration.agreement import phrases
from calibration.agreement.phrases import JudgeRows
from calibration.bias import phrases as bias_phrases
from calibration.bias.details import check_detail
from calibration.bias.phrases import about_shared_family, finding_words, rows_of
from calibration.bias.results import CheckRow, FamilyRow
from calibration.core.families import family_key
from calibration.core.languages import language_name
from calibration.core.results import Finding
from calibration.core.wording import listed
from calibration.labelling.results import LONGEST_NAME

Checks = Mapping[str, Sequence[CheckRow]]
_CHOICES = ("criterion", "judge", "control", "cell")
# The most pressing comes first.
_MEANINGS: dict[Finding, str] = {
    "bias": "The effect is large enough to matter, and too large to be chance.",
    "inconclusive": "There is too little evidence to show a fault, or to rule one out.",
    "not_checked": "The project lacks what this check needs, so nothing is known either way.",
    "no_bias": "Any effect is too small to matter.",
}


def show_bias(project: Project, viewer: str | None, import_page: st.Page) -> None:
    whole = current_report(project)
    by_criterion = phrases.judges_by_criterion(whole.agreement)
    if not by_criterion:
        show_no_verdicts(import_page)
        return
    state = st.session_state.get("bias", {})
    choice = state.get("choice") or st.query_params.to_dict()
    criterion = choice["criterion"] if choice.get("criterion") in by_criterion else next(iter(by_criterion))
    judges = by_criterion[criterion]
    judge = _named(judges, choice.get("judge")) or judges[0]
    controls = _possible_controls(whole, judge, judges)
    control = _named(controls, choice.get("control"))
    report = report_against(project, judge, control) if control else whole
    checks = rows_of(report.checks(), judge)
    cells = {_cell_id(name, row): (name, row) for name, rows in checks.items() for row in rows}
    asked = [cell for cell in cells.values() if cell[1].language == choice.get("language")] or list(cells.values())
    name, row = cells.get(choice.get("cell", "")) or min(asked, key=lambda cell: _urgency(cell[0], cell[1], judge))
    chosen = (criterion, exact_name_of(judge), exact_name_of(control) if control else "", _cell_id(name, row))
    here = dict(zip(_CHOICES, chosen, strict=True))
    if state.get("choice"):
        keep_in_address(here)
    components.bias()(
        key="bias",
        on_choice_change=lambda: None,
        on_asked_change=lambda: None,
        data={
            "choice": here,
            "criteria": [(each, each) for each in by_criterion],
            "judges": [(exact_name_of(each), _with_findings(whole, each)) for each in judges],
            "controls": [(exact_name_of(each), each.title) for each in controls] if name == "family" else [],
            "headline": _headline(report, judge, checks),
            "warnings": _shared_family(report, judge),
            "margin": report.policy.bias_margin,
            "languages": [language_name(each.language) for each in checks[name]],
            "checks": [_check(each, rows, report.policy.bias_margin) for each, rows in checks.items()],
            "detail": _detail(name, row, _meaning(judge, name, row)),
            "shown": _asked_items(project, row, state.get("asked"), here, viewer),
            "longestName": None if viewer else LONGEST_NAME,
            "notes": _notes(whole),
        },
    )


def _named(judges: Sequence[JudgeRows], name: str | None) -> JudgeRows | None:
    return next((each for each in judges if exact_name_of(each) == name), None)


def _family_rows(report: Report, judge: JudgeRows) -> list[FamilyRow]:
    return [row for row in report.family if judge.owns(row)]


def _shared_family(report: Report, judge: JudgeRows) -> list[str]:
    return list(about_shared_family(_family_rows(report, judge)))


def _possible_controls(report: Report, judge: JudgeRows, judges: Sequence[JudgeRows]) -> list[JudgeRows]:
    own = _family_rows(report, judge)[-1]
    unfit = ("", family_key(own.family))
    return [each for each in judges if own.shared and family_key(_family_rows(report, each)[-1].family) not in unfit]


def _cell_id(name: str, row: CheckRow) -> str:
    return f"{name} {row.language}"


def _urgency(name: str, row: CheckRow, judge: JudgeRows) -> tuple[bool, int, bool]:
    """Among equal findings, a check that bears on trust comes before one that is advice."""
    is_advice = name not in judge.rows.get(row.language, judge.overall).checks
    return not row.applies, list(_MEANINGS).index(row.finding), is_advice


def _with_findings(report: Report, judge: JudgeRows) -> str:
    failed = list(bias_phrases.failed(report.checks(), judge))
    return f"{judge.title} (fails on {listed(failed)})" if failed else judge.title


def _headline(report: Report, judge: JudgeRows, checks: Checks) -> str:
    if failed := bias_phrases.failed(report.checks(), judge):
        return f"{judge.title} fails on {'; on '.join(name + where for name, where in failed.items())}."
    if any(bias_phrases.biased(report.checks(), [judge])):
        return (
            f"{judge.title} has a position bias in a single call. It is tested on the mean of both orders, which "
            "cancels that."
        )
    if all(row.finding == "not_checked" for rows in checks.values() for row in rows):
        return f"{judge.title} has not been checked for bias."
    if unsettled := [
        name for name, rows in checks.items() if any(row.applies and row.finding != "no_bias" for row in rows)
    ]:
        return f"No bias is shown in {judge.title}, but it is not yet ruled out for {listed(unsettled)}."
    return f"{judge.title} passes every bias check that applies."


def _check(name: str, rows: Sequence[CheckRow], margin: float) -> dict[str, object]:
    """A check's languages share a scale, so that they can be compared by eye."""
    reaches = [bias_effects.reach(row) for row in rows]
    return {
        "title": name.capitalize(),
        "asks": rows[0].asks,
        "isMixed": len({each.title for row in rows for each in row.effects()}) > 1,
        "reach": 1.08 * max([2 * margin, *reaches]),
        "cells": [_cell(name, row) for row in rows],
    }


def _cell(name: str, row: CheckRow) -> dict[str, object]:
    return {
        "id": _cell_id(name, row),
        "finding": row.finding if row.applies else "does_not_apply",
        "words": finding_words(row),
        "effects": bias_effects.drawn(row),
    }


def _meaning(judge: JudgeRows, name: str, row: CheckRow) -> str:
    sentences = [_MEANINGS[row.finding]]
    if name in judge.rows.get(row.language, judge.overall).checks:
        sentences.append("Failing this check can keep a judge from being trusted.")
    else:
        sentences.append("This check is advice, and does not decide whether a judge is trusted.")
    return " ".join(sentences)


def _detail(name: str, row: CheckRow, meaning: str) -> dict[str, object]:
    return {
        **_cell(name, row),
        "title": f"{name.capitalize()} in {phrases.language_in_sentence(row.language)}",
        "isFamily": isinstance(row, FamilyRow),
        "summary": row.summary,
        "meaning": meaning if row.applies else None,
        "figures": bias_effects.figures(row),
        "remedy": row.remedy,
        "command": None if row.command == "miyar serve" else row.command,
        "listed": len(row.items),
        "total": row.items_total,
    }


def _asked_items(
    project: Project, row: CheckRow, asked: Mapping[str, Any] | None, here: Mapping[str, str], viewer: str | None
) -> dict[str, object] | None:
    """`asked` lasts for one run of the page, so no verdict is shown without a click of its own."""
    if not asked or asked["choice"] != here:
        return None
    return check_detail(project.workspace, row, int(asked["count"]), viewer).model_dump(mode="json")


def _notes(report: Report) -> list[str]:
    """The warning of a shared family stands at the top of its own judge's page."""
    shared = {each for judge in phrases.every_judge(report.agreement) for each in _shared_family(report, judge)}
    return [each for each in report.warnings if each not in shared]
