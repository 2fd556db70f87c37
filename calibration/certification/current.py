"""The ways in: a criterion's certification as it is now, and storing what has happened since the last command.

Statuses are kept with the rounds, so that `miyar status` loads no large library while nothing has changed.
"""

from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

from calibration.certification.decisions.history import decision_history, revision, revision_of_facts, stored_decisions
from calibration.certification.results import JudgeStatus
from calibration.core.clock import timestamp
from calibration.core.criteria import Criterion
from calibration.core.identity import digest
from calibration.core.judges import Judge
from calibration.core.results import Record
from calibration.store.database import Database
from calibration.store.rows import insert_one, one
from calibration.store.workspace import Workspace

if TYPE_CHECKING:
    from calibration.certification.status import Certification


# A release that works out a status differently raises it, so that none that was kept is shown.
_STATUS_VERSION = 1


class _Statuses(Record):
    statuses: list[JudgeStatus]


class _Remembered(NamedTuple):
    revision: str
    valid_from: str
    valid_until: str
    statuses: list[JudgeStatus]


def certify(
    workspace: Workspace,
    criterion: Criterion,
    pass_at: float | None = None,
    judge: str | None = None,
    control: str | None = None,
    *,
    named: Judge | None = None,
) -> "Certification":
    """Work out the statuses of a criterion's judges, storing nothing. See `load_study` and `RoundKeeper`."""
    from calibration.agreement.loading import load_study
    from calibration.certification.decisions.history import DecisionHistory
    from calibration.certification.rounds.keeper import RoundKeeper
    from calibration.certification.rounds.ledger import Ledger
    from calibration.certification.status import Certification

    # Before the labels, so that another process cannot add to a round a label that would here seem withdrawn.
    recorded = decision_history(workspace)
    with workspace.store.reading() as db:
        ledger, history = Ledger(db, criterion.name), DecisionHistory(criterion.name, recorded, stored_decisions(db))
    study = load_study(workspace, criterion, pass_at, judge, control)
    return Certification(RoundKeeper(workspace, study, ledger, history, named))


def statuses(workspace: Workspace, criteria: Collection[str] | None = None) -> list[JudgeStatus]:
    """Every judge's status on these criteria, or on all those that have a label, a queue or a decision."""
    found = []
    for criterion in under_way(workspace, criteria):
        known = _in_memory(workspace, criterion.name) or _kept(workspace, criterion.name)
        found += certify(workspace, criterion).statuses() if known is None else known
    return found


def certify_and_remember(workspace: Workspace, criterion: Criterion) -> "Certification":
    """For a report. A page that shows the status beside it then need not work that out again."""
    as_of, certification = revision(workspace), certify(workspace, criterion)
    found, clock = certification.statuses(), certification.rounds.clock
    workspace.kept.statuses[criterion.name] = _Remembered(as_of, clock.now, clock.next_change, found)
    return certification


def store_rounds(
    workspace: Workspace,
    criteria: Collection[str] | None = None,
    *,
    named: Judge | None = None,
    with_biases: bool = False,
) -> None:
    """Store the rounds as they stand. A command that edits holds the lock, and calls this first and last."""
    for criterion in under_way(workspace, criteria):
        if named or with_biases or _kept(workspace, criterion.name) is None:
            as_of, certification = _revision(workspace), certify(workspace, criterion, named=named)
            if with_biases:
                from calibration.certification.biases import record_biases

                record_biases(certification.rounds)
            row = {"criterion": criterion.name, "revision": as_of}
            row["statuses"] = _Statuses(statuses=certification.statuses()).model_dump_json()
            clock = certification.rounds.clock
            with workspace.store.writing() as db:
                save_rounds(db, certification)
                insert_one(db, "statuses", row | {"valid_from": clock.now, "valid_until": clock.next_change})


def save_rounds(db: Database, certification: "Certification") -> None:
    certification.rounds.ledger.save(db, certification.rounds.tested_in)


def under_way(workspace: Workspace, names: Collection[str] | None = None) -> list[Criterion]:
    sql = """SELECT EXISTS (SELECT 1 FROM labels WHERE criterion = ?1)
                 OR EXISTS (SELECT 1 FROM pools WHERE criterion = ?1)"""
    criteria, decided = workspace.criteria(), {each.criterion for each in decision_history(workspace)}
    with workspace.store.reading() as db:
        chosen = [name for name in criteria if names is None or name in names]
        return [criteria[name] for name in chosen if name in decided or one(db, sql, [name])]


def _revision(workspace: Workspace) -> str:
    return digest("statuses/1", _STATUS_VERSION, revision_of_facts(workspace))


def _in_memory(workspace: Workspace, criterion: str) -> list[JudgeStatus] | None:
    known = workspace.kept.statuses.get(criterion)
    if isinstance(known, _Remembered) and known.valid_from <= timestamp() < known.valid_until:
        return known.statuses if known.revision == revision(workspace) else None
    return None


def _kept(workspace: Workspace, criterion: str) -> list[JudgeStatus] | None:
    sql = """SELECT statuses FROM statuses
             WHERE criterion = ?1 AND revision = ?2 AND valid_from <= ?3 AND ?3 < valid_until"""
    as_of = _revision(workspace)
    with workspace.store.reading() as db:
        text = one(db, sql, [criterion, as_of, timestamp()])
    return None if text is None else _Statuses.model_validate_json(text).statuses
