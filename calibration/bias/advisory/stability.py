"""How often the same call, made again, gives another verdict."""

from typing import Any

import pandas as pd

from calibration.agreement.estimates import estimate_from
from calibration.agreement.study import JudgeVerdicts, Study
from calibration.bias import findings, remedies
from calibration.bias.repeats import said, scored_calls, with_weights
from calibration.bias.results import StabilityRow
from calibration.core.wording import counted
from calibration.ratings.verdicts import averaging_of
from calibration.stats.bias import as_counts
from calibration.stats.posterior import draw_share

_BY_HAND = "Judge items again, and import every call with its number in the column repeat."
_REMEDY = (
    "Lower its temperature, or take the mean of several calls every day (mean_of = 3 in its table in miyar.toml). "
    "Either makes another judge."
)


def rows(study: Study, judged: JudgeVerdicts) -> list[StabilityRow]:
    calls = scored_calls(study, judged)
    items = pd.DataFrame({"language": []}) if calls is None else _repeated(calls)
    more = remedies.more_calls(study, judged, "--repeats 3", _BY_HAND, items["language"])
    if calls is not None and len(items):
        items = with_weights(study, judged, calls, items)
    is_averaged = averaging_of(judged.judge).mean_of > 1
    remedy = (
        "The judge is tested on the mean of several calls, which varies less than these single calls."
        if is_averaged
        else _REMEDY
    )
    found = []
    for language, own in findings.by_language(judged, items):
        known = findings.about(study, judged, language)
        if calls is None or own.empty:
            found.append(StabilityRow(**known, summary="No item has been judged twice in the same way.", **more))
            continue
        row = _row(study, own, calls, findings.tests_among(items["language"].unique()), known)
        narrowing = remedies.MORE_ITEMS if own["is_told_apart"].eq(True).all() else more
        found.append(row.model_copy(update={"bias": {"remedy": remedy}, "inconclusive": narrowing}.get(row.finding)))
    return findings.hiding_no_language(found)


def _row(study: Study, items: pd.DataFrame, calls: pd.DataFrame, tests: int, known: dict[str, Any]) -> StabilityRow:
    margin, tail = study.config.policy.bias_margin, findings.FALSE_ALARMS / tests
    unseen, items = float(items["is_unseen"].mean()), items[items["weight"].notna()]
    wavering = items[items["flips"] > 0].sort_values(["flips", "item"], ascending=[False, True])
    is_fair = items["is_told_apart"].any()
    fair = items[items["is_told_apart"].astype(bool)] if is_fair else items
    counts = as_counts(fair["weight"].to_numpy(), fair["flips"].to_numpy())
    flipping, total = round(float(counts @ fair["flips"]), 9), round(float(counts.sum()), 9)
    share, draws = flipping / total, draw_share(flipping, total, seed=study.config.seed)
    flips, lowest = estimate_from(share, draws), estimate_from(share, draws, (tail, tail)).low or 0
    is_unstable, is_stable = is_fair and lowest * (1 - unseen) > margin, (flips.high or 0) + unseen <= margin
    summary = (
        f"Two calls on the same item disagree {share:.{int(0 < share < 0.01)}%} of the time, and the verdict "
        f"changes on {len(wavering):,} of {counted(len(items), 'repeated item')}."
    )
    listed = (
        (item, case, _calls_on(calls, content_key))
        for item, case, content_key in wavering[["item", "case", "content_key"]].to_numpy()
    )
    return StabilityRow(
        **known,
        finding="bias" if is_unstable else "no_bias" if is_stable else "inconclusive",
        summary=summary if is_fair else f"{summary} Repeats that agreed were merged, so it may be less.",
        repeated=len(items),
        flips=flips,
        **findings.listing(listed, len(wavering)),
    )


def _repeated(calls: pd.DataFrame) -> pd.DataFrame:
    """A row an item, with the share of its pairs of like calls that disagree."""
    alike = ["content_key", "swapped", "reversed"]
    others = calls.groupby(alike)["verdict"].transform("size") - 1
    agreeing = calls.groupby([*alike, "verdict"])["verdict"].transform("size") - 1
    repeats = calls.assign(flips=1 - agreeing / others.clip(lower=1))[others > 0]
    of_item = {"flips": "mean", "is_told_apart": "all", "language": "first", "item": "min", "case": "min"}
    return repeats.groupby("content_key", as_index=False).agg(of_item)


def _calls_on(calls: pd.DataFrame, content_key: object) -> str:
    own = calls[calls["content_key"] == content_key]
    wavering = own[own.groupby(["swapped", "reversed"])["verdict"].transform("nunique") > 1]
    return ", ".join(sorted(map(said, wavering["verdict"], wavering["score"])))
