"""A project's database together with its settings. Every feature starts from one."""

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from calibration.core.config import CONFIG_FILE, Config, read_config
from calibration.core.criteria import FAIL, PASS, Criterion
from calibration.core.errors import MiyarError, quoted
from calibration.core.names import key_of
from calibration.core.records import Scoring
from calibration.store import judges, project
from calibration.store.database import DATABASE_FILE, Database, Store
from calibration.store.left_out import about_labels_left_out
from calibration.store.project import content_version, stored_criteria

if TYPE_CHECKING:
    from calibration.store.rating_frames import RatingFrames


def project_config(folder: Path) -> Config:
    if not (folder / CONFIG_FILE).is_file():
        raise MiyarError(
            f"{folder.resolve()} is not a miyar project: it has no {CONFIG_FILE}. "
            "Make one with `miyar init`, or name another folder with --project."
        )
    return read_config(folder / CONFIG_FILE)


@dataclass
class FrameCache:
    """The frames that were last read, and each criterion's last statuses. The app takes them on every page."""

    rated: "RatingFrames | None" = None
    statuses: dict[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Workspace:
    """A project's store and settings, as they were when it was opened."""

    store: Store
    config: Config
    # None for a project in memory.
    folder: Path | None = None
    kept: FrameCache = field(default_factory=FrameCache)

    @classmethod
    def open(cls, folder: Path, kept: FrameCache | None = None) -> "Workspace":
        config = project_config(folder)
        workspace = cls(Store(folder / DATABASE_FILE), config, folder, kept or FrameCache())
        workspace._fill_in_declared_models()
        return workspace

    @classmethod
    @contextmanager
    def throwaway(cls, folder: Path | None) -> Iterator["Workspace"]:
        """An empty project in memory, with the settings of the one in `folder`."""
        config = Config() if folder is None else project_config(folder)
        with closing(Store()) as store:
            yield cls(store, config)

    def rated(self, db: Database, runs: Collection[str] | None = None) -> "RatingFrames":
        """Frames that hold at least these runs, as `db` sees them now."""
        from calibration.store.rating_frames import RatingFrames

        kept = self.kept.rated
        if kept is None or kept.mark != content_version(db) or not kept.holds(runs):
            # The old frames go first, so that two sets are never in memory together.
            kept = self.kept.rated = None
            kept = self.kept.rated = RatingFrames(db, runs, self.folder)
        return kept

    def criteria(self) -> dict[str, Criterion]:
        """The criteria that have ratings, as miyar.toml has them now."""
        with self.store.reading() as db:
            stored = stored_criteria(db)
        return {name: self._current(earlier) for name, earlier in stored.items()}

    def criterion(self, name: str) -> Criterion:
        criteria = self.criteria()
        if key_of(name) not in criteria:
            known = f"Choose one of: {', '.join(criteria)}." if criteria else "Import some verdicts first."
            raise MiyarError(f"Nothing has been rated on the criterion {quoted(name)}. {known}")
        return criteria[key_of(name)]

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
            return project.notices(db)

    def notes(self) -> list[str]:
        """What every command says beside its result: the data's notices, and the labels that are left out."""
        return [*self.notices(), *self.about_labels()]

    def about_labels(self, *, beside_verdicts: bool = True) -> list[str]:
        criteria = self.criteria().values()
        with self.store.reading() as db:
            return [
                said
                for each in criteria
                for said in about_labels_left_out(db, each, self.config, beside_verdicts=beside_verdicts)
            ]

    def project_id(self) -> str:
        with self.store.reading() as db:
            return project.project_id(db)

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
