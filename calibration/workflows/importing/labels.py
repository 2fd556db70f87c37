"""Turns reviewers' rows into labels."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from calibration.formats.values import label_value
from calibration.model.criteria import Criterion, mirrored
from calibration.model.errors import CellError
from calibration.model.options import Flags
from calibration.model.records import Batch, Label, timestamp
from calibration.model.wording import counted
from calibration.store import labels as stored_labels
from calibration.store.verdicts import judged_subjects
from calibration.workflows.importing.items import Match
from calibration.workflows.workspace import Workspace


@dataclass
class LabelImporter:
    """Adds to the batch the labels that the project lacks. `total` counts all those in the files."""

    workspace: Workspace
    batch: Batch
    flags: Flags
    total: int = 0
    # One time for all that have none, so that row order says nothing of who was first.
    _now: str = field(default_factory=timestamp)

    def add(self, criterion: Criterion, matches: Sequence[Match], queued: set[int]) -> None:
        distinct = {
            (label.key, label.version, label.blind, label.created_at): label
            for match in matches
            if (label := self._label(criterion, match, queued))
        }
        labels = list(distinct.values())
        rated = [label for label in labels if label.value is not None]
        self.total += len(rated)
        stored: dict[int, list[Label]] = defaultdict(list)
        with self.workspace.store.reading() as db:
            for label in stored_labels.labels(db, criterion.name):
                stored[label.key].append(label)
            judged = judged_subjects(db, criterion.name, (label.subject for label in rated))
        self._warn(criterion, rated, judged)
        for label in labels:
            if not any(_is_stored_as(label, other) for other in stored[label.key]):
                label.created_at = label.created_at or self._now
                self.batch.labels.append(label)

    def _label(self, criterion: Criterion, match: Match, queued: set[int]) -> Label | None:
        rating, subject = match.rating, match.item.subject(criterion.shows)
        scale = rating.value_scale or self.flags.scale
        try:
            value = label_value(rating.value, criterion, scale, self.flags.pass_at)
        except CellError as error:
            raise rating.place.error(error) from None
        if value is None and not rating.design.skipped:
            return None
        if rating.design.drawn == "queue" and subject not in queued:
            raise rating.place.error(
                "its design says that it came from a sample's queue, and the sample is not here. "
                "Import the whole export."
            )
        was_converted = scale is not None and criterion.kind == "choice" and rating.value.number is not None
        return Label(
            criterion.name,
            rating.design.rubric or criterion.version,
            match.item.id,
            subject,
            rating.rater,
            mirrored(value) if value and match.swapped else value,
            causes=rating.causes,
            claims=rating.claims,
            note=rating.reason or "",
            blind=rating.blind if rating.blind is not None else self.flags.blind or None,
            drawn=rating.design.drawn or ("queue" if subject in queued else "random"),
            swapped=match.swapped,
            created_at=rating.created_at,
            metadata=rating.metadata | ({"grade": rating.value.number} if was_converted else {}),
        )

    def _warn(self, criterion: Criterion, labels: list[Label], judged: set[int]) -> None:
        judged |= {verdict.subject for verdict in self.batch.verdicts if verdict.criterion == criterion.name}
        if unmatched := sum(label.subject not in judged for label in labels):
            self.batch.warnings.append(
                f"No verdict on {criterion.name} matches {counted(unmatched, 'label')} yet. A match needs the "
                f"same question and {' and '.join(criterion.shows)}, or the same id in the same --run."
            )
        if unknown := {cause for label in labels for cause in label.causes} - self.workspace.config.all_causes.keys():
            self.batch.warnings.append(
                f"These causes are kept, though miyar.toml does not declare them: {', '.join(sorted(unknown)[:10])}."
            )


def _is_stored_as(label: Label, stored: Label) -> bool:
    """Whether a row adds nothing to a stored label that says the same. What the row leaves out, it does not change."""
    return label.created_at in (None, stored.created_at) and label.blind in (None, stored.blind)
