"""`miyar decide`: records each language's status, and assumes nothing that a file left unsaid."""

from pathlib import Path

from calibration.agreement.results import AgreementRow
from calibration.agreement.study import JudgeVerdicts
from calibration.agreement.warnings import about_coverage, about_judges, about_unblinded_labels
from calibration.bias.checks import trust_checks
from calibration.bias.phrases import about_shared_family
from calibration.certification import current
from calibration.certification.assessment import Assessment
from calibration.certification.biases import record_biases
from calibration.certification.decisions.history import stored_decisions
from calibration.certification.decisions.recording import Signature, decision_on, in_force, record
from calibration.certification.decisions.records import DecideResult, Decision
from calibration.certification.decisions.states import GONE
from calibration.certification.results import IMPORT_A_RUN
from calibration.certification.status import Certification
from calibration.core.clock import timestamp
from calibration.core.config import DECISIONS_FILE
from calibration.core.errors import MiyarError
from calibration.core.judges import Judge, is_selected
from calibration.core.languages import ALL, language_name
from calibration.core.names import toml_key
from calibration.core.results import Estimate, reason_fields
from calibration.core.wording import counted, listed
from calibration.store.workspace import Workspace

_SAY_BLIND = "If they were made on random items with no verdict in sight, import them again with --blind."


def decide(
    workspace: Workspace,
    folder: Path,
    judge: str,
    criterion: str | None,
    author: str,
    note: str,
    *,
    retire: bool = False,
) -> DecideResult:
    path, signature = folder / DECISIONS_FILE, Signature(author, note)
    result = DecideResult(path=str(path), decisions=[], commands=[], warnings=workspace.notes())
    with workspace.store.job_lock():
        name = workspace.criterion(criterion).name if criterion else None
        trusted = _trusted_here(workspace, path, judge, name)
        is_gone = trusted and not any(each.judge.is_selected_by(judge) for each in workspace.scorings(name))
        chosen = [] if is_gone else workspace.scorings(name, judge)
        declared = {(each.judge, each.criterion) for each in chosen if each.judge.model}
        if not declared and not trusted:
            raise unknown_model(chosen[0].judge)
        if len(declared) < len(chosen):
            result.warnings.append("Verdicts of an unknown model are left out. Name it with --model at import.")
        criteria = sorted({name for _, name in declared})
        certified = [current.certify(workspace, workspace.criterion(name)) for name in criteria]
        rated = {each.key for certification in certified for each in certification.statuses() if each.basis != "void"}
        for certification in certified:
            undeclared = languages_not_said_blind(certification, result.warnings)
            record_biases(certification.rounds)
            assessment = Assessment(certification, name_criterion=len(workspace.criteria()) > 1)
            for judged in certification.study.judges:
                if (judged.judge, certification.study.criterion.name) in declared:
                    _decide_on(assessment, judged, undeclared, signature, result)
        rated |= {each.key for each in result.decisions}
        result.decisions.extend(_without_evidence(each, signature) for each in trusted if each.key not in rated)
        result.warnings.extend(record(workspace, path, result.decisions, certified, retire=retire))
        current.store_rounds(workspace)
    result.warnings[:] = dict.fromkeys(result.warnings)
    result.commands[:] = dict.fromkeys(result.commands)
    return result


def unknown_model(judge: Judge) -> MiyarError:
    name, why = judge.name, "is unknown, so nobody could tell if it changed."
    if judge.is_panel:
        return MiyarError(
            f"The model of a member of {name} {why} Import that member's verdicts again with --model NAME, and then "
            "make the panel again."
        )
    return MiyarError(
        f"The model of {name} {why} Import its verdicts again with --model NAME, or put "
        f'model = "NAME" under [judges.{toml_key(name)}] in miyar.toml.'
    )


def languages_not_said_blind(certification: Certification, warnings: list[str]) -> set[str]:
    """A report takes such labels as blind where there are no others. Nothing is recorded on them."""
    study, first = certification.study, certification.rounds.first
    unsaid = [label for label in first.by_content.values() if label.blind is None]
    if unsaid and len(unsaid) == len(first.by_content):
        raise MiyarError(
            f"The labels on {study.criterion.name} do not say whether they were blind, that is, made without "
            f"seeing the judge's verdict. {_SAY_BLIND}"
        )
    if languages := {label.language for label in unsaid}:
        where = listed(sorted(map(language_name, languages)))
        warnings.append(
            f"Nothing is recorded in {where}: the labels there do not say that they were blind. {_SAY_BLIND}"
        )
    if first.undeclared:
        warnings.append(
            f"Left out, since they were not imported with --blind: {counted(len(first.undeclared), 'label')}."
        )
    warnings += [*about_unblinded_labels(study), *about_judges(study)]
    return languages


def _trusted_here(workspace: Workspace, path: Path, judge: str, criterion: str | None) -> list[Decision]:
    """The trust that this project's own labels gave. That of another clone is not its to take back."""
    with workspace.store.reading() as db:
        own = {(each.key, each.decided_at) for each in stored_decisions(db)}
    return [
        each
        for key, each in in_force(workspace, path).items()
        if (key, each.decided_at) in own
        and each.outcome == "trusted"
        and criterion in (None, each.criterion)
        and is_selected(each.judge, each.fingerprint, judge)
    ]


def _without_evidence(decision: Decision, signature: Signature) -> Decision:
    """The decision that follows this one when its verdicts are gone. Its labels stay spent."""
    figures = dict.fromkeys(("agreement", "kappa", "missed_failures", "false_alarms"), Estimate())
    said = {"outcome": "insufficient_evidence", "made_by": "policy", **reason_fields([GONE]), "advice": []}
    emptied: dict[str, object] = {"n": 0, "table": {}, "checks": {}, "checkpoint": None, **figures}
    return decision.model_copy(update={**said, **emptied, "decided_at": timestamp(), **signature._asdict()})


def _decide_on(
    assessment: Assessment, judged: JudgeVerdicts, undeclared: set[str], signature: Signature, result: DecideResult
) -> None:
    study, found = assessment.study, assessment.of(judged)
    result.warnings.extend(about_coverage(judged, found.cells, found.rows))
    result.warnings.extend(about_shared_family(trust_checks(study, judged).family))
    if missing := [language_name(tag) for tag in study.config.policy.languages if tag not in found.cells]:
        result.warnings.append(f"The policy requires {listed(missing)}, where {judged.judge.name} has no verdicts.")
    for row in (each for each in found.rows if each.language not in (ALL, *undeclared)):
        made = decision_on(assessment.certification, judged, row, signature)
        result.decisions.append(made)
        if made.outcome == "trusted" and made.last_grant and made.last_grant.since < made.decided_at:
            about = f"Trust in {made.judge} in {language_name(row.language)} ends on {made.expires_at[:10]}."
            result.warnings.extend([f"{about} `miyar audit` can extend it."] if made.made_by == "policy" else [])
        elif command := _command_for(row, made):
            result.commands.append(command)


def _command_for(row: AgreementRow, made: Decision) -> str | None:
    """After trust has ended, more labels on the runs from before would be wasted."""
    if made.outcome == "trusted":
        return None
    needs_a_run = made.made_by == "audit" or (row.basis in ("audit", "expired") and row.new_questions_needed)
    return row.command or (IMPORT_A_RUN if needs_a_run else None)
