"""Writes a report to files."""

from pathlib import Path

from calibration.agreement import phrases
from calibration.certification.decisions.history import decision_history
from calibration.core import clock
from calibration.core.files import Output, write_outputs
from calibration.reports import markdown as reports_markdown
from calibration.reports.disagreements import report_examples
from calibration.reports.html import FIRST_LINE, Background, html_report
from calibration.reports.markdown import markdown_report
from calibration.reports.results import Report
from calibration.reports.system import system_by
from calibration.store.workspace import Workspace


def publish(workspace: Workspace, result: Report, html: Path | None, markdown: Path | None) -> None:
    def summary() -> str:
        return markdown_report(result, decision_history(workspace))

    write_outputs(
        Output("--html", html, (".html", ".htm"), FIRST_LINE, lambda: html_of(workspace, result)),
        Output("--markdown", markdown, (".md", ".markdown"), reports_markdown.FIRST_LINE, summary),
    )


def html_for_viewer(workspace: Workspace, result: Report, viewer: str | None) -> str:
    """The report that the app offers. Like its pages, it shows items and verdicts only to a viewer with a name."""
    return html_of(workspace, result, viewer, with_items=viewer is not None)


def html_of(workspace: Workspace, result: Report, reader: str | None = None, *, with_items: bool = True) -> str:
    history = decision_history(workspace)
    by_criterion = phrases.judges_by_criterion(result.agreement)
    examples = {
        criterion: report_examples(workspace, result, judges[0], reader)
        for criterion, judges in by_criterion.items()
        if with_items
    }
    systems = {name: system_by(workspace, result, judges[0], history) for name, judges in by_criterion.items()}
    return html_report(result, Background(clock.now(), workspace.criteria(), history, examples, systems))
