"""Freezes new verdicts into a pool, and draws from every pool of a criterion."""

import gc
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from calibration.analysis.attributes import Attributes
from calibration.analysis.study import Judged, Study, in_language
from calibration.certification import current
from calibration.certification.outlook import first_sample_size
from calibration.certification.status import Certification
from calibration.certification.thresholds import fix_thresholds
from calibration.certification.trials import RunningTrial
from calibration.model.criteria import FAITHFULNESS, UNSCORED, Criterion
from calibration.model.errors import CellError, MiyarError, quoted
from calibration.model.judges import Judge
from calibration.model.languages import ALL, language_name
from calibration.model.options import DEFAULT_FRACTION
from calibration.model.quotas import Quota
from calibration.model.records import Pool
from calibration.model.results import SampleResult
from calibration.model.wording import counted
from calibration.sampling.allocation import verdict_shares
from calibration.sampling.draw import GATE_GROUP, Draw
from calibration.sampling.pools import CANDIDATE, new_pool
from calibration.stats.checkpoints import FIRST_TRUSTING, next_trusting_checkpoint
from calibration.store import queue, samples, settings
from calibration.workspace import Workspace

# The stratum of an item that only other judges have rated.
_NOT_JUDGED = "none"


@dataclass(frozen=True)
class SampleRequest:
    fraction: float | None = None
    seed: int | None = None
    judge: str | None = None
    criterion: str | None = None
    quotas: Sequence[str] = ()
    more: int = 0
    next_checkpoint: bool = False
    language: str | None = None
    overlap: float | None = None

    def __post_init__(self) -> None:
        if self.fraction is not None and not 0 < self.fraction <= 1:
            raise MiyarError(
                f"--fraction is {self.fraction:g}. Give a share above 0 and at most 1, as in --fraction 0.2."
            )
        if self.overlap is not None and not 0 <= self.overlap <= 1:
            raise MiyarError(f"--overlap is {self.overlap:g}. Give a share from 0 to 1, as in --overlap 0.1.")
        if self.seed is not None and not 0 <= self.seed < 2**63:
            raise MiyarError(f"--seed is {self.seed}. Give a whole number from 0 to 2**63 - 1.")
        if not 0 <= self.more < 2**31:
            raise MiyarError(f"--more is {self.more}. Give the number of items to add.")
        if self.language and not self.is_top_up:
            raise MiyarError("--language says where to top up. Give it with --more N or --next.")

    @property
    def is_top_up(self) -> bool:
        return bool(self.more or self.next_checkpoint)


def sample(workspace: Workspace, request: SampleRequest) -> SampleResult:
    with workspace.store.one_long_job():
        # Apart from the draw, so that two studies of a large project are never in memory together.
        result, named = _draw(workspace, request)
        gc.collect()
        current.seal(workspace, [result.criterion], named=named)
    return result


