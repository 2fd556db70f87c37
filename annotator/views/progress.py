"""The Progress page: what is done and left, by language and by reviewer."""

import streamlit as st

from annotator import components
from annotator.views.links import offer_import
from calibration import Project
from calibration.core.languages import language_name
from calibration.core.records import SKIP_REASONS
from calibration.core.wording import counted
from calibration.labelling.progress import labelling_progress
from calibration.labelling.results import Progress
from calibration.labelling.tasks import review_setup

_LEGEND = (
    "“Left” is the number of items with no label, including skipped ones. Reviewers of one language share what is "
    "left, so their figures overlap. The time is the median for a first label in the app."
)


def show_progress(project: Project, import_page: st.Page) -> None:
    queued = review_setup(project.workspace).criteria
    criteria = sorted(project.workspace.criteria(), key=lambda name: name not in queued)
    if not criteria:
        st.info("Nothing is queued yet. On the Import page, upload a judge's verdicts and draw the queue.")
        offer_import(import_page)
        return
    progress = labelling_progress(
        project.workspace, st.selectbox("Criterion", criteria) if len(criteria) > 1 else criteria[0]
    )
    done, size = (sum(getattr(row, name) for row in progress.languages) for name in ("done", "size"))
    shown = f" (the newest {len(progress.flagged)} are shown)" if progress.flagged_total > len(progress.flagged) else ""
    components.progress()(
        key="progress",
        data={
            "headline": f"{done:,} of {size:,} items are labelled."
            if size
            else "Nothing is queued for this criterion.",
            "notes": _notes(progress, done, has_queue=size > 0),
            "tables": _tables(progress),
            "legend": _LEGEND,
            "flaggedTitle": f"Flagged items: {progress.flagged_total:,}{shown}",
            "flagged": [each.model_dump(mode="json") for each in progress.flagged],
        },
    )
    if not size:
        offer_import(import_page)


def _notes(progress: Progress, done: int, *, has_queue: bool) -> list[str]:
    notes = [
        f"No reviewer reads {language_name(row.language)}, so those items will wait. Give someone that language on "
        "the Team page."
        for row in progress.languages
        if not row.is_read and row.done < row.size
    ]
    if progress.labelled > done:
        notes.append(f"Items with a label that are not in the queue: {progress.labelled - done:,}.")
    if not has_queue:
        notes.append("To get labels from reviewers, draw a queue on the Import page.")
    if disputes := sum(row.disputes for row in progress.languages):
        notes.append(f"Reviewers disagree on {counted(disputes, 'item')}. Settle that on the Disputes page.")
    return notes


def _tables(progress: Progress) -> list[dict[str, object]]:
    languages = [
        [
            language_name(row.language),
            *_counts(row.done, row.size - row.done, row.second_wanted, row.skipped, row.disputes),
            _time(row.median_seconds),
        ]
        for row in progress.languages
    ]
    reviewers = [
        [
            row.reviewer,
            language_name(row.language),
            *_counts(row.done, row.left, row.skipped, row.disputes),
            _time(row.median_seconds),
        ]
        for row in progress.reviewers
    ]
    reasons = [[SKIP_REASONS.get(key, "None given"), *_counts(count)] for key, count in progress.skip_reasons.items()]
    last = ["Skipped", "Disputes", "Time an item"]
    return [
        _table("By language", ["Language"], ["Done", "Left", "Want a second label", *last], languages),
        _table("By reviewer", ["Reviewer", "Language"], ["Done", "Open to them", *last], reviewers),
        _table("Why items were skipped", ["Reason"], ["Skips"], reasons),
    ]


def _table(title: str, names: list[str], figures: list[str], rows: list[list[str]]) -> dict[str, object]:
    return {"title": title, "columns": [*names, *figures], "names": len(names), "rows": rows}


def _counts(*counts: int) -> list[str]:
    return [f"{count:,}" for count in counts]


def _time(seconds: float | None) -> str:
    return "–" if seconds is None else f"{seconds:,.0f} s"
