"""What `miyar sample`, `team` and `invite` return, and the figures of the Progress page."""

import unicodedata
from collections.abc import Sequence
from typing import Literal

from calibration.core.errors import MiyarError
from calibration.core.languages import UNKNOWN, split_slice
from calibration.core.names import visible
from calibration.core.results import Record, Result
from calibration.ratings.shown import ItemText, ShownLabel

Role = Literal["reviewer", "lead"]
LONGEST_NAME = 80

DEFAULT_FRACTION = 0.2


class SampleResult(Result):
    """The criterion's whole queue after the draw. `open` counts the items that still need a label.

    `is_everything` says that the queue has all the items that there were to draw from.
    """

    criterion: str
    judge: str
    size: int
    added: int
    open: int
    is_everything: bool = False
    by_language: dict[str, int]
    by_quota: dict[str, int]
    for_two_reviewers: int


class QueueProgress(Record):
    """How much of one criterion's queue is labelled in one language."""

    criterion: str
    language: str
    size: int
    done: int
    skipped: int
    # Labelled once, and meant for two reviewers.
    second_wanted: int

    @property
    def open(self) -> int:
        return self.size - self.done


class LanguageProgress(QueueProgress):
    """A language's progress, with its disputes and the median time of a label."""

    disputes: int
    median_seconds: float | None
    # Whether anyone on the team is given this language.
    is_read: bool


class ReviewerProgress(Record):
    """One person in one language. Several people may have the same items `left`."""

    reviewer: str
    language: str
    done: int
    left: int
    skipped: int
    disputes: int
    median_seconds: float | None


class Flagged(Record):
    """An item that a reviewer flagged as broken or in another language."""

    item: ItemText
    label: ShownLabel


class Progress(Record):
    """How far a criterion's labelling has got. `flagged` has the newest of `flagged_total`."""

    languages: list[LanguageProgress]
    # The items that have a label, whether or not they were queued.
    labelled: int
    reviewers: list[ReviewerProgress]
    skip_reasons: dict[str, int]
    flagged: list[Flagged]
    flagged_total: int


def person_key(name: str) -> str:
    """A person's name in one spelling, so that `Dana` cannot be the second reviewer of `dana`."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("\u200c", "").split())


def reviewer_name(typed: str) -> str:
    name = " ".join(visible(typed).split())
    if any(unicodedata.category(letter) == "Cs" for letter in name):
        raise MiyarError("That name is not valid text. Set the terminal to UTF-8, and type it again.")
    if not person_key(name) or len(name) > LONGEST_NAME:
        raise MiyarError(f"A reviewer's name has 1 to {LONGEST_NAME} characters.")
    return name


class Teammate(Record):
    """Someone who reviews.

    With no `languages`, someone is given them all. `invited` says that they have a link that works, and
    `revoked` that their link was ended.
    """

    name: str
    role: Role = "reviewer"
    languages: tuple[str, ...] = ()
    invited: bool = False
    revoked: bool = False

    def reads(self, language_slice: str) -> bool:
        """A Hebrew question over English passages takes both. Anyone may look at an item of unknown language."""
        return not self.languages or set(split_slice(language_slice)) <= {*self.languages, UNKNOWN}


def readers_of(language_slice: str, people: Sequence[Teammate]) -> list[Teammate]:
    """Who can be counted on to label a language. A lead may open every one, and is counted only for those named."""
    labellers = (each for each in people if not each.revoked and (each.role == "reviewer" or each.languages))
    return [each for each in labellers if each.reads(language_slice)]


def is_unread(language_slice: str, people: Sequence[Teammate]) -> bool:
    """Until there is a reviewer or someone has languages, whoever comes first reads everything."""
    has_team = any(each.role == "reviewer" or each.languages for each in people)
    return has_team and not readers_of(language_slice, people)


class Team(Result):
    """Everyone who reviews."""

    _main_rows = "people"
    people: list[Teammate]


class Invitation(Result):
    """Whoever has `link` is `person`. The project keeps only a hash of it, so it cannot be shown again."""

    person: Teammate
    link: str
