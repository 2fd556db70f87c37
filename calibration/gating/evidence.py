"""All that the gate knows apart from the run: decisions, statuses and people's labels."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from calibration.certification.current import statuses
from calibration.certification.decisions import known_labels, labelled_sets
from calibration.certification.decisions.file import read_file
from calibration.certification.decisions.history import recorded_splits
from calibration.certification.decisions.known_labels import KnownLabels
from calibration.certification.decisions.recording import in_force
from calibration.certification.decisions.splits import latest_splits
from calibration.core.config import DECISIONS_FILE
from calibration.core.criteria import Criterion
from calibration.gating.answers import Run
from calibration.panels.voting import current_panels
from calibration.routing.states import split_states, state_of
from calibration.store.workspace import Workspace


class GateContext:
    """The decisions, statuses and labels that the gate checks a run against.

    `home` is the project, which is empty in a clone. `runs` has the gated run, and then any baseline.
    """

    def __init__(self, folder: Path, home: Workspace) -> None:
        file = read_file(folder / DECISIONS_FILE)
        self._home, self._filed = home, file.labels
        self.splits = latest_splits([*file.splits, *recorded_splits(home)])
        self.split_states = {key: state_of(each, None) for key, each in self.splits.items()}
        self.split_states |= {each.key: each for each in split_states(home)}
        self.panels = current_panels(home) if home.folder else [each.scoring for each in file.panels]
        self.decisions = in_force(home, folder / DECISIONS_FILE)
        self.statuses = {each.key: each for each in statuses(home) if each.round is not None}
        self.has_project = home.folder is not None
        self.runs: Sequence[Run] = ()
        self._labels: dict[str, KnownLabels] = {}
        self.sets = cache(self._sets)

    def labels(self, criterion: Criterion) -> KnownLabels:
        """The project's word on an answer comes first, then the decisions file's, and last that of the gated files."""
        if criterion.name not in self._labels:
            known, name = self.filed_labels(criterion), criterion.name
            if name in self._home.criteria():
                items = [item for run in self.runs for item in run.placed["item"].tolist()]
                is_stored = any(run.is_stored for run in self.runs)
                known = known_labels.own_labels(
                    self._home, self._home.criterion(name), items, with_textless=is_stored
                ).over(known)
            for run in (each for each in self.runs if not each.is_stored and name in each.workspace.criteria()):
                known = known.over(known_labels.own_labels(run.workspace, criterion, with_textless=len(self.runs) == 1))
            self._labels[name] = known
        return self._labels[criterion.name]

    def filed_labels(self, criterion: Criterion) -> KnownLabels:
        return known_labels.filed_labels(self._filed, self._home, criterion)

    def _sets(self, criterion: str) -> labelled_sets.Sets:
        """Those that `decide` recorded. Until it has, those of the project's earlier imports."""
        filed = labelled_sets.filed(self._filed, criterion)
        return filed or labelled_sets.imported(self._home, criterion, self.runs[0].latest_imports)
