"""The next step after each command that improves a judge. `next_step.py` has the others."""

from calibration.core.shell import shell_word
from calibration.improving.results import Improvements
from calibration.panels.results import PanelResult
from calibration.reports.next_step import NextCommand, flags_for, to_improve
from calibration.routing.results import RouteResult
from calibration.tuning.results import TuneResult

# A language with fewer labels says little about the judge.
_LEAST_TO_TELL = 10


def after_errors(judge: str, criterion: str | None) -> NextCommand:
    return to_improve(judge, criterion)


def after_improve(result: Improvements) -> NextCommand:
    """The best option of the language in which the labels show the judge to be worst."""
    kappas = {each.language: (each.labels < _LEAST_TO_TELL, each.kappa or 0) for each in result.languages}
    has_split = {each.language for each in result.options if each.is_in_force}
    firsts = [each for each in result.options if each.rank == 1 and each.language not in has_split]
    if firsts and not (has_split and all(kappas[each.language][0] for each in firsts)):
        best = min(firsts, key=lambda each: kappas[each.language])
        return NextCommand(best.command, best.title[0].lower() + best.title[1:])
    if has_split:
        return NextCommand("miyar status", "see what people have left to label")
    return NextCommand("miyar decide" + flags_for(result.judge, result.criterion), "record its trust")


def after_panel(result: PanelResult, criterion: str | None) -> NextCommand:
    return NextCommand(
        "miyar improve" + flags_for(result.judge, criterion),
        "see whether it can be trusted, or share the work with people",
    )


def after_route(result: RouteResult) -> NextCommand:
    if any(each.to_label for each in result.languages):
        return NextCommand("miyar serve", "label the answers that were left to people")
    if command := next((each.command for each in result.languages if each.command and not each.has_split), None):
        return NextCommand(command)
    return NextCommand(f"git add {shell_word(result.path)}" if result.languages else "miyar status")


def after_tune(result: TuneResult, flags: str) -> NextCommand:
    """`flags` are those to run it again with."""
    name = shell_word(result.judge)
    if result.prompt_file:
        return NextCommand(f"miyar judge {name} --labelled", "measure it on the other labels")
    return NextCommand(f"miyar tune {name} {flags}", "go on") if result.stopped else to_improve(result.source, None)
