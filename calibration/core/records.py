"""The facts that a project stores. They come by the million, so they are light dataclasses."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from calibration.core.clock import timestamp
from calibration.core.criteria import Criterion
from calibration.core.development import Fit
from calibration.core.identity import Content, Shown, digest, digest_number, textless_content_key
from calibration.core.judges import Judge
from calibration.core.languages import UNKNOWN
from calibration.core.scale import Scale

DEFAULT_RUN = "default"

# How a labelled item came before its reviewer: from a sample's queue, from a random draw made
# elsewhere, or by someone's choice.
Drawn = Literal["queue", "random", "picked"]

# A label can flag a fault of its item. A skip has one of those as its reason, or the reviewer's own.
ITEM_FAULTS = {"wrong_language": "Wrong language", "broken_item": "Broken item"}
SKIP_REASONS = {"unsure": "I cannot decide", "needs_expert": "It needs an expert", **ITEM_FAULTS}

# The flag of a skip that only moved its item to another language. Nobody has passed that item over.
HANDED_OVER = "handed_over"


@dataclass(slots=True)
class Item:
    """A question with its passages and answer, identified by a hash of them.

    `content` is None for an item that is known only by the user's id. It cannot be queued.

    `detected` says that miyar chose its language, or that of its passages.
    """

    id: str
    content: Content | None
    language: str = UNKNOWN
    detected: bool = False

    def content_key(self, shows: tuple[Shown, ...]) -> int:
        return textless_content_key(self.id) if self.content is None else self.content.content_key(shows)

    @property
    def question_key(self) -> int:
        return self.content.question_key if self.content else 0


@dataclass(slots=True)
class Origin:
    """An item's place in a run. `details` holds its generators and its passage ids."""

    run: str
    item: str
    case: str
    details: dict[str, object] = field(default_factory=dict)
    metadata: dict[str, object] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Alias:
    """The user's own id for an item. `swapped` is the order of a pair under that id."""

    run: str
    own_id: str
    item: str
    swapped: bool = False


@dataclass(slots=True)
class Verdict:
    """One output of a judge: a `value`, a `score`, or neither, which is the state "unscored".

    A pair's value is in the stored order of its answers, and `swapped` says that the judge saw the other.
    """

    judge: Judge
    criterion: str
    run: str
    item: str
    content_key: int
    value: str | None = None
    score: float | None = None
    error: str | None = None
    reason: str | None = None
    # The sentences that the judge found unsupported.
    claims: tuple[object, ...] = ()
    repeat: str | None = None
    swapped: bool = False
    reversed: bool = False
    created_at: str | None = None
    # When a project first had it. An audit takes only new verdicts.
    stored_at: str | None = field(default=None, compare=False)
    # A further call, made when the item had a label. It may have been made because the first was wrong.
    after_label: bool = field(default=False, compare=False)
    metadata: dict[str, object] = field(default_factory=dict)
    _key: int | None = field(default=None, init=False, repr=False, compare=False)

    @property
    def key(self) -> int:
        """A hash that is equal for identical rows of one judge. It is cached, so read it only once they are set."""
        if self._key is None:
            self._key = digest_number(
                "verdict/1",
                *(self.criterion, self.run, self.item, self.value, self.score, self.error, self.reason),
                *(self.repeat, self.swapped, self.reversed, self.created_at),
            )
        return self._key


@dataclass(slots=True)
class Scoring:
    """What an import said about how one judge's numbers on one criterion are read."""

    judge: Judge
    criterion: str
    scale: Scale | None = None
    file_threshold: float | None = None
    # Only where a file gives its languages different ones.
    file_thresholds: dict[str, float] = field(default_factory=dict)
    flag_threshold: float | None = None
    # What miyar.toml said when the flag overruled it. Once that line changes, it rules again.
    overruled_threshold: float | None = None
    # The threshold that was fixed before any label could sway it. Any other counts as tuned.
    first_threshold: float | None = None
    lower_is_better: bool = False
    family: str | None = None
    model_came_later: bool = False
    # When someone last stated that it had not been tuned on the labels.
    untuned_at: str | None = None
    # Of a judge that miyar runs: since when its prompt has been as it is. It is "" for a built-in one.
    prompt_since: str | None = None
    # Of a panel or a tuned prompt: the labels that miyar fitted it to.
    fit: Fit | None = None

    @property
    def names(self) -> tuple[Judge, ...]:
        """The judge, and what it was before its model was declared: miyar.toml may name either."""
        return (replace(self.judge, model=None), self.judge) if self.model_came_later else (self.judge,)


