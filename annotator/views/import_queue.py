"""Draws the queue from the Import page, for a lead who has no terminal."""

import streamlit as st

from annotator.views.import_state import ImportState
from calibration import Project
from calibration.core.criteria import FAITHFULNESS
from calibration.core.languages import by_name
from calibration.core.wording import counted, tallies
from calibration.labelling.results import DEFAULT_FRACTION, SampleResult
from calibration.reports.results import Status

_WHY = (
    "miyar picks judged items at random for people to label. It takes extra items that the judge failed, and a "
    "larger share of a small run, so that there are enough labels to test the judge. A draw cannot be taken back. "
    "`miyar sample` can add to it later."
)
_WHICH_JUDGE = "Choose the judge that you mean to rely on, if you know it: it then takes fewer labels to earn trust."


def awaiting_a_draw(status: Status, criteria: list[str]) -> bool:
    """Whether new verdicts on these criteria need labels next. Those of a trusted judge are audited instead."""
    trusted = {each.criterion for each in status.decisions if each.outcome == "trusted" and not each.expired}
    return any(name in status.unsampled and name not in trusted for name in criteria)


def offer_queue(project: Project, state: ImportState, status: Status) -> None:
    stored = state.stored.future if state.stored else None
    brought = stored.result().criteria if stored and not stored.exception() else []
    criteria = sorted(status.unsampled, key=lambda name: (name not in brought, name != FAITHFULNESS, name))
    with st.container(border=True, key="queue"):
        st.subheader("Queue items for labelling", anchor=False)
        why = st.empty()
        with st.container(horizontal=True):
            criterion = st.selectbox("Criterion to label", criteria) if len(criteria) > 1 else criteria[0]
            judges = sorted({each.judge.name for each in project.workspace.scorings(criterion)})
            judge = _chosen_judge(judges)
            percent = st.number_input("Share to label, in percent", 1, 100, round(100 * DEFAULT_FRACTION))
        why.markdown(_WHY + (f" {_WHICH_JUDGE}" if len(judges) > 1 else ""))
        st.text(f"The draw is from {counted(status.unsampled[criterion], 'item')} judged on {criterion}.")
        is_next_step = not (state.draft or state.drawing)
        # Each criterion has its own button, so a double click does not draw the next one too.
        if st.button("Draw the queue", type="primary" if is_next_step else "secondary", key=f"draw-{criterion}"):
            state.draw(project, None if percent / 100 == DEFAULT_FRACTION else percent / 100, criterion, judge)
            st.rerun()


def _chosen_judge(judges: list[str]) -> str | None:
    if len(judges) < 2:
        return None
    return st.selectbox("Judge to draw for", [None, *judges], format_func=lambda name: name or "Any judge")


def drawn_lines(result: SampleResult) -> list[str]:
    languages = tallies(by_name(result.by_language))
    return [
        f"The {result.criterion} queue has {counted(result.size, 'item')} ({languages}), "
        f"with {result.open:,} still to label."
    ]
