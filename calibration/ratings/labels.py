"""Chooses the one label that counts for each item, and finds the items on which reviewers disagree."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from operator import attrgetter

from calibration.core.config import Config
from calibration.core.criteria import Criterion
from calibration.core.identity import seeded_hash
from calibration.core.records import HANDED_OVER, Drawn, Label
from calibration.store.labels import differing_labels
from calibration.store.workspace import Workspace

Coverage = Counter[tuple[str, str, str | None]]
_sitting = attrgetter("reviewer", "language", "stored_at")
_DRAWS_BY_PRECEDENCE: tuple[Drawn, ...] = ("random", "queue", "picked")


@dataclass(frozen=True)
class StoredLabels:
    """Every label that a criterion has had. `undone` are slips that their reviewers took back at once."""

    active: Sequence[Label] = ()
    withdrawn: Sequence[Label] = ()
    undone: Sequence[Label] = ()
    # The content keys with a ruling that the queue gave to two people.
    doubled: Collection[int] = ()
    # By item, where a reviewer moved it to another language after its first label.
    languages_when_labelled: Mapping[str, str] = field(default_factory=dict)


@dataclass
class CountedLabels:
    """The label that counts for each content key, in `counted`, and what was skipped or is disputed."""

    counted: dict[int, Label] = field(default_factory=dict)
    # Each reviewer's last blind value, on the content keys that two or more have labelled.
    shared: dict[int, dict[str, str]] = field(default_factory=dict)
    # By item: the lengths of its answer and, for a pair, of the second.
    answer_lengths: dict[str, tuple[int, int]] = field(default_factory=dict)
    shared_languages: dict[int, str] = field(default_factory=dict)
    skipped: set[int] = field(default_factory=set)
    # The labels that an adjudicator has to weigh.
    disputed: dict[int, list[Label]] = field(default_factory=dict)


def counted_labels(labels: Sequence[Label], criterion: Criterion, config: Config) -> CountedLabels:
    """An item's label is the adjudicated one, or else its first reviewer's last blind one."""
    result, coverage = CountedLabels(), cache(lambda: coverage_of(labels))
    by_content: dict[int, list[Label]] = defaultdict(list)
    for label in labels:
        if criterion.accepts_version(label.version, label.language):
            by_content[label.content_key].append(label)
    for content_key, said in by_content.items():
        # Most items have one blind label, and nothing to weigh.
        if len(said) == 1 and said[0].value is not None and said[0].blind is not False:
            result.counted[content_key] = said[0]
            continue
        rated = [label for label in said if label.value is not None]
        admitted = admitted_labels(rated, config.policy.blind_only)
        if blind := [label for label in admitted if not label.adjudicated] or admitted:
            first = label_of_first_reviewer(blind, coverage(), config.seed)
            ruling = last_ruling(admitted, config.seed)
            result.counted[content_key] = _as_told_by(ruling or first, first, rated)
            if len({label.reviewer for label in blind}) > 1:
                last = sorted(latest_labels(blind), key=lambda label: label.value or "")
                result.shared[content_key] = {label.reviewer: label.value or "" for label in last}
                result.shared_languages[content_key] = first.language
            if _is_disputed(rated, first, ruling, criterion):
                result.disputed[content_key] = _sides(rated, admitted)
        elif any(label.value is None and HANDED_OVER not in label.flags for label in said):
            result.skipped.add(content_key)
    return result


def admitted_labels(rated: list[Label], blind_only: bool) -> list[Label]:
    """The labels that can count. Even where a policy takes others, a blind one yields only to a ruling."""
    blind = [label for label in _as_last_described(rated) if label.blind is not False]
    if blind_only:
        return blind
    reviewers = {label.reviewer for label in blind}
    unblinded = (label for label in rated if label.blind is False)
    return blind + [label for label in unblinded if label.adjudicated or label.reviewer not in reviewers]


def _as_last_described(rated: list[Label]) -> list[Label]:
    """A label that is given again as hand-picked, or as not blind, loses the benefit of the doubt."""
    if len(rated) < 2:
        return rated
    unblinded = {label.key for label in rated if label.blind is False}
    picked = {label.key for label in rated if label.drawn == "picked"}
    return [
        replace(label, drawn="picked") if label.drawn == "random" and label.key in picked else label
        for label in rated
        if label.blind is not None or label.key not in unblinded
    ]


def last_ruling(admitted: list[Label], seed: int) -> Label | None:
    rulings = (label for label in admitted if label.adjudicated)
    return max(rulings, key=lambda label: (time_of(label), seeded_hash(seed, "ruling", label.key)), default=None)


def _as_told_by(deciding: Label, first: Label, rated: list[Label]) -> Label:
    """The deciding value, with the remarks that its author last made on it.

    The draw and the time stay the first label's: a ruling or a later note makes no fresh evidence.
    It is blind only as far as both the first label and the deciding one are.
    """
    if len(rated) == 1:
        return first
    same = [each for each in rated if (each.reviewer, each.value) == (deciding.reviewer, deciding.value)]
    told = max([deciding, *same], key=time_of)
    blind = min(first.blind, deciding.blind, key=(False, None, True).index)
    return replace(told, drawn=first.drawn, blind=blind, created_at=first.created_at)


def _is_disputed(rated: list[Label], first: Label, ruling: Label | None, criterion: Criterion) -> bool:
    """A ruling settles what was said before it. Only a new opinion opens the dispute again."""
    heard = latest_labels([label for label in rated if ruling and time_of(label) <= time_of(ruling)])
    settled = {(label.reviewer, label.value) for label in heard}
    active = (ruling or first).value or ""
    return any(
        differ(label.value or "", active, criterion) and (label.reviewer, label.value) not in settled
        for label in latest_labels(rated)
    )


def differ(one: str, other: str, criterion: Criterion) -> bool:
    """A plain `fail` from a file has no quarrel with `unsupported`."""
    if one in criterion.values and other in criterion.values:
        return one != other
    return criterion.class_of(one) != criterion.class_of(other)


def _sides(rated: list[Label], admitted: list[Label]) -> list[Label]:
    """Each person's last blind label and, if they changed it afterwards, their last one."""
    both = [*latest_labels(rated), *latest_labels(admitted)]
    return list({(label.reviewer, label.value): label for label in both}.values())


