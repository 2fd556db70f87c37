"""The labels after a trusting look are an audit. It asks only whether the judge has changed."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from calibration.agreement.cells import Cell
from calibration.certification import rule
from calibration.certification.audits import drift
from calibration.certification.audits.drift import DriftSignal
from calibration.certification.audits.schedule import LEAST_LABELS
from calibration.certification.rounds.trials import RunningTrial
from calibration.certification.rule import Objection
from calibration.core.config import Config
from calibration.core.criteria import Criterion
from calibration.core.results import ErrorCounts, Reason
from calibration.core.wording import apart_from, counted, percent_apart_from
from calibration.stats import measures

_ERROR_RATES = {"missed_failures": measures.missed_failures, "false_alarms": measures.false_alarms}
_OF_PAIRS: dict[str, drift.Measure] = {"disagreement": lambda tables: 1 - measures.agreement(tables)}
_SAID = {
    "missed_failures": "the judge passes {} of what people fail",
    "false_alarms": "the judge fails {} of what people pass",
    "disagreement": "the judge differs from people on {} of pairs",
    "kappa": "kappa is {}",
}
_GAPS = {
    "one_value": "People gave the same label to all {} new items",
    "one_verdict": "The {} fresh labels leave out nearly all items of one verdict",
}


class AuditFinding(NamedTuple):
    """What the labels since a judge was trusted come to. `short` wants more labels, and `held` something else.

    `errors` are the judge's, with each part of the audit that passed, and `passed` has the content keys of those parts.
    `cell` is on the labels that the finding rests on.
    """

    finding: Literal["renews", "ends", "doubt", "short", "held"]
    reasons: list[Reason]
    errors: list[ErrorCounts]
    cell: Cell | None = None
    passed: Sequence[int] = ()


def audit_of(
    running: RunningTrial,
    errors: Sequence[ErrorCounts],
    content_keys: Sequence[int],
    fresh: Collection[int],
    unrated: int,
    config: Config,
) -> AuditFinding:
    """Weighs the entries of `content_keys`, draw by draw, so that many good labels cannot outvote a bad night.

    Any of them can end trust. Only `fresh` ones can renew it: their verdicts are recent, and came after it was earned.
    """
    audit, passed, waiting = AuditFinding("short", [], list(errors)), list[int](), list[int]()
    for is_fresh in (False, True):
        if is_fresh and audit.finding != "doubt":
            audit, waiting = AuditFinding("short", [], audit.errors), []
        for draw in _by_draw(
            running, [content_key for content_key in content_keys if (content_key in fresh) == is_fresh]
        ):
            waiting += draw
            cell = running.cell(waiting, in_own_draws=True)
            cell.unrated = unrated if is_fresh else 0
            skips = running.lanes.passed_share({running.draw_of(content_key) for content_key in waiting})
            objections = [*rule.to_unscored(cell, config.policy), *rule.to_skips(skips, config.policy)]
            audit = weigh(audit.errors, cell, objections if is_fresh else [], config, running.criterion)
            if audit.finding == "ends":
                return audit
            if audit.finding == "renews":
                passed, waiting = passed + waiting, []
    renewing = [content_key for content_key in passed if content_key in fresh]
    if audit.finding in ("doubt", "held") or len(running.questions_of(renewing)) < LEAST_LABELS:
        return audit._replace(finding="short" if audit.finding == "renews" else audit.finding, passed=passed)
    cell = running.cell(renewing, in_own_draws=True)
    agreed = f"The judge agreed with {int(cell.raw.trace())} of {counted(cell.compared, 'fresh label')}"
    return AuditFinding(
        "renews", [Reason("audit_passed", f"{agreed}, and no rise in its errors shows.")], audit.errors, cell, passed
    )


def _by_draw(running: RunningTrial, content_keys: Sequence[int]) -> list[list[int]]:
    draws = defaultdict(list)
    for content_key in content_keys:
        draws[running.draw_of(content_key)].append(content_key)
    return list(draws.values())


def weigh(
    earlier: list[ErrorCounts], cell: Cell, objections: Sequence[Objection], config: Config, criterion: Criterion
) -> AuditFinding:
    """One part of an audit, against all that came before it."""
    if (count := cell.evidence.questions) < LEAST_LABELS:
        return AuditFinding(
            "short",
            [
                Reason(
                    "audit_too_few_labels",
                    f"The audit needs more labels: it takes {LEAST_LABELS} or more new ones, and has {count}.",
                )
            ],
            earlier,
            cell,
        )
    errors = drift.with_audit(earlier, cell.estimator.error_counts)
    sign = _strongest_signal(errors, config, criterion)
    if sign and sign.ends_trust:
        return AuditFinding(
            "ends", [Reason("judge_got_worse", f"The judge has got worse: {_said(sign, count)}.")], errors, cell
        )
    if refusals := [each.reason for each in objections if each.effect == "refuses"]:
        return AuditFinding("ends", refusals, errors, cell)
    if sign:
        doubt = Reason(
            "audit_in_doubt",
            f"The judge may have got worse: {_said(sign, count)}. That may be chance; more labels will tell.",
        )
        return AuditFinding("doubt", [doubt], earlier, cell)
    if objections:
        return AuditFinding("held", [each.reason for each in objections], earlier, cell)
    if gap := drift.gap_in(errors[-1]):
        return AuditFinding(
            "short",
            [Reason("audit_one_sided", f"{_GAPS[gap].format(count)}, so they cannot show how the judge errs.")],
            earlier,
            cell,
        )
    return AuditFinding("renews", [], errors, cell)


def _strongest_signal(parts: Sequence[ErrorCounts], config: Config, criterion: Criterion) -> DriftSignal | None:
    errors = _OF_PAIRS if criterion.kind == "preference" else _ERROR_RATES
    return drift.strongest_signal(parts, errors, rule.bars_to_keep(config.policy, criterion), seed=config.seed)


def _said(sign: DriftSignal, labels: int) -> str:
    spelled = apart_from if sign.measure == "kappa" else percent_apart_from
    against = f"{sign.against:g}" if sign.measure == "kappa" else f"{sign.against:.0%}"
    where = f"on {labels} newer labels" if sign.audits == 1 else f"over the last {sign.audits} audits"
    demand = "the policy asks for" if sign.measure == "kappa" else "the policy allows"
    now = _SAID[sign.measure].format(spelled(sign.now, sign.against))
    return f"{where}, {now}, where {demand if sign.is_of_bar else 'it used to be'} {against}"
