"""What an endpoint's error means: wait and try again, give up on this item, or stop the run."""

import re
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import NoReturn

import httpx2

from calibration.core.clock import now
from calibration.core.errors import MiyarError
from calibration.core.judge_table import JudgeTable
from calibration.judges.rater import CallFailure

_LONGEST_WAIT = 300
# Providers share no code for these, and llama.cpp gives the first with a status of 400 or 500.
_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|maximum model length|(prompt|input) is too long|input token count"
)
_FILTERED = re.compile(r"content_filter|content_policy|invalid_prompt|flagged")


class BusyError(Exception):
    """The call may succeed later: after `wait` seconds, if the provider said."""

    def __init__(self, details: str, wait: float | None = None, *, is_rate_limit: bool = False) -> None:
        super().__init__(details)
        self.wait, self.is_rate_limit = wait, is_rate_limit


class RejectedError(Exception):
    """The endpoint will not take this request. `if_all` is what to tell the user if it takes no other either."""

    def __init__(self, details: str, if_all: str, cause: CallFailure = "rejected") -> None:
        super().__init__(details)
        self.if_all, self.cause = if_all, cause


class NoCompletionError(Exception):
    """The endpoint answered, with something that is no chat completion."""


def status_of(response: httpx2.Response) -> int:
    """A gateway that has already sent 200, to keep the line open, gives a later error's status in the body."""
    with suppress(ValueError, RecursionError, LookupError, TypeError):
        if response.is_success and (code := response.json()["error"]["code"]) in range(400, 600):
            return int(code)
    return response.status_code


def raise_for(response: httpx2.Response, table: JudgeTable) -> NoReturn:
    status, body, url = status_of(response), response.text.casefold(), table.base_url
    said = f"HTTP {status}: {message_in(response)}"
    if 300 <= status < 400:
        raise MiyarError(
            f"{url} redirects to {response.headers.get('location', 'another address')}, and miyar follows no "
            "redirect. If you trust that address, make it the base_url."
        )
    if status == 402 or "insufficient_quota" in body:
        raise MiyarError(f"The account at {url} has no credit left. Add some, and run this again.")
    if status not in (401, 404, 429):
        if_all = f"{url} refuses even a tiny item. Check the judge's parameters, and the account. It said: {said}"
        if status == 413 or _TOO_LONG.search(body):
            raise RejectedError(said, if_all, "too_long")
        if status < 500 and _FILTERED.search(body):
            raise RejectedError(said, if_all, "filtered")
    # The provider's own words are left out: they often quote part of the key.
    if status == 401:
        raise MiyarError(_key_advice(table, status))
    # A firewall gives this for one item's text, too.
    if status == 403:
        raise RejectedError("HTTP 403", _key_advice(table, status))
    if status in (404, 405, 501):
        raise MiyarError(
            f"{url} has no model {table.model}, or no chat endpoint. Check model, and base_url, which usually ends in "
            f"/v1. It said: {said}"
        )
    if status in (408, 409, 429) or status >= 500:
        wait = _asked_wait(response.headers)
        if wait is not None and wait > _LONGEST_WAIT:
            raise MiyarError(f"{url} asks for a pause of {wait / 60:,.0f} minutes. Run this again after it.")
        raise BusyError(said, wait, is_rate_limit=status == 429)
    raise RejectedError(
        said, f"{url} rejects this judge's requests. Check its model, key, parameters and output. It said: {said}"
    )


def _key_advice(table: JudgeTable, status: int) -> str:
    url, variable = table.base_url, table.api_key_env
    if variable:
        return f"{url} refused the key in {variable} (HTTP {status}). Check the key, and that it may use {table.model}."
    return f"{url} wants a key (HTTP {status}). Put it in an environment variable, and name that in api_key_env."


def message_in(response: httpx2.Response) -> str:
    try:
        said = response.json()
    except (ValueError, RecursionError):
        said = response.text
    for name in ("error", "message"):
        said = said.get(name, said) if isinstance(said, dict) else said
    return " ".join(str(said).split()) or "nothing"


def _asked_wait(headers: httpx2.Headers) -> float | None:
    for name, in_a_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(headers[name]) / in_a_second)
    with suppress(KeyError, ValueError, TypeError):
        return max(0.0, (parsedate_to_datetime(headers["retry-after"]) - now()).total_seconds())
    return None
