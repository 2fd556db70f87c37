"""Lists a project's imports, and takes back one of them or a reviewer's labels."""

from collections.abc import Callable
from contextlib import suppress

from calibration.certification import current
from calibration.core.config import DECISIONS_FILE
from calibration.core.errors import MiyarError, quoted
from calibration.core.wording import counted
from calibration.importing import undoing
from calibration.importing.results import Imports, Withdrawal
from calibration.importing.undoing import withdraw_labels
from calibration.labelling import team
from calibration.labelling.results import person_key
from calibration.store import labels, project
from calibration.store.database import Database
from calibration.store.workspace import Workspace


def past_imports(workspace: Workspace) -> Imports:
    with workspace.store.reading() as db:
        return Imports(imports=undoing.past_imports(db))


def withdraw(workspace: Workspace, number: int, *, with_labels: bool) -> Withdrawal:
    chosen = next((each for each in past_imports(workspace).imports if each.id == number), None)
    if chosen is None:
        raise MiyarError(f"There is no import {number}. `miyar imports` lists them.")

    def take_back(db: Database) -> None:
        if with_labels:
            withdraw_labels(db, number)
        undoing.withdraw(db, number)

    gone, warnings = _changing(workspace, take_back)
    if chosen.labels and not with_labels and not chosen.labels_withdrawn:
        still = f"The import's {counted(chosen.labels, 'label')} still count."
        warnings.insert(0, f"{still} If they are wrong: miyar withdraw {number} --labels")
    if gone["labels"] > 0:
        warnings.insert(1, "If only a flag was wrong, import the same file again, and its labels count as before.")
    if chosen.items and not chosen.withdrawn and gone["items"] < chosen.items:
        kept = counted(chosen.items - gone["items"], "item")
        warnings.append(f"The project keeps {kept} that another import, or a judge's run, also brought in.")
    return Withdrawal(id=number, warnings=warnings, **gone)


def set_aside(workspace: Workspace, typed: str, *, restore: bool) -> Withdrawal:
    with workspace.store.reading() as db:
        name, known = team.spellings(db).get(person_key(typed)), labels.reviewers(db)
    if name not in known or name is None:
        choices = f"Choose one of: {', '.join(known)}." if known else "Nobody has labelled anything yet."
        raise MiyarError(f"No label is by {quoted(typed)}. {choices}")
    gone, warnings = _changing(workspace, lambda db: (labels.restore if restore else labels.set_aside)(db, name))
    counted_now = {kind: abs(count) for kind, count in gone.items()}
    return Withdrawal(id=None, reviewer=name, restored=restore, warnings=warnings, **counted_now)


def _changing(workspace: Workspace, change: Callable[[Database], None]) -> tuple[dict[str, int], list[str]]:
    """How many items, verdicts and labels the change took away, and what that did to trust."""
    from calibration.panels.voting import rate_with_panels

    behind = []
    with workspace.store.job_lock():
        # A withdrawal may be the way to mend what keeps the rounds from being read.
        with suppress(MiyarError):
            current.store_rounds(workspace, with_biases=True)
        with workspace.store.writing() as db:
            before = project.totals(db)
            change(db)
        rate_with_panels(workspace)
        with workspace.store.reading() as db:
            gone = {name: before[name] - count for name, count in project.totals(db).items()}
        with suppress(MiyarError):
            current.store_rounds(workspace)
            behind = [each for each in current.statuses(workspace) if each.decision and each.decision.settings_changed]
    warnings = []
    if gone["labels"] > 0:
        warnings.append(
            "Each judge is now tested without those labels. Have a different reviewer label those items: a person's "
            "second label on an item cannot earn a judge trust."
        )
    if any(each.decision and each.decision.outcome == "trusted" for each in behind) and any(gone.values()):
        warnings.append(
            "A recorded decision rested on what was withdrawn. The gate in CI, or in another copy of the project, "
            f"still uses that decision until you run `miyar decide` again and commit {DECISIONS_FILE}."
        )
    return gone, warnings
