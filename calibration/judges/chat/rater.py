"""Calls a chat endpoint, with retries and deadlines."""

import json
import textwrap
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event

import anyio
import httpx2
import tenacity
from anyio.from_thread import BlockingPortal, start_blocking_portal

from calibration.core.criteria import Criterion
from calibration.core.errors import MiyarError
from calibration.core.identity import Content
from calibration.core.judge_table import JudgeTable
from calibration.judges.chat.completion import read_completion
from calibration.judges.chat.connection import Key, client_for
from calibration.judges.chat.faults import BusyError, NoCompletionError, RejectedError, raise_for, status_of
from calibration.judges.chat.prompt import Prompt
from calibration.judges.rater import RateItem, Reply

_ATTEMPTS = 6
_BACKOFF = tenacity.wait_exponential(multiplier=0.25) + tenacity.wait_random(0, 0.1)
# Together these waits outlast a limit that is counted by the minute.
_RATE_LIMIT_BACKOFF = tenacity.wait_exponential(multiplier=2) + tenacity.wait_random(0, 1)
_LONGEST_ERROR = 500
_HARMLESS_ITEM = Content("What is 1 + 1?", ("1 + 1 is 2.",), "It is 2.", "2.", "2.")


class ChatRater:
    """A judge that sends each item to a chat completions endpoint."""

    def __init__(self, table: JudgeTable, criterion: Criterion, folder: Path) -> None:
        self._table, self.prompt = table, Prompt(table, criterion, folder)
        self.scale = self.prompt.form.scale
        self.own_prompt = self.prompt.own_text
        self.settings: dict[str, object] = {
            "prompt": self.prompt.digest,
            "parameters": _as_text(table.parameters),
            **table.model_dump(include={"kind", "prompt_language", "output"}),
        }

    @contextmanager
    def opened(self, stopping: Event) -> Iterator[RateItem]:
        with self.session(stopping) as session:
            yield session.rate

    @contextmanager
    def session(self, stopping: Event) -> Iterator["ChatSession"]:
        key = Key(self._table.api_key_env)
        client = client_for(str(self._table.base_url), key)
        # Only a cancelled task has a true deadline. Its loop has its own thread, since a notebook's is already running.
        with key.kept_from_logs(), start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
            yield ChatSession(self._table, self.prompt, key, client, portal, stopping)


def _as_text(parameters: object) -> str:
    """A fingerprint skips names such as `threshold`, and here each one counts. 0 and 0.0 are still one value."""

    def number(text: str) -> float:
        return int(value) if (value := float(text)).is_integer() else value

    return json.dumps(json.loads(json.dumps(parameters), parse_float=number), ensure_ascii=False, sort_keys=True)


