"""Freezes new verdicts into a pool, and draws from every pool of a criterion."""

import pandas as pd

from calibration.analysis.verdicts import certified, score_reading, verdict_classes
from calibration.model.criteria import FAITHFULNESS, UNSCORED, Criterion
from calibration.model.errors import MiyarError
from calibration.model.identity import digest
from calibration.model.records import Member, Pool, Scoring
from calibration.model.results import SampleResult
from calibration.model.wording import counted
from calibration.sampling.draw import extend_queue
from calibration.store import queue, samples, settings
from calibration.store.verdicts import verdict_frame
from calibration.workflows.workspace import Workspace

# The stratum of an item that only other judges have rated.
_NOT_JUDGED = "none"


def sample(
    workspace: Workspace, fraction: float, seed: int | None, judge: str | None, criterion_name: str | None
) -> SampleResult:
    if not 0 < fraction <= 1:
        raise MiyarError(f"--fraction is {fraction:g}. Give a share above 0 and at most 1, as in --fraction 0.2.")
    if seed is not None and not 0 <= seed < 2**63:
        raise MiyarError(f"--seed is {seed}. Give a whole number from 0 to 2**63 - 1.")
    with workspace.store.one_long_job():
        criterion = workspace.criterion(criterion_name or _default_criterion(workspace, judge))
        with workspace.store.reading() as db:
            pools, earlier = samples.pools(db, criterion.name), samples.members(db, criterion.name)
        pool_seed = workspace.config.seed if seed is None else seed
        fresh, textless = _new_pool(workspace, criterion, judge, pool_seed, set(earlier))
        members = [*sorted(earlier.values(), key=lambda member: pools.index(member.pool)), *fresh]
        if not members:
            cause = "They have ids and no text; import them with it." if textless else "Import some first."
            raise MiyarError(f"There are no verdicts on {criterion.name} that a reviewer could be shown. {cause}")
        added = extend_queue(members, fraction)
        with workspace.store.writing() as db:
            samples.save_members(db, [*fresh, *added])
            settings.remember_criteria(db, [criterion])
            settings.remember_config(db, workspace.config.model_dump_json())
            progress = queue.progress(db, criterion)

    warnings = workspace.notices()
    if textless:
        warnings.append(f"Left out, since there is no text to show: {counted(textless, 'item')}.")
    last = members[-1].pool
    if not fresh and seed not in (None, last.seed):
        warnings.append(f"The sample keeps the seed that it was first drawn with, {last.seed}.")
    return SampleResult(
        criterion=criterion.name,
        judge=last.judge,
        size=sum(each.size for each in progress),
        added=len(added),
        open=sum(each.open for each in progress),
        by_language={each.language: each.size for each in progress},
        warnings=warnings,
    )


def _default_criterion(workspace: Workspace, judge: str | None) -> str:
    judged = sorted({scoring.criterion for scoring in workspace.scorings(judge=judge)})
    if not judged:
        raise MiyarError("There are no verdicts to sample. Add some with `miyar import FILE`.")
    if len(judged) > 1 and FAITHFULNESS not in judged:
        raise MiyarError(f"Several criteria have verdicts. Choose one with --criterion: {', '.join(judged)}.")
    return judged[0] if len(judged) == 1 else FAITHFULNESS


def _new_pool(
    workspace: Workspace, criterion: Criterion, judge: str | None, seed: int, pooled: set[int]
) -> tuple[list[Member], int]:
    """The judged items that are in no pool yet, and the number that cannot be for want of text.

    Of several judges, the one that scored most of them sets the strata.
    """
    frames = [
        (scoring.judge.name, _classed(workspace, scoring, criterion))
        for scoring in workspace.scorings(criterion.name, judge)
    ]
    textless = {subject for _, frame in frames for subject in frame["subject"][~frame["has_text"]]}
    frames = [(name, frame[frame["has_text"] & ~frame["subject"].isin(pooled)]) for name, frame in frames]
    if all(frame.empty for _, frame in frames):
        return [], len(textless)
    frames.sort(key=lambda named: -int((named[1]["verdict"] != UNSCORED).sum()))
    (lead, first), *others = frames
    items = pd.concat([first, *(frame.assign(verdict=_NOT_JUDGED) for _, frame in others)]).drop_duplicates("subject")
    rows = sorted(zip(*(items[name].tolist() for name in ("subject", "item", "language", "verdict")), strict=True))
    pool = Pool(digest("pool/1", criterion.name, lead, seed, rows)[:12], criterion.name, lead, seed)
    return [Member(pool, *row) for row in rows], len(textless)


def _classed(workspace: Workspace, scoring: Scoring, criterion: Criterion) -> pd.DataFrame:
    with workspace.store.reading() as db:
        verdicts = verdict_frame(db, scoring)
    verdicts = certified(verdicts, workspace.config.seed)
    reading = score_reading(scoring, criterion, workspace.config.judge(scoring.judge.name))
    return verdicts.assign(verdict=verdict_classes(verdicts, criterion, reading))
