"""Signs that a judge is not what its trusting look showed, from outside the labels that came after it."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from calibration.agreement.cells import Cell
from calibration.agreement.study import Study
from calibration.certification import rule
from calibration.certification.rounds.first_labels import FirstLabels
from calibration.certification.rounds.trials import RunningTrial
from calibration.certification.rule import Objection
from calibration.core.criteria import NO_CLAIMS, PASS, UNSCORED
from calibration.ratings.verdicts import mirrored_where, verdict_classes
from calibration.stats.checkpoints import CHECKPOINTS, refusing_tail

# In standard errors of the difference. An audit is cheap, so this need not be sure.
_PLAINLY_WORSE = 2


def to_refusing_runs(running: RunningTrial, study: Study) -> list[Objection]:
    """Many good labels must not outvote a run on which the judge plainly did not work."""
    return running.kept("refusing runs", lambda: list(_refusing_runs(running, study)), study.config.policy)


def _refusing_runs(running: RunningTrial, study: Study) -> Iterator[Objection]:
    by_run = defaultdict(list)
    for content_key in running.entries:
        by_run[running.run_of(content_key)].append(content_key)
    tested = {run: own for run, own in by_run.items() if len(running.questions_of(own)) >= CHECKPOINTS[0]}
    for (name, arrival), content_keys in sorted(tested.items()) if len(by_run) > 1 else ():
        estimator, tail = running.cell(content_keys, in_own_draws=True).estimator, refusing_tail(0) / len(tested)
        # An interval holds its estimate, so only a miss is worth drawing one for.
        bars = rule.bars_of(study.config.policy, running.criterion)
        for bar in (each for each in bars if not each.is_met(each.measure(estimator.table))):
            shown = estimator.estimate(bar.measure, (tail, tail))
            if (best := shown.low if bar.is_ceiling else shown.high) is not None and not bar.is_met(np.array(best)):
                yield Objection(
                    "withholds",
                    "run_refuses",
                    f"The judge disagrees with people too often in the run {name}, taken by itself.",
                    f"Find out what changed in that run, which was imported on {arrival[:10]}. If it was a wrong file "
                    "or a passing fault, take it back with `miyar withdraw`.",
                    "faulty_verdicts",
                )


def is_worse_when_rerun(running: RunningTrial, since: str) -> bool:
    """Whether the judge's newest calls on the labelled items, made after `since`, err plainly more than the first."""
    calls, criterion, entries = running.judged.calls, running.criterion, running.entries
    if calls is None or calls.empty:
        return False
    later = [moment for moment in calls["arrival"].unique() if moment > since]
    calls = calls[calls["content_key"].isin(list(entries)) & calls["arrival"].isin(later) & ~calls["reversed"]]
    calls = calls.sort_values(["arrival", "key"]).drop_duplicates("content_key", keep="last")
    if calls.empty:
        return False
    classes = mirrored_where(calls["swapped"], verdict_classes(calls, criterion, running.judged.mapping))
    made = mended = 0
    for content_key, value, verdict in zip(
        calls["content_key"].tolist(), calls["value"].tolist(), classes.tolist(), strict=True
    ):
        # A judge that now finds nothing to check lets a failure through, as a pass does.
        verdict_now, entry = PASS if value == NO_CLAIMS else verdict, entries[content_key]
        if UNSCORED not in (verdict_now, entry.verdict) and (said := criterion.class_of(entry.value)) != NO_CLAIMS:
            made += entry.verdict == said != verdict_now
            mended += entry.verdict != said == verdict_now
    return _is_plainly_worse(made, mended)


def is_worse_when_relabelled(running: RunningTrial, everything: Cell, first: FirstLabels, since: str) -> bool:
    """Whether the labels that were changed after `since` find plainly more errors than the `first` ones did."""
    class_of, made, mended = running.criterion.class_of, 0, 0
    compared = everything.evidence.compared
    for each in compared.where(np.isin(compared.content_keys, list(first.before_revision))):
        label, earlier = each.label, first.before_revision.get(each.label.content_key, each.label)
        if (label.stored_at or "") > since and class_of(earlier.value or "") != class_of(label.value or ""):
            made += each.disagrees
            mended += not each.disagrees
    return _is_plainly_worse(made, mended)


def _is_plainly_worse(made: int, mended: int) -> bool:
    """McNemar's test, on the errors that are new and those that are gone."""
    return made - mended > _PLAINLY_WORSE * math.sqrt(made + mended)