def _draw(workspace: Workspace, request: SampleRequest) -> tuple[SampleResult, Judge]:
    config, warnings = workspace.config, workspace.notices()
    criterion = workspace.criterion(request.criterion or default_criterion(workspace, request.judge))
    chosen = {each.judge for each in workspace.scorings(criterion.name, request.judge)}
    certification = current.certify(workspace, criterion, to_draw=True)
    study = certification.study
    judges = [each for each in study.judges if each.judge in chosen]
    if not judges:
        raise MiyarError(f"There are no verdicts on {criterion.name} to sample. Add some with `miyar import FILE`.")
    with workspace.store.reading() as db:
        earlier, pools = workspace.rated(db).drawable(db, criterion.name), samples.pools(db, criterion.name)
    _check_language(request.language, judges)
    seed = config.seed if request.seed is None else request.seed
    pool, fresh = _new_pool(study, judges, seed, earlier, request.language)
    textless = pd.concat([each.verdicts["subject"][~each.verdicts["has_text"]] for each in judges]).nunique()
    if earlier.empty and not pool:
        cause = "They have ids and no text; import them with it." if textless else "Import some first."
        raise MiyarError(f"There are no verdicts on {criterion.name} that a reviewer could be shown. {cause}")
    last = pool or next(each for each in pools if each.id == earlier["pool"].iloc[-1])
    lead = next((each for each in judges if each.judge.exact_name == last.judge), judges[0])

    draw = Draw(earlier, fresh, partial(verdict_shares, failure_share=config.sampling.failure_share))
    if request.fraction is not None or not request.is_top_up:
        draw.fill(request.fraction or DEFAULT_FRACTION, request.language)
    if request.fraction is None and not request.is_top_up:
        _reach_first_look(draw, certification, lead)
    if not request.is_top_up or request.quotas:
        warnings += _meet_quotas(draw, study, request.quotas, request.language)
    if request.is_top_up:
        warnings += _top_up(draw, certification, lead, request)
    changed = draw.finish(config.sampling.overlap if request.overlap is None else request.overlap)

    fix_thresholds(workspace)
    with workspace.store.writing() as db:
        current.save_rounds(db, certification)
        samples.save_drawn(db, criterion.name, pool, changed)
        settings.remember_criteria(db, [criterion])
        settings.remember_config(db, config.model_dump_json())
        queue.keep_tallies(db, workspace.queue(criterion))

    added = int(draw.members["position"].count() - earlier["position"].count())
    if textless:
        warnings.append(f"Left out, since there is no text to show: {counted(textless, 'item')}.")
    if not pool and request.seed not in (None, last.seed):
        warnings.append(f"The sample keeps the seed that it was first drawn with, {last.seed}.")
    if added < request.more:
        warnings.append("There are no more items to draw. Import verdicts on new questions.")
    return queue_summary(workspace, criterion, last.judge.rpartition("@")[0], added, warnings), lead.judge


def queue_summary(
    workspace: Workspace, criterion: Criterion, judge: str, added: int, warnings: list[str]
) -> SampleResult:
    with workspace.store.reading() as db:
        progress, kinds = queue.progress(db, workspace.queue(criterion)), samples.queued_kinds(db, criterion.name)
    by_quota: Counter[str] = Counter()
    for groups, _, count in kinds:
        by_quota.update({name: count for name in json.loads(groups) if not name.startswith(f"{GATE_GROUP}=")})
    return SampleResult(
        criterion=criterion.name,
        judge=judge,
        size=sum(count for *_, count in kinds),
        added=added,
        open=sum(each.open for each in progress),
        by_language={each.language: each.size for each in progress},
        by_quota=dict(sorted(by_quota.items())),
        for_two_reviewers=sum(count for _, reviewers, count in kinds if reviewers > 1),
        warnings=warnings,
    )


def default_criterion(workspace: Workspace, judge: str | None) -> str:
    judged = sorted({scoring.criterion for scoring in workspace.scorings(judge=judge)})
    if not judged:
        raise MiyarError("There are no verdicts to sample. Add some with `miyar import FILE`.")
    if len(judged) > 1 and FAITHFULNESS not in judged:
        raise MiyarError(f"Several criteria have verdicts. Choose one with --criterion: {', '.join(judged)}.")
    return judged[0] if len(judged) == 1 else FAITHFULNESS


def _new_pool(
    study: Study, judges: Sequence[Judged], seed: int, earlier: pd.DataFrame, language: str | None
) -> tuple[Pool | None, pd.DataFrame | None]:
    """The judged items with text that are in no pool yet. The judge that scored most of them sets the strata."""
    frames = [
        (each, items.loc[items["has_text"] & items["pool"].isna(), CANDIDATE])
        for each in judges
        for items in [in_language(study.items(each), language or ALL)]
    ]
    if all(frame.empty for _, frame in frames):
        return None, None
    frames.sort(key=lambda pair: -int((pair[1]["verdict"] != UNSCORED).sum()))
    (lead, first), *others = frames
    rest = [frame[~frame["subject"].isin(first["subject"])].assign(verdict=_NOT_JUDGED) for _, frame in others]
    items = pd.concat([first, *filter(len, rest)]).drop_duplicates("subject")
    return new_pool(study.criterion.name, lead.judge.exact_name, seed, items, earlier)


