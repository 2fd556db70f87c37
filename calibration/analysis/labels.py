"""From everything that people said to the one label an item that counts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from calibration.model.criteria import Criterion
from calibration.model.identity import lot
from calibration.model.records import Drawn, Label

_DRAWS_BY_PRECEDENCE: tuple[Drawn, ...] = ("random", "queue", "picked")


@dataclass
class PeoplesLabels:
    """`counted` holds each subject's label. The two counts are of labels that are left out."""

    counted: dict[int, Label] = field(default_factory=dict)
    # Each reviewer's last blind value, on the subjects that two or more have labelled.
    shared: dict[int, dict[str, str]] = field(default_factory=dict)
    shared_languages: dict[int, str] = field(default_factory=dict)
    # Subjects whose label a decision leaves out.
    set_aside: set[int] = field(default_factory=set)
    skipped: set[int] = field(default_factory=set)
    disputed: set[int] = field(default_factory=set)
    not_blind: int = 0
    by_old_rubric: dict[str, int] = field(default_factory=dict)


def peoples_labels(labels: Iterable[Label], criterion: Criterion, seed: int) -> PeoplesLabels:
    """An item's label is its first reviewer's last blind one."""
    result = PeoplesLabels()
    by_subject: dict[int, list[Label]] = defaultdict(list)
    for label in labels:
        if criterion.accepts_version(label.version):
            by_subject[label.subject].append(label)
        elif label.value is not None:
            result.by_old_rubric[label.version] = result.by_old_rubric.get(label.version, 0) + 1
    for subject, said in by_subject.items():
        rated = [label for label in said if label.value is not None]
        blind = [label for label in _as_last_described(rated) if label.blind is not False]
        if blind:
            result.counted[subject] = _counted(blind, seed)
            if len(names := {label.reviewer for label in blind}) > 1:
                last = sorted(_last_of_each(blind, names), key=lambda label: label.value or "")
                result.shared[subject] = {label.reviewer: label.value or "" for label in last}
            if _is_disputed(rated, result.counted[subject]):
                result.disputed.add(subject)
        else:
            result.not_blind += len(rated)
            if len(rated) < len(said):
                result.skipped.add(subject)
    return result


def _as_last_described(rated: list[Label]) -> list[Label]:
    """A label that is given again as hand-picked, or as not blind, loses the benefit of the doubt."""
    if len(rated) < 2:
        return rated
    sighted = {label.key for label in rated if label.blind is False}
    picked = {label.key for label in rated if label.drawn == "picked"}
    return [
        replace(label, drawn="picked") if label.drawn == "random" and label.key in picked else label
        for label in rated
        if label.blind is not None or label.key not in sighted
    ]


def _time(label: Label) -> str:
    return label.created_at or ""


def _last_of_each(labels: Sequence[Label], reviewers: set[str]) -> list[Label]:
    last = {name: max(_time(label) for label in labels if label.reviewer == name) for name in reviewers}
    return [label for label in labels if last.get(label.reviewer) == _time(label)]


def _counted(blind: list[Label], seed: int) -> Label:
    if len(blind) == 1:
        return blind[0]
    start = min(map(_time, blind))
    candidates = _last_of_each(blind, {label.reviewer for label in blind if _time(label) == start})
    # Labels of one import have one time. A lot then chooses, so neither row order nor a name does.
    candidates.sort(key=lambda label: (label.value or "", label.causes, label.note, label.reviewer))
    chosen = candidates[lot(seed, "reviewer", blind[0].subject) % len(candidates)]
    draws = {label.drawn for label in blind}
    return replace(chosen, drawn=next(drawn for drawn in _DRAWS_BY_PRECEDENCE if drawn in draws))


def _is_disputed(rated: list[Label], counted: Label) -> bool:
    reviewers = {label.reviewer for label in rated}
    return any(label.value != counted.value for label in _last_of_each(rated, reviewers))
