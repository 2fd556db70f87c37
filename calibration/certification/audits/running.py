"""`miyar audit`: records what the labels of new runs say of a trusted judge, and queues the next sample."""

from pathlib import Path
from typing import Literal

import pandas as pd

from calibration.agreement.study import JudgeVerdicts
from calibration.certification import current
from calibration.certification.assessment import Assessment
from calibration.certification.audits.queueing import with_queue
from calibration.certification.audits.results import AuditResult, AuditRow
from calibration.certification.audits.schedule import under_audit
from calibration.certification.biases import record_biases
from calibration.certification.decisions.deciding import languages_not_said_blind
from calibration.certification.decisions.history import about_decisions_from_elsewhere
from calibration.certification.decisions.recording import Signature, by_language, decision_on, in_force, record
from calibration.certification.decisions.records import Decision
from calibration.certification.decisions.states import GONE
from calibration.certification.status import Certification, StatusEvidence
from calibration.core.config import DECISIONS_FILE
from calibration.core.errors import MiyarError
from calibration.core.languages import language_name
from calibration.core.records import Scoring
from calibration.core.results import Reason, reason_fields, reasons_of
from calibration.store.workspace import Workspace

_LARGEST_AUDIT = 100_000


def audit(
    workspace: Workspace, folder: Path, judge: str | None, criterion: str | None, size: int, author: str
) -> AuditResult:
    if not 1 <= size <= _LARGEST_AUDIT:
        raise MiyarError(f"--size is {size}. Give the items to queue in each language, from 1 to {_LARGEST_AUDIT:,}.")
    path = folder / DECISIONS_FILE
    result = AuditResult(path=str(path), audits=[], decisions=[], warnings=workspace.notes())
    with workspace.store.job_lock():
        latest = in_force(workspace, path)
        if (
            (judge or criterion)
            and not workspace.scorings()
            and (filed := about_decisions_from_elsewhere(workspace, judge))
        ):
            raise MiyarError(f"There is nothing to audit here. {filed}")
        for scoring in workspace.scorings(workspace.criterion(criterion).name if criterion else None, judge):
            own = by_language(latest, scoring.judge, scoring.criterion).values()
            result.warnings.extend(
                f"Not audited, since its trust has ended: {each.judge} in {language_name(each.language)}."
                for each in own
                if each.audit_ended_at
            )
            if audited := [each for each in under_audit(latest.values()) if each in own]:
                _audit_judge(workspace, scoring, audited, size, Signature(author), result)
        current.store_rounds(workspace)
    result.warnings[:] = dict.fromkeys(result.warnings)
    return result


def about_nothing_to_audit(workspace: Workspace, judge: str | None) -> str:
    elsewhere = about_decisions_from_elsewhere(workspace, judge)
    why = elsewhere or (
        "An audit rechecks a judge that is trusted (`miyar decide`), or that shares the work with people (`miyar "
        "route`)."
    )
    return f"There is nothing to audit{' here' if elsewhere else ''}. {why}"


def _audit_judge(
    workspace: Workspace,
    scoring: Scoring,
    audited: list[Decision],
    size: int,
    signature: Signature,
    result: AuditResult,
) -> None:
    # Loaded anew for each judge, so that it finds the items that were just queued for another.
    certification = current.certify(workspace, workspace.criterion(scoring.criterion))
    [judged] = [each for each in certification.study.judges if each.judge == scoring.judge]
    undeclared = languages_not_said_blind(certification, result.warnings)
    figures = {row.language: row for row in Assessment(certification, name_criterion=False).of(judged).rows}
    rows, sizes, made = {}, {}, []
    for earlier in (each for each in audited if each.language in figures.keys() - undeclared):
        language, grounds = earlier.language, certification.grounds(judged, earlier.language)
        state = certification.status_of(judged, language).decision
        if earlier.outcome == "trusted" and state and state.settings_changed:
            closing = certification.rounds.closing_of(earlier)
            reasons = [
                Reason("decision_void", f"The decision no longer holds. {closing.reason if closing else GONE.text}"),
                Reason("decide_first", "Run `miyar decide` first."),
            ]
            result.audits.append(_row(earlier, "open", reasons, 0))
        elif _is_settled(grounds, earlier):
            decision = decision_on(certification, judged, figures[language], signature)
            made.append(decision.model_copy(update={"made_by": "audit"}) if decision.outcome == "trusted" else decision)
            rows[language], sizes[language] = _settled_row(decision, earlier), size * (decision.outcome == "trusted")
        else:
            rows[language], factor = _open_row(grounds, earlier)
            sizes[language] = factor * size
    if made:
        record_biases(certification.rounds)
        result.warnings.extend(record(workspace, Path(result.path), made, [certification]))
        result.decisions.extend(made)
    else:
        with workspace.store.writing() as db:
            current.save_rounds(db, certification)
    fresh = {tag: _fresh_items(certification, judged, tag) for tag, row in rows.items() if row.outcome != "ended"}
    result.audits.extend(with_queue(workspace, certification, judged, rows, sizes, fresh))


