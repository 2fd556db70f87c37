"""Ragas: a table with a column for each metric, from `evaluate()` or from an experiment."""

import re
from collections.abc import Iterator

from calibration.core.errors import CellError
from calibration.core.scale import UNIT
from calibration.formats import cells, lists, raters
from calibration.formats.cases import Case, Score
from calibration.formats.columns import VALUE_NAMES
from calibration.formats.headers import METADATA, column_key, columns_by_header, mapped_columns
from calibration.formats.meanings import Meanings
from calibration.formats.messages import messages_in
from calibration.formats.metrics import known_metric
from calibration.formats.reading import Reading
from calibration.formats.table import Cells, Rows, columns_of

TITLE = "Ragas"

_RESULT = re.compile(r"MetricResult\(value=(.*?)(?:, reason=(.*))?\)", re.DOTALL)
_REASON = re.compile(r"(.+?)_(?:reason|reasoning|explanation)")
# Columns of numbers, or of yes and no, that are no judge's.
_NO_METRIC = re.compile(
    r"(?:.*_)?(?:human|person|reviewer|annotator|rater|labell?er|label|expert|manual|gold|id|index|idx|latency|time|"
    r"duration|seconds|ms|cost|tokens|temperature|top|k|weight|count|length|version|answerable|unanswerable)\d*(?:_.*)?"
    r"|(?:is|has|n|num)_.*"
)


def recognises(first: Cells, reading: Reading) -> bool:
    flags, keys = reading.flags, set(map(column_key, first))
    named = set(columns_by_header(first, reading, kept=_flagged(reading)).values())
    if not named.isdisjoint(("value", "judge")):
        return False
    has_metric = any(known_metric(key) for key in keys - _flagged(reading))
    return "user_input" in keys or (has_metric and not flags.judge_columns)


def _flagged(reading: Reading) -> set[str]:
    return set(map(column_key, (*reading.flags.judge_columns, *reading.flags.reviewer_columns)))


def cases(records: Rows, reading: Reading) -> Iterator[Case]:
    rows = list(records)
    headers = columns_of((row for _, row in rows), ())
    reasons = {match[1]: header for header in headers if (match := _REASON.fullmatch(column_key(header)))}
    metrics = [
        header
        for header, column in columns_by_header(headers, reading, kept=_flagged(reading)).items()
        if column_key(header) in map(column_key, reading.flags.judge_columns)
        or (column == METADATA and _is_metric(header, [row.get(header) for _, row in rows], reasons, reading))
    ]
    metrics = _without_labels(metrics, [row for _, row in rows], reading)
    if metrics and "user_input" in headers and (reasons or "id" in headers):
        reading.note(
            "A Ragas experiment leaves out each row on which a metric raised an error. Check that no row is missing."
        )
    by_key = {column_key(header): header for header in headers}
    asked, answered = by_key.get("user_input", ""), by_key.get("response", "")
    for place, row in rows:
        if not all(map(cells.is_blank, row.values())):
            scores = [
                _score(each, row.pop(each, None), row.pop(reasons.get(column_key(each), ""), None)) for each in metrics
            ]
            # Ragas rates a list of messages as a whole.
            if messages_in(row.get(asked)) and cells.is_blank(row.get(answered)):
                row["history"] = row.pop(asked)
            yield Case(place, row, scores)


def _without_labels(metrics: list[str], rows: list[Cells], reading: Reading) -> list[str]:
    """People too keep a column for each criterion. A judge's scores must never pass for their labels."""
    is_named = raters.names_a_person(rows, reading)
    if not is_named and not reading.flags.reviewer:
        return metrics
    if raters.has_label_column(rows, reading):
        return [header for header in metrics if column_key(header) not in VALUE_NAMES]
    has_words = any(
        value.number is None and not value.is_missing and not _RESULT.fullmatch(value.text)
        for row in rows
        for value in map(cells.value, map(row.get, filter(known_metric, metrics)))
    )
    return [] if "user_input" not in rows[0] and (is_named or has_words) else metrics


def _is_metric(header: str, column: list[object], reasons: dict[str, str], reading: Reading) -> bool:
    """A name that is known or declared, or else a column that holds nothing but scores."""
    key, flags = column_key(header), reading.flags
    if key in mapped_columns(flags):
        return False
    if known_metric(key) or reading.config.own_table(f"{flags.judge or TITLE.lower()}/{key}").model_fields_set:
        return True
    given = [cell for cell in column if not cells.is_missing(cell)]
    if (
        not given
        or _NO_METRIC.fullmatch(re.sub(r"\W", "_", key))
        or any(isinstance(cell, list | dict) for cell in given)
    ):
        return False
    if key in reasons or any(_RESULT.fullmatch(str(cell)) for cell in given):
        return True
    values, meanings = list(map(cells.value, given)), Meanings(flags.values)
    numbers = [each.number / 100 if each.is_percent else each.number for each in values if each.number is not None]
    if len(numbers) + sum(each.truth is not None or meanings.explains(each) for each in values) < len(values):
        return False
    if any(all(map(scale.holds, numbers)) for scale in (UNIT, flags.scale or UNIT)):
        return True
    reading.note(
        f"{header} is kept as metadata, since it has numbers outside {UNIT}. If it is a metric, give its --scale."
    )
    return False


def _score(header: str, cell: object, reason: object) -> Score:
    if isinstance(cell, str) and (result := _RESULT.fullmatch(cell.strip())):
        cell = result[1]
        try:
            reason = next(iter(lists.entries(f"[{result[2] or ''}]")), reason)
        except CellError:
            reason = result[2]
    return Score(column_key(header), cell, reason=None if cells.is_missing(reason) else str(reason))