@dataclass(slots=True)
class Label:
    """One reviewer's rating, or with no `value`, a skip. `blind` is None where a file did not say."""

    criterion: str
    version: str
    item: str
    content_key: int
    reviewer: str
    value: str | None
    causes: tuple[str, ...] = ()
    claims: tuple[object, ...] = ()
    note: str = ""
    blind: bool | None = None
    drawn: Drawn | None = None
    swapped: bool = False
    # The number that a person gave, where it became a pass or a fail.
    grade: float | None = None
    # What is wrong with the item, or why it was skipped.
    flags: tuple[str, ...] = ()
    seconds: float | None = None
    # A ruling on a dispute, made with the other labels in sight.
    adjudicated: bool = False
    # The judge whose verdict was in sight, which is the one that "why the judge erred" is about.
    judge_seen: str | None = None
    created_at: str | None = None
    metadata: dict[str, object] = field(default_factory=dict)
    # When a project first had it. A file's own dates do not say which came in first.
    stored_at: str | None = field(default=None, compare=False)
    is_imported: bool = field(default=False, compare=False)
    # Those of its item.
    language: str = field(default=UNKNOWN, compare=False)
    question_key: int = field(default=0, compare=False)

    @property
    def key(self) -> int:
        """A hash that is equal for labels that say the same, whenever they were made."""
        return digest_number(
            "label/1",
            *(self.criterion, self.content_key, self.reviewer, self.value),
            *(sorted(self.causes), self.claims, self.note),
        )

    @property
    def question(self) -> int:
        """A hash of its question or, where that has no text, of its item."""
        return self.question_key or self.content_key

    @property
    def blind_key(self) -> int:
        """Tells the same label, said to be blind, from one that is not."""
        return digest_number("blind-label/1", self.key, self.blind)


@dataclass(frozen=True, slots=True)
class Pool:
    """The frozen set of verdicts that a sample is drawn from. `judge` names whose verdicts set the strata."""

    id: str
    criterion: str
    judge: str
    seed: int
    # Orders a criterion's pools by age, in an export too.
    sequence: int


@dataclass(frozen=True, slots=True)
class Member:
    """An item of a pool. Its stratum is its language, verdict and quota `groups`.

    A stratum is drawn in the order of `number`. Once drawn, it has a `position` in the queue.
    """

    pool: Pool
    content_key: int
    item: str
    language: str
    verdict: str
    case: str
    number: float
    groups: tuple[str, ...] = ()
    position: int | None = None
    reviewers: int = 1


def groups_as_json(groups: Iterable[str]) -> str:
    """Quota groups as sorted JSON, which names a stratum."""
    return json.dumps(sorted(groups), ensure_ascii=False)


@dataclass(slots=True)
class Batch:
    """All that one import adds."""

    created_at: str = field(default_factory=timestamp)
    criteria: dict[str, Criterion] = field(default_factory=dict)
    items: dict[str, Item] = field(default_factory=dict)
    changed_languages: list[str] = field(default_factory=list)
    origins: dict[tuple[str, str], Origin] = field(default_factory=dict)
    # What the rows say of stored items. An empty case names none.
    amended_origins: list[Origin] = field(default_factory=list)
    # By run and file: how often each item was given.
    deliveries: dict[tuple[str, str], dict[str, int]] = field(default_factory=dict)
    aliases: set[Alias] = field(default_factory=set)
    verdicts: list[Verdict] = field(default_factory=list)
    scorings: list[Scoring] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    # The keys of all the labels in the files, stored before or not.
    label_keys: set[int] = field(default_factory=set)
    # By row: each stored label that `labels` holds again on the text of its item, before and after.
    moved_labels: dict[int, tuple[Label, Label]] = field(default_factory=dict)
    # A criterion, a content key, and a reviewer who has seen its verdict.
    reveals: set[tuple[str, int, str]] = field(default_factory=set)
    members: list[Member] = field(default_factory=list)
    notices: set[str] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)

    @property
    def digest(self) -> str:
        """A hash that is equal for the same ratings, under any file name, reading flags or order of rows."""
        keys: dict[tuple[str, str, str], list[int]] = defaultdict(list)
        for each in self.verdicts:
            keys[each.judge.name, each.judge.model or "", each.judge.config].append(each.key)
        verdicts = sorted((judge, _long_digest(sorted(own))) for judge, own in keys.items())
        return digest("batch/1", _long_digest(sorted(self.origins)), verdicts, _long_digest(sorted(self.label_keys)))


def _long_digest(entries: Sequence[object]) -> list[str]:
    """In pieces, so that the JSON of a large import is never held whole."""
    return [digest("batch-part/1", *entries[start : start + 1000]) for start in range(0, len(entries), 1000)]


def is_retried(error: str | None) -> bool:
    """Whether `miyar judge` tries a call with this error again. Other errors are the judge's own, and stay."""
    return error is not None and error.partition(":")[0] in ("deadline", "transport", "raised")


def has_item_fault(flags: Iterable[str]) -> bool:
    return not ITEM_FAULTS.keys().isdisjoint(flags)
