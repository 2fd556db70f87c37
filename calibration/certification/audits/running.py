"""`miyar audit`: records what the labels of new runs say of a trusted judge, and queues the next sample."""

from pathlib import Path
from typing import Literal

import pandas as pd

from calibration.agreement.study import JudgeVerdicts
from calibration.certification import current
from calibration.certification.assessment import Assessment
from calibration.certification.audits.results import AuditResult, AuditRow
from calibration.certification.audits.schedule import under_audit
from calibration.certification.biases import record_biases
from calibration.certification.decisions.deciding import languages_not_said_blind
from calibration.certification.decisions.history import about_decisions_from_elsewhere
from calibration.certification.decisions.recording import Signature, by_language, decision_on, in_force, record
from calibration.certification.decisions.records import Decision
from calibration.certification.decisions.states import GONE
from calibration.certification.status import Certification, StatusEvidence
from calibration.certification.untuned import fix_thresholds
from calibration.core.config import DECISIONS_FILE
from calibration.core.errors import MiyarError
from calibration.core.languages import language_name
from calibration.core.records import Scoring
from calibration.core.results import Reason, reason_fields, reasons_of
from calibration.core.wording import counted
from calibration.labelling.sampling.storing import QueueDraw, put_first
from calibration.store.workspace import Workspace

_LARGEST_AUDIT = 100_000
_NOTHING_NEW = Reason(
    "nothing_to_draw",
    "There is nothing new to draw. Import a recent run, with its text. If the answers do not change, the gate needs no "
    "trust: give it a bound, and `miyar sample --for-gate` queues any labels that it lacks.",
)


def audit(
    workspace: Workspace, folder: Path, judge: str | None, criterion: str | None, size: int, author: str
) -> AuditResult:
    if not 1 <= size <= _LARGEST_AUDIT:
        raise MiyarError(f"--size is {size}. Give the items to queue in each language, from 1 to {_LARGEST_AUDIT:,}.")
    path = folder / DECISIONS_FILE
    result = AuditResult(path=str(path), audits=[], decisions=[], warnings=workspace.notices())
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
    if not result.audits:
        elsewhere = about_decisions_from_elsewhere(workspace, judge)
        why = elsewhere or "An audit follows a decision to trust: see `miyar decide`."
        result.warnings.append(f"There is nothing to audit{' here' if elsewhere else ''}. {why}")
    result.warnings[:] = dict.fromkeys(result.warnings)
    return result


def _audit_judge(
    workspace: Workspace,
    scoring: Scoring,
    audited: list[Decision],
    size: int,
    signature: Signature,
    result: AuditResult,
) -> None:
    # Loaded anew for each judge, so that it finds the items that were just queued for another.
    certification = current.certify(workspace, workspace.criterion(scoring.criterion), to_draw=True)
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
                Reason("decision_void", f"The decision is void. {closing.reason if closing else GONE.text}"),
                Reason("decide_first", "Run `miyar decide` first."),
            ]
            result.audits.append(_row(earlier, "open", reasons, 0))
        elif _is_settled(grounds, earlier):
            decision = decision_on(certification, judged, figures[language], signature)
            made.append(decision.model_copy(update={"made_by": "audit"}) if decision.outcome == "trusted" else decision)
            rows[language], sizes[language] = _settled_row(decision), size * (decision.outcome == "trusted")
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
    result.audits.extend(_with_queue(workspace, certification, judged, rows, sizes))


def _is_settled(grounds: StatusEvidence, earlier: Decision) -> bool:
    """Whether there is more to record than the last decision says."""
    if grounds.outcome == "trusted":
        return grounds.granted is None or (grounds.audit is not None and grounds.audit.finding == "renews")
    return grounds.outcome == "not_trusted" or (earlier.outcome == "trusted" and grounds.granted is not None)


