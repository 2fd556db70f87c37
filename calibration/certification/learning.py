"""Which verdicts a judge could have fitted to people's labels. No label can vouch for those."""

from collections.abc import Sequence

import pandas as pd

from calibration.analysis.study import Judged
from calibration.model.records import Label


def fixed_since(judged: Judged) -> str:
    """The moment after which no label can have shaped the judge. It is "" where none can have."""
    first_stored = str(judged.verdicts["arrival"].min())
    if (judged.untuned_at or "") >= first_stored:
        return ""
    return first_stored if judged.prompt_since is None else judged.prompt_since


def known_to(judged: Judged, labels: Sequence[Label]) -> list[Label]:
    moment = fixed_since(judged)
    return [label for label in labels if (label.stored_at or "") < moment]


def could_have_learnt(judged: Judged, items: pd.DataFrame, labels: Sequence[Label]) -> "pd.Series[bool]":
    """For each of the judge's `items`: its question had a label before the judge came, or it was rated anew after one."""
    known = known_to(judged, labels)
    questions = {label.question_key for label in known} - {0}
    is_known = items["subject"].isin({label.subject for label in known}) | items["question_key"].isin(questions)
    claimed = [moment for moment in items["arrival"].unique() if moment <= (judged.untuned_at or "")]
    is_redone = items["after_label"] & ~items["arrival"].isin(claimed)
    return is_redone | (items["case_code"].isin(items["case_code"][is_known]) if known else False)
