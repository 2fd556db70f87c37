"""Loads what the analysis needs to know of one criterion."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from calibration.agreement.study import JudgeVerdicts, Study, members_among
from calibration.core.config import Config
from calibration.core.criteria import NO_CLAIMS, Criterion
from calibration.core.development import widest
from calibration.core.records import Label, Scoring
from calibration.core.score_mapping import score_mapping
from calibration.ratings.labels import StoredLabels, counted_labels
from calibration.ratings.verdicts import VerdictRule, daily_verdicts
from calibration.store import items, labels, pools, runs
from calibration.store.batches import has_withdrawn
from calibration.store.database import Database
from calibration.store.pools import held_content_keys
from calibration.store.verdicts import first_stored_alike, last_back_in_part
from calibration.store.workspace import Workspace

_MOSTLY = 0.5


def load_study(
    workspace: Workspace,
    criterion: Criterion,
    pass_at: float | None = None,
    judge: str | None = None,
    control: str | None = None,
    *,
    to_draw: bool = False,
) -> Study:
    """Load a criterion's verdicts, labels and samples.

    Every judge is loaded, since the number of judges tried affects each one's trust. `pass_at` overrides the threshold
    of those that `judge` selects. `to_draw` also loads what a draw will need.
    """
    scorings, name = workspace.scorings(criterion.name), criterion.name
    with workspace.store.reading() as db:
        rated = workspace.rated(db)
        verdicts, members = [rated.verdicts(db, each) for each in scorings], rated.members(db, name, to_draw=to_draw)
        placed, active, held = rated.items(db), labels.labels(db, name), held_content_keys(db, name)
        stored = StoredLabels(
            active,
            withdrawn=labels.retracted_labels(db, name, withdrawn=True),
            undone=labels.retracted_labels(db, name, withdrawn=False),
            doubled=pools.doubled(db, name, [each.content_key for each in active if each.adjudicated]),
            languages_when_labelled=items.languages_when_labelled(db, name),
        )
        run_here = {
            each.judge.name for each in scorings if each.prompt_since is not None or runs.was_run_here(db, each)
        }
        is_run_here = [
            each.prompt_since is not None
            or runs.was_run_here(db, each)
            or not run_here.isdisjoint(dict(each.judge.members))
            for each in scorings
        ]
    people = counted_labels(active, criterion, workspace.config)
    with workspace.store.reading() as db:
        people.answer_lengths = items.answer_lengths(db, (label.item for label in people.counted.values()))
    judges = [
        _judged(workspace.config, each, own, criterion, pass_at if _is_chosen(each, judge) else None, control)
        for each, own in zip(scorings, verdicts, strict=True)
    ]
    # Where miyar chose which items to judge, a missing verdict is no failure of the judge.
    judges = [
        each if chosen else replace(each, unrated=_unrated(each, judges, list(people.counted.values()), placed))
        for each, chosen in zip(judges, is_run_here, strict=True)
    ]
    with workspace.store.reading() as db:
        given = [*active, *stored.withdrawn]
        judges = [_dated(db, scoring, each, given) for scoring, each in zip(scorings, judges, strict=True)]
    judges = [_dated_by_members(each, judges) for each in judges]
    return Study(criterion, judges, members, people, workspace.config, stored).with_skips(held)


def _is_chosen(scoring: Scoring, judge: str | None) -> bool:
    return judge is None or scoring.judge.is_selected_by(judge)


def _judged(
    config: Config,
    scoring: Scoring,
    verdicts: pd.DataFrame,
    criterion: Criterion,
    pass_at: float | None,
    control: str | None,
) -> JudgeVerdicts:
    declared = config.judge(scoring.judge.name)
    mapping = score_mapping(scoring, criterion, config, pass_at)
    return JudgeVerdicts(
        scoring.judge,
        declared.family or scoring.family,
        mapping,
        daily_verdicts(verdicts, VerdictRule(scoring.judge, criterion, mapping, config.seed)),
        scoring.names,
        calls=verdicts[verdicts["content_key"].duplicated(keep=False)],
        control=control or declared.control,
        untuned_at=scoring.untuned_at,
        prompt_since=scoring.prompt_since,
        fit=scoring.fit,
    )


def _dated(db: Database, scoring: Scoring, judged: JudgeVerdicts, given: Sequence[Label]) -> JudgeVerdicts:
    """A judge that has lost or replaced some verdicts is new as a whole, since those may be just its errors.

    One that only comes again, under its right name or run, has learnt nothing from the labels in between.
    """
    arrivals = judged.verdicts["arrival"]
    back_in_part = has_withdrawn(db) and last_back_in_part(db, scoring, {label.content_key for label in given})
    made_at = max(str(arrivals.min()), *arrivals[judged.verdicts["after_label"]].unique(), back_in_part or "")
    older = {label.content_key for label in given if (label.stored_at or "") < made_at}
    alike_since = first_stored_alike(db, scoring, older, made_at) if older else None
    return replace(judged, made_at=made_at, alike_since=alike_since)


def _dated_by_members(judged: JudgeVerdicts, judges: Sequence[JudgeVerdicts]) -> JudgeVerdicts:
    """A panel that miyar fitted knows what any of its members could have learnt, and its own development labels."""
    members = members_among(judged, judges)
    if not judged.fit or not members or len(members) < len(judged.judge.members):
        return judged
    since, fit = max(each.fixed_since for each in members), widest(judged.fit, *(each.fit for each in members))
    made_at = max(judged.made_at, since)
    return replace(judged, made_at=made_at, prompt_since=since, alike_since=None, untuned_at=None, fit=fit)


def _unrated(
    judged: JudgeVerdicts, judges: Sequence[JudgeVerdicts], counted: Sequence[Label], placed: pd.DataFrame
) -> tuple[Label, ...]:
    """The labels in the judge's runs that it has no verdict on. Some tools leave out the rows that failed."""
    missing = {label.content_key: label for label in counted if label.value != NO_CLAIMS}
    own = judged.verdicts["content_key"]
    for version in (each.verdicts["content_key"] for each in judges if each.judge.name == judged.judge.name):
        # A version that took over from another was not given its items. One that rated them again was given them all.
        if version.equals(own) or own.isin(version).mean() < _MOSTLY:
            for content_key in version[version.isin(list(missing))].tolist():
                missing.pop(content_key, None)
    if not missing:
        return ()
    is_own = placed["item"].isin([label.item for label in missing.values()])
    in_its_runs = set(placed["item"][is_own & placed["run"].isin(judged.verdicts["run"].unique())].tolist())
    return tuple(label for label in missing.values() if label.item in in_its_runs)
