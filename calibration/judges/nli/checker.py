"""The method: an NLI model checks each sentence of an answer against the passages."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from calibration.judges.nli.claims import claims
from calibration.judges.nli.classifier import TransformersClassifier
from calibration.judges.nli.windows import windows

# Raise it with any change to this package that can change a verdict: trust was earned by the old method.
METHOD_VERSION = 1
SUPPORTED_AT = 0.5
# Texts can take a few more tokens joined than apart.
_SPARE_TOKENS = 4


class Classifier(Protocol):
    """An NLI model, as the checker uses it."""

    # The tokens that a premise and a statement may take together.
    room: int
    identity: dict[str, object]

    def count_tokens(self, text: str) -> int: ...

    def entailment(self, premises: Sequence[str], statement: str) -> list[float]:
        """For each premise, the probability that it entails the statement."""


@dataclass(frozen=True)
class NliResult:
    """The offline judge's verdict on one answer.

    `score` is the share of the answer's sentences that are supported, and None where there is none to check.
    """

    score: float | None
    unsupported: tuple[str, ...]
    reason: str


class SentenceChecker:
    """The method, on any classifier."""

    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        self._statement_tokens = classifier.room // 4
        # Any two windows fit beside any statement.
        self._window_tokens = (classifier.room - self._statement_tokens - _SPARE_TOKENS) // 2

    @property
    def settings(self) -> dict[str, object]:
        """All that changes a verdict, for the judge's fingerprint."""
        return self._classifier.identity | {
            "method": METHOD_VERSION,
            "supported_at": SUPPORTED_AT,
            "statement_tokens": self._statement_tokens,
            "window_tokens": self._window_tokens,
        }

    def check(self, answer: str, passages: Sequence[str]) -> NliResult:
        made = claims(answer)
        if not made:
            return NliResult(None, (), "The answer has no sentence to check.")
        count = self._classifier.count_tokens
        # Sorted, so that the order of the passages cannot change a verdict.
        premises = sorted({window for passage in passages for window in windows(passage, self._window_tokens, count)})
        if not premises:
            return NliResult(0.0, tuple(claim.quote for claim in made), "There are no passages to support the answer.")
        unsupported = tuple(
            claim.quote
            for claim in made
            if not all(
                self._is_supported(part, premises) for part in windows(claim.statement, self._statement_tokens, count)
            )
        )
        supported = len(made) - len(unsupported)
        return NliResult(
            supported / len(made), unsupported, f"Sentences that the passages support: {supported} of {len(made)}."
        )

    def _is_supported(self, statement: str, premises: Sequence[str]) -> bool:
        wanted = _trigrams(statement)
        shared = {premise: wanted & _trigrams(premise) for premise in premises}
        # The closest in wording usually settles it, and saves the other calls.
        closest, *others = sorted(premises, key=lambda premise: -len(shared[premise]))
        chances = dict(zip([closest], self._classifier.entailment([closest], statement), strict=True))
        if chances[closest] < SUPPORTED_AT and others:
            chances.update(zip(others, self._classifier.entailment(others, statement), strict=True))
        if max(chances.values()) >= SUPPORTED_AT:
            return True
        if not others:
            return False
        # A claim may need two windows. Wording finds them within a language, and the model's leanings across languages.
        complement = max(others, key=lambda premise: len(shared[premise] - shared[closest]))
        likeliest = sorted(chances, key=lambda premise: -chances[premise])[:2]
        pairs = sorted({" ".join(sorted(pair)) for pair in ([closest, complement], likeliest)})
        return max(self._classifier.entailment(pairs, statement)) >= SUPPORTED_AT


class NliModel(SentenceChecker):
    """The method, on a model from the Hugging Face hub or from a folder."""

    def __init__(self, name_or_folder: str) -> None:
        super().__init__(TransformersClassifier(name_or_folder))


def _trigrams(text: str) -> set[str]:
    """Letters rather than words, since Hebrew and Arabic join prefixes to theirs."""
    folded = text.casefold()
    return {folded[start : start + 3] for start in range(len(folded) - 2)}
