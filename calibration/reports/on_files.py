"""A report on files, with no project to keep them in."""

from collections.abc import Sequence
from pathlib import Path

from calibration.core.progress import OnProgress
from calibration.formats.options import Flags
from calibration.formats.sources import Source
from calibration.importing import phrases as importing_phrases
from calibration.importing.layouts import stored_layouts
from calibration.importing.run import import_ratings
from calibration.reports import unblinded
from calibration.reports.report import report
from calibration.reports.results import Report
from calibration.store.database import DATABASE_FILE
from calibration.store.workspace import Workspace


def report_on_files(
    workspace: Workspace,
    sources: Sequence[Source],
    flags: Flags,
    by: Sequence[str],
    control: str | None,
    on_progress: OnProgress,
    folder: Path | None,
) -> Report:
    """Import files into a throwaway `workspace`, and report on them. The project in `folder` may know their columns."""
    layouts = stored_layouts(Workspace.open(folder)) if folder and (folder / DATABASE_FILE).exists() else {}
    imported = import_ratings(workspace, sources, None, flags, on_progress=on_progress, to_keep=False, layouts=layouts)
    # Where the files name their own judges, --judge chooses among them.
    result = report(workspace, judge=flags.judge if workspace.scorings() else None, by=by, control=control)
    # A ratings file says itself which labels are not blind. Of a tool's, miyar works that out.
    is_of_a_tool = any(not each.format.startswith("ratings ") for each in imported.files)
    if is_of_a_tool and imported.labels and not any(row.n for row in result.agreement):
        _show_unblinded(result, workspace, flags.judge if workspace.scorings() else None)
    if flags.pass_at is not None and result.thresholds and any(row.outcome == "trusted" for row in result.agreement):
        result.warnings.append(
            "--pass-at is taken as chosen before these labels. If they chose it, use [thresholds] in miyar.toml."
        )
    # With no project there is no queue to add to.
    rows = [row.without_command() for row in result.agreement]
    warnings = list(dict.fromkeys([*imported.warnings, *importing_phrases.assumptions(imported), *result.warnings]))
    return result.model_copy(update={"agreement": rows, "warnings": warnings})


def _show_unblinded(result: Report, workspace: Workspace, judge: str | None) -> None:
    """A first look at a file would otherwise have no figure at all."""
    rows = report(unblinded.counting_unblinded(workspace), judge=judge).agreement
    if any(row.n for row in rows):
        result.agreement[:] = [unblinded.with_figures(*pair) for pair in zip(result.agreement, rows, strict=True)]
        result.warnings.append(unblinded.WARNING)
