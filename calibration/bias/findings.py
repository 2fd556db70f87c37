"""What the checks share: how an effect becomes a finding, and how a row is filled in."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

import pandas as pd

from calibration.agreement.study import JudgeVerdicts, Study, in_language
from calibration.bias.results import CheckItem, CheckRow
from calibration.core.languages import ALL, language_name
from calibration.core.results import Estimate, Finding
from calibration.core.wording import counted, listed
from calibration.stats.bias import Effect

FALSE_ALARMS = 0.05
ITEMS_LISTED = 20
_Row = TypeVar("_Row", bound=CheckRow)


def languages_of(judged: JudgeVerdicts) -> list[str]:
    return [*judged.languages, ALL]


def by_language(judged: JudgeVerdicts, frame: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    for language in languages_of(judged):
        yield language, in_language(frame, language)


def tests_among(languages: Iterable[str]) -> int:
    """Each language with something to test is a chance of a false alarm, and so are several taken together."""
    count = len(set(languages) - {ALL})
    return count + 1 if count > 1 else 1


def finding_of(effect: Effect, margin: float, tests: int) -> Finding:
    if effect.p < FALSE_ALARMS / tests and round(abs(effect.estimate), 9) > margin:
        return "bias"
    return "no_bias" if -margin <= effect.low and effect.high <= margin else "inconclusive"


def hiding_no_language(rows: Sequence[_Row]) -> list[_Row]:
    """The last row, which pools the languages, clears a judge only if each of them does."""
    *own, pooled = rows
    biased = [row for row in own if row.finding == "bias"]
    uncleared = biased or [row for row in own if row.applies and row.finding != "no_bias"]
    if not uncleared or not (pooled.finding == "no_bias" or (biased and pooled.finding == "inconclusive")):
        return list(rows)
    languages = listed([language_name(row.language) for row in uncleared])
    caveat = (
        f"Taking the languages together hides the fault in {languages}."
        if biased
        else f"That does not rule out a fault in {languages}."
    )
    advice = uncleared[0].model_dump(include={"remedy", "command"})
    update = {"finding": "inconclusive", "summary": f"{pooled.summary} {caveat}", **advice}
    return [*own, pooled.model_copy(update=update)]


def estimate_of(effect: Effect) -> Estimate:
    estimate, low, high = (round(min(max(each, -2), 2), 10) + 0.0 for each in effect[:3])
    return Estimate(estimate=estimate, low=low, high=high)


def in_points(effect: Effect) -> str:
    """The size of an effect whose direction the sentence gives."""
    sign = -1 if effect.estimate < 0 else 1
    low, high = sorted(round(100 * sign * each) for each in (effect.low, effect.high))
    return f"{counted(round(abs(effect.estimate) * 100), 'point')} ({low} to {high})"


def about(study: Study, judged: JudgeVerdicts, language: str) -> dict[str, Any]:
    judge = judged.judge
    return {
        "criterion": study.criterion.name,
        "judge": judge.name,
        "fingerprint": judge.fingerprint,
        "language": language,
    }


def listing(items: Iterable[tuple[str, str, str]], total: int) -> dict[str, Any]:
    """A row's `items` and `items_total`, from each item's id, case and description."""
    first = [CheckItem(item=item, case=case, said=said) for item, case, said in islice(items, ITEMS_LISTED)]
    return {"items": first, "items_total": total}
