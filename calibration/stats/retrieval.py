"""How well one ranked list of passages finds the right ones."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple


class RankingScores(NamedTuple):
    """The retrieval measures of one ranked list."""

    recall: float
    precision: float
    ndcg: float
    mrr: float
    context_precision: float


def gold_ranks(retrieved: Sequence[str], gold: Collection[str]) -> list[int]:
    """Where the gold passages stand, from 1. An id that comes again takes up a place, and earns nothing."""
    return sorted(retrieved.index(each) + 1 for each in set(gold).intersection(retrieved))


def ranking_scores(retrieved: Sequence[str], gold: Collection[str], *, k: int) -> RankingScores:
    """trec_eval's measures at `k`, for at least one gold passage. The reciprocal rank looks at the whole list.

    Context precision is that of Ragas and DeepEval: the mean of the precisions at each gold passage in the first `k`.

    >>> scores = ranking_scores(["a", "noise", "b"], {"a", "b"}, k=3)
    >>> scores.recall, round(scores.precision, 3), round(scores.context_precision, 3)
    (1.0, 0.667, 0.833)
    """
    ranks, wanted = gold_ranks(retrieved, gold), len(set(gold))
    found = [rank for rank in ranks if rank <= k]
    return RankingScores(
        recall=len(found) / wanted,
        precision=len(found) / k,
        ndcg=_gain(found) / _gain(range(1, min(wanted, k) + 1)),
        mrr=1 / ranks[0] if ranks else 0.0,
        context_precision=sum(count / rank for count, rank in enumerate(found, 1)) / max(len(found), 1),
    )


def _gain(ranks: Sequence[int]) -> float:
    return sum(1 / math.log2(rank + 1) for rank in ranks)
