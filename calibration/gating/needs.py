"""The fewest labels after which the gate can tell, whatever they turn out to say."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import pandas as pd

from calibration.certification.decisions.known_labels import KnownLabels
from calibration.gating import rates
from calibration.gating.answers import count, effective_size
from calibration.gating.bounds import MARGIN
from calibration.stats.run_rate import TAIL

# The interval is lopsided near the ends, where the normal one is not.
_REACH = 1.1 * NormalDist().inv_cdf(1 - TAIL)
# An answer that makes up more of the run than this is labelled, and not left to a sample.
_FREQUENT = 0.02
_LEAST_SAMPLE, _FEW = 2, 10
_FURTHER_SHARE = 0.25


class Wanted(NamedTuple):
    """A request for `labels` of these content keys at random, which stand for their stratum of the `scope`."""

    content_keys: set[int]
    labels: int
    scope: set[int]


def all_of(content_keys: set[int], scope: set[int] | None = None) -> list[Wanted]:
    return [Wanted(content_keys, len(content_keys), scope or content_keys)] if content_keys else []


@dataclass
class _Stratum:
    """Its unlabelled `content_keys` make up that `share` of the run, which has `labels` of its sample."""

    content_keys: set[int]
    share: float
    size: float
    labels: int
    added: int = 0

    @property
    def is_open(self) -> bool:
        return self.added < len(self.content_keys)

    def variance(self, more: int = 0) -> float:
        """What it adds to that of the run's rate, for each unit of one answer's."""
        left, labels = 1 - (self.added + more) / len(self.content_keys), self.labels + self.added + more
        return (self.share * left) ** 2 * (1 / (labels + 1) + 1 / max(self.size * left, 1))


def wanted_for(answers: pd.DataFrame, known: KnownLabels, bound: float) -> list[Wanted]:
    """For answers whose rate the gate cannot yet place."""
    rest, labelled = rates.unlabelled(answers), rates.labelled_part(answers)
    total, weights = labelled.answers + count(rest), rest.groupby("content_key")["times"].sum()
    frequent = set(weights.index[(weights > 1) & (weights > _FREQUENT * total)].tolist())
    passed_over = known.passed_over.intersection(weights.index.tolist()) - frequent
    rest = rest[~rest["content_key"].isin(frequent | passed_over)]
    scope, strata = set(answers["content_key"].tolist()) - frequent, []
    for sample, own in rates.by_stratum(rest, known):
        for each in [own] if sample else [group for _, group in own.groupby("verdict")]:
            labels = len(sample.drawn & scope) if sample else 0
            strata.append(
                _Stratum(
                    set(each["content_key"].tolist()), count(each) / total, effective_size(each, "content_key"), labels
                )
            )
    if strata:
        # The rest's rate at which the run would sit on its bound, and as near one half as the margin lets it be.
        at_bound, reach = (bound * total - labelled.least) / count(rest), MARGIN * total / count(rest)
        hardest = 0.5 if frequent else min(max(0.5, at_bound - reach), at_bound + reach)
        _allocate(strata, max(hardest * (1 - hardest), MARGIN), is_due=not frequent and not passed_over)
    drawn = [Wanted(each.content_keys, each.added, scope) for each in strata if each.added]
    return [*all_of(frequent), *all_of(passed_over, scope), *drawn]


def _allocate(strata: list[_Stratum], spread: float, *, is_due: bool) -> None:
    """Answers that no sample stands for come first: on a fixed set, those are the ones that changed."""

    def is_settled() -> bool:
        return _REACH * math.sqrt(spread * sum(each.variance() for each in strata)) <= MARGIN

    new = [each for each in strata if not each.labels]
    for each in new:
        each.added = min(_LEAST_SAMPLE, len(each.content_keys))
    for chosen in (new, strata):
        while not is_settled() and (still_open := [each for each in chosen if each.is_open]):
            max(still_open, key=lambda each: each.variance() - each.variance(1)).added += 1
        # For a little more work, nothing is left to chance, and the labels serve every later run of the same set.
        planned = sum(each.added for each in new)
        if sum(len(each.content_keys) for each in new) <= max(1.5 * planned, planned + _FEW):
            for each in new:
                each.added = len(each.content_keys)
    # The gate found the interval wider than this forecast has it.
    if is_due and not any(each.added for each in strata):
        for each in strata:
            each.added = min(math.ceil(_FURTHER_SHARE * each.labels), len(each.content_keys))
