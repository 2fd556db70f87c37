"""Plays a team's labelling through miyar's own sampler and analysis. Only the database is left out, for speed."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibration.analysis.cells import Cell, cells_by_language
from calibration.analysis.labels import peoples_labels
from calibration.analysis.study import Judged, Study
from calibration.model.config import Config
from calibration.model.criteria import FAIL, PASS, UNSCORED, pass_fail_criterion
from calibration.model.judges import Judge
from calibration.model.quotas import Quota
from calibration.model.readings import ScoreReading
from calibration.model.records import Label, Member
from calibration.model.scale import UNIT
from calibration.sampling.allocation import verdict_shares
from calibration.sampling.draw import Draw, Shares
from calibration.sampling.pools import Candidate, new_pool

LANGUAGE = "he"
CRITERION = pass_fail_criterion("quality")
USUAL_SHARES: Shares = partial(verdict_shares, failure_share=Config().sampling.failure_share)

Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]


@dataclass
class Run:
    """For each item: whether people pass it, each judge's score (NaN if unscored), and its question.

    The sample is drawn for the first judge, within `strata` if those are given.
    """

    passes: Flags
    scores: Sequence[Floats]
    cases: Sequence[int]
    strata: Sequence[str] | None = None


@dataclass
class Replay:
    seed: int
    shares: Shares = USUAL_SHARES
    members: dict[int, Member] = field(default_factory=dict)
    _runs: list[Run] = field(default_factory=list)
    _judged: list[Judged] = field(default_factory=list)
    _member_frame: pd.DataFrame | None = None

    def add_run(self, run: Run) -> None:
        verdicts = np.where(np.isnan(run.scores[0]), UNSCORED, np.where(run.scores[0] >= 0.5, PASS, FAIL)).tolist()
        candidates = [
            Candidate(subject, "", LANGUAGE, verdict, str(case))
            for subject, (verdict, case) in enumerate(
                zip(run.strata or verdicts, run.cases, strict=True), len(self.members)
            )
        ]
        pool = new_pool(CRITERION.name, Judge("0").exact_name, self.seed, candidates, list(self.members.values()))
        self.members |= {member.subject: member for member in pool}
        self._runs.append(run)
        self._judged = []

    def sample(self, *, fraction: float = 0, more: int = 0, quotas: Mapping[Quota, set[int]] | None = None) -> None:
        draw = Draw(list(self.members.values()), self.shares)
        if fraction:
            draw.fill(fraction)
        draw.add(more)
        for quota, subjects in (quotas or {}).items():
            draw.meet(quota, subjects)
        self.members |= {member.subject: member for member in draw.finish(overlap=0)}
        self._member_frame = None

    def study(self, labels: int | None = None, *, others_on_labelled_only: bool = False) -> Study:
        """The project once people have labelled the queue's first items, or all of it."""
        passes = np.concatenate([run.passes for run in self._runs])
        made = [
            Label(
                CRITERION.name,
                CRITERION.version,
                "",
                subject,
                "r",
                PASS if passes[subject] else FAIL,
                blind=True,
                drawn="queue",
            )
            for subject, member in self.members.items()
            if member.position is not None and (labels is None or member.position <= labels)
        ]
        first, *others = self._judges()
        if others_on_labelled_only:
            others = [replace(each, verdicts=each.verdicts.iloc[[label.subject for label in made]]) for each in others]
        config = Config()
        return Study(CRITERION, [first, *others], self._members(), peoples_labels(made, CRITERION, config), config)

    def cell(self, labels: int | None = None) -> Cell:
        study = self.study(labels)
        return cells_by_language(study, study.judges[0])[LANGUAGE]

    def _members(self) -> pd.DataFrame:
        if self._member_frame is None:
            groups = {each: json.dumps(each) for each in {member.groups for member in self.members.values()}}
            self._member_frame = pd.DataFrame(
                [
                    (
                        each.subject,
                        each.pool.id,
                        each.pool.judge,
                        LANGUAGE,
                        each.verdict,
                        groups[each.groups],
                        each.position,
                    )
                    for each in self.members.values()
                ],
                columns=["subject", "pool", "pool_judge", "pool_language", "pool_verdict", "pool_groups", "position"],
            ).astype({"position": float})
        return self._member_frame

    def _judges(self) -> list[Judged]:
        if not self._judged:
            cases = [str(case) for run in self._runs for case in run.cases]
            same = {"language": LANGUAGE, "run": "", "value": "", "swapped": False, "has_text": True}
            for index in range(len(self._runs[0].scores)):
                scores = np.concatenate([run.scores[index] for run in self._runs])
                frame = pd.DataFrame({"subject": range(len(cases)), "case": cases, "score": scores, **same})
                self._judged.append(Judged(Judge(str(index)), None, ScoreReading(UNIT, 0.5, 0.5), frame))
        return self._judged
