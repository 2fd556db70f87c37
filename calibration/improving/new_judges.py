"""Adds a judge for someone who may not choose where the project's items and keys are sent."""

import re
from itertools import count
from pathlib import Path

from calibration.core.config import CONFIG_FILE, Config
from calibration.core.errors import MiyarError, quoted
from calibration.core.judge_table import CONNECTION, Price
from calibration.core.judges import judge_key, new_judge_name
from calibration.core.names import visible
from calibration.improving.setting import change_settings
from calibration.judges.declared import runnable_named
from calibration.store.workspace import Workspace


def listed_addresses(config: Config) -> dict[str, str]:
    """Each address of miyar.toml in words, by the first table that has it with the same key.

    A table is taken by itself, since the key of `NAME` is not meant for another address under `NAME/metric`.
    """
    found: dict[str, tuple[str, str]] = {}
    for name, table in config.judges.items():
        if table.base_url:
            words = f"{table.base_url}, as for {name}"
            found.setdefault(table.model_dump_json(include=set(CONNECTION)), (name, words))
    return dict(found.values())


def add_judge(
    workspace: Workspace, folder: Path, typed: str, like: str, model: str, criterion: str, price: Price | None
) -> str:
    """Declare a chat judge with the built-in prompt, and the whole connection of the table `like`. Gives its name."""
    name = new_judge_name(typed)
    if like not in listed_addresses(workspace.config):
        raise MiyarError(f"{CONFIG_FILE} lists no address for {quoted(like)}. Choose one that it lists.")
    if _is_taken(workspace, name):
        raise MiyarError(f"{name} is already a judge. Choose a new name.")
    if not visible(model):
        raise MiyarError("The judge has no model. Give the name by which the provider knows it.")
    connection = workspace.config.judges[like].model_dump(mode="json", include=set(CONNECTION), exclude_defaults=True)
    settings = {"criterion": criterion, "model": visible(model), **connection, "price": price and price.model_dump()}
    change_settings(workspace, folder, {("judges", name, key): value for key, value in settings.items()}, force=False)
    return name


def declare_model(workspace: Workspace, folder: Path, name: str, model: str) -> None:
    """Name the model of imported verdicts. Where miyar would load that model, it could name a folder on the server."""
    if workspace.config.judge(name).kind != "chat":
        raise MiyarError(f"The model of {name} runs on the server. Ask whoever runs miyar to name it in {CONFIG_FILE}.")
    declared = next((key for key in workspace.config.judges if judge_key(key) == judge_key(name)), name)
    change_settings(workspace, folder, {("judges", declared, "model"): model}, force=False)


def _is_taken(workspace: Workspace, name: str) -> bool:
    """A table also covers each `NAME/metric`, which would take the new one's key to its own address."""
    names = (*workspace.config.judges, *(each.judge.name for each in workspace.scorings()))
    return name.casefold() in {each.partition("/")[0].casefold() for each in names}


def free_name(workspace: Workspace, source: str) -> str:
    """A name for the next version of a judge: `daily-2` after `daily`."""
    stem = re.sub(r"[^\w.-]+", "-", re.sub(r"-\d+$", "", source))
    return next(name for number in count(2) if not _is_taken(workspace, name := f"{stem}-{number}"))


def prompt_of(workspace: Workspace, folder: Path, name: str) -> str:
    """A chat judge's instructions, as a person could edit them."""
    from calibration.judges.chat.rater import ChatRater

    rater = runnable_named(workspace, folder, name).rater
    return rater.prompt.as_template if isinstance(rater, ChatRater) else ""
