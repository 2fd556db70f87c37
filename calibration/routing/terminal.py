"""A split in a terminal."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType

from calibration.core.languages import language_name
from calibration.core.terminal import language_cell, paragraph, plain, table, unbroken
from calibration.core.wording import counted, percent
from calibration.routing.phrases import state_sentence
from calibration.routing.results import RouteResult, SplitState


def route_lines(result: RouteResult) -> Iterator[RenderableType]:
    yield from (plain(each.summary, "bold") for each in result.languages)
    if split := [each for each in result.languages if each.has_split]:
        yield plain(
            f"\nOf the answers that people would fail, the judge passes at most {result.max_missed:.0%} by "
            f"itself. Of those that they would pass, it fails at most {result.max_false_alarms:.0%}. miyar is 95% "
            "sure of each limit.\n"
        )
        rows = [
            [
                language_cell(e.language),
                e.passed,
                e.failed,
                e.people,
                percent(e.settled_error),
                e.labels,
                (e.expires_at or "")[:10],
            ]
            for e in split
        ]
        yield table(["", "Passed", "Failed", "To people", "Wrong when settled", "Labels", "Holds until"], rows)
    yield plain("")
    for each in result.languages:
        if each.reasons:
            yield paragraph(language_name(each.language), " ".join(each.reasons))
    if waiting := sum(each.to_label for each in result.languages):
        yield plain(f"Queued for people: {counted(waiting, 'answer')} of the run {result.run}.")
        yield plain("Once they are labelled, route the run again, so that CI gets those labels too.")
    if split:
        yield unbroken(f"Recorded in {result.path}.")
    if result.out:
        yield unbroken(f"Wrote each item's route to {result.out}.")


def state_lines(states: Sequence[SplitState]) -> Iterator[RenderableType]:
    return (plain(state_sentence(each)) for each in states)
