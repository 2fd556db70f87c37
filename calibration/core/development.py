"""The development questions: those that miyar may fit a panel or a prompt to. The others can vouch for the result.

A question's side depends only on its text, so fitting again, in any project, never sees what was held out before.
"""

from collections.abc import Collection, Iterable
from typing import NamedTuple, Self

from calibration.core.clock import timestamp
from calibration.core.identity import HASH_RANGE, seeded_hash

# A panel gains little from more than this many questions, and a split needs every label that is left.
_ENOUGH_QUESTIONS = 60
_LEAST_SHARE, _MOST_SHARE = 1 / 5, 1 / 3


class Fit(NamedTuple):
    """A judge was fitted to the labels stored until `at`, on that `share` of all questions.

    `questions` has the hashes of those that it saw. Another project may import their labels at any date.
    """

    at: str
    share: float
    questions: str = ""

    @classmethod
    def now(cls, labelled_questions: Collection[int]) -> Self:
        share = _ENOUGH_QUESTIONS / max(len(labelled_questions), 1)
        return cls(timestamp(), round(min(max(share, _LEAST_SHARE), _MOST_SHARE), 4))

    def covers(self, question: int, stored_at: str | None) -> bool:
        """Whether the judge may have seen a label on this question, which is a `Label.question`."""
        is_of_its_share = seeded_hash(0, "development", question) < self.share * HASH_RANGE
        return (is_of_its_share and (stored_at or "") <= self.at) or _short(question) in self.questions

    def having_seen(self, questions: Iterable[int]) -> Self:
        return self._replace(questions=" ".join(sorted({*self.questions.split(), *map(_short, questions)})))


def _short(question: int) -> str:
    return f"{question % 16**10:010x}"


def widest(*fits: Fit | None) -> Fit | None:
    """A fit that covers all that these do."""
    known = [each for each in fits if each]
    questions = " ".join(sorted({question for each in known for question in each.questions.split()}))
    return Fit(max(each.at for each in known), max(each.share for each in known), questions) if known else None
