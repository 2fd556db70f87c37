"""The recorded decisions, from the database and from a decisions file that another clone wrote."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from calibration.certification.audits.schedule import turning_points
from calibration.certification.decisions.file import DecisionsFile, read_file
from calibration.certification.decisions.records import Decision, DecisionKey, latest_of
from calibration.certification.decisions.splits import Split, stored_splits
from calibration.certification.phrases import outcome_words
from calibration.core.clock import timestamp
from calibration.core.config import DECISIONS_FILE
from calibration.core.errors import MiyarError
from calibration.core.identity import digest
from calibration.core.judges import Judge
from calibration.core.languages import language_name
from calibration.core.records import Scoring
from calibration.store.database import DATABASE_FILE, Database, Store
from calibration.store.project import rounds_version, versions
from calibration.store.rows import column, insert
from calibration.store.workspace import Workspace, project_config


def trial_of(decision: Decision) -> str:
    """A decision of the first release names no round, and is one by itself."""
    return decision.round.id if decision.round else digest("decided/1", decision.key, decision.decided_at)[:16]


class DecisionHistory:
    """One criterion's decisions. `own` are those in the database; the rest came from another clone's file."""

    def __init__(self, criterion: str, decisions: Sequence[Decision], own: Collection[Decision]) -> None:
        self._own = {(each.key, each.decided_at) for each in own}
        self._by_key: dict[DecisionKey, list[Decision]] = defaultdict(list)
        for each in decisions:
            if each.criterion == criterion:
                self._by_key[each.key].append(each)
        self.every = [each for own in self._by_key.values() for each in own]
        self.latest = latest_of(self.every)

    def is_own(self, decision: Decision) -> bool:
        return (decision.key, decision.decided_at) in self._own

    def in_language(self, language: str) -> list[Decision]:
        return [each for each in self.latest.values() if each.language == language]

    def last_trusted(self, key: DecisionKey) -> Decision | None:
        return next((each for each in reversed(self._by_key.get(key, ())) if each.outcome == "trusted"), None)

    def granted_on(self, key: DecisionKey, trial: str) -> Decision | None:
        """The last decision to trust the judge, if it was made in this trial."""
        decision = self.last_trusted(key)
        return decision if decision and trial_of(decision) == trial else None

    def last_earned(self, language: str) -> str:
        return max((each.last_grant.since for each in self.in_language(language) if each.last_grant), default="")

    def spent_before(self, key: DecisionKey, moment: str) -> set[str]:
        """The marks of the labels that earned or renewed a trust which began by then."""
        grants = (each.last_grant for each in self._by_key.get(key, ()) if each.last_grant)
        return {mark for grant in grants if grant.since <= moment for mark in grant.labels.split()}


def stored_decisions(db: Database) -> list[Decision]:
    return [Decision.model_validate_json(text) for text in column(db, "SELECT decision FROM decisions ORDER BY id")]


def add_decisions(db: Database, made: Iterable[Decision]) -> None:
    insert(db, "decisions", [{"decision": decision.model_dump_json()} for decision in made])


def decision_history(workspace: Workspace) -> list[Decision]:
    """Every decision, the oldest first. Those that came with the file from another clone count too, as at the gate."""
    with workspace.store.reading() as db:
        stored = stored_decisions(db)
    made_here = {(each.key, each.decided_at) for each in stored}
    if not (pulled := [each for each in _filed(workspace) if (each.key, each.decided_at) not in made_here]):
        return stored
    known = {(each.judge.name, each.criterion, each.judge.fingerprint) for each in workspace.scorings()}
    return sorted([*stored, *(each for each in pulled if each.key[:3] in known)], key=lambda each: each.decided_at)


def has_unfiled_decisions(workspace: Workspace) -> bool:
    """Whether the file lacks a decision that is in force, as after a checkout or the import of an export."""
    filed = {(each.key, each.decided_at) for each in _filed(workspace)}
    return any((key, each.decided_at) not in filed for key, each in latest_of(decision_history(workspace)).items())


def revision(workspace: Workspace) -> str:
    """A text that changes whenever a report or a status may have, so that they can be cached until then."""
    with workspace.store.reading() as db:
        rounds = rounds_version(db)
    return f"{rounds} {revision_of_facts(workspace)}"


def revision_of_facts(workspace: Workspace) -> str:
    """The part of `revision` that storing the rounds leaves as it is."""
    file = _file(workspace)
    moments = [
        *((each.key, each.decided_at) for each in file.decisions),
        *((each.key, each.at) for each in file.splits),
    ]
    filed = digest("filed/1", sorted(moments))
    with workspace.store.reading() as db:
        return f"{versions(db)} {filed} {workspace.config.model_dump_json()}"


def decision_stages(workspace: Workspace) -> tuple[tuple[object, ...], ...]:
    """A value that changes with each new decision, and when an audit falls due or trust expires."""
    now = timestamp()
    return tuple(
        (key, each.decided_at, *(moment <= now for moment in turning_points(each)))
        for key, each in latest_of(decision_history(workspace)).items()
    )


def recorded_splits(workspace: Workspace) -> list[Split]:
    """Those of this project, and those that came with the file from another clone."""
    with workspace.store.reading() as db:
        stored = stored_splits(db)
    return [*stored, *(each for each in _file(workspace).splits if each not in stored)]


def filed_panels(workspace: Workspace) -> list[Scoring]:
    return [each.scoring for each in _file(workspace).panels]


def _filed(workspace: Workspace) -> list[Decision]:
    return _file(workspace).decisions


def _file(workspace: Workspace) -> DecisionsFile:
    # A damaged file must not keep people from labelling. The commands that rely on it refuse it.
    with suppress(MiyarError):
        if workspace.folder:
            return read_file(workspace.folder / DECISIONS_FILE)
    return DecisionsFile(schema=1, decisions=[])


def about_decisions_from_elsewhere(workspace: Workspace, judge: str | None = None) -> str:
    """Lists those in the file whose judges have no verdicts here. Empty if there are none."""
    filed, now = _filed(workspace), timestamp()
    here = {each.key for each in decision_history(workspace)} if filed else set()
    lines = [
        f"{each.judge} on {each.criterion} in {language_name(each.language)}: "
        + ("expired" if each.outcome == "trusted" and each.expires_at <= now else outcome_words(each))
        for each in filed
        if each.key not in here and (judge is None or Judge(each.judge).is_selected_by(judge))
    ]
    if not lines:
        return ""
    return (
        f"These decisions were made in another project, and came with {DECISIONS_FILE}. The gate follows them, "
        f"but their labels are not here, so report, decide and audit in that project. {'; '.join(lines)}."
    )


def has_verdicts_of(folder: Path, judge: str) -> bool:
    """Whether the project in `folder` holds this judge's verdicts. It never creates a database."""
    if not (folder / DATABASE_FILE).exists():
        return False
    workspace = Workspace(Store(folder / DATABASE_FILE), project_config(folder))
    return any(each.judge.is_selected_by(judge) for each in workspace.scorings())