def time_of(label: Label) -> str:
    return label.created_at or ""


def are_replaced(labels: Sequence[Label]) -> list[bool]:
    """For each label or skip, whether its reviewer gave a label in its place. Only a blind one replaces a blind one."""
    given: dict[tuple[int, str, bool], list[Label]] = defaultdict(list)
    for label in labels:
        if label.value is not None:
            given[label.content_key, label.reviewer, label.adjudicated].append(label)
    return [
        any(
            time_of(later) > time_of(label)
            and (later.blind is not False or label.blind is False or label.value is None)
            for later in given[label.content_key, label.reviewer, label.adjudicated]
        )
        for label in labels
    ]


def _last_of_each(labels: Sequence[Label], reviewers: set[str]) -> list[Label]:
    last = {name: max(time_of(label) for label in labels if label.reviewer == name) for name in reviewers}
    return [label for label in labels if last.get(label.reviewer) == time_of(label)]


def latest_labels(labels: Sequence[Label]) -> list[Label]:
    return _last_of_each(labels, {label.reviewer for label in labels})


def coverage_of(labels: Iterable[Label]) -> Coverage:
    """How many labels each reviewer gave at once, in each language."""
    return Counter(map(_sitting, labels))


def label_of_first_reviewer(blind: list[Label], coverage: Coverage, seed: int) -> Label:
    if len(blind) == 1:
        return blind[0]
    start = min(map(time_of, blind))
    candidates = _last_of_each(blind, {label.reviewer for label in blind if time_of(label) == start})
    # Labels of one import have one time. Whoever labelled fewer of its items gave the second opinion, and among equals
    # a seeded hash chooses, so neither row order nor a name does.
    most = max(coverage[_sitting(label)] for label in candidates)
    candidates = [label for label in candidates if coverage[_sitting(label)] == most]
    candidates.sort(key=lambda label: (label.value or "", label.causes, label.note, label.reviewer))
    chosen = candidates[seeded_hash(seed, "reviewer", blind[0].content_key) % len(candidates)]
    draws = {label.drawn for label in blind}
    return replace(chosen, drawn=next(drawn for drawn in _DRAWS_BY_PRECEDENCE if drawn in draws))


def disputed_labels(workspace: Workspace, criterion: Criterion) -> dict[int, list[Label]]:
    """The labels to weigh, for each content key that waits for a ruling."""
    with workspace.store.reading() as db:
        differing = differing_labels(db, criterion.name)
    return counted_labels(differing, criterion, workspace.config).disputed
