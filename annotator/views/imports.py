"""The Import page: see what files hold, store them, draw the queue, and take an import back."""

from typing import Any

import streamlit as st

from annotator import components
from annotator.views.import_choices import show_choices
from annotator.views.import_form import show_form
from annotator.views.import_queue import awaiting_a_draw, drawn_lines, offer_queue
from annotator.views.import_state import Draft, ImportState
from annotator.views.jobs import Job, Outcome
from annotator.views.keeping import kept
from annotator.views.links import link_to
from calibration import MiyarError, Project
from calibration.core.wording import counted
from calibration.importing import phrases
from calibration.importing.phrases import JUDGE_COLUMNS, LIST_COLUMNS, file_facts, judge_cells, list_cells
from calibration.importing.results import ImportResult, PastImport, Withdrawal
from calibration.labelling.results import SampleResult
from calibration.reports.results import Status

_STYLE = """<style>
.st-key-import-page { margin: 0 auto; max-width: 1080px; padding-bottom: 3rem; }
.st-key-import-page h1 { font-size: 22px; padding: 0.5rem 0; }
.st-key-import-page h3 { font-size: 17px; padding: 0; }
.st-key-import-page label code { color: inherit; white-space: nowrap; }
.st-key-import-page [data-testid=stHorizontalBlock] > * { flex: 1 1 13rem; }
[class*=st-key-choice-column], [class*=st-key-choice-word] { border-top: 1px solid #8884; padding-top: 0.75rem; }
[class*=st-key-choice-] [data-testid=stText] span { overflow-wrap: anywhere; unicode-bidi: plaintext; }
[class*=st-key-choice-samples] [data-testid=stText] span { font-size: 13px; opacity: 0.75; }
</style>"""


def show_imports(project: Project, review: st.Page, decision: st.Page) -> None:
    state: ImportState = st.session_state.setdefault("import", ImportState())
    state.note_if_stored()
    # Asked before the list is read, or a withdrawal that ends in between would leave the list behind.
    withdrawing, drawing = _unfinished(state.withdrawal), _unfinished(state.drawing)
    imports = project.imports().imports
    st.html(_STYLE)
    with st.container(key="import-page"):
        st.title("Import verdicts and labels", anchor=False)
        form = show_form(state.form_number, disabled=state.storing is not None)
        state.follow_uploads(form)
        # Above the preview, whose height changes with each choice and would move the next one.
        with st.container():
            chosen = show_choices(state.questions, str(state.form_number), disabled=state.storing is not None)
        state.follow_form(project, form._replace(chosen=chosen), imports)
        reading = state.storing or _unfinished(state.draft.preview if state.draft else None)
        upper, middle = st.container(), st.container()
        _show_list(project, state, imports, is_busy=bool(state.storing or withdrawing or drawing))
        lower = st.container()
    # A bar holds up the script, so it comes last. It takes the place of all that stood there.
    doing = "Storing the import" if state.storing else "Looking at the files"
    waits = ((lower, withdrawing, "Withdrawing"), (middle, drawing, "Drawing the queue"), (upper, reading, doing))
    for place, job, title in waits:
        if job:
            with place.empty(), st.container(key=f"waiting-{id(job)}"):
                st.markdown(f"**{title}**")
                job.show_until_done()
            st.rerun()
    if state.ask_what_is_open():
        st.rerun()
    status = kept(project, "status", project.status)
    with upper.empty(), st.container():
        if state.stored and (result := _outcome(state.stored, "stored", "Nothing has been stored.")):
            _show_stored(status, result, review, decision)
        if state.draft:
            _show_preview(state, state.draft)
    with middle.empty(), st.container():
        if state.drawing and (drawn := _outcome(state.drawing, "drawn", "Nothing has been queued.")):
            _show_drawn(drawn, review)
        if status.unsampled:
            offer_queue(project, state, status)
    with lower.empty(), st.container():
        if state.withdrawal and (gone := _outcome(state.withdrawal, "withdrawn", "Nothing has been withdrawn.")):
            _show_withdrawn(gone, imports)


