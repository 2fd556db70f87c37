"""The checks that the policy looks at, and what they mean for trust in one language."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from calibration.analysis.checks import family, position
from calibration.analysis.objections import Objection
from calibration.analysis.study import Judged, Study
from calibration.analysis.verdicts import averaging_of
from calibration.model.checks import CheckRow, FamilyRow, PositionRow
from calibration.model.config import Policy
from calibration.model.languages import ALL
from calibration.model.results import Estimate, Finding
from calibration.stats.checkpoints import FIRST_TRUSTING


class Standing(NamedTuple):
    position: list[PositionRow]
    family: list[FamilyRow]


_known: WeakKeyDictionary[Study, dict[Judged, Standing]] = WeakKeyDictionary()


def standing_of(study: Study, judged: Judged) -> Standing:
    """On all the labels: a bias that development labels show is a bias too."""
    known = _known.setdefault(study, {})
    if judged not in known:
        known[judged] = Standing(position.rows(study, judged), family.rows(study, judged))
    return known[judged]


def findings_in(study: Study, judged: Judged, language: str) -> dict[str, Finding]:
    """Of the checks that apply there."""
    rows = standing_of(study, judged)._asdict().items()
    return {name: row.finding for name, own in rows for row in own if row.language == language and row.applies}


def objections(study: Study, judged: Judged, language: str) -> Iterator[Objection]:
    standing, policy = standing_of(study, judged), study.config.policy
    if not averaging_of(judged.judge).both_orders:
        yield from _to_bias("position", standing.position, language, policy)
    yield from _to_bias("family", standing.family, language, policy)
    for name in policy.checks:
        row = next(each for each in getattr(standing, name) if each.language == language)
        if isinstance(row, FamilyRow):
            size, what = min(row.own, row.other) if row.control else 0, "labels on each side, and a control"
        else:
            size, what = row.pairs, "items"
        if row.applies and size < FIRST_TRUSTING:
            demand = f"The policy demands the {name} bias check, with {FIRST_TRUSTING} or more {what}."
            yield Objection("withholds", f"{demand} {row.summary}", row.what_to_do(), "unsettled_check")


def _to_bias(name: str, rows: Sequence[PositionRow | FamilyRow], language: str, policy: Policy) -> Iterator[Objection]:
    """Like any bound, the margin refuses a judge only where the whole interval misses it."""
    by_language: dict[str, CheckRow] = {each.language: each for each in rows}
    row = next(each for each in rows if each.language == language)
    if row.finding == "bias":
        effects = [row.gap] if isinstance(row, FamilyRow) else [row.effect, row.excess_flips]
        is_sure = any(_is_beyond(each, policy.bias_margin) for each in effects)
        yield Objection("refuses" if is_sure else "withholds", f"It has a {name} bias. {row.summary}", row.remedy)
    elif row.applies and row.finding != "no_bias" and (pooled := by_language[ALL]).finding == "bias":
        reason = f"It has a {name} bias with its languages taken together, and is not cleared of it here."
        yield Objection("withholds", reason, pooled.remedy, "unsettled_check")


def _is_beyond(effect: Estimate, margin: float) -> bool:
    return (effect.low or 0) > margin or (effect.high or 0) < -margin
