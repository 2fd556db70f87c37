"""The run itself, from its plan to its result."""

from collections import Counter
from dataclasses import replace

from calibration.certification import current
from calibration.certification.untuned import check_prompt
from calibration.core.clock import timestamp
from calibration.core.errors import MiyarError
from calibration.core.identity import digest
from calibration.core.names import toml_key
from calibration.core.progress import OnProgress
from calibration.core.wording import counted
from calibration.judges.calling import Caller
from calibration.judges.costs import CallCosts
from calibration.judges.declared import RunnableJudge
from calibration.judges.notes import notes
from calibration.judges.planning import JudgeRequest, Plan, plan
from calibration.judges.recorder import CallRecorder
from calibration.judges.results import JudgeResult
from calibration.panels.voting import rate_with_panels
from calibration.store import judges
from calibration.store.workspace import Workspace


def run_judge(
    workspace: Workspace, runnable: RunnableJudge, request: JudgeRequest, on_progress: OnProgress
) -> JudgeResult:
    check_priced(runnable, request.budget)
    if request.untuned:
        check_prompt(workspace, runnable.criterion, runnable.judge, [runnable.rater.own_prompt])
    ledger = CallRecorder(workspace, runnable)
    on_progress("Waiting for another run of this judge", 0)
    # A lock of the judge's own holds up nothing else, and the system frees it if the process is killed.
    with workspace.store.job_lock(digest("judge-lock/1", runnable.judge.name)[:8]):
        on_progress("Choosing items", 0)
        planned = plan(workspace, runnable, request)
        try:
            is_done = not planned.calls or Caller(workspace, runnable, request, ledger, on_progress).make(planned.calls)
        except MiyarError as error:
            kept = f" Stored so far: {counted(ledger.calls, 'verdict')}. The same command resumes."
            raise MiyarError(f"{error}{kept if ledger.calls else ''}") from None
    with workspace.store.job_lock():
        if request.untuned:
            _claim_untuned(workspace, runnable)
        of_panels = rate_with_panels(workspace)
        current.store_rounds(workspace, [runnable.criterion.name])
    result = _result(workspace, runnable, request, planned, ledger, is_done)
    result.warnings.extend(of_panels)
    return result


def check_priced(runnable: RunnableJudge, budget: float | None) -> None:
    if budget is not None and runnable.table.price is None:
        raise MiyarError(
            f"--budget needs the price of a million tokens. Add it to [judges.{toml_key(runnable.judge.name)}], as in "
            "price = { input = 0.15, output = 0.60 }."
        )


def _claim_untuned(workspace: Workspace, runnable: RunnableJudge) -> None:
    for scoring in (each for each in workspace.scorings(runnable.criterion.name) if each.judge == runnable.judge):
        with workspace.store.writing() as db:
            judges.save_scoring(db, replace(scoring, untuned_at=timestamp()))


def _result(
    workspace: Workspace,
    runnable: RunnableJudge,
    request: JudgeRequest,
    planned: Plan,
    ledger: CallRecorder,
    is_done: bool,
) -> JudgeResult:
    spending = CallCosts(workspace, runnable.judge, runnable.criterion.name)
    remaining = Counter(call.target.language for call in planned.missing if call not in ledger.settled)
    judged_daily = request.daily * (request.fraction or 1) if request.daily else None
    is_priced = runnable.table.price is not None and not ledger.uncounted
    return JudgeResult(
        id=ledger.batch,
        judge=runnable.judge.name,
        criterion=runnable.criterion.name,
        model=str(runnable.judge.model),
        fingerprint=runnable.judge.fingerprint,
        items=len(planned.chosen),
        calls=ledger.calls,
        scored=ledger.scored,
        no_claims=ledger.no_claims,
        unscored=dict(ledger.unscored.most_common()),
        remaining=remaining.total(),
        stopped="budget" if not is_done else "trial" if request.trial_size is not None and remaining else None,
        cost=ledger.cost if is_priced else None,
        remaining_cost=spending.cost_of(remaining),
        usage=spending.projected(planned.traffic, judged_daily),
        warnings=notes(workspace, runnable, request, planned, ledger),
    )