def _unfinished(job: Job[Outcome] | None) -> Job[Outcome] | None:
    return job if job and not job.future.done() else None


def _outcome(job: Job[Outcome], key: str, if_failed: str, *, has_choices: bool = False) -> Outcome | None:
    try:
        return job.future.result()
    except MiyarError as error:
        hint = ["A name that starts with -- is one of the fields above. Most are under “More options”."]
        if has_choices and any(flag in str(error) for flag in ("--map", "--value", "-column")):
            hint = ["There is no need to type a flag: choose above."]
        _say(key, "bad", if_failed, lines=[str(error)], hints=hint if " --" in f" {error}" else [])
        return None


def _say(key: str, tone: str, headline: str, **parts: Any) -> None:
    components.import_summary()(key=key, data={"tone": tone, "headline": headline, **parts})


def _show_preview(state: ImportState, draft: Draft) -> None:
    refusal = "This cannot be imported as it is. Nothing has been stored."
    result = _outcome(
        draft.preview, "preview", refusal, has_choices=bool(state.questions.columns or state.questions.words)
    )
    if result is None:
        return
    _say(
        "preview",
        "plain",
        "Check what was recognised. Nothing is stored yet.",
        files=[{"name": each.file, "format": each.format, "facts": file_facts(each)} for each in result.files],
        lines=[*phrases.counts(result), *phrases.findings(result)],
        judges={"columns": JUDGE_COLUMNS, "rows": list(map(judge_cells, result.judges))},
        notes=result.warnings,
    )
    # Each preview has its own button, so a click that also changes a field stores nothing unseen.
    if st.button("Store this import", type="primary", key=f"store-{draft.key}"):
        state.store(draft)
        st.rerun()


def _show_stored(status: Status, result: ImportResult, review: st.Page, decision: st.Page) -> None:
    headline, lines = f"Stored as import {result.id}.", phrases.counts(result)
    if not status.verdicts:
        _say("stored", "good", headline, lines=[*lines, "Next: upload a file with a judge's verdicts."])
    elif not result.labels and awaiting_a_draw(status, result.criteria):
        _say("stored", "good", headline, lines=[*lines, "Next: draw the queue below, or upload people's labels."])
    elif result.labels or status.next != "miyar serve":
        _say("stored", "good", headline, lines=lines)
        link_to(decision, "Next: see whether the judge agrees with people")
    else:
        _say("stored", "good", headline, lines=lines)
        link_to(review, "Next: label the items that are queued")


def _show_drawn(result: SampleResult, review: st.Page) -> None:
    _say("drawn", "good", f"Queued {counted(result.added, 'item')}.", lines=drawn_lines(result), notes=result.warnings)
    link_to(review, "Next: label them on the Review page")


def _show_withdrawn(gone: Withdrawal, imports: list[PastImport]) -> None:
    has_labels = any(each.id == gone.id and each.labels and not each.labels_withdrawn for each in imports)
    hints = ["“Withdraw labels” in the list above takes back its labels too."] if has_labels else []
    _say("withdrawn", "good", phrases.withdrawal(gone), notes=gone.warnings, hints=hints)


def _show_list(project: Project, state: ImportState, imports: list[PastImport], *, is_busy: bool) -> None:
    rows = [
        {
            "number": each.id,
            "cells": list_cells(each),
            "files": each.files,
            "inUse": not each.withdrawn,
            "labels": 0 if each.labels_withdrawn else each.labels,
        }
        for each in reversed(imports)
    ]
    # The confirmation is the component's own: st.dialog would act without checking the visitor's link again.
    asked = components.import_list()(
        key="imports",
        on_withdraw_change=lambda: None,
        data={"columns": LIST_COLUMNS, "imports": rows, "busy": is_busy},
    ).get("withdraw")
    if asked and not is_busy:
        state.withdraw(project, int(asked["number"]), labels=bool(asked["labels"]))
        st.rerun()
