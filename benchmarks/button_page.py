"""The review screen's baseline: Streamlit's own buttons, over the same queue and the same store."""

import sys
import uuid

import streamlit as st

from calibration import Project
from calibration.labelling.messages import Submission, Wanted
from calibration.labelling.session import ReviewSession

CRITERION = "faithfulness"
session = ReviewSession(Project(sys.argv[1]).workspace, "buttons")
lease = session.lease(Wanted(criterion=CRITERION))
item = lease.tasks[0].item
for text in (item.question, item.answer, *item.contexts):
    st.text(text)


def save(label: Submission) -> None:
    session.save(label)


for digit, value in enumerate(("supported", "unsupported", "contradicted"), 1):
    label = Submission(event=uuid.uuid4().hex, criterion=CRITERION, version=lease.version, item=item.id, value=value)
    st.button(value, shortcut=str(digit), on_click=save, args=[label])
