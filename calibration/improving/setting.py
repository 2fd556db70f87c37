"""`miyar set`: changes miyar.toml, and says first if that would end a judge's trust or split."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from calibration.certification import current
from calibration.certification.results import JudgeStatus
from calibration.certification.untuned import fix_thresholds
from calibration.core.config_editing import Changes, Edit
from calibration.core.errors import MiyarError
from calibration.core.languages import language_name
from calibration.core.score_mapping import score_mapping
from calibration.core.wording import listed
from calibration.judges.declared import runnable_named
from calibration.routing.results import SplitState
from calibration.routing.states import split_states
from calibration.store.workspace import Workspace


class WouldEndTrustError(MiyarError):
    """A change that has not been made, since it would end what `losses` lists."""

    def __init__(self, losses: str) -> None:
        super().__init__(f"Nothing has been changed, since this would end {losses}. To go ahead, add --force.")
        self.losses = losses


def change_settings(workspace: Workspace, folder: Path, changes: Changes, *, force: bool) -> list[str]:
    """Returns warnings."""
    with workspace.store.job_lock():
        edit = Edit(folder, changes)
        changed = replace(workspace, config=edit.config)
        criteria = changed.criteria()
        for scoring in changed.scorings():
            score_mapping(scoring, criteria[scoring.criterion], edit.config)
        losses = listed(sorted(trust_in_force(workspace, folder) - trust_in_force(changed, folder)))
        if losses and not force:
            raise WouldEndTrustError(losses)
        fix_thresholds(workspace)
        current.store_rounds(workspace)
        edit.save()
    named = {each.judge for each in edit.config.gate.tables} - {each.judge for each in workspace.config.gate.tables}
    unknown = (name for name in named if name and not any(e.judge.is_selected_by(name) for e in changed.scorings()))
    return [
        *([f"This ended {losses}. Run `miyar decide`, and commit the decisions file."] if losses else []),
        *(f"No stored judge is called {name}, so the gate will find no verdict. Check the name." for name in unknown),
    ]


def trust_in_force(workspace: Workspace, folder: Path) -> set[str]:
    """Each recorded trust and split, in words, of the judges as miyar.toml would run them."""
    trusted = (each for each in current.statuses(workspace) if each.outcome == "trusted" and each.recorded)
    splits = (each for each in split_states(workspace) if each.state == "holds")
    held: dict[str, Iterable[JudgeStatus | SplitState]] = {
        "the trust in": trusted,
        "the split of work between people and": splits,
    }
    return {
        f"{what} {each.judge} in {language_name(each.language)}"
        for what, own in held.items()
        for each in own
        if _runs_as(workspace, folder, each.judge, each.fingerprint)
    }


def _runs_as(workspace: Workspace, folder: Path, name: str, fingerprint: str) -> bool:
    """A chat judge's prompt holds the rubric, so rewording that makes it another judge."""
    table = workspace.config.judge(name)
    if not table.can_run or table.kind != "chat":
        return True
    try:
        return runnable_named(workspace, folder, name).judge.fingerprint == fingerprint
    except MiyarError:
        return False
