"""The sample and the team in a terminal."""

from collections.abc import Iterator

from rich.console import RenderableType

from calibration.core.languages import ALL, by_name
from calibration.core.terminal import plain, table
from calibration.core.wording import counted, tallies
from calibration.labelling.results import SampleResult, Team


def sample_lines(result: SampleResult, *, for_gate: bool) -> Iterator[RenderableType]:
    yield plain(
        f"The {result.criterion} queue has {counted(result.size, 'item')} ({tallies(by_name(result.by_language))}): "
        f"{result.added:,} just drawn, {result.open:,} still to label."
    )
    if result.added:
        yield plain(_how_drawn(result, for_gate=for_gate))
    if result.by_quota:
        yield plain(f"In quota groups: {tallies(result.by_quota)}.")
    if result.added and result.for_two_reviewers:
        yield plain(
            f"A second reviewer, if you have one, also gets {counted(result.for_two_reviewers, 'item')}, to show how "
            "well people agree."
        )
    if not result.open and not for_gate:
        yield plain("Every item in the queue has a label. To add items, run `miyar sample --more N`.")


def _how_drawn(result: SampleResult, *, for_gate: bool) -> str:
    if for_gate:
        return "The gate needs their labels to tell whether the run passes."
    if result.is_everything:
        return "The queue now has every item that there was to draw."
    return (
        f"They were drawn at random in each language, with extra answers that {result.judge} failed. Reports "
        "correct for the extra failures in the sample."
    )


def team_lines(team: Team) -> Iterator[RenderableType]:
    rows = [
        [
            each.name,
            each.role,
            ", ".join(each.languages) or ALL,
            "yes" if each.invited else "revoked" if each.revoked else "no",
        ]
        for each in team.people
    ]
    yield table(["Name", "Role", "Languages", "Has a link"], rows) if rows else plain("Nobody is on the team yet.")
