"""The report, which the Decision and Bias pages share. It is kept from click to click, until the project changes."""

import streamlit as st

from annotator.views.keeping import kept
from annotator.views.links import offer_import
from calibration import Project, Report
from calibration.agreement.phrases import JudgeRows
from calibration.core.judges import exact_name
from calibration.reports.publishing import html_for_viewer
from calibration.reports.report import report


def current_report(project: Project) -> Report:
    """Without the details of all languages together, which each new label changes and few pages show."""
    return kept(project, "report", lambda: report(project.workspace, pooled_details=False))


def whole_report(project: Project) -> Report:
    return kept(project, "whole report", project.report)


def report_against(project: Project, judge: JudgeRows, control: JudgeRows) -> Report:
    """On that judge alone, with this control for its family check."""
    criterion, name, other = judge.first.criterion, exact_name_of(judge), exact_name_of(control)
    return kept(
        project,
        ("control", criterion, name, other),
        lambda: project.report(criterion=criterion, judge=name, control=other),
    )


def exact_name_of(judge: JudgeRows) -> str:
    return exact_name(judge.first.judge, judge.first.fingerprint)


def offer_report(project: Project, viewer: str | None) -> None:
    st.download_button(
        "Download a report to send",
        lambda: html_for_viewer(project.workspace, whole_report(project), viewer),
        file_name="miyar-report.html",
        mime="text/html",
        on_click="ignore",
        help=None if viewer else "It will hold examples once you give your name, at the foot of the Decision page.",
    )


def show_no_verdicts(import_page: st.Page) -> None:
    st.info("There are no verdicts yet. Upload a file, or run `miyar import FILE` and reload this page.")
    offer_import(import_page)
