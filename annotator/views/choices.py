"""The pickers that several pages share. The address keeps each choice, so a reload or a link finds it again."""

from collections.abc import Mapping

import streamlit as st

from annotator.views.reports import exact_name_of
from calibration import Report
from calibration.agreement.phrases import JudgeRows, judges_by_criterion
from calibration.core.judges import is_selected
from calibration.core.names import title_of


def choose(label: str, name: str, options: Mapping[str, str], wanted: str | None = None) -> str:
    """One of `options`, which has each one's title. With a single option there is nothing to ask."""
    keys, wanted = list(options), wanted or st.query_params.get(name)
    chosen = wanted if wanted and wanted in options else keys[0]
    if len(keys) > 1:
        picked = st.selectbox(label, keys, keys.index(chosen), format_func=options.__getitem__, key=f"{name}-{chosen}")
        if picked != chosen:
            st.query_params[name] = picked
            st.rerun()
    return chosen


def choose_judge(report: Report) -> JudgeRows:
    by_criterion = judges_by_criterion(report.agreement)
    with st.container(horizontal=True):
        criterion = choose("Criterion", "criterion", {name: title_of(name) for name in by_criterion})
        judges, named = {exact_name_of(each): each for each in by_criterion[criterion]}, st.query_params.get("judge")
        found = (
            key for key, each in judges.items() if is_selected(each.first.judge, each.first.fingerprint, named or "")
        )
        titles = {key: each.title for key, each in judges.items()}
        return judges[choose("Judge", "judge", titles, next(found, None) if named else None)]
