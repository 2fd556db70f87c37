"""Words a judge's status as a decision, and records it in the database and in the file for git."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple

from calibration.agreement.figures import main_figures
from calibration.agreement.results import AgreementRow
from calibration.agreement.study import JudgeVerdicts
from calibration.certification import biases, current
from calibration.certification.audits.schedule import AFTER_AN_END
from calibration.certification.decisions import known_labels, labelled_sets
from calibration.certification.decisions.file import read_decisions, read_file, write_decisions
from calibration.certification.decisions.history import add_decisions, decision_history
from calibration.certification.decisions.records import (
    DecidedRound,
    Decision,
    DecisionKey,
    Grant,
    label_hash,
    latest_of,
)
from calibration.certification.decisions.splits import FiledPanel, latest_splits, stored_splits
from calibration.certification.rounds.candidates import key_of, terms_of
from calibration.certification.status import Certification, StatusEvidence
from calibration.core.clock import shifted
from calibration.core.judges import Judge
from calibration.core.results import reason_fields
from calibration.store.workspace import Workspace

_FIGURES = ("n", "table", "agreement", "kappa", "missed_failures", "false_alarms", "errors", "unscored_refusals")


class Signature(NamedTuple):
    """Who made a decision, and their note."""

    author: str
    note: str = ""


def in_force(workspace: Workspace, path: Path) -> dict[DecisionKey, Decision]:
    """The file may hold decisions that were made in another clone, or have lost some to a checkout."""
    return latest_of([*decision_history(workspace), *read_decisions(path)])


def by_language(latest: Mapping[DecisionKey, Decision], judge: Judge, criterion: str) -> dict[str, Decision]:
    """The decisions on exactly this judge, by language. Another fingerprint under its name shares no trust."""
    own = (judge.name, criterion, judge.fingerprint)
    return {each.language: each for each in latest.values() if (each.judge, each.criterion, each.fingerprint) == own}


def record(
    workspace: Workspace, path: Path, made: Sequence[Decision], rounds: Sequence[Certification], *, retire: bool = False
) -> list[str]:
    """Store decisions with their rounds, and write the file with its labels: all or nothing. Returns warnings."""
    latest, file = in_force(workspace, path) | {each.key: each for each in made}, read_file(path)
    filed, panels = file.labels, _panels(workspace, file.panels)
    names = {each.criterion for each in made} | {each.study.criterion.name for each in rounds}
    rated = [each for name, each in workspace.criteria().items() if name in names and each.kind != "preference"]
    labels = [each for criterion in rated for each in known_labels.to_file(workspace, criterion, filed, retire=retire)]
    with workspace.store.writing() as db:
        for certification in rounds:
            current.save_rounds(db, certification)
        add_decisions(db, made)
        labels += (each for each in filed if each.criterion not in names)
        write_decisions(
            path, latest.values(), labels, latest_splits([*file.splits, *stored_splits(db)]).values(), panels
        )
    return list(labelled_sets.about_retired(filed, labels))


def _panels(workspace: Workspace, filed: Sequence[FiledPanel]) -> list[FiledPanel]:
    """The newest panel of each name that has verdicts here, and the file's others."""
    own: dict[tuple[str, str], FiledPanel] = {}
    for each in sorted(workspace.scorings(), key=lambda each: each.fit or (), reverse=True):
        if (judge := each.judge).is_panel and each.fit:
            about = {"judge": judge.name, "criterion": each.criterion, "model": judge.model, "fit": each.fit}
            own.setdefault((judge.name, each.criterion), FiledPanel.model_validate(about | {"formula": judge.settings}))
    return list(({(each.judge, each.criterion): each for each in filed} | own).values())


def decision_on(
    certification: Certification, judged: JudgeVerdicts, row: AgreementRow, signature: Signature
) -> Decision:
    """The status in that row, with what an audit's labels add to it."""
    rounds, study, language = certification.rounds, certification.study, row.language
    grounds, now = certification.grounds(judged, language), rounds.clock.now
    earlier = rounds.history.latest.get(key_of(study, judged, language))
    expiry = shifted(now, timedelta(days=study.config.policy.days))
    rounds.tested_in.add(language)
    fields: dict[str, Any] = {
        **{name: getattr(row, name) for name in ("judge", "criterion", "language", "fingerprint", "model")},
        **{name: getattr(row, name) for name in ("outcome", "reasons", "reason_codes", "advice", "checkpoint")},
        **dict(terms_of(study, judged, language)),
        **_figures(grounds, study.criterion.classes),
        **signature._asdict(),
        "checks": row.checks | {each.check: "bias" for each in biases.binding_biases(rounds, judged, language)},
        "made_by": "policy",
        "decided_at": now,
        "expires_at": expiry,
        "last_grant": earlier and earlier.last_grant,
        "ended_at": earlier and earlier.audit_ended_at,
        "round": _round_of(grounds),
    }
    audit, grant = grounds.audit, grounds.grant
    if row.outcome == "trusted":
        fields |= _of_trust(grounds, fields["last_grant"], now, expiry, study.criterion.classes)
    elif audit and audit.finding == "ends" and grant:
        fields |= {"made_by": "audit", "ended_at": now, "checkpoint": None, "errors": audit.errors}
        fields |= {"advice": [AFTER_AN_END], "last_grant": grant.model_copy(update={"until": now})}
    elif earlier and fields["ended_at"] and not grounds.cell.compared:
        fields |= {name: getattr(earlier, name) for name in _FIGURES}
    return Decision(**fields)


def _figures(grounds: StatusEvidence, classes: tuple[str, ...]) -> dict[str, Any]:
    cell = grounds.cell
    unscored = cell.evidence.unscored / max(cell.evidence.verdicts, 1)
    refusals = round(max(unscored - (cell.unscored.estimate or 0), 0), 4)
    return main_figures(cell, classes) | {"errors": [cell.estimator.error_counts], "unscored_refusals": refusals}


def _of_trust(
    grounds: StatusEvidence, last: Grant | None, now: str, expiry: str, classes: tuple[str, ...]
) -> dict[str, Any]:
    """New trust lasts the policy's days. Only fresh labels extend trust that old ones have already earned."""
    audit, grant, running = grounds.audit, grounds.grant, grounds.running
    fields: dict[str, Any] = {"ended_at": None}
    spent = list(running.entries if running else ())
    if grant and audit and running:
        look = running.log.trusting_look
        spent = [*list(running.log.entries)[: look.entries if look else 0], *audit.passed]
        fields |= {name: getattr(grounds.granted, name) for name in _FIGURES} if grounds.granted else {}
        fields["errors"] = audit.errors
        if audit.finding == "renews" and audit.cell:
            fields |= main_figures(audit.cell, classes) | {
                "made_by": "audit",
                "checkpoint": None,
                **reason_fields(audit.reasons),
            }
        else:
            expiry = grant.until
    if grounds.relabelled:
        fields["errors"] = [grounds.relabelled.estimator.error_counts]
    marks = " ".join(sorted({*(last.labels.split() if last else ()), *map(label_hash, spent)}))
    granted = Grant(since=grant.since if grant else now, until=expiry, labels=marks)
    return fields | {"expires_at": expiry, "last_grant": granted}


def _round_of(grounds: StatusEvidence) -> DecidedRound | None:
    if grounds.running is None:
        return None
    trial, judged = grounds.running.log.trial, grounds.running.judged
    is_claimed = judged.untuned_at is not None and not judged.fixed_since
    return DecidedRound(id=trial.id, number=trial.round, attempt=trial.attempt, since=trial.since, untuned=is_claimed)
