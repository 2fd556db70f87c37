"""A judge's errors on the Judges page. They are shown only when asked for, since seeing a verdict is recorded."""

import streamlit as st

from annotator.views import blocks
from annotator.views.keeping import kept
from annotator.views.reports import current_report
from annotator.views.site import Site
from calibration.agreement.phrases import every_judge
from calibration.certification.phrases import key_of_cell
from calibration.core.languages import language_name
from calibration.core.names import title_of
from calibration.core.wording import counted
from calibration.reports.disagreements import cell_detail

_PAGE = 20
_COST = "You will see the judge's verdicts, so your own later labels on these answers will not count as blind."


def show_errors(site: Site, name: str) -> None:
    project = site.project
    judges = [e for e in every_judge(current_report(project).agreement) if e.first.judge == name and not e.is_replaced]
    rows = {
        f"{title_of(row.criterion)}: {language_name(row.language)}": row
        for judge in judges
        for row in reversed(judge.rows.values())
        if row.n
    }
    if not rows:
        st.write("Its errors are unknown, since people have labelled none of the answers that it rated.")
        return
    asked = (index for index, row in enumerate(rows.values()) if row.language == st.query_params.get("language"))
    row = rows[st.selectbox("Errors on", rows, next(asked, 0))]
    key = key_of_cell(row)
    limit = st.session_state.get(f"errors-{key}", 0)
    found = kept(project, (key, limit, site.viewer), lambda: cell_detail(project.workspace, row, limit, site.viewer))
    items = blocks.items(found.disagreements)
    said = f"It disagrees with people on {found.total + found.disputed:,} of {counted(row.n, 'label')}."
    kept_back = [f"Hidden until their disputes are settled: {counted(found.disputed, 'error')}."] * bool(found.disputed)
    is_more = len(found.disagreements) < found.total
    asking = [blocks.name_form("Go on")] if is_more and not site.viewer else []
    blocks.show("errors", blocks.line(said, "strong"), blocks.notes([*kept_back, _COST]), items, *asking)
    if is_more and site.viewer and st.button("Show more" if limit else "Show its errors"):
        st.session_state[f"errors-{key}"] = limit + _PAGE
        st.rerun()
