"""The labels that can vouch for a judge's split in one language: those of its round."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from calibration.agreement.study import JudgeVerdicts
from calibration.agreement.weighting import label_weights
from calibration.certification.decisions.records import label_hash
from calibration.certification.rounds.keeper import RoundKeeper
from calibration.core.criteria import PASS
from calibration.routing.routes import upward_scores
from calibration.routing.thresholds import Scored


class Vouching:
    """The blind, random labels that the judge could not have been fitted to, on verdicts made after `since`."""

    def __init__(self, rounds: RoundKeeper, judged: JudgeVerdicts, language: str, since: str = "") -> None:
        self.rounds, self.judged, self.language, self.since = rounds, judged, language, since
        self.running = rounds.running.get((judged, language))

    @cached_property
    def by_hash(self) -> dict[str, int]:
        """Each label's content key, by the short hash that a record holds."""
        content_keys = set(self.running.entries) if self.running else set()
        if self.since:
            content_keys = self.rounds.verdicts.made_after(self.since, self.judged, content_keys)
        return {label_hash(each): each for each in sorted(content_keys)}

    def scored(self, hashes: Collection[str]) -> Scored:
        """These labels, each weighted to stand for its own draw."""
        content_keys = [self.by_hash[each] for each in hashes]
        evidence = self.running.cell(content_keys, in_own_draws=True).evidence if self.running else None
        weighted = label_weights(evidence.pool, evidence.labels) if evidence and content_keys else []
        judge_passes = np.array([each.place.verdict == PASS for each, _ in weighted], dtype=bool)
        return Scored(
            upward_scores(np.array([each.score for each, _ in weighted], float), judge_passes, self.judged.mapping),
            judge_passes,
            np.array([each.label_class == PASS for each, _ in weighted], dtype=bool),
            np.array([weight for _, weight in weighted], dtype=float),
            np.array([each.question for each, _ in weighted], dtype=np.int64),
        )
