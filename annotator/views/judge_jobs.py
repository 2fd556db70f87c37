"""A judge's run, or its tuning. It belongs to the project, so that after a reload any lead can watch it or stop it."""

from collections.abc import Callable
from concurrent.futures import CancelledError
from pathlib import Path

import streamlit as st

from annotator.views import blocks
from annotator.views.acting import Done, refuse
from annotator.views.jobs import Job
from annotator.views.site import Site
from annotator.views.steps import offer
from calibration import MiyarError
from calibration.core.progress import OnProgress
from calibration.reports.next_step import NextCommand

# With the judge's name.
_LAST: dict[Path, tuple[str, Job[Done]]] = {}
_STOPPED = "Stopped. The replies that had arrived are stored, so starting it again goes on from there."


def start(site: Site, judge: str, work: Callable[[OnProgress], Done]) -> None:
    """One runs at a time."""
    if (last := _LAST.get(site.project.folder)) is None or last[1].future.done():
        _LAST[site.project.folder] = judge, Job(work).start()
    st.rerun()


def show_last(site: Site) -> None:
    """While it runs, this holds up the page."""
    if (last := _LAST.get(site.project.folder)) is None:
        return
    judge, job = last
    if not job.future.done():
        blocks.show("running", blocks.line(f"Calling the judge {judge}.", "strong"))
        if st.button("Stop"):
            job.abandon()
        job.show_until_done()
        st.rerun()
    with st.container():
        then = _show_outcome(judge, job)
    with st.container(horizontal=True):
        # Going on to a page, this one too, must not leave the old outcome above it.
        if then:
            offer(site, "judges", then.command, on_leaving=lambda: _LAST.pop(site.project.folder, None))
        if st.button("Dismiss"):
            _LAST.pop(site.project.folder, None)
            st.rerun()


def _show_outcome(judge: str, job: Job[Done]) -> NextCommand | None:
    try:
        done = job.future.result()
    except CancelledError:
        done = Done([blocks.line(f"{judge}: {_STOPPED}", "strong")])
    except MiyarError as error:
        refuse("job", f"{judge}: {error}")
        return None
    blocks.show("job", *done.said, tone="good")
    return done.then
