"""What `miyar judge` was asked to do."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from calibration.core.built_in_criteria import BUILT_IN_CRITERIA
from calibration.core.criteria import Criterion
from calibration.core.errors import MiyarError, quoted
from calibration.core.identity import Content, seeded_hash
from calibration.core.languages import split_slice
from calibration.core.records import is_retried
from calibration.core.wording import listed
from calibration.judges import calls
from calibration.judges.declared import RunnableJudge
from calibration.store import items
from calibration.store.workspace import Workspace

_TRIAL_FOR_PROJECTION = 10
_WHOLE_NUMBERS = {"repeats": (1, 100), "trial": (0, 10**6), "daily": (1, 10**12), "concurrency": (1, 256)}
# In a conversation that is rated as a whole, these turns stand for the fields.

# Writers wait for a reader, so text is read a little at a time.
_ITEMS_A_READ = 1000


@dataclass(frozen=True)
class JudgeRequest:
    """The options of `miyar judge`."""

    labelled: bool
    fraction: float | None
    seed: int | None
    run: str | None
    language: str | None
    swap: bool
    repeats: int
    trial: int | None
    daily: int | None
    budget: float | None
    concurrency: int
    untuned: bool = False

    def __post_init__(self) -> None:
        if self.fraction is not None and not 0 < self.fraction <= 1:
            raise MiyarError("--fraction must be above 0 and at most 1, as in --fraction 0.05.")
        if self.budget is not None and not 0 < self.budget < math.inf:
            raise MiyarError("--budget must be an amount above 0.")
        for name, (least, most) in _WHOLE_NUMBERS.items():
            given = getattr(self, name)
            if given is not None and not (isinstance(given, int) and least <= given <= most):
                raise MiyarError(f"--{name} must be a whole number from {least} to {most:,}.")

    @property
    def trial_size(self) -> int | None:
        """Whoever asks what a day would cost does not mean to pay for everything."""
        return _TRIAL_FOR_PROJECTION if self.trial is None and self.daily else self.trial


class Target(NamedTuple):
    """A content key, and the first item that shows it."""

    content_key: int
    item: str
    run: str
    language: str
    has_other_order: bool
    has_earlier_turns: bool


class Call(NamedTuple):
    """One call to make.

    `other_order` swaps a pair's answers, or reverses one answer's passages. `replaces` is a failed verdict's key.
    """

    target: Target
    other_order: bool
    number: int
    replaces: int | None


@dataclass(frozen=True)
class Plan:
    """The items that a run covers, and the calls that it will make."""

    chosen: list[Target]
    # What the chosen items lack, and what is to be called now. They differ in a trial.
    missing: list[Call]
    calls: list[Call]
    # The content keys of each language, before any share is taken.
    traffic: Counter[str]
    without_text: int


def plan(workspace: Workspace, runnable: RunnableJudge, request: JudgeRequest) -> Plan:
    targets, without_text = _targets(workspace, runnable.criterion, request)
    traffic = Counter(each.language for each in targets)
    if request.labelled:
        targets = _reviewed(workspace, runnable.criterion, targets)
    sizes = Counter(each.language for each in targets)
    ranked = _ranked(targets, sizes, workspace.config.seed if request.seed is None else request.seed)
    share = request.fraction or 1
    chosen = [each for rank, each in ranked if rank < math.ceil(round(share * sizes[each.language], 9))]
    lacking = _Lacking(workspace, runnable, request)
    missing = lacking.among(chosen)
    if (size := request.trial_size) is None:
        return Plan(chosen, missing, missing, traffic, without_text)
    return Plan(chosen, missing, lacking.among([each for rank, each in ranked if rank < size]), traffic, without_text)


def _ranked(targets: list[Target], sizes: Counter[str], seed: int) -> list[tuple[int, Target]]:
    """Each with its random rank in its language, mixed so that any first part has the languages in proportion."""
    seen: Counter[str] = Counter()
    ranked = []
    for each in sorted(targets, key=lambda each: seeded_hash(seed, "judge", each.content_key)):
        ranked.append((seen[each.language], each))
        seen[each.language] += 1
    return sorted(ranked, key=lambda pair: pair[0] / sizes[pair[1].language])


def _targets(workspace: Workspace, criterion: Criterion, request: JudgeRequest) -> tuple[list[Target], int]:
    """The content keys that can be judged, and how many items lack the text for it."""
    with workspace.store.reading() as db:
        runs, placed = items.runs(db), calls.placed_items(db, request.run)
    if request.run is not None and request.run not in runs:
        raise MiyarError(f"There is no run {quoted(request.run)}. The project has: {', '.join(runs) or 'none'}.")
    targets: dict[int, Target] = {}
    without_text = 0
    for start in range(0, len(placed), _ITEMS_A_READ):
        part = dict(placed[start : start + _ITEMS_A_READ])
        with workspace.store.reading() as db:
            found = items.items(db, part)
        for item, run in ((found[item_id], run) for item_id, run in part.items()):
            if item.content is None or request.language not in (None, item.language, split_slice(item.language)[0]):
                continue
            if (item.content.answer_b is not None) != (criterion.kind == "preference"):
                continue
            if not all(_has(item.content, name) for name in needed_text(criterion)):
                without_text += 1
                continue
            content_key = item.content_key(criterion.shows)
            has_other_order = _has_other_order(item.content, criterion)
            has_earlier_turns = bool(item.content.history) and not item.content.is_whole_conversation
            target = Target(content_key, item.id, run, item.language, has_other_order, has_earlier_turns)
            targets.setdefault(content_key, target)
    if not targets:
        where = " in that run or language" if request.run or request.language else ""
        raise MiyarError(
            f"No item{where} has the text that {criterion.name} needs: {listed(needed_text(criterion))}. "
            "Import some, or check the judge's criterion."
        )
    return list(targets.values()), without_text


def needed_text(criterion: Criterion) -> list[str]:
    if criterion.kind == "preference":
        return ["answer_b"]
    if criterion.name not in BUILT_IN_CRITERIA:
        return [name for name in criterion.shows if name != "contexts"] or list(criterion.shows)
    # With one field alone in sight, it is measured against the question.
    return [*(["question"] if len(criterion.shows) == 1 else []), *criterion.shows]


def _has(content: Content, name: str) -> bool:
    # One answer of a pair may be empty, and then loses.
    return name == "answer_b" or content.has(name)


def _has_other_order(content: Content, criterion: Criterion) -> bool:
    if criterion.kind == "preference":
        return content.answer != content.answer_b
    return criterion.can_reverse_passages and len(content.contexts) > 1


def _reviewed(workspace: Workspace, criterion: Criterion, targets: list[Target]) -> list[Target]:
    with workspace.store.reading() as db:
        reviewed = calls.reviewed_content_keys(db, criterion.name)
    if chosen := [each for each in targets if each.content_key in reviewed]:
        return chosen
    raise MiyarError(
        f"None of these items is labelled or queued for {criterion.name}. Leave out --labelled, or draw a sample first."
    )


class _Lacking:
    def __init__(self, workspace: Workspace, runnable: RunnableJudge, request: JudgeRequest) -> None:
        table, is_pair = runnable.table, runnable.criterion.kind == "preference"
        # Reversed passages are read against the noise of a plain repeat.
        self._usual = max(table.mean_of, request.repeats, 2 if request.swap and not is_pair else 1)
        self._other = table.mean_of if table.both_orders else int(request.swap)
        self._settled: dict[tuple[int, bool], list[str | None]] = defaultdict(list)
        self._failed: dict[tuple[int, bool, str | None], int] = {}
        with workspace.store.reading() as db:
            made = calls.made(db, runnable.judge, runnable.criterion.name)
        for content_key, other_order, repeat, error, key in made:
            if is_retried(error):
                self._failed[content_key, other_order, repeat] = key
            else:
                self._settled[content_key, other_order].append(repeat)

    def among(self, targets: list[Target]) -> list[Call]:
        """An item's calls stay together. Second tries come last, so that items which always fail hold up no others."""
        lacking = [call for target in targets for call in self._of(target)]
        return sorted(lacking, key=lambda call: call.replaces is not None)

    def _of(self, target: Target) -> Iterator[Call]:
        for other_order, wanted in ((False, self._usual), (True, self._other if target.has_other_order else 0)):
            settled = self._settled.get((target.content_key, other_order), [])
            free = [number for number in range(1, wanted + 1) if repeat_name(number) not in settled]
            for number in free[: max(wanted - len(settled), 0)]:
                yield Call(
                    target,
                    other_order,
                    number,
                    self._failed.get((target.content_key, other_order, repeat_name(number))),
                )


def repeat_name(number: int) -> str | None:
    return str(number) if number > 1 else None
