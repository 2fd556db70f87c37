"""What to do about a finding, and the command that gives a check what it lacks."""

from typing import Any

import numpy as np
import pandas as pd

from calibration.agreement.study import JudgeVerdicts, Study
from calibration.core.criteria import FAITHFULNESS
from calibration.core.judge_table import JudgeTable
from calibration.core.languages import ALL
from calibration.core.results import Finding
from calibration.core.shell import shell_word
from calibration.ratings.verdicts import averaging_of

SWAP = "Judge the pairs again with their answers exchanged, and import those rows as the judge saw them."
MORE_ITEMS = {"remedy": "Judge more items in the same way, to get a clear result."}
_FIRST_TRIAL = 200


def by_import(remedy: str) -> dict[str, Any]:
    return {"remedy": remedy, "command": "miyar import FILE"}


def can_judge(table: JudgeTable, study: Study) -> bool:
    return table.can_run and (table.criterion or FAITHFULNESS) == study.criterion.name


def more_calls(
    study: Study, judged: JudgeVerdicts, flag: str, by_hand: str, checked: "pd.Series[str] | None" = None
) -> dict[str, Any]:
    """The remedy that gets a check the repeated calls that it lacks. `checked` has the languages of those made.

    Calls cost money, so no command covers all the traffic. Each reaches further than what has been done.
    """
    judge = judged.judge
    if not can_judge(study.config.judge(judge.name), study):
        return by_import(by_hand)
    has_namesake = sum(each.judge.name == judge.name for each in study.judges) > 1
    command = f"miyar judge {shell_word(judge.exact_name if has_namesake else judge.name)} {flag}"
    done = 0 if checked is None or checked.empty else int(checked.value_counts().max())
    with_text = judged.verdicts["content_key"][judged.verdicts["has_text"]]
    if not done and with_text.isin(study.people.counted.keys()).any():
        return {"remedy": "Have miyar make the calls, on the labelled items.", "command": f"{command} --labelled"}
    size = max(_FIRST_TRIAL, 2 * done)
    remedy = f"Have miyar make the calls, on up to {size:,} items a language."
    return {"remedy": remedy, "command": f"{command} --trial {size}"}


def after(finding: Finding, remedy: str, study: Study, judged: JudgeVerdicts, language: str) -> dict[str, Any]:
    """For a check that rests on labels: the `remedy` for a bias, or the way to a clear result."""
    if finding == "inconclusive":
        return more_labels(study, judged, language)
    return {"remedy": remedy} if finding == "bias" else {}


def more_labels(study: Study, judged: JudgeVerdicts, language: str) -> dict[str, Any]:
    items = study.item_set(judged) if language == ALL else study.item_set(judged).in_language(language)
    is_open = items.column("has_text") & ~items.among([*study.people.counted, *study.people.skipped])
    if not is_open.any():
        return by_import("No item is left to label. Add more, with their text and the judge's verdicts.")
    if (is_open & ~np.isnan(items.column("position"))).any():
        return {"remedy": "Label the items that wait in the queue.", "command": "miyar serve"}
    command = f"miyar sample --criterion {shell_word(study.criterion.name)} --more 100"
    return {"remedy": "Label more items.", "command": command}


def both_orders(study: Study, judged: JudgeVerdicts) -> dict[str, Any]:
    if averaging_of(judged.judge).both_orders:
        return {"remedy": "Nothing: the judge is run in both orders and tested on their mean, which cancels this bias."}
    remedy = (
        "Run the judge in both orders every day, and take the mean. Declare that with both_orders = true in its "
        "table in miyar.toml, then run or import it again."
    )
    if study.criterion.kind == "preference":
        remedy += " A flip then counts as a tie, so a judge that flips often will still not be trusted."
    return {"remedy": remedy}
