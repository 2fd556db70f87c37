"""The settings of the system under test, as a run's rows and miyar.toml record them."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Mapping

import pandas as pd

from calibration.comparison.results import Setting
from calibration.core.judges import is_secret, without_secrets
from calibration.core.names import key_of
from calibration.core.refusals import CATEGORY_COLUMNS, REFUSAL_COLUMNS
from calibration.ratings.attributes import as_text

_GENERATOR = "generator"
# These differ from run to run, and change no answer.
_BOOKKEEPING = re.compile(r"(own_)?((run|eval|evaluation|job|experiment)_)?(id|name|date|time|timestamp|created)|.*_at")


def settings_of(items: pd.DataFrame, declared: Mapping[str, object]) -> dict[str, str]:
    """A column is a setting if most of the run's items have it, and all of those have one value."""
    values: dict[str, Counter[str]] = defaultdict(Counter)
    for stored, count in Counter(items["metadata"].tolist()).items():
        for column, cell in json.loads(stored or "{}").items():
            values[key_of(column)][as_text(cell)] += count
    found = {
        name: next(iter(own))
        for name, own in values.items()
        if len(own) == 1 and 2 * own.total() > len(items) and _is_setting(name)
    }
    if generators := sorted(set(items[_GENERATOR].unique()) - {""}):
        found[_GENERATOR] = ", ".join(generators)
    found |= {name: as_text(value) for name, value in declared.items()}
    return {name: without_secrets(value) for name, value in found.items() if not is_secret(name)}


def _is_setting(name: str) -> bool:
    return name not in (*CATEGORY_COLUMNS, *REFUSAL_COLUMNS) and not _BOOKKEEPING.fullmatch(name)


def differing(a: Mapping[str, str], b: Mapping[str, str]) -> list[Setting]:
    names = sorted(name for name in {*a, *b} if a.get(name) != b.get(name))
    return [Setting(name=name, a=a.get(name), b=b.get(name)) for name in names]