def _meet_quotas(draw: Draw, study: Study, asked: Sequence[str], language: str | None) -> list[str]:
    try:
        flagged = [Quota.parse(text) for text in asked]
    except CellError as error:
        raise MiyarError(str(error)) from None
    quotas = [*study.config.sampling.quotas, *flagged]
    if not quotas:
        return []
    items = pd.concat([each.verdicts for each in study.judges]).drop_duplicates(["subject", "run"], ignore_index=True)
    items = in_language(items, language or ALL)
    attributes, warnings = Attributes(items), []
    for quota in quotas:
        subjects = items["subject"][attributes.having(quota.column, quota.value)].tolist()
        # A standing quota may wait for a run that has such items. One that was typed now is a slip.
        if not subjects and quota in flagged:
            values = list(attributes.groups(quota.column))[:10]
            known = (
                f"Its values include: {', '.join(values)}." if values else f"Use one of: {', '.join(attributes.names)}."
            )
            raise MiyarError(f"No item has {quoted(quota.value)} in the column {quoted(quota.column)}. {known}")
        if not subjects:
            warnings.append(f"No item is in the quota group {quota.group} yet.")
        draw.meet(quota, subjects)
    return warnings


def _check_language(language: str | None, judges: Sequence[Judged]) -> None:
    known = {tag for each in judges for tag in each.verdicts["language"].unique()} if language else set()
    if language and language not in known:
        raise MiyarError(f"No item to draw is in {quoted(language)}. Choose one of: {', '.join(sorted(known))}.")


def _waiting_trials(certification: Certification, lead: Judged) -> Iterator[tuple[str, RunningTrial]]:
    for language in certification.rounds.languages[lead]:
        grounds = certification.grounds(lead, language)
        if grounds.running and grounds.waits_for_labels:
            yield language, grounds.running


def _queue_questions(draw: Draw, running: RunningTrial, count: int) -> None:
    """Until that many questions are queued whose labels would be new to the trial."""
    draw.add_questions(count, running.log.language, running.open_questions())


def _reach_first_look(draw: Draw, certification: Certification, lead: Judged) -> None:
    """A fifth of a small run could not earn trust, however good the judge."""
    draw.top_up_only(lead.verdicts["subject"])
    for _, running in _waiting_trials(certification, lead):
        if (done := running.whole.evidence.questions) < FIRST_TRUSTING:
            verdicts = running.items[running.items["has_text"]].drop_duplicates("case_code")["verdict"].value_counts()
            sizes = {str(name): int(count) for name, count in verdicts.items()}
            _queue_questions(
                draw, running, first_sample_size(sizes, running.criterion, certification.study.config) - done
            )


def _top_up(draw: Draw, certification: Certification, lead: Judged, request: SampleRequest) -> list[str]:
    trials = {tag: each for tag, each in _waiting_trials(certification, lead) if request.language in (None, tag)}
    # After trust has ended, labels on the older runs could not earn it again.
    unusable = [
        subject
        for tag, running in trials.items()
        if running.log.trial.since
        for subject in set(in_language(lead.verdicts, tag)["subject"].tolist()).difference(running.items["subject"])
    ]
    draw.top_up_only(lead.verdicts["subject"][~lead.verdicts["subject"].isin(unusable)])
    draw.add(request.more, request.language)
    warnings = []
    for language, running in trials.items() if request.next_checkpoint else ():
        evidence = running.whole.evidence
        if target := next_trusting_checkpoint(evidence.questions):
            missing = running.whole.labels_for(target)
            _queue_questions(draw, running, missing)
            if (short := missing - evidence.open_cases - evidence.spare_cases) > 0:
                warnings.append(
                    f"The next checkpoint in {language_name(language)} needs {counted(short, 'new question')} too."
                )
    return warnings
