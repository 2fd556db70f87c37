"""A judge's several calls on one item, as the position and stability checks compare them."""

import pandas as pd

from calibration.agreement.study import JudgeVerdicts, Study
from calibration.core.criteria import UNSCORED
from calibration.core.identity import seeded_hashes
from calibration.ratings.verdicts import verdict_classes


def scored_calls(study: Study, judged: JudgeVerdicts) -> pd.DataFrame | None:
    """The scored calls on items that have several, with their class in `verdict`, in an order that a seeded hash sets.

    Identical rows count once, so repeats that nothing tells apart are there only where they differ. `is_told_apart`
    marks those that would be there either way.
    """
    if judged.calls is None or judged.calls.empty:
        return None
    calls = judged.calls.astype({"language": "str"}).assign(
        verdict=verdict_classes(judged.calls, study.criterion, judged.mapping).astype("str"),
        rank=seeded_hashes(study.config.seed, "call", judged.calls["key"]),
    )
    alike = calls.groupby(["content_key", "swapped", "reversed"])
    calls["is_told_apart"] = alike["is_numbered"].transform("any") | (alike["run"].transform("nunique") > 1)
    return calls[calls["verdict"] != UNSCORED].sort_values("rank")


def with_weights(study: Study, judged: JudgeVerdicts, calls: pd.DataFrame, checked: pd.DataFrame) -> pd.DataFrame:
    """A row for each of the judge's scored items, with the columns of `checked` and, where it is in there, a `weight`.

    Calls are often made again on the labelled items alone, which are rich in failures. A chance failure passes the
    next time, so with no weights any noisy judge would seem to lean, and to waver more than it does. The strata are
    the verdicts that items could be chosen by: a sample's, or else the first call's.

    `is_unseen` marks a stratum with no checked item, and `is_guessed` an item whose first call cannot be told.
    """
    items = study.items(judged)
    items = items.loc[items["verdict"] != UNSCORED, ["content_key", "language", "verdict", "pool_verdict"]]
    items = items.astype({"language": "str", "verdict": "str"})
    if study.criterion.kind == "preference":
        # Pairs are drawn at their natural shares.
        strata = items[["content_key", "language"]].assign(stratum="", is_guessed=False)
    else:
        as_given = calls[~calls["reversed"]]
        is_first = ~as_given["is_numbered"] | ~as_given["content_key"].duplicated(keep=False)
        first = as_given[is_first].drop_duplicates("content_key", keep=False).set_index("content_key")["verdict"]
        known = items["pool_verdict"].astype(object).fillna(items["content_key"].map(first))
        strata = items[["content_key", "language"]].assign(
            stratum=known.fillna(items["verdict"]),
            is_guessed=known.isna() & items["content_key"].isin(as_given["content_key"]),
        )
    found = strata.merge(checked, on=["content_key", "language"], how="outer", indicator=True).fillna(
        {"stratum": UNSCORED}
    )
    is_checked = found.pop("_merge") != "left_only"
    by_stratum = is_checked.groupby([found["language"], found["stratum"]])
    sizes, counts = by_stratum.transform("size"), by_stratum.transform("sum")
    is_in_reach = is_checked.groupby(found["language"]).transform("any")
    return found.assign(weight=(sizes / counts).where(is_checked), is_unseen=counts == 0)[is_in_reach]


def said(verdict: object, score: float) -> str:
    return f"{verdict}" if pd.isna(score) else f"{verdict} ({score:g})"
