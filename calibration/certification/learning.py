"""Which verdicts a judge could have fitted to people's labels. No label can vouch for those."""

from collections.abc import Sequence

import pandas as pd

from calibration.analysis.study import Judged
from calibration.model.records import Label


def fixed_since(judged: Judged) -> str:
    """The moment after which no label can have shaped the judge. It is "" where none can have."""
    if (judged.untuned_at or "") >= judged.made_at:
        return ""
    return min(each for each in (judged.made_at, judged.prompt_since, judged.alike_since) if each is not None)


def could_have_learnt(judged: Judged, items: pd.DataFrame, labels: Sequence[Label]) -> "pd.Series[bool]":
    """For each of the judge's `items`, whether its question had a label before the judge came."""
    moment = fixed_since(judged)
    known = [label for label in labels if (label.stored_at or "") < moment]
    questions = {label.question_key for label in known} - {0}
    is_known = items["subject"].isin({label.subject for label in known}) | items["question_key"].isin(questions)
    return items["case_code"].isin(items["case_code"][is_known]) if known else is_known
