"""Loads what the analysis needs to know of one criterion."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from calibration.agreement.study import JudgeVerdicts, Study, members_among
from calibration.core.config import Config
from calibration.core.criteria import NO_CLAIMS, Criterion
from calibration.core.development import widest
from calibration.core.memo import Memo, Same
from calibration.core.records import Label, Scoring
from calibration.core.score_mapping import score_mapping
from calibration.ratings.categories import values_in
from calibration.ratings.keys import as_keys, is_repeated
from calibration.ratings.labels import StoredLabels, counted_labels
from calibration.ratings.verdicts import VerdictRule, daily_verdicts
from calibration.store import items, labels, pools, runs
from calibration.store.batches import has_withdrawn
from calibration.store.database import Database
from calibration.store.pools import held_content_keys
from calibration.store.project import versions
from calibration.store.verdicts import first_stored_alike, last_back_in_part
from calibration.store.workspace import Workspace

_MOSTLY = 0.5


def load_study(
    workspace: Workspace,
    criterion: Criterion,
    pass_at: float | None = None,
    judge: str | None = None,
    control: str | None = None,
) -> Study:
    """Load a criterion's verdicts, labels and samples.

    Every judge is loaded, since the number of judges tried affects each one's trust. `pass_at` overrides the threshold
    of those that `judge` selects.
    """
    scorings, name, config = workspace.scorings(criterion.name), criterion.name, workspace.config
    with workspace.store.reading() as db:
        rated, held = workspace.rated(db), held_content_keys(db, name)
        verdicts, members = [rated.verdicts(db, each) for each in scorings], rated.members(db, name)
        memo = rated.memo.get(("study", name), Memo)
        placed, stored = (
            rated.items(db),
            memo.get("labels", lambda: _stored_labels(db, name, rated.labels(db, name)), versions(db)),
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

    def study() -> Study:
        people = counted_labels(stored.active, criterion, config)
        people.answer_lengths = _answer_lengths(workspace, people.counted.values(), memo)
        judges = [
            _judged(config, each, own, criterion, pass_at if _is_chosen(each, judge) else None, control, memo)
            for each, own in zip(scorings, verdicts, strict=True)
        ]
        # Where miyar chose which items to judge, a missing verdict is no failure of the judge.
        judges = [
            each if chosen else replace(each, unrated=_unrated(each, judges, people.counted, placed))
            for each, chosen in zip(judges, is_run_here, strict=True)
        ]
        with workspace.store.reading() as db:
            given = [*stored.active, *stored.withdrawn]
            judges = [_dated(db, scoring, each, given) for scoring, each in zip(scorings, judges, strict=True)]
        judges = [_dated_by_members(each, judges) for each in judges]
        return Study(criterion, judges, members, people, config, stored, memo).with_skips(held)

    asked = (criterion, pass_at, judge, control)
    return rated.memo.get(("last study", name), study, Same(stored), scorings, is_run_here, held, config, *asked)


def _stored_labels(db: Database, criterion: str, active: Sequence[Label]) -> StoredLabels:
    return StoredLabels(
        active,
        withdrawn=labels.retracted_labels(db, criterion, withdrawn=True),
        undone=labels.retracted_labels(db, criterion, withdrawn=False),
        doubled=pools.doubled(db, criterion, [each.content_key for each in active if each.adjudicated]),
        languages_when_labelled=items.languages_when_labelled(db, criterion),
    )


def _answer_lengths(workspace: Workspace, counted: Iterable[Label], memo: Memo) -> dict[str, tuple[int, int]]:
    known: dict[str, tuple[int, int] | None] = memo.get("answer lengths", dict)
    wanted = [label.item for label in counted]
    if new := [item for item in wanted if item not in known]:
        with workspace.store.reading() as db:
            known |= dict.fromkeys(new) | items.answer_lengths(db, new)
    return {item: lengths for item in wanted if (lengths := known[item])}


def _is_chosen(scoring: Scoring, judge: str | None) -> bool:
    return judge is None or scoring.judge.is_selected_by(judge)


def _judged(
    config: Config,
    scoring: Scoring,
    verdicts: pd.DataFrame,
    criterion: Criterion,
    pass_at: float | None,
    control: str | None,
    memo: Memo,
) -> JudgeVerdicts:
    declared, mapping = config.judge(scoring.judge.name), score_mapping(scoring, criterion, config, pass_at)
    verdict_rule = VerdictRule(scoring.judge, criterion, mapping, config.seed)
    daily, calls, own_memo = memo.get(
        scoring.judge,
        lambda: (daily_verdicts(verdicts, verdict_rule), verdicts[is_repeated(verdicts["content_key"])], Memo()),
        verdict_rule,
    )
    return JudgeVerdicts(
        scoring.judge,
        declared.family or scoring.family,
        mapping,
        daily,
        scoring.names,
        calls=calls,
        control=control or declared.control,
        untuned_at=scoring.untuned_at,
        prompt_since=scoring.prompt_since,
        fit=scoring.fit,
        memo=own_memo,
    )


def _dated(db: Database, scoring: Scoring, judged: JudgeVerdicts, given: Sequence[Label]) -> JudgeVerdicts:
    """A judge that has lost or replaced some verdicts is new as a whole, since those may be just its errors.

    One that only comes again, under its right name or run, has learnt nothing from the labels in between.
    """
    arrivals = judged.verdicts["arrival"]
    back_in_part = has_withdrawn(db) and last_back_in_part(db, scoring, {label.content_key for label in given})
    came = judged.kept("came", lambda: [values_in(arrivals)[0], *values_in(arrivals[judged.verdicts["after_label"]])])
    made_at = max(*came, back_in_part or "")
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
    judged: JudgeVerdicts, judges: Sequence[JudgeVerdicts], counted: Mapping[int, Label], placed: pd.DataFrame
) -> tuple[Label, ...]:
    """The labels in the judge's runs that it has no verdict on. Some tools leave out the rows that failed."""
    unrated = (content_keys := as_keys(counted))[judged.keys.rows_of(content_keys) < 0].tolist()
    if not (missing := {key: counted[key] for key in unrated if counted[key].value != NO_CLAIMS}):
        return ()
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
