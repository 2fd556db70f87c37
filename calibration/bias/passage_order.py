"""Single answers that were judged again with their passages reversed, against the noise of a plain repeat."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from calibration.agreement.study import JudgeVerdicts, Study
from calibration.bias import findings, remedies
from calibration.bias.repeats import said, with_weights
from calibration.bias.results import PositionRow
from calibration.core.criteria import PASS
from calibration.core.results import Estimate, Finding
from calibration.core.wording import counted
from calibration.stats.bias import Effect, sign_test, weighted_imbalance

_BY_HAND = (
    "Judge items again with their passages reversed (reversed = true), and once more as they are (repeat = 2). "
    "Import those rows."
)


def rows(study: Study, judged: JudgeVerdicts, calls: pd.DataFrame | None) -> Iterator[PositionRow]:
    items = pd.DataFrame({"language": []})
    if calls is not None and calls["reversed"].any():
        items = with_weights(study, judged, calls, _pairs(calls))
    checked = items["language"][items["weight"].notna()] if len(items) else None
    more = remedies.more_calls(study, judged, "--swap", _BY_HAND, checked)
    for language, own in findings.by_language(judged, items):
        known = findings.about(study, judged, language) | {"kind": "passages"}
        if not study.criterion.can_reverse_passages:
            yield PositionRow(
                **known,
                applies=False,
                summary="This check does not apply: the judge is shown no passages, or is asked to rate their order.",
            )
        elif own.empty:
            summary = "No item has been judged with its passages reversed. That takes two passages or more."
            yield PositionRow(**known, summary=summary, **more)
        else:
            row = _row(study, own, 2 * findings.tests_among(items["language"].unique()), known)
            narrowing = remedies.MORE_ITEMS if row.repeated == len(own) else more
            advice = {"bias": remedies.both_orders(study, judged), "inconclusive": narrowing}
            yield row.model_copy(update=advice.get(row.finding))


def _pairs(calls: pd.DataFrame) -> pd.DataFrame:
    """A row an item: its `verdict` as given, `turned` with the passages reversed, and `again` if it was repeated."""
    as_given = calls[~calls["reversed"]]
    turned = calls[calls["reversed"]].drop_duplicates("content_key")[["content_key", "verdict", "score"]]
    again = as_given[as_given["content_key"].duplicated() & as_given["is_told_apart"]].drop_duplicates("content_key")
    return (
        as_given.drop_duplicates("content_key")[["content_key", "language", "item", "case", "verdict", "score"]]
        .merge(turned.rename(columns={"verdict": "turned", "score": "turned_score"}), on="content_key")
        .merge(again[["content_key", "verdict"]].rename(columns={"verdict": "again"}), on="content_key", how="left")
    )


def _row(study: Study, items: pd.DataFrame, tests: int, known: dict[str, Any]) -> PositionRow:
    pairs, unseen = items[items["weight"].notna()], float(items["is_unseen"].mean())
    flips, passes, weights = (
        each.to_numpy() for each in (pairs["verdict"] != pairs["turned"], pairs["verdict"] == PASS, pairs["weight"])
    )
    repeated, by_repeating = pairs["again"].notna().to_numpy(), (pairs["verdict"] != pairs["again"]).to_numpy()
    first, second = int((flips & passes).sum()), int((flips & ~passes).sum())

    def effect(one_way: Any, other_way: Any, among: Any = slice(None)) -> Effect:
        found = weighted_imbalance(one_way[among], other_way[among], weights[among], seed=study.config.seed)
        return found.allowing_for(unseen)

    shift = effect(flips & passes, flips & ~passes)
    if pairs["is_guessed"].any():
        # Wrong weights err one way, and none err the other.
        is_same_way = (first - second) * shift.estimate > 0
        shift = shift._replace(p=max(shift.p, sign_test(first, second)) if is_same_way else 1)
    excess = effect(flips & ~by_repeating, by_repeating & ~flips, repeated) if repeated.any() else None
    summary = f"Reversing the passages flips {first + second:,} of {counted(len(pairs), 'verdict')}"
    summary += f": {first:,} from pass to fail, and {second:,} to pass." if flips.any() else "."
    if excess:
        summary += f" Just asking again flips {by_repeating[repeated].sum():,} of {repeated.sum():,}."
    if flips.any() and weights.min() < weights.max():
        moves = "lowers" if shift.estimate >= 0 else "raises"
        summary += f" Over all items, reversing {moves} the pass rate by {findings.in_points(shift)}."
    flipped = pairs[flips].sort_values("item")[["item", "case", "verdict", "score", "turned", "turned_score"]]
    listed = (
        (item, case, f"{said(verdict, score)} as given, {said(*turned)} in reverse")
        for item, case, verdict, score, *turned in flipped.to_numpy()
    )
    return PositionRow(
        **known,
        finding=_finding(study.config.policy.bias_margin, shift, excess, effect(flips, np.zeros_like(flips)), tests),
        summary=summary,
        pairs=len(pairs),
        consistent=len(pairs) - len(flipped),
        first_both=first,
        second_both=second,
        effect=findings.estimate_of(shift),
        repeated=int(repeated.sum()),
        excess_flips=findings.estimate_of(excess) if excess else Estimate(),
        **findings.listing(listed, len(flipped)),
    )


def _finding(margin: float, shift: Effect, excess: Effect | None, flips: Effect, tests: int) -> Finding:
    """Flips that lean one way are bias, and so are more of them than noise gives. With no repeat, all might be."""
    of_shift = findings.finding_of(shift, margin, tests)
    if of_shift == "bias" or (excess and excess.estimate > 0 and findings.finding_of(excess, margin, tests) == "bias"):
        return "bias"
    return "no_bias" if of_shift == "no_bias" and min(flips.high, (excess or flips).high) <= margin else "inconclusive"
