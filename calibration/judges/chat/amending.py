"""Finds settings that an endpoint takes, for the user to adopt. miyar never adopts them: they make another judge."""

import re
from collections.abc import Callable
from contextlib import suppress

import tomlkit

from calibration.core.config_editing import inline
from calibration.core.errors import MiyarError
from calibration.core.judge_table import JudgeTable
from calibration.core.wording import listed
from calibration.judges.chat.faults import NoCompletionError, RejectedError
from calibration.judges.rater import Reply

# An endpoint names one fault at a time.
_MOST_AMENDMENTS = 5
# Models that want `max_completion_tokens` count their thinking in it.
_TOKENS_WITH_THINKING = 8000
_PLAINER_OUTPUT = {"json_schema": "json_object", "json_object": "text"}
_ABOUT_OUTPUT = re.compile(r"response_format|json_schema|json_object|output_(config\.)?format|structured.output", re.I)


def advice_on(refusal: RejectedError, table: JudgeTable, probe: Callable[[JudgeTable], Reply]) -> str:
    """What to tell the user when even `probe` is refused. Lines to paste are given only if it passed with them."""
    tried, last = table, refusal
    with suppress(MiyarError, NoCompletionError):
        for _ in range(_MOST_AMENDMENTS):
            if last.cause != "rejected" or (amended := _amended(tried, str(last))) is None:
                break
            tried = amended
            try:
                if probe(tried).seconds is None:
                    break
            except RejectedError as error:
                last = error
            else:
                return (
                    f"{table.model} refuses this judge's settings, but a test call with other settings worked. In the "
                    f"judge's table in miyar.toml, set {listed(_changed_lines(table, tried))}. It said: {refusal}"
                )
    return refusal.if_all


def _amended(table: JudgeTable, said: str) -> JudgeTable | None:
    parameters = dict(table.parameters)
    named = [name for name in parameters if re.search(rf"\b{re.escape(name)}\b", said)]
    if _ABOUT_OUTPUT.search(said) and table.output in _PLAINER_OUTPUT:
        return table.model_copy(update={"output": _PLAINER_OUTPUT[table.output]})
    if "max_tokens" in named and "max_completion_tokens" in said:
        limit = parameters.pop("max_tokens")
        parameters["max_completion_tokens"] = max(limit if isinstance(limit, int) else 0, _TOKENS_WITH_THINKING)
    elif "max_completion_tokens" in named:
        parameters["max_tokens"] = parameters.pop("max_completion_tokens")
    # With no limit of tokens, a reply could cost any amount.
    elif droppable := [name for name in named if name != "max_tokens"]:
        del parameters[droppable[0]]
    else:
        return None
    return table.model_copy(update={"parameters": parameters})


def _changed_lines(before: JudgeTable, after: JudgeTable) -> list[str]:
    entries = ", ".join(tomlkit.dumps({name: inline(value)}).strip() for name, value in after.parameters.items())
    lines = {"parameters": f"{{ {entries} }}", "output": f'"{after.output}"'}
    return [f"`{key} = {text}`" for key, text in lines.items() if getattr(before, key) != getattr(after, key)]
