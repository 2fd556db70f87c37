"""A judge's run, and what judges cost, in a terminal."""

import math
from collections.abc import Iterator

from rich.console import RenderableType

from calibration.core.judges import exact_name
from calibration.core.terminal import language_cell, plain, table
from calibration.core.wording import counted, tallies
from calibration.judges.results import JudgeResult

UNKNOWN = "unknown"


def amount(number: float | None) -> str:
    """A cost or a time, with two decimals or as many more as keep a small one from reading as zero."""
    if number is None:
        return UNKNOWN
    return f"{number:,.{max(2, 1 - math.floor(math.log10(number)))}f}" if number else "0"


def run_lines(result: JudgeResult) -> Iterator[RenderableType]:
    name = exact_name(result.judge, result.fingerprint)
    yield plain(f"{name} ({result.model}) on {result.criterion}: {counted(result.items, 'item')} chosen.", "bold")
    if result.calls:
        outcomes = [f"{result.scored:,} scored"]
        outcomes += [f"{result.no_claims:,} with no claims"] if result.no_claims else []
        outcomes += (
            [f"{sum(result.unscored.values()):,} unscored ({tallies(result.unscored)})"] if result.unscored else []
        )
        yield plain(f"Made {counted(result.calls, 'call')}: {', '.join(outcomes)}.")
        cost = "" if result.cost is None else f" It cost {amount(result.cost)}."
        yield plain(f"Stored as import {result.id}.{cost}")
    elif not result.remaining:
        yield plain("The judge has rated all of these items already, so no call was made.")
    if result.remaining:
        why = {"budget": "The budget stopped the run. ", "trial": "This was a trial. ", None: ""}[result.stopped]
        cost = "" if result.remaining_cost is None else f", for about {amount(result.remaining_cost)}"
        yield plain(f"{why}Still to make: {counted(result.remaining, 'call')}{cost}.")
    if result.usage[-1].calls:
        yield plain("\nThis judge's calls so far. Tokens are the mean of a call, and seconds the median:")
        yield _usage_table(result)


def _usage_table(result: JudgeResult) -> RenderableType:
    rows = result.usage[:1] if len(result.usage) == 2 else result.usage
    columns: dict[str, list[object]] = {
        "": [language_cell(row.language) for row in rows],
        "Calls": [row.calls for row in rows],
        "Tokens in": [UNKNOWN if row.input_tokens is None else round(row.input_tokens) for row in rows],
        "Tokens out": [UNKNOWN if row.output_tokens is None else round(row.output_tokens) for row in rows],
        "Seconds": [amount(row.seconds) for row in rows],
        "Cost of 1,000 items": [amount(row.cost_per_1000) for row in rows],
        "Cost a day": [amount(row.daily_cost) for row in rows],
    }
    known = {header: cells for header, cells in columns.items() if set(cells) != {UNKNOWN}}
    return table(list(known), list(zip(*known.values(), strict=True)))
