"""Sets the members' votes beside people's labels, as the arrays that a panel is fitted on."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import pandas as pd

from calibration.agreement.study import JudgeVerdicts, Study
from calibration.agreement.weighting import label_weights
from calibration.core.criteria import NO_CLAIMS, PASS
from calibration.core.languages import ALL
from calibration.panels.fitting import Items, Labelled
from calibration.panels.formula import Member


class Ballots:
    """The votes of these judges on the items that all have rated. With `as_words`, each is a whole pass or fail.

    `labels` are the counted labels behind the rows of `labelled`.
    """

    def __init__(self, study: Study, judges: Sequence[JudgeVerdicts], *, as_words: bool) -> None:
        self.members = [_member(each, as_words=as_words) for each in judges]
        frames = [each.verdicts.set_index("content_key") for each in judges]
        shared = reduce(pd.Index.intersection, (frame.index for frame in frames)).sort_values()
        languages = frames[0]["language"].loc[shared].to_numpy(dtype=str)
        votes = np.column_stack(
            [_votes(member, frame.loc[shared], study) for member, frame in zip(self.members, frames, strict=True)]
        )
        unscored = pd.DataFrame(np.isnan(votes)).groupby(languages).mean().max().fillna(0).round(2).tolist()
        self.members = [
            each.model_copy(update={"unscored": share}) for each, share in zip(self.members, unscored, strict=True)
        ]
        self.items = Items(np.nan_to_num(votes), languages)
        counted = study.people.counted
        rows = np.flatnonzero(shared.isin([key for key, each in counted.items() if each.value != NO_CLAIMS]))
        self.labels = [counted[key] for key in shared[rows].tolist()]
        evidence = max((study.evidence_of(each)[ALL] for each in judges), key=lambda each: len(each.compared))
        weights = {each.label.content_key: weight for each, weight in label_weights(evidence.pool, evidence.labels)}
        self.labelled = Labelled(
            self.items.votes[rows],
            languages[rows],
            np.array([study.criterion.class_of(each.value or "") == PASS for each in self.labels], dtype=bool),
            np.array([weights.get(each.content_key, 0.0) for each in self.labels]),
        )


def _member(judged: JudgeVerdicts, *, as_words: bool) -> Member:
    mapping = judged.mapping
    return Member(
        judge=judged.judge.name,
        fingerprint=judged.judge.fingerprint,
        scale=str(mapping.scale),
        lower_is_better=mapping.lower_is_better,
        pass_at={ALL: mapping.threshold, **mapping.by_language} if as_words else None,
    )


def _votes(member: Member, verdicts: pd.DataFrame, study: Study) -> np.ndarray:
    """Each different verdict is read once. An unscored one is NaN."""
    groups = verdicts.groupby(["value", "score", "language"], dropna=False, sort=False)
    votes = [
        member.vote(value, None if np.isnan(score) else score, language, study.criterion)
        for value, score, language in groups.head(1)[["value", "score", "language"]].itertuples(index=False)
    ]
    return np.array(votes, dtype=float)[groups.ngroup().to_numpy()]
