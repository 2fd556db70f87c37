"""A tuned prompt in a terminal."""

from collections.abc import Iterator

from rich.console import RenderableType

from calibration.core.terminal import item_line, plain, unbroken
from calibration.core.wording import counted
from calibration.judges.terminal import amount
from calibration.tuning.results import TuneResult

_ITEMS_SHOWN = 8
_STYLES = {"+": "green", "-": "red"}


def tune_lines(result: TuneResult) -> Iterator[RenderableType]:
    yield from outcome_lines(result)
    if result.prompt_file:
        yield plain("")
        yield from (plain(line, _STYLES.get(line[:1], "dim")) for line in result.diff.splitlines())
        yield from change_lines(result)


def outcome_lines(result: TuneResult) -> Iterator[RenderableType]:
    yield plain(_headline(result), "bold")
    cost = "" if result.cost is None else f", for {amount(result.cost)}"
    tried, calls = counted(result.prompts_tried, "new prompt"), counted(result.calls, "new call")
    yield plain(f"It ran {tried} on all of them, in {calls}{cost}.")
    if result.stopped:
        yield plain("The budget stopped it. The replies are stored, so the same command goes on from here.")


def change_lines(result: TuneResult) -> Iterator[RenderableType]:
    for change, title in (("mended", "Errors that it mended"), ("made", "Errors that it made")):
        own = [each for each in result.changes if each.change == change]
        yield plain(f"\n{title}: {len(own)}")
        for each in own[:_ITEMS_SHOWN]:
            yield item_line(f"people {each.label}, judge {each.before} to {each.after}", each.question, each.item)
    yield plain("\nThese labels chose the prompt, so they flatter it. Other labels will tell how good it is.")
    yield unbroken(f"The prompt is in {result.prompt_file}, and miyar.toml has the judge {result.judge}.")


def _headline(result: TuneResult) -> str:
    labels = counted(result.labels, "development label")
    if result.prompt_file:
        errors = counted(result.errors_after, "error")
        return f"{result.judge} makes {errors} on {labels}, and {result.source} made {result.errors_before}."
    if not result.errors_before and not result.stopped:
        return f"No judge was made, since {result.source} makes no error on {labels}."
    return f"No judge was made: no prompt has done better than that of {result.source} on {labels}."