def _settled_row(made: Decision) -> AuditRow:
    if made.outcome == "trusted":
        return _row(
            made, "renewed", [Reason("renewed", f"Renewed until {made.expires_at[:10]}."), *reasons_of(made)], made.n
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


def _with_queue(
    workspace: Workspace,
    certification: Certification,
    judged: JudgeVerdicts,
    rows: dict[str, AuditRow],
    sizes: dict[str, int],
) -> list[AuditRow]:
    people = certification.study.people
    items = {tag: _fresh_items(certification, judged, tag) for tag, row in rows.items() if row.outcome != "ended"}
    unlabelled = {tag: own[~own["content_key"].isin(list(people.counted))] for tag, own in items.items()}
    waiting = {
        tag: own["content_key"][own["position"].notna() & ~own["content_key"].isin(people.skipped)].tolist()
        for tag, own in unlabelled.items()
    }
    new, spare = {}, {}
    for tag in (each for each in items if sizes[each] and not waiting[each]):
        # Items that were labelled elsewhere and imported have had their audit.
        is_labelled = items[tag]["content_key"].isin(list(people.counted))
        has_labels = items[tag]["arrival"].isin(items[tag]["arrival"][is_labelled].unique())
        unpooled = items[tag][items[tag]["pool"].isna() & ~(has_labels & (rows[tag].outcome == "renewed"))]
        if len(unpooled):
            new[tag] = unpooled
        elif rows[tag].outcome != "renewed" and unlabelled[tag]["position"].isna().any():
            spare[tag] = items[tag]
    added = _draw(workspace, judged, certification.study.criterion.name, new, spare, sizes)
    with workspace.store.writing() as db:
        content_keys = [content_key for own in (*added.values(), *waiting.values()) for content_key in own]
        put_first(db, certification.study.criterion.name, content_keys)
    found = []
    for tag, row in rows.items():
        drawn = added.get(tag, [])
        to_label = len(waiting.get(tag, [])) + sum(content_key not in people.counted for content_key in drawn)
        said = (
            [Reason("items_to_label", f"{'Queued' if drawn else 'Still to label'}: {counted(to_label, 'item')}.")]
            if to_label
            else []
        )
        if not to_label and sizes[tag] and row.outcome != "renewed":
            said = [_NOTHING_NEW]
        found.append(
            row.model_copy(
                update={"added": len(drawn), "to_label": to_label, **reason_fields([*reasons_of(row), *said])}
            )
        )
    return found


def _fresh_items(certification: Certification, judged: JudgeVerdicts, language: str) -> pd.DataFrame:
    """Those whose labels could renew trust, or earn it again."""
    rounds = certification.rounds
    running = rounds.running.get((judged, language))
    if running is None:
        return certification.study.items(judged)[:0]
    items = running.items[running.items["has_text"]]
    decision = rounds.history.latest[judged.judge.name, running.criterion.name, judged.judge.fingerprint, language]
    fresh = rounds.fresh_among(judged, None, decision.last_grant) if decision.last_grant else set()
    return items[items["content_key"].isin(fresh)]


def _draw(
    workspace: Workspace,
    judged: JudgeVerdicts,
    criterion: str,
    new: dict[str, pd.DataFrame],
    spare: dict[str, pd.DataFrame],
    sizes: dict[str, int],
) -> dict[str, list[int]]:
    """Draw from the `new` items, which are in no pool yet. A language with none goes on in the pools of `spare`."""
    if not new and not spare:
        return {}
    candidates = pd.concat(new.values()) if new else judged.verdicts[:0]
    draw = QueueDraw(workspace, workspace.criterion(criterion), judged.judge, candidates)
    draw.top_up_only(pd.concat([own["content_key"] for own in (new | spare).values()]))
    for language in new | spare:
        draw.add(sizes[language], language)
    fix_thresholds(workspace)
    changed = draw.store()
    queued = changed[changed["position"].notna()]
    return {language: queued["content_key"][queued["language"] == language].tolist() for language in new | spare}
