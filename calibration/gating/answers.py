"""A run's answers, each with how often it was given, the judge's verdict on it, and people's label."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd

from calibration.certification.decisions.known_labels import KnownLabels
from calibration.core.criteria import FAIL, NO_CLAIMS, Criterion
from calibration.core.identity import digest
from calibration.core.records import DEFAULT_RUN
from calibration.gating.bounds import STRAY
from calibration.ratings.runs import STATED, run_items, unjudged_rows
from calibration.store import items, runs
from calibration.store.runs import Delivery, most_times
from calibration.store.workspace import Workspace

# The verdict of an answer that the judge has not rated, and the label of one that nobody has.
NONE = ""
_OF_ANSWER = ["run", "item", "language", "case", "case_code", "question_key", "has_text", "refusal", "times"]


class RunPart(NamedTuple):
    """Answers that must pass by themselves, so that others cannot hide them. Only the `latest` import must be whole."""

    name: str
    answers: pd.DataFrame
    is_latest: bool


class Run:
    """The items of these runs, in `placed`. Unless it `is_stored`, its workspace holds only the gated files."""

    def __init__(self, workspace: Workspace, names: Sequence[str], *, is_stored: bool) -> None:
        self.workspace, self.names, self.is_stored = workspace, names, is_stored
        with workspace.store.reading() as db:
            self._deliveries = list(runs.deliveries(db, names))
        placed = run_items(workspace, names).reset_index(drop=True)
        self.placed = placed.assign(times=_times(placed, most_times(self._deliveries), 1))

    @cached_property
    def latest_imports(self) -> set[int]:
        return {each.batch for each in self._deliveries[:1]} if self.is_stored else set()

    @cached_property
    def stored_names(self) -> list[str]:
        """What its runs are called in the project, or would be. Files with no name must not pile up in one run."""
        fresh = f"run-{digest('run/1', sorted(self.placed['item'].tolist()))[:6]}"
        return [fresh if name == DEFAULT_RUN and not self.is_stored else name for name in self.names]

    def judges_of(self, criterion: str) -> set[str]:
        """The names of the judges that have a verdict in the run."""
        scorings = self.workspace.scorings(criterion)
        with self.workspace.store.reading() as db:
            rated = self.workspace.rated(db, self.names)
            return {each.judge.name for each in scorings if rated.verdicts(db, each)["run"].isin(self.names).any()}

    def answers(
        self, verdicts: pd.DataFrame, rated: pd.DataFrame, criterion: Criterion, known: KnownLabels
    ) -> pd.DataFrame:
        """A row for each item of `verdicts`, and for each that no version of the judge has `rated`."""
        unjudged = unjudged_rows(self.placed, rated["item_row"])
        rows = np.concatenate([verdicts["item_row"], unjudged])
        found = self.placed[_OF_ANSWER].take(rows).reset_index(drop=True)

        def of_judge(column: str, otherwise: object) -> np.ndarray:
            own = verdicts[column].to_numpy()
            return np.concatenate([own, np.full(len(unjudged), otherwise, dtype=own.dtype)])

        content_keys = of_judge("content_key", 0)
        if known.classes and len(unjudged):
            ids = found["item"][len(verdicts) :].tolist()
            with self.workspace.store.reading() as db:
                texts = items.items(db, ids)
            content_keys[len(verdicts) :] = [texts[item].content_key(criterion.shows) for item in ids]
        found = found.assign(content_key=content_keys, verdict=of_judge("verdict", NONE), calls=of_judge("calls", 0))
        found["score"] = of_judge("score", np.nan)
        found["label"] = [known.classes.get(content_key, NONE) for content_key in content_keys.tolist()]
        is_worded = of_judge("is_refusal", False)
        if NO_CLAIMS not in criterion.values:
            return found.assign(is_refusal=is_worded, left_out=False, plainly_left_out=False)
        # A refusal is left out of the rate. Words alone make one only where a trusted judge has not failed it.
        is_silent, is_stated = found["label"] == NO_CLAIMS, is_worded & found["refusal"].isin([STATED, "empty"])
        left_out = is_silent | (is_worded & (found["label"] == NONE))
        # People may well call a refusal faithful. It is a refusal still.
        is_refusal = is_silent | is_stated | (is_worded & (found["label"] != FAIL))
        return found.assign(
            is_refusal=is_refusal, left_out=left_out, plainly_left_out=is_silent | (left_out & is_stated)
        )

    def parts(self, answers: pd.DataFrame) -> Iterator[RunPart]:
        """The parts of one language's answers that must pass by themselves: the latest import, and each file of it."""
        files = self._latest(set(answers["item"].tolist())) if len(self._deliveries) > 1 else []
        named = [("its latest import", files)] if self.is_stored else []
        for each in files if len(files) > 1 else ():
            has_other_runs = sum(other.file == each.file for other in files) > 1
            named.append((f"the run {each.run} of {each.file}" if has_other_runs else each.file, [each]))
        for number, (name, brought) in enumerate(named):
            times = {(each.run, item): count for each in brought for item, count in each.times.items()}
            own = answers.assign(times=_times(answers, times, 0))
            own = own[own["times"] > 0]
            if len(own) < len(answers) and (own["verdict"] != NONE).any():
                yield RunPart(name, own, is_latest=self.is_stored and not number)

    def of_latest_import(self, answers: pd.DataFrame) -> pd.DataFrame:
        return next((part.answers for part in self.parts(answers) if part.is_latest), answers)

    def _latest(self, own: set[str]) -> list[Delivery]:
        """The files of the last import that had more than a few strays of these items' language."""
        for _, group in groupby(self._deliveries, key=lambda each: each.batch):
            files = list(group)
            brought = [item in own for each in files for item in each.times]
            if sum(brought) > STRAY * len(brought) or not self.is_stored:
                return files
        return []


def _times(placed: pd.DataFrame, times: dict[tuple[str, str], int], otherwise: int) -> np.ndarray:
    if not times:
        return np.full(len(placed), otherwise)
    keys = zip(placed["run"].tolist(), placed["item"].tolist(), strict=True)
    return np.array([times.get(key, otherwise) for key in keys], dtype=np.int64)


def count(answers: pd.DataFrame, chosen: "pd.Series[bool] | None" = None) -> int:
    return int(answers["times"].sum() if chosen is None else answers["times"][chosen].sum())


def effective_size(answers: pd.DataFrame, by: str) -> float:
    """Kish's. Answers that share the column `by` are taken to move together."""
    weights = np.bincount(pd.factorize(answers[by].to_numpy())[0], answers["times"]) if len(answers) else np.zeros(0)
    return float(weights.sum() ** 2 / (weights**2).sum()) if len(weights) else 0
