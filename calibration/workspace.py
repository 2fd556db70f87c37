"""A store together with its configuration: what every workflow starts from."""

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from calibration.analysis.labels import peoples_labels
from calibration.formats.decisions_file import read_decisions
from calibration.model.config import CONFIG_FILE, Config, read_config
from calibration.model.criteria import FAIL, PASS, Criterion
from calibration.model.decisions import DECISIONS_FILE, Decision, latest_of
from calibration.model.errors import MiyarError, quoted
from calibration.model.identity import digest
from calibration.model.names import key_of
from calibration.model.records import Label, Scoring
from calibration.store import counts, decisions, judges, labels, settings
from calibration.store.database import DATABASE_FILE, Database, Store
from calibration.store.queue import Queue

if TYPE_CHECKING:
    from calibration.store.rated import Rated


def project_config(folder: Path) -> Config:
    if not (folder / CONFIG_FILE).is_file():
        raise MiyarError(
            f"{folder.resolve()} is not a miyar project: it has no {CONFIG_FILE}. "
            "Make one with `miyar init`, or name another folder with --project."
        )
    return read_config(folder / CONFIG_FILE)


class Kept:
    """The frames that were last read. A report takes them several times, and the app on every page."""

    rated: "Rated | None" = None


@dataclass(frozen=True)
class Workspace:
    store: Store
    config: Config
    decisions_file: Path | None = None
    kept: Kept = field(default_factory=Kept)

    @classmethod
    def open(cls, folder: Path, kept: Kept | None = None) -> "Workspace":
        config = project_config(folder)
        workspace = cls(Store(folder / DATABASE_FILE), config, folder / DECISIONS_FILE, kept or Kept())
        workspace._fill_in_declared_models()
        return workspace

    @classmethod
    @contextmanager
    def throwaway(cls, folder: Path | None) -> Iterator["Workspace"]:
        """An empty project in memory, with the settings of the one in `folder`."""
        config = Config() if folder is None else project_config(folder)
        with closing(Store()) as store:
            yield cls(store, config)

    def rated(self, db: Database, runs: Collection[str] | None = None) -> "Rated":
        """Frames that hold at least these runs, as `db` sees them now."""
        from calibration.store.rated import Rated

        kept = self.kept.rated
        if kept is None or kept.mark != counts.content_mark(db) or not kept.holds(runs):
            # The old frames go first, so that two sets are never in memory together.
            kept = self.kept.rated = None
            kept = self.kept.rated = Rated(db, runs)
        return kept

    def criteria(self) -> dict[str, Criterion]:
        """The criteria that have ratings, as miyar.toml has them now."""
        with self.store.reading() as db:
            stored = settings.criteria(db)
        return {name: self._current(earlier) for name, earlier in stored.items()}

    def criterion(self, name: str) -> Criterion:
        criteria = self.criteria()
        if key_of(name) not in criteria:
            known = f"Choose one of: {', '.join(criteria)}." if criteria else "Import some verdicts first."
            raise MiyarError(f"Nothing has been rated on the criterion {quoted(name)}. {known}")
        return criteria[key_of(name)]

    def queue(self, criterion: Criterion) -> Queue:
        takes_sighted = self.config.review.verdicts == "first" or not self.config.policy.blind_only
        return Queue(criterion.name, (criterion.version, *criterion.same_as), takes_sighted)

    def disputes(self, criterion: Criterion) -> dict[int, list[Label]]:
        """The labels to weigh, for each subject that waits for a ruling."""
        with self.store.reading() as db:
            differing = labels.differing_labels(db, criterion.name)
        return peoples_labels(differing, criterion, self.config).disputed

    def scorings(self, criterion: str | None = None, judge: str | None = None) -> list[Scoring]:
        """Each judge with each criterion that it has rated. A `judge` that selects none is an error."""
        with self.store.reading() as db:
            found = [each for each in judges.scorings(db) if criterion in (None, each.criterion)]
        chosen = [each for each in found if judge is None or each.judge.is_selected_by(judge)]
        if judge is not None and not chosen:
            names = ", ".join(dict.fromkeys(each.judge.name for each in found))
            remedy = f"Choose one of: {names}." if names else "Import its verdicts first."
            raise MiyarError(f"No judge named {quoted(judge)} has rated {criterion or 'anything'}. {remedy}")
        return chosen

    def withdrawn_scorings(self, criterion: str) -> list[Scoring]:
        """The judges that were tried on this criterion's labels, and then withdrawn."""
        with self.store.reading() as db:
            return [each for each in judges.scorings(db, withdrawn=True) if each.criterion == criterion]

    def notices(self) -> list[str]:
        with self.store.reading() as db:
            return settings.notices(db)

    def decision_history(self) -> list[Decision]:
        """The oldest first. Those that came with the file from another clone count too, as they do at the gate."""
        with self.store.reading() as db:
            stored = decisions.decisions(db)
        made_here = {(each.key, each.decided_at) for each in stored}
        if not (pulled := [each for each in self._filed() if (each.key, each.decided_at) not in made_here]):
            return stored
        known = {(each.judge.name, each.criterion, each.judge.fingerprint) for each in self.scorings()}
        return sorted([*stored, *(each for each in pulled if each.key[:3] in known)], key=lambda each: each.decided_at)

    def has_unfiled_decisions(self) -> bool:
        """Whether the file lacks a decision that is in force, as after a checkout or the import of an export."""
        filed = {(each.key, each.decided_at) for each in self._filed()}
        return any((key, each.decided_at) not in filed for key, each in latest_of(self.decision_history()).items())

    def _filed(self) -> list[Decision]:
        # A damaged file must not keep people from labelling. The commands that rely on it refuse it.
        with suppress(MiyarError):
            return read_decisions(self.decisions_file) if self.decisions_file else []
        return []

    def project_id(self) -> str:
        with self.store.reading() as db:
            return settings.project_id(db)

    def revision(self) -> str:
        filed = digest("filed/1", sorted((each.key, each.decided_at) for each in self._filed()))
        with self.store.reading() as db:
            return f"{counts.marks(db)} {filed} {self.config.model_dump_json()}"

    def declared(self, undeclared: Criterion) -> Criterion:
        """A criterion with what miyar.toml, or miyar itself, says of its name."""
        try:
            return self.config.criterion(undeclared.name, undeclared) or undeclared
        except ValueError as error:
            raise MiyarError(f"{CONFIG_FILE}: [criteria.{undeclared.name}]: {error}. Mend that table.") from None

    def _current(self, earlier: Criterion) -> Criterion:
        current = self.declared(earlier)
        lost_values = set(earlier.values) - {PASS, FAIL, *current.values}
        is_pair = {each.kind == "preference" for each in (earlier, current)}
        if set(current.shows) != set(earlier.shows) or lost_values or len(is_pair) > 1:
            raise MiyarError(
                f"{CONFIG_FILE}: [criteria.{earlier.name}] no longer fits its stored ratings, which are of kind "
                f"{earlier.kind}, with shows = {list(earlier.shows)} and values = {list(earlier.values)}. "
                "Restore those, or declare it under a new name and import with --criterion."
            )
        return current

    def _fill_in_declared_models(self) -> None:
        """A model declared in miyar.toml fills in an unknown one, once. Changing it later renames nothing."""
        if not self.config.judges:
            return
        for judge in {each.judge for each in self.scorings() if each.judge.model is None}:
            if model := self.config.judge(judge.name).model:
                with self.store.writing() as db:
                    judges.declare_model(db, judge, model)
