"""Bias findings. Once recorded, one binds its verdicts under any name, until the same check clears them."""

from collections.abc import Iterator

from calibration.analysis.checks import standing
from calibration.analysis.objections import Objection
from calibration.analysis.study import Judged
from calibration.analysis.verdicts import averaging_of
from calibration.certification.records import Bias
from calibration.certification.rounds import Rounds
from calibration.model.checks import FamilyRow, PositionRow
from calibration.model.judges import exact_name


def record_biases(rounds: Rounds) -> None:
    for judged, languages in rounds.languages.items():
        for language in languages:
            bound = {each.check for each in binding_biases(rounds, judged, language)}
            for check, row in _checks(rounds, judged, language).items():
                if row.finding == "bias" and check not in bound:
                    found = {"judge": row.judge, "fingerprint": row.fingerprint, "check": check, "size": _size(row)}
                    control = row.control if isinstance(row, FamilyRow) else None
                    rounds.ledger.add(
                        language, Bias.model_validate(found | {"at": rounds.clock.now, "control": control})
                    )


def binding_biases(rounds: Rounds, judged: Judged, language: str) -> list[Bias]:
    recorded = rounds.ledger.biases.get(language, [])
    rows = _checks(rounds, judged, language) if recorded else {}
    return [
        each
        for each in recorded
        if each.check in rows
        and not _is_cleared(each, rows[each.check])
        and rounds.verdicts.is_same_as(judged, language, each.judge, each.fingerprint, each.at)
    ]


def objections_to_bias(rounds: Rounds, judged: Judged, language: str) -> Iterator[Objection]:
    yield from standing.objections(rounds.study, judged, language)
    for each in binding_biases(rounds, judged, language):
        row = _checks(rounds, judged, language)[each.check]
        if row.finding != "bias":
            name = exact_name(each.judge, each.fingerprint)
            whose = "it" if each.judge == judged.judge.name else f"{name}, which gave the same verdicts,"
            reason = f"A {each.check} bias was found in {whose} on {each.at[:10]}, and that check has not cleared it."
            yield Objection("withholds", reason, row.what_to_do() or None, "unsettled_check")


def _checks(rounds: Rounds, judged: Judged, language: str) -> dict[str, PositionRow | FamilyRow]:
    """A judge that is run in both orders has no slot to favour."""
    found = standing.standing_of(rounds.study, judged)._asdict()
    if averaging_of(judged.judge).both_orders:
        del found["position"]
    return {check: row for check, rows in found.items() for row in rows if row.language == language}


def _size(row: PositionRow | FamilyRow) -> int:
    return row.own + row.other if isinstance(row, FamilyRow) else row.pairs


def _is_cleared(bias: Bias, row: PositionRow | FamilyRow) -> bool:
    """Any weak check is inconclusive, so that clears a bias only on twice the evidence, with the same control."""
    is_same_check = not isinstance(row, FamilyRow) or (row.control is not None and bias.control in (None, row.control))
    return row.finding == "no_bias" or (row.finding == "inconclusive" and is_same_check and _size(row) >= 2 * bias.size)
