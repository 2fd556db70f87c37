"""Fills a project with the demo: a decision two weeks ago, an audit last week, and a run that awaits one."""

import json
from pathlib import Path

from calibration.certification.audits.running import audit
from calibration.certification.audits.schedule import DEFAULT_AUDIT_SIZE
from calibration.certification.decisions.deciding import decide
from calibration.certification.sampling import sample
from calibration.core.clock import days_ago
from calibration.core.errors import MiyarError
from calibration.formats.options import Flags
from calibration.importing.run import import_ratings
from calibration.labelling.sampling.request import SampleRequest
from calibration.ratings.runs import run_names
from calibration.reports.status import status
from calibration.store.workspace import Workspace

_AUTHOR = "demo"


def fill_with_demo(workspace: Workspace, data: Path, folder: Path) -> None:
    """Each step is taken only if it is missing, so one that was interrupted is made up for."""
    first, audited, newest = (data / name for name in ("demo.jsonl", "demo-audited.jsonl", "demo-newest.jsonl"))
    judge, before = _first_row(first)["judge"], status(workspace)
    if before.items and _first_row(first)["data_notice"] not in workspace.notices():
        raise MiyarError(f"{folder} holds a project of your own. Give the demo another folder: miyar demo DIR.")
    if _first_row(newest)["run"] in before.runs:
        return
    with days_ago(14):
        _import_once(workspace, first)
        if not before.queue:
            sample(workspace, SampleRequest(judge=judge))
        if not before.decisions:
            decide(workspace, folder, judge, None, _AUTHOR, "For the nightly runs.")
    with days_ago(7):
        _import_once(workspace, audited)
        audit(workspace, folder, judge, None, DEFAULT_AUDIT_SIZE, _AUTHOR)
    _import_once(workspace, newest)


def _first_row(ratings: Path) -> dict[str, str]:
    with ratings.open(encoding="utf-8") as lines:
        return dict(json.loads(next(lines)))


def _import_once(workspace: Workspace, ratings: Path) -> None:
    if _first_row(ratings)["run"] not in run_names(workspace):
        import_ratings(workspace, [ratings], None, Flags.checked())
