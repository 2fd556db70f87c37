"""How far a criterion's labelling has got, for a lead."""

from calibration.model.results import QueueProgress, Record
from calibration.model.review import ItemText, Opinion


class LanguageProgress(QueueProgress):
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
    item: ItemText
    label: Opinion


class Progress(Record):
    """`flagged` is the newest of `flagged_total`."""

    languages: list[LanguageProgress]
    reviewers: list[ReviewerProgress]
    skip_reasons: dict[str, int]
    flagged: list[Flagged]
    flagged_total: int
