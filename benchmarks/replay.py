"""Plays a team's labelling through miyar's own sampler and analysis. Only the database is left out, for speed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibration.agreement.cells import Cell, cells_by_language
from calibration.agreement.study import JudgeVerdicts, Study
from calibration.core.config import Config
from calibration.core.criteria import FAIL, PASS, UNSCORED, Criterion, pass_fail_criterion
from calibration.core.judges import Judge
from calibration.core.quotas import Quota
from calibration.core.records import Label
from calibration.core.scale import UNIT
from calibration.core.score_mapping import ScoreMapping
from calibration.labelling.sampling.allocation import verdict_shares
from calibration.labelling.sampling.draw import Draw, Shares
from calibration.labelling.sampling.pools import new_pool
from calibration.ratings.labels import CountedLabels, counted_labels

LANGUAGE = "he"
CRITERION = pass_fail_criterion("quality")
_SAMPLED = Judge("0").exact_name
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
    languages: Sequence[str] | None = None


def _no_members() -> pd.DataFrame:
    columns = ["content_key", "pool", "language", "verdict", "case", "groups", "position"]
    return pd.DataFrame(columns=columns).astype({"content_key": int, "position": float})


@dataclass
class Replay:
    """A member's content key is also its row in `members`."""

    seed: int
    shares: Shares = USUAL_SHARES
    criterion: Criterion = CRITERION
    members: pd.DataFrame = field(default_factory=_no_members)
    _runs: list[Run] = field(default_factory=list)
    _judged: list[JudgeVerdicts] = field(default_factory=list)

    def add_run(self, run: Run) -> None:
        verdicts = np.where(np.isnan(run.scores[0]), UNSCORED, np.where(run.scores[0] >= 0.5, PASS, FAIL))
        candidates = {
            "content_key": np.arange(len(verdicts)) + len(self.members),
            "item": "",
            "language": run.languages or LANGUAGE,
            "verdict": run.strata or verdicts,
            "case": list(map(str, run.cases)),
        }
        _, fresh = new_pool(self.criterion.name, _SAMPLED, self.seed, pd.DataFrame(candidates), self.members)
        self.members = pd.concat([self.members, fresh], ignore_index=True) if self._runs else fresh
        self._runs.append(run)
        self._judged = []

    def sample(self, *, fraction: float = 0, more: int = 0, quotas: Mapping[Quota, set[int]] | None = None) -> None:
        draw = Draw(self.members, None, self.shares)
        if fraction:
            draw.fill(fraction)
        draw.add(more)
        for quota, content_keys in (quotas or {}).items():
            draw.meet(quota, content_keys)
        draw.finish(overlap=0)
        self.members = draw.members

    def queue(self, size: int | None = None) -> list[int]:
        """The first content keys of the queue, or all of them."""
        return self.members["position"].dropna().sort_values().index[:size].tolist()

    def people(self, labels: int | None = None) -> CountedLabels:
        """Their labels on the queue's first items, or on all of it."""
        criterion, passes = self.criterion, [each for run in self._runs for each in run.passes.tolist()]
        made = [
            Label(
                criterion.name,
                criterion.version,
                str(content_key),
                content_key,
                "r",
                criterion.classes[not passes[content_key]],
                blind=True,
                drawn="queue",
            )
            for content_key in self.queue(labels)
        ]
        return counted_labels(made, criterion, Config())

    def study(self, labels: int | None = None, *, others_on_labelled_only: bool = False) -> Study:
        """The project once people have made that many labels."""
        people, (first, *others) = self.people(labels), self._judges()
        if others_on_labelled_only:
            others = [replace(each, verdicts=each.verdicts.iloc[list(people.counted)]) for each in others]
        return Study(self.criterion, [first, *others], self.member_frame(), people, Config())

    def cell(self, labels: int | None = None) -> Cell:
        study = self.study(labels)
        return cells_by_language(study, study.judges[0])[LANGUAGE]

    def member_frame(self) -> pd.DataFrame:
        of_pool = {name: f"pool_{name}" for name in ("language", "verdict", "groups")}
        members = self.members[["content_key", "pool", *of_pool, "position"]].rename(columns=of_pool)
        return members.assign(pool_judge=_SAMPLED)

    def _judges(self) -> list[JudgeVerdicts]:
        if not self._judged:
            cases = [str(case) for run in self._runs for case in run.cases]
            same = {"language": LANGUAGE, "run": "", "value": "", "swapped": False, "has_text": True}
            for index in range(len(self._runs[0].scores)):
                scores = np.concatenate([run.scores[index] for run in self._runs])
                frame = pd.DataFrame(
                    {
                        "content_key": range(len(cases)),
                        "case": cases,
                        "case_code": pd.factorize(pd.Series(cases))[0],
                        "score": scores,
                        **same,
                    }
                )
                frame = frame.astype(dict.fromkeys(("language", "run", "value"), "category"))
                self._judged.append(JudgeVerdicts(Judge(str(index)), None, ScoreMapping(UNIT, 0.5, 0.5), frame))
        return self._judged
