"""Lets a reviewer correct a language that no file stated, as long as they do not know the item's verdict."""

from collections.abc import Collection
from functools import cached_property

from calibration.core.config import Config
from calibration.core.criteria import Criterion
from calibration.core.languages import UNKNOWN, direction, slice_of, split_slice
from calibration.core.records import HANDED_OVER, Item
from calibration.labelling import queue, reveals
from calibration.labelling.messages import Submission
from calibration.store import items
from calibration.store.database import Database

_WRONG_LANGUAGE = "wrong_language"


class LanguageCorrections:
    """One reviewer's say on languages, within one transaction."""

    def __init__(self, db: Database, config: Config, criteria: Collection[Criterion], reviewer: str) -> None:
        self._db, self._config, self._criteria, self._reviewer = db, config, criteria, reviewer

    def choices(self, item: Item) -> dict[str, str]:
        """The languages that the reviewer may give this item, each with its direction."""
        return {tag: direction(tag) for tag in self._tags(item)} if self._may_move(item) else {}

    def flags(self, submission: Submission, item: Item, criterion: Criterion) -> tuple[str, ...]:
        """The label's flags, with what comes of its choice of language. A choice that is refused leaves the flag."""
        flags = [flag for flag in submission.flags if flag != HANDED_OVER]
        if self._chosen(submission, item, criterion) not in (None, item.language):
            if submission.adjudicates or not self._may_move(item):
                flags.append(_WRONG_LANGUAGE)
            elif submission.value is None and flags[:1] == [_WRONG_LANGUAGE]:
                flags.append(HANDED_OVER)
        return tuple(dict.fromkeys(flags))

    def apply(self, submission: Submission, item: Item, criterion: Criterion) -> None:
        """A dispute can give its verdict away, so a ruling moves nothing."""
        if submission.adjudicates or not self._chosen(submission, item, criterion) or not self._may_move(item):
            return
        # A report may take the verdict, and so the language, from any item that shows the same.
        alike = items.items(
            self._db, items.showing_content_key(self._db, criterion.name, item.content_key(criterion.shows))
        )
        moved = [each for each in (alike | {item.id: item}).values() if self._may_move(each)]
        language, of_passages = self._usable(submission, item, criterion)
        for each in moved:
            corrected = _corrected(each.language, language or split_slice(item.language)[0], of_passages)
            items.correct_language(self._db, submission.event, each, corrected)
        queue.follow_languages(self._db, [each.id for each in moved])

    def undo(self, event: str) -> None:
        found = items.items(self._db, items.corrected_with(self._db, event))
        for item in found.values():
            if not self._knows_verdict(item):
                items.take_back_language(self._db, event, item.id)
        queue.follow_languages(self._db, found)

    def _chosen(self, submission: Submission, item: Item, criterion: Criterion) -> str | None:
        language, of_passages = self._usable(submission, item, criterion)
        corrected = _corrected(item.language, language or split_slice(item.language)[0], of_passages)
        return corrected if (language or of_passages) and corrected != UNKNOWN else None

    def _usable(self, submission: Submission, item: Item, criterion: Criterion) -> tuple[str | None, str | None]:
        def offered(tag: str | None) -> str | None:
            return tag if tag and tag in self._tags(item) else None

        shows_passages = "contexts" in criterion.shows and item.content and item.content.contexts
        return offered(submission.language), offered(submission.context_language) if shows_passages else None

    def _may_move(self, item: Item) -> bool:
        is_unstated = item.detected or item.language == UNKNOWN or items.has_corrected_language(self._db, item)
        return is_unstated and not self._knows_verdict(item)

    def _knows_verdict(self, item: Item) -> bool:
        """On any criterion, since an item has one language for them all. Moving a disagreement flatters a judge."""
        return any(
            reveals.has_seen_verdict(self._db, each.name, item.content_key(each.shows), self._reviewer)
            for each in self._criteria
        )

    def _tags(self, item: Item) -> list[str]:
        tags = dict.fromkeys(tag for each in (*self._of_project, item.language) for tag in split_slice(each))
        return [tag for tag in tags if tag != UNKNOWN]

    @cached_property
    def _of_project(self) -> list[str]:
        return [*self._config.languages, *self._config.policy.languages, *sorted(items.stated_languages(self._db))]


def _corrected(earlier: str, language: str, of_passages: str | None) -> str:
    """Passages that nobody chose for follow the question, unless they were found to differ from it."""
    earlier_language, earlier_passages = split_slice(earlier)
    return slice_of(language, of_passages or (None if earlier_passages == earlier_language else earlier_passages))
