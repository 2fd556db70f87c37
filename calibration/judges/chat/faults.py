"""What an endpoint's error means: wait and try again, give up on this item, or stop the run."""

import json
import re
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import NoReturn

import httpx2

from calibration.core.clock import now
from calibration.core.errors import MiyarError
from calibration.core.judge_table import JudgeTable
from calibration.core.wording import listed
from calibration.judges.rater import CallFailure

_LONGEST_WAIT = 300
# Azure asks for this wait when a request alone is over the deployment's limit of tokens a minute.
_A_DAY = 86_400
# Providers share no code for these, and llama.cpp gives the first with a status of 400 or 500.
_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|maximum model length|(prompt|input) is too long|input token count|string_too_long"
)
_FILTERED = re.compile(r"content_filter|content_policy|invalid_prompt|flagged")
# OpenRouter's codes and words, and LiteLLM's code.
_BUDGET_SPENT = re.compile(r"openrouter_(key_limit|(guardrail|workspace)_budget)|budget_exceeded")
_BUDGET_SPENT_IN_WORDS = re.compile(r"(key|budget|spend\w*) limit (exceeded|reached)")
# An error can be inside a gateway's, which is inside another's.
_DEEPEST_ERROR = 8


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
    status, url = status_of(response), table.base_url
    message, codes = _read_error(response)
    said, wait = f"HTTP {status}: {message}", _asked_wait(response.headers, message)
    if 300 <= status < 400:
        raise MiyarError(
            f"{url} redirects to {response.headers.get('location', 'another address')}, and miyar follows no "
            "redirect. If you trust that address, make it the base_url."
        )
    # OpenRouter's 402 passes once the calls under way are settled, and it says so with Retry-After.
    is_rate_limit = status == 429 or (status == 402 and (wait is not None or "in_flight_budget" in codes))
    if _BUDGET_SPENT.search(codes) or (status == 403 and _BUDGET_SPENT_IN_WORDS.search(message.casefold())):
        raise MiyarError(
            f"The spending limit of this key or its team at {url} is used up (HTTP {status}). Raise it, or run this "
            "again once it has been reset."
        )
    if (status == 402 and not is_rate_limit) or "insufficient_quota" in f"{codes} {message}":
        raise MiyarError(
            f"The account at {url} has no credit left, or too little for a call. Add some, and run this again."
        )
    if status == 429 and ("request too large" in message.casefold() or (wait or 0) >= _A_DAY):
        if_all = (
            f"{url} refuses even a tiny item as over its rate limit, which also counts the tokens allowed for the "
            "reply. Raise the account's limit, or lower the limit on tokens in the judge's parameters. It said: "
            f"{said}"
        )
        raise RejectedError(f"the item alone is over the account's rate limit ({said})", if_all, "too_long")
    if status not in (401, 404, 407) and not is_rate_limit:
        if_all = f"{url} refuses even a tiny item. Check the judge's parameters, and the account. It said: {said}"
        if status == 413 or _TOO_LONG.search(f"{message.casefold()} {codes}"):
            raise RejectedError(said, if_all, "too_long")
        if status < 500 and _FILTERED.search(response.text.casefold()):
            raise RejectedError(said, if_all, "filtered")
    # The provider's own words are left out: they often quote part of the key.
    if status == 401:
        raise MiyarError(_key_advice(table, status))
    # A firewall gives this for one item's text, too.
    if status == 403:
        raise RejectedError("HTTP 403", _key_advice(table, status))
    if status == 407:
        raise MiyarError(
            f"A proxy on the way to {url} wants a name and a password (HTTP 407). Put them in its address, in "
            f"{table.proxy_env or 'a variable that proxy_env names'}, as in http://USER:PASSWORD@HOST:3128."
        )
    if status in (404, 405, 501):
        address = "the deployment and api-version in base_url"
        address = address if table.deployment else "model, and base_url, which usually ends in /v1"
        raise MiyarError(f"{url} has no model {table.model}, or no chat endpoint. Check {address}. It said: {said}")
    if is_rate_limit or status in (408, 409) or status >= 500:
        if wait is not None and wait > _LONGEST_WAIT:
            raise MiyarError(f"{url} asks for a pause of {wait / 60:,.0f} minutes. Run this again after it.")
        raise BusyError(said, wait, is_rate_limit=is_rate_limit)
    raise RejectedError(
        said, f"{url} rejects this judge's requests. Check its model, key, parameters and output. It said: {said}"
    )


def _key_advice(table: JudgeTable, status: int) -> str:
    url = table.base_url
    if variables := table.header_variables:
        return (
            f"{url} refused the key in {listed(variables)} (HTTP {status}). Check the key, and that it may use "
            f"{table.model}."
        )
    setting = 'headers_env, as in { api-key = "AZURE_KEY" }' if table.deployment else "api_key_env"
    return f"{url} wants a key (HTTP {status}). Put it in an environment variable, and name that in {setting}."


def message_in(response: httpx2.Response) -> str:
    return _read_error(response)[0]


def _read_error(response: httpx2.Response) -> tuple[str, str]:
    """The innermost message, and all the codes on the way to it. The other fields may quote the item.

    OpenRouter says only "Provider returned error", and has the provider's own body as text in `metadata.raw`.
    """
    said: object = response.text
    codes: list[object] = []
    for _ in range(_DEEPEST_ERROR):
        if isinstance(said, str):
            with suppress(ValueError, RecursionError):
                said = json.loads(said)
        if isinstance(said, list) and len(said) == 1:
            said = said[0]
        if not isinstance(said, dict):
            break
        metadata = said["metadata"] if isinstance(said.get("metadata"), dict) else {}
        codes += [
            said.get("code"),
            said.get("type"),
            *map(metadata.get, ("error_type", "provider_code", "limit_source")),
        ]
        inner = (metadata.get("raw"), said.get("error"), said.get("message"))
        # Some servers have the status's name in `error`, beside the message.
        if isinstance(inner[1], str) and inner[2]:
            codes.append(inner[1])
            said = inner[2]
        else:
            said = next(filter(None, inner), said)
    return " ".join(str(said).split()) or "nothing", " ".join(str(each) for each in codes if each).casefold()


def _asked_wait(headers: httpx2.Headers, message: str) -> float | None:
    for name, in_a_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(headers[name]) / in_a_second)
    with suppress(KeyError, ValueError, TypeError):
        return max(0.0, (parsedate_to_datetime(headers["retry-after"]) - now()).total_seconds())
    # Azure says it in words too, and a gateway may pass on only those.
    found = re.search(r"retry after (\d{1,9}) second", message, re.IGNORECASE)
    return float(found[1]) if found else None
