"""`miyar rounds`: every round that has had a label, or is waiting for its first."""

from collections.abc import Iterator

from calibration.certification import current
from calibration.certification.decisions.history import trial_of
from calibration.certification.results import CandidateRow, RoundRow, Rounds
from calibration.certification.rounds.ledger import TrialLog
from calibration.certification.status import Certification
from calibration.core.results import Outcome
from calibration.store.workspace import Workspace

_BEST_FIRST: tuple[Outcome, ...] = ("trusted", "insufficient_evidence", "not_trusted")


def list_rounds(workspace: Workspace) -> Rounds:
    certified = (current.certify(workspace, each) for each in current.under_way(workspace))
    return Rounds(rounds=[row for each in certified for row in _rows(each)], warnings=workspace.notes())


def _rows(certification: Certification) -> Iterator[RoundRow]:
    ledger = certification.rounds.ledger
    for language in sorted(certification.rounds.tested_in):
        for logs in ledger.rounds(language):
            if any(log.is_used or not log.closing for log in logs):
                candidates, first = [_candidate(certification, log) for log in logs], logs[0].trial
                is_open = any(not (log.closing or log.trusting_look or first.stands_for_a_decision) for log in logs)
                yield RoundRow(
                    criterion=ledger.criterion,
                    language=language,
                    number=first.round,
                    attempt=max(first.attempt, 1),
                    opened_at=first.at,
                    judges=list(dict.fromkeys(each.judge for each in candidates)),
                    labels=max(each.labels for each in candidates),
                    state="open" if is_open else "closed",
                    outcome=min((each.outcome for each in candidates), key=_BEST_FIRST.index),
                    candidates=candidates,
                )


def _candidate(certification: Certification, log: TrialLog) -> CandidateRow:
    trial, look, history = log.trial, log.deciding_look, certification.rounds.history
    outcome, labels = look.outcome if look else "insufficient_evidence", len(log.entries)
    if trial.stands_for_a_decision and (
        decision := next((each for each in history.every if trial_of(each) == trial.id), None)
    ):
        outcome, labels = decision.outcome, decision.n
    for (judged, language), running in certification.rounds.running.items():
        # A bias, an audit or labels outside the round may have overruled its looks.
        if running.log is log:
            outcome = certification.status_of(judged, language).outcome
    return CandidateRow(
        judge=trial.judge,
        fingerprint=trial.fingerprint,
        threshold=trial.terms.threshold,
        named=trial.named,
        labels=log.trusting_look.entries if log.trusting_look else labels,
        outcome=outcome,
        looks=[each.checkpoint for each in log.looks],
        closed=log.closing.reason if log.closing else None,
    )
