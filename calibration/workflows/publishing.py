"""Writes a report to files."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from calibration.formats.files import replacing
from calibration.model import records
from calibration.model.errors import MiyarError, unwritable
from calibration.model.report import Report
from calibration.model.wording import listed
from calibration.reporting import html_report, markdown_report, phrases
from calibration.workflows.examples import examples_of
from calibration.workspace import Workspace


class Output(NamedTuple):
    """A file that `flag` asks for. One with another ending is written over only if it begins with `start`."""

    flag: str
    path: Path | None
    endings: tuple[str, ...]
    start: str
    text: Callable[[], str]


def write_outputs(*outputs: Output) -> None:
    """None is written unless all may be."""
    asked = [(each.path, each) for each in outputs if each.path]
    for path, each in asked:
        _check_replaceable(path, each.endings, each.start)
    if len({os.path.realpath(path) for path, _ in asked}) < len(asked):
        flags = listed([each.flag for _, each in asked])
        raise MiyarError(f"{flags} both name {asked[0][0]}. Give each a file of its own.")
    for path, each in asked:
        _write(path, each.text())


def publish(workspace: Workspace, result: Report, html: Path | None, markdown: Path | None) -> None:
    def summary() -> str:
        return markdown_report.markdown_report(result, workspace.decision_history())

    write_outputs(
        Output("--html", html, (".html", ".htm"), html_report.FIRST_LINE, lambda: html_of(workspace, result)),
        Output("--markdown", markdown, (".md", ".markdown"), markdown_report.FIRST_LINE, summary),
    )


def html_of(workspace: Workspace, result: Report, reader: str | None = None, *, with_items: bool = True) -> str:
    history = workspace.decision_history()
    by_criterion = phrases.judges_by_criterion(result.agreement)
    examples = {
        criterion: examples_of(workspace, result, judges[0], reader)
        for criterion, judges in by_criterion.items()
        if with_items
    }
    return html_report.html_report(
        result, html_report.Background(records.now(), workspace.criteria(), history, examples)
    )


def _check_replaceable(path: Path, endings: tuple[str, ...], first_line: str) -> None:
    """In `miyar report --html labels.csv`, a forgotten name would cost the labels."""
    try:
        if not path.exists():
            return
        if not path.is_file():
            raise MiyarError(f"{path} is not a file. Name the file to write, such as report{endings[0]}.")
        with path.open("rb") as stream:
            start = stream.read(len(first_line))
    except OSError as error:
        raise unwritable(path, error.strerror) from None
    if start not in (b"", first_line.encode()) and path.suffix.lower() not in endings:
        raise MiyarError(f"{path} exists, and is no report. Name the file to write, ending in {endings[0]}.")


def _write(path: Path, text: str) -> None:
    with replacing(Path(os.path.realpath(path)) if path.is_symlink() else path) as stream:
        stream.write(text.encode(errors="replace"))
