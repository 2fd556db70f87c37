"""Runs every check on a judge."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

from calibration.agreement.study import JudgeVerdicts, Study
from calibration.bias import answer_order, family, findings, passage_order
from calibration.bias.across_families import with_agreement
from calibration.bias.advisory import advisory_checks
from calibration.bias.repeats import scored_calls
from calibration.bias.results import CheckRow, Checks, FamilyRow, PositionRow
from calibration.core.results import Finding
from calibration.ratings.runs import questions
from calibration.ratings.verdicts import averaging_of
from calibration.store.workspace import Workspace


def position_rows(study: Study, judged: JudgeVerdicts) -> list[PositionRow]:
    check = answer_order if study.criterion.kind == "preference" else passage_order
    averaged = {"averaged": averaging_of(judged.judge).both_orders}
    found = check.rows(study, judged, scored_calls(study, judged))
    return findings.hiding_no_language([row.model_copy(update=averaged) for row in found])


class TrustChecks(NamedTuple):
    """The rows of the two checks that can withhold trust."""

    position: list[PositionRow]
    family: list[FamilyRow]


_known: WeakKeyDictionary[Study, dict[JudgeVerdicts, TrustChecks]] = WeakKeyDictionary()


def trust_checks(study: Study, judged: JudgeVerdicts) -> TrustChecks:
    """Run the position and family checks, on development labels too. The result is cached for the study."""
    known = _known.setdefault(study, {})
    if judged not in known:
        known[judged] = TrustChecks(position_rows(study, judged), family.rows(study, judged))
    return known[judged]


def findings_in(study: Study, judged: JudgeVerdicts, language: str) -> dict[str, Finding]:
    """The finding of each trust check that applies in this language."""
    rows = trust_checks(study, judged)._asdict().items()
    return {name: row.finding for name, own in rows for row in own if row.language == language and row.applies}


def all_checks(workspace: Workspace, study: Study, judged: JudgeVerdicts) -> dict[str, list[CheckRow]]:
    """The judge's rows of every check, with the question of each item that a row lists."""
    for_trust = trust_checks(study, judged)
    found: Checks = {
        "position": for_trust.position,
        "family": with_agreement(study, judged, for_trust.family),
        **{name: rows(study, judged) for name, rows in advisory_checks().items()},
    }
    asked = questions(workspace, {each.item for rows in found.values() for row in rows for each in row.items})

    def with_questions(row: CheckRow) -> CheckRow:
        items = [each.model_copy(update={"question": asked.get(each.item)}) for each in row.items]
        return row.model_copy(update={"items": items})

    return {name: list(map(with_questions, rows)) for name, rows in found.items()}