@dataclass
class ChatSession:
    """An open line to a judge's endpoint."""

    table: JudgeTable
    prompt: Prompt
    key: Key
    client: httpx2.AsyncClient
    portal: BlockingPortal
    stopping: Event
    has_connected: bool = False
    has_completed: bool = False
    # A pause that the provider asks of one call holds for them all.
    resume_at: float = 0.0

    def rate(self, shown: Content, language: str) -> Reply:
        try:
            reply = self._diagnosed(shown, language)
        except MiyarError as error:
            raise MiyarError(self._shortened(str(error))) from None
        return replace(
            reply,
            error=reply.error and self._shortened(reply.error),
            reason=reply.reason and self._storable(reply.reason),
            raw=reply.raw and self._storable(reply.raw),
            model=reply.model and self._shortened(reply.model),
            claims=tuple(map(self._storable, reply.claims)),
        )

    def write(self, request: str, most_tokens: int) -> Reply:
        """Ask the model for free text, which is the reply's `raw`."""
        limits = {name: most_tokens for name in self.table.parameters if name.startswith("max_") and "tokens" in name}
        body = {"model": self.table.model, "messages": [{"role": "user", "content": request}]}
        try:
            reply = self._retried(body | self.table.parameters | limits, lambda text: Reply())
        except (RejectedError, NoCompletionError) as error:
            reply = Reply.failed("rejected", str(error))
        except MiyarError as error:
            raise MiyarError(self._shortened(str(error))) from None
        return replace(reply, error=reply.error and self._shortened(reply.error), raw=self._storable(reply.raw or ""))

    def _storable(self, text: str) -> str:
        return self.key.hidden_in(text).encode(errors="replace").decode()

    def _shortened(self, text: str) -> str:
        return textwrap.shorten(self._storable(text), _LONGEST_ERROR, placeholder="...")

    def _diagnosed(self, shown: Content, language: str) -> Reply:
        try:
            return self._rated(shown, language)
        except RejectedError as error:
            return self._unless_all_fail(Reply.failed(error.cause, str(error)), language)
        except NoCompletionError as error:
            reply = Reply.failed("transport", f"no chat completion, but: {error}")
            return reply if self.has_completed else self._unless_all_fail(reply, language)

    def _unless_all_fail(self, reply: Reply, language: str) -> Reply:
        """A tiny item shows whether the fault lies in this item or in the settings."""
        url = self.table.base_url
        try:
            probe = self._rated(_HARMLESS_ITEM, language)
        except RejectedError as error:
            raise MiyarError(error.if_all) from None
        except NoCompletionError as error:
            raise MiyarError(
                f"{url} gives no chat completions. Check base_url, which usually ends in /v1. It said: {error}"
            ) from None
        if probe.seconds is None:
            return probe
        return replace(reply, input_tokens=probe.input_tokens, output_tokens=probe.output_tokens)

    def _rated(self, shown: Content, language: str) -> Reply:
        messages = self.prompt.messages(shown, language)
        body: dict[str, object] = {"model": self.table.model, "messages": messages, **self.table.parameters}
        if self.table.output == "json_schema":
            schema = {"name": "verdict", "strict": True, "schema": self.prompt.form.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif self.table.output == "json_object":
            body["response_format"] = {"type": "json_object"}
        return self._retried(body, lambda text: self.prompt.form.read(text, shown))

    def _retried(self, body: Mapping[str, object], read: Callable[[str], Reply]) -> Reply:
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(BusyError),
            stop=tenacity.stop_after_attempt(_ATTEMPTS),
            wait=self._wait,
            sleep=self._sleep,
            reraise=True,
        )
        try:
            return retrying(self._attempt, body, read)
        except BusyError as error:
            return Reply.failed("transport", str(error))
        except TimeoutError:
            # The provider may bill for it, so it is not sent again in this run.
            return Reply.failed("deadline", f"no reply within {self.table.timeout:g} s")

    def _wait(self, state: tenacity.RetryCallState) -> float:
        error = state.outcome and state.outcome.exception()
        if not isinstance(error, BusyError) or (error.wait is None and not error.is_rate_limit):
            return _BACKOFF(state)
        wait = _RATE_LIMIT_BACKOFF(state) if error.wait is None else error.wait
        self.resume_at = max(self.resume_at, time.monotonic() + wait)
        return wait

    def _sleep(self, seconds: float) -> None:
        if self.stopping.wait(seconds):
            # No fault of the judge's, so it must not become an unscored verdict.
            raise MiyarError("The run stopped while the endpoint was busy.")

    def _attempt(self, body: Mapping[str, object], read: Callable[[str], Reply]) -> Reply:
        while (pause := self.resume_at - time.monotonic()) > 0:
            self._sleep(pause)
        started = time.monotonic()
        try:
            response = self.portal.call(self._post, body)
        except httpx2.RequestError as cause:
            details = str(cause) or type(cause).__name__
            if not self.has_connected and isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
                advice = (
                    "If a private authority signed its certificate, name that authority's file in SSL_CERT_FILE."
                    if "certificate" in details.casefold()
                    else "Check base_url, and that the server is up."
                )
                raise MiyarError(f"{self.table.base_url} cannot be reached ({details}). {advice}") from None
            raise BusyError(details) from None
        self.has_connected = True
        if not httpx2.codes.is_success(status_of(response)):
            raise_for(response, self.table)
        reply = read_completion(response, read)
        self.has_completed = True
        return replace(reply, seconds=time.monotonic() - started)

    async def _post(self, body: Mapping[str, object]) -> httpx2.Response:
        with anyio.fail_after(self.table.timeout):
            return await self.client.post("/chat/completions", json=body)
