"""Freezes judged items into a pool, and gives each the random number that it is drawn by."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from calibration.model.identity import LOTS, digest, lot
from calibration.model.records import Member, Pool


class Candidate(NamedTuple):
    subject: int
    item: str
    language: str
    verdict: str
    case: str


def new_pool(
    criterion: str, judge: str, seed: int, candidates: Sequence[Candidate], earlier: Sequence[Member]
) -> list[Member]:
    """Number the items so that a question's answers are seldom drawn twice, and each is as likely as any other.

    Each case has a permanent place on a circle. A case's items are spread evenly around it, and a rerun
    starts where earlier samples of its questions stopped. Passing over labelled cases would be simpler, and
    biased: the questions on which the judge fails are labelled first, so later runs would look too easy.
    """
    pool = Pool(digest("pool/1", criterion, judge, seed, sorted(candidates))[:12], criterion, judge, seed, len(earlier))
    by_case: dict[tuple[str, str], list[Candidate]] = defaultdict(list)
    for each in candidates:
        by_case[each.language, each.case].append(each)
    reruns = [member for member in earlier if (member.language, member.case) in by_case]
    circle_seed = reruns[0].pool.seed if reruns else seed
    starts = _starts(reruns)
    members = []
    for (language, case), items in by_case.items():
        place = lot(circle_seed, "draw", case) / LOTS - starts.get(language, 0)
        for rank, each in enumerate(sorted(items, key=lambda each: lot(seed, "answer", each.subject))):
            members.append(Member(pool, *each, number=round((place + rank / len(items)) % 1, 12)))
    return members


def _starts(reruns: Sequence[Member]) -> dict[str, float]:
    """For each language, how many times over its questions have been drawn already."""
    drawn = Counter(member.language for member in reruns if member.position is not None)
    cases = Counter(language for language, _ in {(member.language, member.case) for member in reruns})
    return {language: drawn[language] / count for language, count in cases.items()}
