"""`miyar sample`: draws the queue, with as many questions as the judge's rounds need."""

from collections.abc import Iterator

import pandas as pd

from calibration.agreement.study import JudgeVerdicts, in_language
from calibration.certification import current
from calibration.certification.outlook import first_sample_size
from calibration.certification.rounds.trials import RunningTrial
from calibration.certification.status import Certification
from calibration.certification.untuned import fix_thresholds
from calibration.core.errors import MiyarError
from calibration.core.judges import Judge
from calibration.core.languages import language_name
from calibration.core.wording import counted
from calibration.labelling.results import DEFAULT_FRACTION, SampleResult
from calibration.labelling.sampling.draw import Draw
from calibration.labelling.sampling.request import (
    SampleRequest,
    check_language,
    default_criterion,
    meet_quotas,
    unpooled_items,
)
from calibration.labelling.sampling.storing import QueueDraw, queue_summary
from calibration.stats.checkpoints import FIRST_TRUSTING, next_trusting_checkpoint
from calibration.store.pools import pools
from calibration.store.workspace import Workspace


def sample(workspace: Workspace, request: SampleRequest) -> SampleResult:
    with workspace.store.job_lock():
        result, named = _draw(workspace, request)
        current.store_rounds(workspace, [result.criterion], named=named)
    return result


def _draw(workspace: Workspace, request: SampleRequest) -> tuple[SampleResult, Judge]:
    warnings = workspace.notes()
    criterion = workspace.criterion(request.criterion or default_criterion(workspace, request.judge))
    chosen = {each.judge for each in workspace.scorings(criterion.name, request.judge)}
    certification = current.certify(workspace, criterion)
    study = certification.study
    judges = [each for each in study.judges if each.judge in chosen]
    if not judges:
        raise MiyarError(f"There are no verdicts on {criterion.name} to sample. Add some with `miyar import FILE`.")
    check_language(request.language, judges)
    widest, candidates = unpooled_items(study, judges, request.language)
    draw = QueueDraw(workspace, criterion, widest.judge, candidates, request.seed)
    earlier, pool = draw.earlier, draw.pool
    with workspace.store.reading() as db:
        stored_pools = pools(db, criterion.name)
    textless = pd.concat([each.verdicts["content_key"][~each.verdicts["has_text"]] for each in judges]).nunique()
    if earlier.empty and not pool:
        cause = "They have ids and no text; import them with it." if textless else "Import some first."
        raise MiyarError(f"There are no verdicts on {criterion.name} that a reviewer could be shown. {cause}")
    last = pool or next(each for each in stored_pools if each.id == earlier["pool"].iloc[-1])
    lead = next((each for each in judges if each.judge.exact_name == last.judge), judges[0])

    if request.fraction is not None or not request.is_top_up:
        draw.fill(request.fraction or DEFAULT_FRACTION, request.language)
    if request.fraction is None and not request.is_top_up:
        _reach_first_look(draw, certification, lead)
    if not request.is_top_up or request.quotas:
        warnings += meet_quotas(draw, study, request.quotas, request.language)
    if request.is_top_up:
        warnings += _top_up(draw, certification, lead, request)
    fix_thresholds(workspace)
    with workspace.store.writing() as db:
        current.save_rounds(db, certification)
    draw.store(request.overlap)
    added = int(draw.members["position"].count() - earlier["position"].count())
    if textless:
        warnings.append(f"Left out, since there is no text to show: {counted(textless, 'item')}.")
    if not pool and request.seed not in (None, last.seed):
        warnings.append(f"The sample keeps its first seed, {last.seed}, which fixes the random order of its items.")
    if added < request.more:
        warnings.append("There are no more items to draw. Import verdicts on new questions.")
    return queue_summary(workspace, criterion, last.judge.rpartition("@")[0], added, warnings), lead.judge


def _waiting_trials(certification: Certification, lead: JudgeVerdicts) -> Iterator[tuple[str, RunningTrial]]:
    for language in lead.languages:
        grounds = certification.grounds(lead, language)
        if grounds.running and grounds.waits_for_labels:
            yield language, grounds.running


def _queue_questions(draw: Draw, running: RunningTrial, count: int) -> None:
    """Until that many questions are queued whose labels would be new to the trial."""
    draw.add_questions(count, running.log.language, running.open_questions())


def _reach_first_look(draw: Draw, certification: Certification, lead: JudgeVerdicts) -> None:
    """A fifth of a small run could not earn trust, however good the judge."""
    draw.top_up_only(lead.verdicts["content_key"])
    for _, running in _waiting_trials(certification, lead):
        if (done := running.whole.evidence.questions) < FIRST_TRUSTING:
            items = running.items.frame(["has_text", "case_code"])
            verdicts = items[items["has_text"]].drop_duplicates("case_code")["verdict"].value_counts()
            sizes = {str(name): int(count) for name, count in verdicts.items()}
            _queue_questions(
                draw, running, first_sample_size(sizes, running.criterion, certification.study.config) - done
            )


def _top_up(draw: Draw, certification: Certification, lead: JudgeVerdicts, request: SampleRequest) -> list[str]:
    trials = {tag: each for tag, each in _waiting_trials(certification, lead) if request.language in (None, tag)}
    # After trust has ended, labels on the older runs could not earn it again.
    unusable = [
        content_key
        for tag, running in trials.items()
        if running.log.trial.since
        for content_key in set(in_language(lead.verdicts, tag)["content_key"].tolist()).difference(
            running.items.column("content_key").tolist()
        )
    ]
    draw.top_up_only(lead.verdicts["content_key"][~lead.verdicts["content_key"].isin(unusable)])
    draw.add(request.more, request.language)
    warnings = []
    for language, running in trials.items() if request.next_checkpoint else ():
        evidence = running.whole.evidence
        if target := next_trusting_checkpoint(evidence.questions):
            missing = running.whole.labels_for(target)
            _queue_questions(draw, running, missing)
            if (short := missing - evidence.cases.open - evidence.cases.spare) > 0:
                warnings.append(
                    f"The judge's next result in {language_name(language)} also needs "
                    f"{counted(short, 'new question')}. Import verdicts on more questions."
                )
    return warnings
