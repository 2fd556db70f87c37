"""A chat completion, read with care: compatible servers leave out or reshape nearly every field."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any

import httpx2
from pydantic import BaseModel, Field, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from calibration.judges.chat.faults import NoCompletionError, message_in
from calibration.judges.rater import CallFailure, Reply

# Gateways pass on each provider's own words for why a reply ended early.
_EARLY_ENDS: tuple[tuple[str, CallFailure, str], ...] = (
    ("length|max_.*tokens|context_window", "truncated", "the reply reached its limit of tokens"),
    ("filter|safety|recitation|prohibited|blocklist|guardrail", "filtered", "the provider withheld the reply"),
    ("error|abort|insufficient_system_resource", "transport", "the provider failed in mid-reply"),
    ("refusal", "refused", "the model declined"),
)


def _or_none(given: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(given)
    except ValidationError:
        return None


_Count = Annotated[int, Field(ge=0, lt=2**40)]


class _Usage(BaseModel):
    # A server that does not count says 0.
    prompt_tokens: Annotated[_Count, Field(gt=0)]
    completion_tokens: _Count
    total_tokens: _Count | None = None

    @property
    def output_tokens(self) -> int:
        """Thinking is paid for, and some providers count it in the total alone."""
        return max(self.completion_tokens, (self.total_tokens or 0) - self.prompt_tokens)


class _Part(BaseModel):
    type: str = "text"
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(part.text for part in self.content if part.type in ("text", "output_text"))
        return self.content or ""


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: Annotated[list[_Choice], Field(min_length=1)]
    model: Annotated[str | None, WrapValidator(_or_none)] = None
    usage: Annotated[_Usage | None, WrapValidator(_or_none)] = None


def read_completion(response: httpx2.Response, read: Callable[[str], Reply]) -> Reply:
    try:
        completion = _Completion.model_validate(response.json())
    except (ValueError, RecursionError):
        raise NoCompletionError(message_in(response)) from None
    choice, usage = completion.choices[0], completion.usage
    message = choice.message or _Message()
    return replace(
        _failure(message, choice.finish_reason or "") or read(message.text),
        raw=message.text or message.refusal,
        model=completion.model or None,
        input_tokens=usage.prompt_tokens if usage else None,
        output_tokens=usage.output_tokens if usage else None,
    )


def _failure(message: _Message, finish_reason: str) -> Reply | None:
    """A reply that ended early may hold a draft that reads as a verdict."""
    if message.refusal:
        return Reply.failed("refused", message.refusal)
    for pattern, cause, details in _EARLY_ENDS:
        if re.search(pattern, finish_reason, re.IGNORECASE):
            return Reply.failed(cause, details)
    return None
