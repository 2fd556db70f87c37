"""Notes which threshold stood before there were labels, so that one chosen after them can be told apart."""

from dataclasses import replace

from calibration.model.readings import score_reading
from calibration.store import judges
from calibration.store.labels import has_labels
from calibration.workspace import Workspace


def fix_thresholds(workspace: Workspace) -> None:
    """Called before labels can arrive: at each import and each draw."""
    criteria = workspace.criteria()
    for scoring in workspace.scorings():
        threshold = score_reading(scoring, criteria[scoring.criterion], workspace.config).threshold
        if threshold != scoring.first_threshold:
            with workspace.store.writing() as db:
                if not has_labels(db, scoring.criterion):
                    judges.save_scoring(db, replace(scoring, first_threshold=threshold))
