"""What to say in a clone, which has the decisions and none of the labels that they were made on."""

from contextlib import suppress
from pathlib import Path

from calibration.formats.decisions_file import read_decisions
from calibration.model.decisions import DECISIONS_FILE
from calibration.model.errors import MiyarError
from calibration.model.judges import Judge
from calibration.model.languages import language_name
from calibration.model.records import timestamp
from calibration.reporting.standing import outcome_words
from calibration.store.database import DATABASE_FILE, Store
from calibration.workspace import Workspace, project_config


def about_decisions_from_elsewhere(workspace: Workspace, judge: str | None = None) -> str:
    """Lists those in the file whose judges have no verdicts here. Empty if there are none."""
    filed, now = [], timestamp()
    # The commands that rely on the file refuse a damaged one.
    with suppress(MiyarError):
        filed = read_decisions(workspace.decisions_file) if workspace.decisions_file else []
    here = {each.key for each in workspace.decision_history()} if filed else set()
    lines = [
        f"{each.judge} on {each.criterion} in {language_name(each.language)}: "
        + ("expired" if each.outcome == "trusted" and each.expires_at <= now else outcome_words(each))
        for each in filed
        if each.key not in here and (judge is None or Judge(each.judge).is_selected_by(judge))
    ]
    if not lines:
        return ""
    return (
        f"These decisions came with {DECISIONS_FILE}, and the gate follows them. Their labels are in the project "
        f"where they were made, so report, decide and audit there. {'; '.join(lines)}."
    )


def has_verdicts_of(folder: Path, judge: str) -> bool:
    """Like the gate, it makes no database."""
    if not (folder / DATABASE_FILE).exists():
        return False
    workspace = Workspace(Store(folder / DATABASE_FILE), project_config(folder))
    return any(each.judge.is_selected_by(judge) for each in workspace.scorings())
