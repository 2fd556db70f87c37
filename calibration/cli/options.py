"""Flags that several commands share. `miyar --help` loads this, so heavy imports wait inside functions."""

import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click

from calibration.core.errors import MiyarError

Command = TypeVar("Command", bound=Callable[..., Any])
FILE = click.Path(path_type=Path, readable=False)
_PROJECT = "miyar.project"


class _Text(click.types.StringParamType):
    """Bytes that the locale cannot decode arrive as lone surrogates. Only a path may hold them."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        text: str = super().convert(value, param, ctx)
        if re.search("[\ud800-\udfff]", text):
            hint = param.get_error_hint(ctx) if param and ctx else "An argument"
            raise MiyarError(f"{hint} is not valid text. Set the terminal to UTF-8, and type it again.")
        return text


TEXT = _Text()


def _remember_project(context: click.Context, _: click.Parameter, folder: Path | None) -> None:
    if folder is not None:
        context.meta[_PROJECT] = folder


def named_project() -> Path | None:
    """The folder of `--project`, which may stand before the command or after it."""
    return click.get_current_context().meta.get(_PROJECT)


def project_folder() -> Path:
    return named_project() or Path()


def has_project() -> bool:
    from calibration.core.config import CONFIG_FILE

    return named_project() is not None or Path(CONFIG_FILE).is_file()


def flag_of(option: str) -> str:
    return "--" + option.replace("_", "-").replace("columns", "column").replace("sheets", "sheet").replace(
        "values", "value"
    )


def refuse_read_options(options: Mapping[str, object], *, but: Collection[str]) -> None:
    """For a command that was given no file."""
    if unused := [name for name, given in options.items() if given and name not in but]:
        raise click.UsageError(f"{flag_of(unused[0])} says how to read a file, and no file was given.")


def _pairs(_: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    from calibration.formats.options import header_pairs, value_pairs

    try:
        return header_pairs(given) if parameter.name == "map" else value_pairs(given)
    except MiyarError as error:
        raise click.BadParameter(str(error)) from None


project_option = click.option(
    "--project",
    type=click.Path(path_type=Path),
    metavar="DIR",
    expose_value=False,
    callback=_remember_project,
    help="The project's folder. Default: the current one.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON on standard output.")
untuned_option = click.option(
    "--untuned",
    is_flag=True,
    help="State that nobody used the stored labels to write, tune or choose this judge, so they can count towards "
    "trusting it.",
)
port_option = click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N", help="Default: 8501, or any free port."
)
depth_option = click.option(
    "--k", type=int, metavar="N", help="How many passages retrieval is measured at. Default: as many as were retrieved."
)

_READ_OPTIONS = [
    click.option("--judge", metavar="NAME", help="The judge, for a file that does not say."),
    click.option("--model", metavar="M", help="The judge's model, for a file that does not say."),
    click.option("--reviewer", metavar="NAME", help="The reviewer, for rows that name no rater."),
    click.option("--criterion", metavar="C", help="The criterion, for a file that does not say."),
    click.option("--language", metavar="TAG", help="The language, for a file that does not say."),
    click.option("--scale", metavar="1..5", help="The scale of this file's numbers."),
    click.option("--pass-at", type=float, metavar="X", help="The lowest number that passes."),
    click.option("--lower-is-better", is_flag=True, help="The judge's low numbers pass, up to --pass-at."),
    click.option("--encoding", metavar="NAME", help="The file's encoding, if not UTF-8."),
    click.option(
        "--blind", is_flag=True, help="State that people labelled random items, and could not see the judge's verdicts."
    ),
    click.option(
        "--reviewer-column",
        "reviewer_columns",
        multiple=True,
        metavar="NAME",
        help="A column of one reviewer's labels. Repeatable.",
    ),
    click.option(
        "--judge-column",
        "judge_columns",
        multiple=True,
        metavar="NAME",
        help="A column of one judge's verdicts. Repeatable.",
    ),
    click.option(
        "--map",
        multiple=True,
        callback=_pairs,
        metavar="HEADER=COLUMN",
        help="Read a column as one of miyar's, or as metadata, or ignore it. a.b reaches a nested field. Repeatable.",
    ),
    click.option(
        "--value",
        "values",
        multiple=True,
        callback=_pairs,
        metavar="WORD=VALUE",
        help="What a word or number of your own means, as in factual=pass. Repeatable.",
    ),
    click.option("--sheet", "sheets", multiple=True, metavar="NAME", help="Read only this worksheet. Repeatable."),
]


def read_options(command: Command) -> Command:
    for option in reversed(_READ_OPTIONS):
        command = option(command)
    return command
