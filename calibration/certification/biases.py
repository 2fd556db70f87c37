"""Bias findings. Once recorded, one binds its verdicts under any name, until the same check clears them."""

from collections.abc import Iterator, Sequence

from calibration.agreement.study import JudgeVerdicts, Study
from calibration.bias.checks import trust_checks
from calibration.bias.results import CheckRow, FamilyRow, PositionRow
from calibration.certification.rounds.keeper import RoundKeeper
from calibration.certification.rounds.records import Bias
from calibration.certification.rule import Objection
from calibration.core.config import Policy
from calibration.core.judges import exact_name
from calibration.core.languages import ALL
from calibration.core.results import Estimate
from calibration.ratings.verdicts import averaging_of
from calibration.stats.checkpoints import FIRST_TRUSTING


def record_biases(rounds: RoundKeeper) -> None:
    for judged in rounds.study.judges:
        for language in judged.languages:
            bound = {each.check for each in binding_biases(rounds, judged, language)}
            for check, row in _checks(rounds, judged, language).items():
                if row.finding == "bias" and check not in bound:
                    found = {"judge": row.judge, "fingerprint": row.fingerprint, "check": check, "size": _size(row)}
                    control = row.control if isinstance(row, FamilyRow) else None
                    rounds.ledger.add(
                        language, Bias.model_validate(found | {"at": rounds.clock.now, "control": control})
                    )


def binding_biases(rounds: RoundKeeper, judged: JudgeVerdicts, language: str) -> list[Bias]:
    recorded = rounds.ledger.biases.get(language, [])
    rows = _checks(rounds, judged, language) if recorded else {}
    return [
        each
        for each in recorded
        if each.check in rows
        and not _is_cleared(each, rows[each.check])
        and rounds.verdicts.is_same_as(judged, language, each.judge, each.fingerprint, each.at)
    ]


def objections_to_bias(rounds: RoundKeeper, judged: JudgeVerdicts, language: str) -> Iterator[Objection]:
    yield from _objections_now(rounds.study, judged, language)
    for each in binding_biases(rounds, judged, language):
        row = _checks(rounds, judged, language)[each.check]
        if row.finding != "bias":
            name = exact_name(each.judge, each.fingerprint)
            whose = "it" if each.judge == judged.judge.name else f"{name}, which gave the same verdicts,"
            reason = f"A {each.check} bias was found in {whose} on {each.at[:10]}, and no later check has ruled it out."
            yield Objection("withholds", "bias_not_cleared", reason, row.what_to_do() or None, "unsettled_check")


def _checks(rounds: RoundKeeper, judged: JudgeVerdicts, language: str) -> dict[str, PositionRow | FamilyRow]:
    """A judge that is run in both orders has no slot to favour."""
    found = trust_checks(rounds.study, judged)._asdict()
    if averaging_of(judged.judge).both_orders:
        del found["position"]
    return {check: row for check, rows in found.items() for row in rows if row.language == language}


def _size(row: PositionRow | FamilyRow) -> int:
    return row.own + row.other if isinstance(row, FamilyRow) else row.pairs


def _is_cleared(bias: Bias, row: PositionRow | FamilyRow) -> bool:
    """Any weak check is inconclusive, so that clears a bias only on twice the evidence, with the same control."""
    is_same_check = not isinstance(row, FamilyRow) or (row.control is not None and bias.control in (None, row.control))
    return row.finding == "no_bias" or (row.finding == "inconclusive" and is_same_check and _size(row) >= 2 * bias.size)


def _objections_now(study: Study, judged: JudgeVerdicts, language: str) -> Iterator[Objection]:
    active, policy = trust_checks(study, judged), study.config.policy
    if not averaging_of(judged.judge).both_orders:
        yield from _to_bias("position", active.position, language, policy)
    yield from _to_bias("family", active.family, language, policy)
    for name in policy.checks:
        row = next(each for each in getattr(active, name) if each.language == language)
        if isinstance(row, FamilyRow):
            size, what = min(row.own, row.other) if row.control else 0, "labels on each side, and a control"
        else:
            size, what = row.pairs, "items"
        if row.applies and size < FIRST_TRUSTING:
            demand = f"The policy demands the {name} bias check, with {FIRST_TRUSTING} or more {what}."
            yield Objection(
                "withholds", "check_required", f"{demand} {row.summary}", row.what_to_do(), "unsettled_check"
            )


def _to_bias(name: str, rows: Sequence[PositionRow | FamilyRow], language: str, policy: Policy) -> Iterator[Objection]:
    """Like any bound, the margin refuses a judge only where the whole interval misses it."""
    by_language: dict[str, CheckRow] = {each.language: each for each in rows}
    row = next(each for each in rows if each.language == language)
    if row.finding == "bias":
        effects = [row.gap] if isinstance(row, FamilyRow) else [row.effect, row.excess_flips]
        is_sure = any(_is_beyond(each, policy.bias_margin) for each in effects)
        yield Objection(
            "refuses" if is_sure else "withholds",
            f"{name}_bias",
            f"The judge has a {name} bias. {row.summary}",
            row.remedy,
        )
    elif row.applies and row.finding != "no_bias" and (pooled := by_language[ALL]).finding == "bias":
        reason = (
            f"The judge has a {name} bias with its languages taken together, and that is not ruled out in this one."
        )
        yield Objection("withholds", "pooled_bias", reason, pooled.remedy, "unsettled_check")


def _is_beyond(effect: Estimate, margin: float) -> bool:
    return (effect.low or 0) > margin or (effect.high or 0) < -margin
