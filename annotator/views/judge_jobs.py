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

_LAST: dict[Path, Job[Done]] = {}
_STOPPED = "Stopped. The replies that had arrived are stored, so starting it again goes on from there."


def is_running(site: Site) -> bool:
    return (job := _LAST.get(site.project.folder)) is not None and not job.future.done()


def start(site: Site, work: Callable[[OnProgress], Done]) -> None:
    if not is_running(site):
        _LAST[site.project.folder] = Job(work).start()
    st.rerun()


def show_last(site: Site) -> None:
    """While it runs, this holds up the page."""
    if (job := _LAST.get(site.project.folder)) is None:
        return
    if not job.future.done():
        if st.button("Stop"):
            job.abandon()
        job.show_until_done()
        st.rerun()
    try:
        done = job.future.result()
    except CancelledError:
        done = Done([blocks.line(_STOPPED, "strong")])
    except MiyarError as error:
        refuse("job", str(error))
        return
    blocks.show("job", *done.said, tone="good")
    if done.then:
        offer(site, "judges", done.then.command)