def _is_settled(grounds: StatusEvidence, earlier: Decision) -> bool:
    """Whether there is more to record than the last decision says."""
    if grounds.outcome == "trusted":
        is_recorded = grounds.granted is not None and earlier.outcome == "trusted"
        return not is_recorded or (grounds.audit is not None and grounds.audit.finding == "renews")
    return grounds.outcome == "not_trusted" or (earlier.outcome == "trusted" and grounds.granted is not None)


def _settled_row(made: Decision, earlier: Decision) -> AuditRow:
    if made.outcome == "trusted" and earlier.last_grant and made.expires_at == earlier.last_grant.until:
        again = Reason(
            "recorded_again",
            f"Trust is recorded again on the labels that earned it, so it still ends on {made.expires_at[:10]}. "
            "Renewing it takes fresh labels.",
        )
        return _row(made, "open", [again], 0)
    if made.outcome == "trusted":
        return _row(
            made,
            "renewed",
            [Reason("renewed", f"Trust is renewed until {made.expires_at[:10]}."), *reasons_of(made)],
            made.n,
        )
    return _row(
        made,
        "ended",
        [Reason("ended", "Trust has ended."), *reasons_of(made), *(Reason("advice", each) for each in made.advice)],
        made.n,
    )


def _open_row(grounds: StatusEvidence, earlier: Decision) -> tuple[AuditRow, int]:
    """Where trust stands, and how many times the usual sample to draw next."""
    if grounds.outcome != "trusted" or grounds.audit is None:
        return _row(earlier, "lapsed", grounds.reasons, grounds.cell.compared), 2
    audit, until = grounds.audit, Reason("trusted_until", f"Trusted until {earlier.expires_at[:10]}.")
    labels = audit.cell.evidence.questions if audit.cell else 0
    reasons = list(dict.fromkeys([until, *audit.reasons, *grounds.doubts]))
    return _row(earlier, "open", reasons, labels), {"doubt": 2, "held": 0}.get(audit.finding, 1)


def _row(
    decision: Decision, outcome: Literal["renewed", "ended", "open", "lapsed"], reasons: list[Reason], labels: int
) -> AuditRow:
    about = decision.model_dump(include={"judge", "criterion", "language", "fingerprint"})
    expires_at = decision.last_grant.until if decision.last_grant else decision.expires_at
    return AuditRow(**about, outcome=outcome, **reason_fields(reasons), expires_at=expires_at, labels=labels)


def _fresh_items(certification: Certification, judged: JudgeVerdicts, language: str) -> pd.DataFrame:
    """Those whose labels could renew trust, or earn it again."""
    rounds = certification.rounds
    running = rounds.running.get((judged, language))
    if running is None:
        return certification.study.items(judged)[:0]
    items = running.items.where(running.items.column("has_text")).frame()
    decision = rounds.history.latest[judged.judge.name, running.criterion.name, judged.judge.fingerprint, language]
    fresh = rounds.fresh_among(judged, None, decision.last_grant) if decision.last_grant else set()
    return items[items["content_key"].isin(fresh)]
