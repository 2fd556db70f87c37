"""A judge's errors, and the ways to a better one, in a terminal."""

from collections import Counter
from collections.abc import Iterator

from rich.console import RenderableType

from calibration.core.terminal import item_line, language_cell, paragraph, plain, unbroken
from calibration.core.wording import counted, tallies
from calibration.improving.phrases import CROSS_VALIDATED, KINDS, option_figures
from calibration.improving.results import Errors, Improvements

_ITEMS_SHOWN = 20


def error_lines(result: Errors) -> Iterator[RenderableType]:
    found = result.errors
    yield plain(f"{result.judge} and people disagree on {len(found):,} of {counted(result.labels, 'label')}.", "bold")
    counts = {
        "Kinds": Counter(KINDS[each.disagreement] for each in found),
        "Languages": Counter(language_cell(each.language) for each in found),
        "Causes": Counter(cause for each in found for cause in each.causes),
    }
    yield from (paragraph(title, tallies(dict(own.most_common()))) for title, own in counts.items() if own)
    if result.path:
        yield unbroken(f"Wrote them to {result.path}, with their text and what the reviewer and the judge said.")
        return
    for each in found[:_ITEMS_SHOWN]:
        asked = each.question or next((turn["content"] for turn in each.history if turn["role"] == "user"), None)
        yield item_line(f"people {each.label}, judge {each.verdict}", asked, each.case)
    if found:
        yield plain("--out FILE, or --json, gives every one in full.", "dim")


def improve_lines(result: Improvements) -> Iterator[RenderableType]:
    for language in result.languages:
        yield plain(language.summary, "bold")
        for each in (option for option in result.options if option.language == language.language):
            yield paragraph(f"{each.rank}. {each.title}", f"{each.why} {option_figures(each)}")
            yield unbroken(f"    {each.command}", "cyan")
        yield plain("")
    if any(each.cross_validated for each in result.options):
        yield plain(CROSS_VALIDATED, "dim")
