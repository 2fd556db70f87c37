"""`miyar sample --for-gate`: queues the answers whose labels the gate needs, ahead of all others."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from calibration.certification import current
from calibration.certification.decisions.history import decision_history
from calibration.certification.untuned import fix_thresholds
from calibration.core.errors import MiyarError
from calibration.core.identity import digest
from calibration.core.wording import counted
from calibration.formats.options import Flags
from calibration.gating.answers import NONE
from calibration.gating.opening import GateRequest, opened
from calibration.gating.rows import GatedJudge, LabelRequest
from calibration.labelling import routed
from calibration.labelling.results import SampleResult
from calibration.labelling.sampling.draw import GATE_GROUP
from calibration.labelling.sampling.pools import CANDIDATE
from calibration.labelling.sampling.request import default_criterion
from calibration.labelling.sampling.storing import QueueDraw, queue_summary
from calibration.store.workspace import Workspace


def default_judge(workspace: Workspace, criterion: str | None) -> str:
    name = workspace.criterion(criterion or default_criterion(workspace, None)).name
    judges = sorted({each.judge.name for each in workspace.scorings(name)})
    decided = sorted({each.judge for each in decision_history(workspace) if each.judge in judges})
    if len(chosen := decided or judges) != 1:
        raise MiyarError(
            f"Say whose verdicts the gate checks, with --judge: {', '.join(judges) or 'none has any yet'}."
        )
    return chosen[0]


def queue_for_gate(
    workspace: Workspace,
    folder: Path,
    judge: str | None,
    criterion: str | None,
    run: str | None,
    fail_under: float | None,
    baseline: str | None,
) -> SampleResult:
    judge = judge if judge or workspace.config.gate.names_a_judge else default_judge(workspace, criterion)
    flags = Flags.checked(judge=judge, criterion=criterion)
    if baseline and Path(baseline).is_file():
        raise MiyarError(
            f"The answers of {baseline} cannot be queued from a file. Import it with --run NAME, and name that run."
        )
    request, added = GateRequest(flags, (), run, fail_under, baseline), Counter[GatedJudge]()
    with workspace.store.job_lock():
        with opened(folder, request) as gate:
            result, checked = gate.result(), gate.checked
        if result.rows and all(row.fail_under is None and row.worse is None for row in result.rows):
            raise MiyarError(
                "Give the lowest pass rate that you accept, as in --fail-under 0.8. The labels that the gate "
                "needs depend on it."
            )
        needs = [(gated, need) for gated, each in checked if each.row.blocks for need in each.needs]
        current.store_rounds(workspace)
        fix_thresholds(workspace)
        for gated, need in needs:
            added[gated] += _draw(workspace, gated, need)
        for gated in added:
            current.store_rounds(workspace, [gated.criterion.name], named=gated.judge)
    first = next(iter([*added, *(gated for gated, _ in checked)]), None)
    if first is None:
        raise MiyarError(" ".join(result.reasons))
    warnings = [*workspace.notes(), *_remarks(needs, result.passed, result.reasons)]
    others = {gated: count for gated, count in added.items() if gated.criterion != first.criterion}
    warnings += [
        f"Also queued for {gated.criterion.name}: {counted(count, 'answer')}." for gated, count in others.items()
    ]
    return queue_summary(workspace, first.criterion, first.judge.name, added.total() - sum(others.values()), warnings)


def _remarks(needs: list[tuple[GatedJudge, LabelRequest]], has_passed: bool, reasons: list[str]) -> Iterator[str]:
    if not needs:
        yield f"The gate needs no more labels. {'The run passes.' if has_passed else ' '.join(reasons)}"
    if textless := {
        each for _, need in needs for each in need.answers["content_key"][~need.answers["has_text"]].tolist()
    }:
        yield f"Not queued, since there is no text: {counted(len(textless), 'answer')}. Import their labels by id."


def _draw(workspace: Workspace, gated: GatedJudge, need: LabelRequest) -> int:
    """Gives how many answers it has put in the queue that have no label."""
    if not need.wanted:
        return 0
    judged = need.answers[need.answers["has_text"] & (need.answers["verdict"] != NONE)]
    if need.is_routed:
        with workspace.store.reading() as db:
            earlier = routed.content_keys(db, gated.criterion.name)
        chosen = judged["item"][judged["content_key"].isin(need.wanted[0].content_keys)].tolist()
        return len(set(routed.replace(workspace, gated.criterion, chosen).values()) - earlier)
    candidates = judged.drop_duplicates("content_key")[CANDIDATE].astype({"language": "str", "verdict": "str"})
    draw = QueueDraw(workspace, gated.criterion, gated.judge, candidates)
    taken: set[int] = set()
    for content_keys, labels, scope in need.wanted if len(draw.members) else ():
        taken |= draw.take(content_keys, labels, scope, f"{GATE_GROUP}={digest('scope/1', sorted(scope))[:8]}")
    if taken:
        draw.store(first=taken)
    return len(taken.difference(draw.earlier["content_key"][draw.earlier["position"].notna()].tolist()))
