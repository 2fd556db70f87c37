"""The page for what leaves the project: exports, the golden set, the files for CI, and backups."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from annotator.views import blocks
from annotator.views.acting import Done, attempt, show_done, turn
from annotator.views.site import Site
from calibration.core.config import CONFIG_FILE, DECISIONS_FILE
from calibration.core.wording import counted
from calibration.exporting.results import GOLDEN_FILE

_FORMATS = {"xlsx": "Excel", "csv": "CSV", "jsonl": "JSON Lines", "parquet": "Parquet"}


def show_data(site: Site) -> None:
    project = site.project
    blocks.show("title", blocks.title("Export and back up"))
    with _section("ratings", "Every rating", "All verdicts and labels with their text. Another project can import it."):
        ending = st.radio("Format", _FORMATS, format_func=_FORMATS.__getitem__, horizontal=True)
        _offer("ratings", "Prepare the export", lambda: _export(site, f"ratings.{ending}"))
    with _section("golden", "The golden set", "Reviewed cases, to test each new version of your system on."):
        _offer("golden", "Add the reviewed cases", lambda: _golden(site))
    with _section("ci", "The files for CI", "The gate in CI needs just these two. Have them committed to git."):
        for name in (CONFIG_FILE, DECISIONS_FILE):
            if (path := project.folder / name).is_file():
                st.download_button(f"Download {name}", path.read_bytes(), name, on_click="ignore")
            else:
                st.write(f"There is no {name} yet. Recording a decision writes it.")
    with _section("backup", "A backup", "A copy of the whole project, on the server. People may go on labelling."):
        _offer("backup", "Back up now", lambda: _back_up(site))


@contextmanager
def _section(key: str, title: str, what: str) -> Iterator[None]:
    with st.container(border=True):
        blocks.show(key, blocks.heading(title), blocks.line(what))
        yield


def _offer(place: str, title: str, work: Callable[[], Done]) -> None:
    if st.button(title, key=turn(place)):
        attempt(place, work)
    if show_done(place) and (ready := st.session_state.get(f"file-{place}")):
        name, content = ready
        st.download_button(f"Download {name}", content, name, on_click="ignore", type="primary")


def _export(site: Site, name: str) -> Done:
    with tempfile.TemporaryDirectory() as folder:
        result = site.project.export(path := Path(folder) / name)
        st.session_state["file-ratings"] = name, path.read_bytes()
    return Done([blocks.line(f"The export has {counted(result.rows, 'row')}."), blocks.notes(result.warnings)])


def _golden(site: Site) -> Done:
    result, path = site.project.golden(), site.project.folder / GOLDEN_FILE
    st.session_state["file-golden"] = (GOLDEN_FILE, path.read_bytes()) if path.is_file() else None
    return Done(
        [blocks.line(f"Added {counted(result.added, 'case')} to the golden set."), blocks.notes(result.warnings)]
    )


def _back_up(site: Site) -> Done:
    result = site.project.backup()
    held = f"{counted(result.verdicts, 'verdict')} and {counted(result.labels, 'label')}"
    return Done([blocks.line(f"Copied the project, with {held}, to {result.path} on the server.")])
