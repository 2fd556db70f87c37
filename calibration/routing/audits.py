"""Audits of splits: a random sample of new runs, settled answers among them, which renews a split or ends it."""

import math
from datetime import timedelta
from pathlib import Path

from calibration.agreement.study import JudgeVerdicts
from calibration.certification import current
from calibration.certification.audits.queueing import with_queue
from calibration.certification.audits.results import AuditResult, AuditRow
from calibration.certification.audits.running import about_nothing_to_audit, audit
from calibration.certification.audits.schedule import LEAST_LABELS, renewed_at
from calibration.certification.decisions.history import recorded_splits
from calibration.certification.decisions.recording import record
from calibration.certification.decisions.records import Grant
from calibration.certification.decisions.splits import Split, latest_splits
from calibration.certification.rounds.keeper import RoundKeeper
from calibration.core.clock import shifted
from calibration.core.judges import is_selected
from calibration.core.results import Reason, reason_fields, reasons_of
from calibration.routing.evidence import Vouching
from calibration.routing.states import broken_bounds, state_of
from calibration.store.workspace import Workspace

_IN_DOUBT = 0.15
# Only a settled answer can show an error of the split's.
_LEAST_SETTLED = 10
_LEAST_SHARE = 0.1


def audit_trust_and_splits(
    workspace: Workspace, folder: Path, judge: str | None, criterion: str | None, size: int, author: str
) -> AuditResult:
    result = audit(workspace, folder, judge, criterion, size, author)
    wanted = workspace.criterion(criterion).name if criterion else None
    here = {(each.judge.name, each.criterion, each.judge.fingerprint) for each in workspace.scorings(wanted)}
    with workspace.store.job_lock():
        for split in sorted(latest_splits(recorded_splits(workspace)).values(), key=lambda each: each.key):
            is_chosen = split.key[:3] in here and (judge is None or is_selected(split.judge, split.fingerprint, judge))
            if is_chosen and split.outcome == "holds" and split.grant:
                result.audits.append(_audit(workspace, Path(result.path), split, split.grant, size, author))
        current.store_rounds(workspace)
    if not result.audits:
        result.warnings.append(about_nothing_to_audit(workspace, judge))
    return result


def _audit(workspace: Workspace, path: Path, split: Split, grant: Grant, size: int, author: str) -> AuditRow:
    # Loaded anew for each split, so that it finds the items that were just queued for another.
    certification = current.certify(workspace, workspace.criterion(split.criterion))
    rounds = certification.rounds
    [judged] = [each for each in rounds.study.judges if each is rounds.judged_of(split.judge, split.fingerprint)]
    lately = grant.model_copy(update={"since": renewed_at(grant, split.terms.policy)})
    row, later = _weighed(rounds, judged, split, lately)
    if later:
        rounds.tested_in.add(split.language)
        rounds.ledger.add(split.language, later.model_copy(update={"at": rounds.clock.now, "author": author}))
        record(workspace, path, [], [certification])
    running = rounds.running.get((judged, split.language))
    if row.outcome != "open" or running is None:
        return row
    fresh = running.items.where(
        running.items.among(rounds.fresh_among(judged, None, lately)) & running.items.column("has_text")
    )
    # The answers that went to people have their labels anyway, so a sample this large adds about `size` more.
    sizes = {split.language: math.ceil(size / max(split.settled, _LEAST_SHARE))}
    [row] = with_queue(workspace, certification, judged, {split.language: row}, sizes, {split.language: fresh.frame()})
    return row


def _weighed(rounds: RoundKeeper, judged: JudgeVerdicts, split: Split, lately: Grant) -> tuple[AuditRow, Split | None]:
    """The audit's row, and the record that takes the split's place, if any."""
    state, vouching = state_of(split, rounds), Vouching(rounds, judged, split.language, split.since)
    fresh = rounds.fresh_among(judged, list(vouching.by_hash.values()), lately)
    labels = vouching.scored([mark for mark, content_key in vouching.by_hash.items() if content_key in fresh])
    settled = int(labels.settled(split.missed_failures.threshold, split.false_alarms.threshold).sum())
    count = len(set(labels.questions.tolist()))

    def row(outcome: str, reasons: list[Reason], until: str = lately.until) -> AuditRow:
        about = split.model_dump(include={"judge", "criterion", "language", "fingerprint"})
        found = {"of": "split", "outcome": outcome, "expires_at": until, "labels": count}
        return AuditRow.model_validate(about | found | reason_fields(reasons))

    if state.state == "suspended":
        return row("ended", reasons_of(state)), split.model_copy(update={"outcome": "ended"})
    if state.state != "holds":
        return row("lapsed", reasons_of(state)), None
    holds = Reason("split_holds", f"The judge may go on settling answers alone until {lately.until[:10]}.")
    if doubts := [
        Reason("audit_in_doubt", f"The judge may have got worse: {each}.")
        for each in broken_bounds(split, rounds, _IN_DOUBT)
    ]:
        return row("open", [holds, *doubts]), None
    waiting = set(rounds.study.queue["content_key"].tolist())
    waiting -= {*rounds.study.people.counted, *rounds.study.people.skipped}
    if count < LEAST_LABELS or settled < _LEAST_SETTLED or rounds.fresh_among(judged, waiting, lately) & _in(vouching):
        too_few = (
            f"The audit has {count} of the {LEAST_LABELS} new labels that it needs, and {settled} of the "
            f"{_LEAST_SETTLED} on answers that the judge settled. Label all of its queued items."
        )
        return row("open", [holds, Reason("audit_too_few_labels", too_few)]), None
    until = shifted(rounds.clock.now, timedelta(days=split.terms.policy.days))
    grant = Grant(since=lately.since, until=until, labels=" ".join(sorted({*lately.labels.split(), *vouching.by_hash})))
    renewed = Reason(
        "renewed",
        f"The split of the work is renewed until {until[:10]}: on {count} new labels, the judge's errors stay "
        "within its limits.",
    )
    return row("renewed", [renewed], until), split.model_copy(update={"grant": grant})


def _in(vouching: Vouching) -> set[int]:
    """The content keys of the judge's items in that language."""
    return set(vouching.running.items.column("content_key").tolist()) if vouching.running else set()
