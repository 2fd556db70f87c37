"""The same figures for each quota group, for each kind of item that the metadata names, and for each reviewer."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from calibration.agreement.cells import Cell, cells_by_language
from calibration.agreement.figures import agreement_figures
from calibration.agreement.item_sets import ItemSet
from calibration.agreement.study import JudgeVerdicts, Study
from calibration.core.errors import MiyarError, quoted
from calibration.core.languages import ALL
from calibration.core.names import key_of
from calibration.ratings.attributes import REVIEWER, Attributes

_MOST_UNASKED = 3
_MOST_VALUES = 100


class Slice(NamedTuple):
    """The items whose column `by` is `value`, measured in each language."""

    by: str
    value: str
    is_quota: bool
    study: Study
    cells: dict[str, Cell]
    figures: dict[str, dict[str, Any]]


def slices_of(study: Study, judged: JudgeVerdicts, by: Sequence[str], *, pooled: bool) -> Iterator[Slice]:
    """Measure the judge on each value of the columns `by`, or else of the first few metadata columns.

    Without `pooled`, the languages are measured together only for a quota or a column that was asked for.
    """
    items = study.item_set(judged)
    attributes = items.memo.get("attributes", lambda: Attributes(study.items(judged)))
    quotas = {tuple(group.split("=", 1)) for stored in study.quota_groups for group in json.loads(stored)}
    whole = [key_of(name) for name in by] or attributes.with_few_values[:_MOST_UNASKED]
    for name in dict.fromkeys([*sorted(column for column, _ in quotas), *whole]):
        if name == REVIEWER:
            yield from _by_reviewer(study, judged)
            continue
        if name in whole and (count := len(attributes.spellings(name))) > _MOST_VALUES:
            raise MiyarError(f"{quoted(name)} has {count:,} values. Slice by a column with at most {_MOST_VALUES}.")
        for key, (value, *_) in attributes.spellings(name).items():
            if (is_quota := (name, key) in quotas) or name in whole:
                own = items.memo.get(("slice", name, key), partial(_having, items, attributes, name, key))
                cells = cells_by_language(study, judged, own)
                cells = {tag: cell for tag, cell in cells.items() if tag != ALL or pooled or is_quota or by}
                figures = agreement_figures(study, judged, cells, own)
                yield Slice(name, value, is_quota, study, cells, figures)


def _having(items: ItemSet, attributes: Attributes, name: str, key: str) -> ItemSet:
    return items.where(attributes.having(name, key).to_numpy())


def _by_reviewer(study: Study, judged: JudgeVerdicts) -> Iterator[Slice]:
    """Each one's own labels, second opinions among them, weighed back to all the items."""
    for reviewer in sorted({label.reviewer for label in study.stored.active}):
        own = study.of_reviewer(reviewer)
        cells = cells_by_language(own, judged)
        figures = agreement_figures(own, judged, cells, own.item_set(judged))
        if labelled := {language: cell for language, cell in cells.items() if cell.evidence.labels}:
            yield Slice(REVIEWER, reviewer, False, own, labelled, figures)
