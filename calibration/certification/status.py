"""A judge's status in one language. `Certification.status_of` is the only place that sets it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from calibration.agreement.cells import Cell, cells_by_language
from calibration.agreement.results import Basis, Checkpoint
from calibration.agreement.study import JudgeVerdicts, in_language
from calibration.certification import biases, development_labels, rule, signs
from calibration.certification.audits.schedule import last_renewed
from calibration.certification.audits.weighing import AuditFinding, audit_of
from calibration.certification.decisions.records import Decision, Grant, label_hash
from calibration.certification.decisions.states import GONE, decision_state
from calibration.certification.results import JudgeStatus
from calibration.certification.rounds.candidates import is_control, key_of
from calibration.certification.rounds.keeper import RoundKeeper
from calibration.certification.rounds.trials import RunningTrial
from calibration.certification.rule import Objection
from calibration.core.languages import UNKNOWN
from calibration.core.results import Outcome, Reason, reason_fields, reasons_of
from calibration.core.wording import counted
from calibration.ratings.keys import as_keys

# An audit's figures are shown with the usual interval. Its own test is of the change in them.
_USUAL_TAIL = 0.025
_UNKNOWN_LANGUAGE = Objection(
    "withholds",
    "unknown_language",
    "No judge is trusted in an unknown language. Import again with a language column or --language, or set the "
    "language on the Review page.",
    obstacle="faulty_verdicts",
)
_BEFORE_IT_IS_RECORDED = (
    "If a wrong file or a reviewer's mistake caused that, take it back with `miyar withdraw` now: "
    "once `decide` or `audit` has recorded it, only a new run can earn trust again."
)
_RELABELLED = Objection(
    "withholds",
    "relabelled",
    "Labels were changed after the judge passed its test, and it now falls short on them.",
    "If the changes are a mistake, take them back with `miyar withdraw`. If they are right, it takes another judge.",
)
_CONTROL = Objection(
    "withholds",
    "control",
    "This judge is not tested for trust: miyar.toml names it as a control, which only serves to check another "
    "judge for bias.",
    "To test it, take it out of that `control` line.",
)

_MEMBER = Objection(
    "withholds",
    "panel_member",
    "This judge is not tested for trust by itself: it is a member of a panel, which combines several judges.",
    "To test it, draw a sample for it with `miyar sample --judge NAME`.",
)


@dataclass
class StatusEvidence:
    """An outcome, and all that it rests on. `cell` has the figures that a decision would record.

    `granted` is the recorded decision whose trust this is, and `grant` the trust that has not yet run out.
    """

    outcome: Outcome
    basis: Basis
    reasons: list[Reason]
    cell: Cell
    checkpoint: Checkpoint | None = None
    objections: Sequence[Objection] = ()
    running: RunningTrial | None = None
    audit: AuditFinding | None = None
    granted: Decision | None = None
    grant: Grant | None = None
    # Why an audit is due before its time.
    doubts: list[Reason] = field(default_factory=list)
    # The labels as they stand, where changes to them have shown the judge to be worse than its round did.
    relabelled: Cell | None = None

    @property
    def waits_for_labels(self) -> bool:
        effects = {each.effect for each in self.objections}
        return self.running is not None and "waits" in effects and "refuses" not in effects


class Certification:
    """The statuses of a criterion's judges."""

    def __init__(self, rounds: RoundKeeper) -> None:
        self.rounds, self.study = rounds, rounds.study
        self.cells = cache(lambda judged: cells_by_language(self.study, judged))
        self.grounds, self.status_of = cache(self._grounds), cache(self._status_of)

    def statuses(self) -> list[JudgeStatus]:
        """Also of the judges that were decided on here, and whose verdicts are gone."""
        rounds = self.rounds
        found = [self.status_of(judged, tag) for judged in self.study.judges for tag in judged.languages]
        keys = {each.key for each in found}
        gone = [each for key, each in rounds.history.latest.items() if key not in keys and rounds.history.is_own(each)]
        return sorted([*found, *map(self._without_verdicts, gone)], key=lambda each: each.key)

    def _status_of(self, judged: JudgeVerdicts, language: str) -> JudgeStatus:
        grounds, key = self.grounds(judged, language), key_of(self.study, judged, language)
        decision, running = self.rounds.history.latest.get(key), grounds.running
        is_recorded = decision is not None and decision.outcome == grounds.outcome
        is_recorded &= grounds.outcome != "trusted" or grounds.granted is not None
        return JudgeStatus(
            **dict(zip(("judge", "criterion", "fingerprint", "language"), key, strict=True)),
            outcome=grounds.outcome,
            basis=grounds.basis,
            recorded=is_recorded,
            **reason_fields([*grounds.reasons, *grounds.doubts]),
            round=running.log.trial.round if running and language in self.rounds.tested_in else None,
            checkpoint=grounds.checkpoint,
            decision=decision and decision_state(self.rounds, decision, grounds, is_recorded),
        )

    def _without_verdicts(self, decision: Decision) -> JudgeStatus:
        was_trusted = decision.outcome == "trusted"
        return JudgeStatus(
            **decision.model_dump(include={"criterion", "judge", "language", "fingerprint"}),
            outcome="insufficient_evidence" if was_trusted else decision.outcome,
            basis="void",
            recorded=not was_trusted,
            **reason_fields([GONE] if was_trusted else reasons_of(decision)),
            round=decision.round.number if decision.round else 1,
            checkpoint=None,
            decision=decision_state(self.rounds, decision, None, not was_trusted),
        )

    def _grounds(self, judged: JudgeVerdicts, language: str) -> StatusEvidence:
        study, rounds, policy = self.study, self.rounds, self.study.config.policy
        held = list(biases.objections_to_bias(rounds, judged, language))
        if policy.other_family:
            held += rule.to_family(judged.family, in_language(judged.verdicts, language), policy, study.criterion)
        if (running := rounds.running.get((judged, language))) is None:
            return self._untested(judged, language, held)
        key = key_of(study, judged, language)
        granted = rounds.history.granted_on(key, running.log.trial.id)
        if not granted:
            running.whole.unrated = self._unrated(running, running.log.trial.since)
            held += rule.to_unscored(running.whole, policy, self._absent_members(judged, language))
        if granted or running.log.trusting_look:
            return self._with_other_labels(self._since_trusted(running, granted, held), running)
        return self._after_lost_trust(self._still_tested(running, held), rounds.history.latest.get(key))

    def _untested(self, judged: JudgeVerdicts, language: str, held: list[Objection]) -> StatusEvidence:
        cell = self.cells(judged)[language]
        no_candidate = _CONTROL if is_control(self.study, judged) else _MEMBER
        objections = [_UNKNOWN_LANGUAGE if language == UNKNOWN else no_candidate, *held]
        objections += rule.to_unscored(cell, self.study.config.policy, self._absent_members(judged, language))
        basis: Basis = "withheld" if language == UNKNOWN else "control"
        ruling = rule.ruling_of(objections)
        return self._refused_by(cell, held) or StatusEvidence(
            ruling.outcome, basis, ruling.reasons, cell, None, objections
        )

    def _absent_members(self, judged: JudgeVerdicts, language: str) -> list[str]:
        """The members of a panel that have no verdict on some labelled item which it has none on."""
        unrated = as_keys(each.content_key for each in judged.unrated if each.language == language)
        return [each.judge.name for each in self.study.members_of(judged) if (each.keys.rows_of(unrated) < 0).any()]

    def _refused_by(self, cell: Cell, held: Sequence[Objection]) -> StatusEvidence | None:
        objections, checkpoint = development_labels.refusal(cell, self.study, "all")
        if not objections:
            return None
        objections += held
        return StatusEvidence(
            "not_trusted", "development_labels", rule.ruling_of(objections).reasons, cell, checkpoint, objections
        )

    def _everything(self, running: RunningTrial) -> Cell:
        return self.cells(running.judged)[running.log.language]

    def _with_other_labels(self, grounds: StatusEvidence, running: RunningTrial) -> StatusEvidence:
        """Whatever keeps labels out of a round, trust does not stand against them."""
        found = development_labels.against(running, self._everything(running), self.study)
        if grounds.outcome == "not_trusted" or not found:
            return grounds
        cell, objections, checkpoint = found
        objections += grounds.objections
        outcome, reasons = rule.ruling_of(objections)
        kept = replace(grounds, outcome=outcome, reasons=reasons, objections=objections, doubts=[], audit=None)
        if outcome == "not_trusted":
            return replace(kept, basis="development_labels", cell=cell, checkpoint=checkpoint)
        return replace(kept, basis="withheld")

    def _still_tested(self, running: RunningTrial, held: list[Objection]) -> StatusEvidence:
        look, cell, policy = running.log.deciding_look, running.whole, self.study.config.policy
        everything = self._everything(running)
        is_refused = look is not None and look.outcome == "not_trusted"
        looked_at = look.checkpoint.labels if look else 0
        is_mostly_unseen = 2 * looked_at < everything.evidence.questions and not running.log.trial.since
        if not is_refused and is_mostly_unseen and (refusal := self._refused_by(everything, held)):
            return replace(refusal, running=running)
        too_few, skips = rule.too_few_labels(cell), list(rule.to_skips(running.lanes.passed_share(), policy))
        if everything.compared and not cell.compared:
            too_few = Reason("no_vouching_labels", "None of the labels so far can earn this judge trust.")
        if look and (is_refused or not too_few):
            objections = [Objection("refuses" if is_refused else "waits", *reason) for reason in reasons_of(look)]
        else:
            objections = [Objection("waits", *too_few)] if too_few else []
        # The look that they hold up may settle it, so those items come before any others.
        objections = [*(objections if is_refused or too_few or not skips else []), *skips, *held]
        outcome, reasons = rule.ruling_of(objections)
        if outcome != "not_trusted":
            if (questions := cell.evidence.questions) < cell.compared:
                reasons.append(
                    Reason(
                        "repeated_questions",
                        f"Labels on the same question count once: these {cell.compared} labels are on "
                        f"{counted(questions, 'question')}.",
                    )
                )
            reasons += development_labels.why_left_out(running, everything, self.rounds)
        basis: Basis = (
            "round" if is_refused else "withheld" if held or skips else "too_few_labels" if too_few else "round"
        )
        return StatusEvidence(outcome, basis, reasons, cell, look.checkpoint if look else None, objections, running)

    def _after_lost_trust(self, grounds: StatusEvidence, decision: Decision | None) -> StatusEvidence:
        """Says what became of the last trust, while the next round has not earned it again."""
        running = grounds.running
        if running and running.log.trial.twin_of:
            twin = running.log.trial.twin_of
            reason = Reason(
                "same_verdicts_as_ended",
                f"This judge gives nearly the same verdicts as {twin}, whose trust has ended. Only labels on "
                "newer verdicts can earn it trust.",
            )
            is_of_audit = self.rounds.candidates.floor(running.judged, running.log.language).is_of_audit
            grounds.basis, grounds.reasons = "audit" if is_of_audit else "expired", [reason, *grounds.reasons]
        elif decision and (ended := decision.audit_ended_at):
            reason = Reason(
                "audit_ended", f"An audit ended trust on {ended[:10]}, so only newer verdicts can earn it again."
            )
            found = reasons_of(decision) if decision.made_by == "audit" and not grounds.cell.compared else []
            grounds.outcome, grounds.basis = "not_trusted", "audit"
            grounds.reasons = [reason, *found, *(grounds.reasons if grounds.cell.compared else [])]
        elif decision and decision.last_grant and self.rounds.clock.has_passed(decision.last_grant.until):
            reason = Reason(
                "expired",
                f"Trust expired on {decision.last_grant.until[:10]}, so only newer verdicts can earn it again.",
            )
            grounds.basis, grounds.reasons = "expired", [reason, *grounds.reasons]
        elif decision and decision.outcome == "trusted" and (closing := self.rounds.closing_of(decision)):
            reason = Reason(
                "decision_void", f"The decision of {decision.decided_at[:10]} no longer holds. {closing.reason}"
            )
            grounds.basis, grounds.reasons = "void", [reason, *grounds.reasons]
        return grounds

    def _since_trusted(self, running: RunningTrial, granted: Decision | None, held: list[Objection]) -> StatusEvidence:
        look, grant = running.log.trusting_look, self._live_grant(running)
        audit = self._audit(running, granted, grant)
        known: dict[str, Any] = {"running": running, "audit": audit, "granted": granted, "grant": grant}
        if audit.finding == "ends" and audit.cell:
            objections = [Objection("refuses", *reason, _BEFORE_IT_IS_RECORDED) for reason in audit.reasons]
            figures = audit.cell.checkpoint(_USUAL_TAIL)
            return StatusEvidence("not_trusted", "audit", audit.reasons, audit.cell, figures, objections, **known)
        if not granted:
            held += [Objection("waits", *reason) for reason in audit.reasons if audit.finding == "doubt"]
            held += signs.to_refusing_runs(running, self.study)
        renewed_at = last_renewed(granted, grant) if granted and grant else ""
        if (relabelled := self._relabelled(running, renewed_at)) and self._refused_by(relabelled, []):
            held.append(_RELABELLED)
        checkpoint = look.checkpoint if look else _checkpoint_of(granted)
        if held:
            ruling = rule.ruling_of(held)
            return StatusEvidence(ruling.outcome, "withheld", ruling.reasons, running.whole, checkpoint, held, **known)
        reasons = reasons_of(look) if look else reasons_of(granted) if granted else []
        doubts = self._doubts(running, renewed_at, audit)
        doubts += (
            [
                Reason(
                    "audit_due_relabelled",
                    "An audit is due: labels were changed, and now show more errors by the judge.",
                )
            ]
            if relabelled
            else []
        )
        known |= {"doubts": doubts, "relabelled": relabelled}
        return StatusEvidence("trusted", "round", list(reasons), running.whole, checkpoint, **known)

    def _relabelled(self, running: RunningTrial, since: str) -> Cell | None:
        """A change cannot move a look, since it may be made to suit the judge. One against the judge still tells."""
        first = self.rounds.first
        if not first.before_revision:
            return None
        everything = self._everything(running)
        return everything if signs.is_worse_when_relabelled(running, everything, first, since) else None

    def _live_grant(self, running: RunningTrial) -> Grant | None:
        """Labels that have earned trust once earn it again only until it would have run out."""
        decision = self.rounds.history.latest.get(key_of(self.study, running.judged, running.log.language))
        grant = decision.last_grant if decision else None
        if grant is None or self.rounds.clock.has_passed(grant.until):
            return None
        spent = set(grant.labels.split())
        is_own = running.log.trial.stands_for_a_decision or any(label_hash(each) in spent for each in running.entries)
        return grant if is_own else None

    def _audit(self, running: RunningTrial, granted: Decision | None, grant: Grant | None) -> AuditFinding:
        look, spent = running.log.trusting_look, set(grant.labels.split() if grant else ())
        if granted:
            errors, later = (
                granted.errors,
                [content_key for content_key in running.entries if label_hash(content_key) not in spent],
            )
        else:
            looked_at = set(list(running.log.entries)[: look.entries if look else 0])
            errors = [running.cell(looked_at & running.entries.keys()).estimator.error_counts]
            later = [content_key for content_key in running.entries if content_key not in looked_at]
        fresh = self.rounds.fresh_among(running.judged, later, grant) if grant else set()
        unrated = self._unrated(running, last_renewed(granted, grant)) if granted and grant else 0
        asked = errors, later, fresh, unrated, self.study.config
        return running.kept("audit", lambda: audit_of(running, *asked), *asked, running.lanes.state)

    def _doubts(self, running: RunningTrial, renewed_at: str, audit: AuditFinding) -> list[Reason]:
        log, criterion = running.log, running.criterion
        lost = [each for each in log.entries.values() if each.content_key not in running.entries]
        lost = [each for each in lost if log.entered_at[each.content_key] > renewed_at]
        spoke_against = any(
            criterion.class_of(each.value) != each.verdict
            for each in lost
            if each.label not in self.rounds.first.undone
        )
        found = {
            Reason(
                "audit_due_withdrawn", "An audit is due: labels that disagreed with the judge have been withdrawn."
            ): spoke_against,
            Reason(
                "audit_due_rerun", "An audit is due: the judge did worse when it was run on the labelled items again."
            ): signs.is_worse_when_rerun(running, renewed_at),
        }
        return [*(audit.reasons if audit.finding == "doubt" else ()), *(said for said, holds in found.items() if holds)]

    def _unrated(self, running: RunningTrial, since: str) -> int:
        """The labels since then, in the judge's runs, that it could not have learnt from and has no verdict on."""
        judged = running.judged
        moment = max(since, judged.fixed_since)
        return sum(
            each.language == running.log.language and (each.stored_at or "") >= moment for each in judged.unrated
        )


def _checkpoint_of(decision: Decision | None) -> Checkpoint | None:
    """An audit's decision has no look, and its own figures are all that a clone knows."""
    if decision is None:
        return None
    figures = {name: getattr(decision, name) for name in ("kappa", "missed_failures", "false_alarms")}
    return decision.checkpoint or Checkpoint(labels=decision.n, tried=1, **figures)
