"""Who said what first, and what each said last."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from calibration.model.identity import lot
from calibration.model.records import Drawn, Label

Coverage = Counter[tuple[str, str, str | None]]
_DRAWS_BY_PRECEDENCE: tuple[Drawn, ...] = ("random", "queue", "picked")


def time_of(label: Label) -> str:
    return label.created_at or ""


def _last_of_each(labels: Sequence[Label], reviewers: set[str]) -> list[Label]:
    last = {name: max(time_of(label) for label in labels if label.reviewer == name) for name in reviewers}
    return [label for label in labels if last.get(label.reviewer) == time_of(label)]


def last_words(labels: Sequence[Label]) -> list[Label]:
    return _last_of_each(labels, {label.reviewer for label in labels})


def coverage_of(labels: Iterable[Label]) -> Coverage:
    """How many labels each reviewer gave at once, in each language."""
    return Counter(map(_sitting, labels))


def _sitting(label: Label) -> tuple[str, str, str | None]:
    return label.reviewer, label.language, label.stored_at


def label_of_first_reviewer(blind: list[Label], coverage: Coverage, seed: int) -> Label:
    if len(blind) == 1:
        return blind[0]
    start = min(map(time_of, blind))
    candidates = _last_of_each(blind, {label.reviewer for label in blind if time_of(label) == start})
    # Labels of one import have one time. Whoever labelled fewer of its items gave the second opinion, and among equals
    # a lot chooses, so neither row order nor a name does.
    most = max(coverage[_sitting(label)] for label in candidates)
    candidates = [label for label in candidates if coverage[_sitting(label)] == most]
    candidates.sort(key=lambda label: (label.value or "", label.causes, label.note, label.reviewer))
    chosen = candidates[lot(seed, "reviewer", blind[0].subject) % len(candidates)]
    draws = {label.drawn for label in blind}
    return replace(chosen, drawn=next(drawn for drawn in _DRAWS_BY_PRECEDENCE if drawn in draws))
