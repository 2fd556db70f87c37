"""Calls a chat endpoint, with retries and deadlines."""

import json
import textwrap
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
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
from calibration.judges.chat.amending import advice_on
from calibration.judges.chat.completion import read_completion
from calibration.judges.chat.connection import about_unused_proxy, client_for, completions_url, unreachable
from calibration.judges.chat.credentials import Credentials
from calibration.judges.chat.faults import BusyError, NoCompletionError, RejectedError, raise_for, status_of
from calibration.judges.chat.prompt import Prompt
from calibration.judges.rater import RateItem, Reply

_ATTEMPTS = 6
_BACKOFF = tenacity.wait_exponential(multiplier=0.25) + tenacity.wait_random(0, 0.1)
# Together these waits outlast a limit that is counted by the minute.
_RATE_LIMIT_BACKOFF = tenacity.wait_exponential(multiplier=2) + tenacity.wait_random(0, 1)
_LONGEST_ERROR, _LONGEST_MESSAGE = 500, 1000
_HARMLESS_ITEM = Content("What is 1 + 1?", ("1 + 1 is 2.",), "It is 2.", "2.", "2.")
_HARMLESS_REQUEST = "What is 1 + 1?"

# Makes one request under the given settings.
_Request = Callable[[JudgeTable], Reply]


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
        if table.deployment not in (None, table.model):
            self.settings["deployment"] = table.deployment

    @contextmanager
    def opened(self, stopping: Event) -> Iterator[RateItem]:
        with self.session(stopping) as session:
            yield session.rate

    @contextmanager
    def session(self, stopping: Event) -> Iterator["ChatSession"]:
        credentials = Credentials(self._table)
        client = client_for(str(self._table.base_url), credentials)
        # Only a cancelled task has a true deadline. Its loop has its own thread, since a notebook's is already running.
        with credentials.kept_from_logs(), start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
            yield ChatSession(self._table, self.prompt, credentials, client, portal, stopping)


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
    credentials: Credentials
    client: httpx2.AsyncClient
    portal: BlockingPortal
    stopping: Event
    has_connected: bool = False
    has_completed: bool = False
    # A pause that the provider asks of one call holds for them all.
    resume_at: float = 0.0

    def rate(self, shown: Content, language: str) -> Reply:
        return self._answer(partial(self._rated, shown, language), partial(self._rated, _HARMLESS_ITEM, language))

    def write(self, request: str, tokens: int) -> Reply:
        """Ask the model for free text, which is the reply's `raw`. A limit below `tokens` is raised to it."""
        return self._answer(partial(self._written, request, tokens), partial(self._written, _HARMLESS_REQUEST, tokens))

    def _answer(self, request: _Request, probe: _Request) -> Reply:
        """Everything that leaves the session passes here, and loses any secret that the endpoint echoed."""
        try:
            reply = self._diagnosed(request, probe)
        except MiyarError as error:
            raise MiyarError(self._shortened(str(error), _LONGEST_MESSAGE)) from None
        return replace(
            reply,
            error=reply.error and self._shortened(reply.error),
            reason=reply.reason and self._storable(reply.reason),
            raw=reply.raw and self._storable(reply.raw),
            model=reply.model and self._shortened(reply.model),
            claims=tuple(map(self._storable, reply.claims)),
        )

    def _storable(self, text: str) -> str:
        return self.credentials.hidden_in(text).encode(errors="replace").decode()

    def _shortened(self, text: str, length: int = _LONGEST_ERROR) -> str:
        return textwrap.shorten(self._storable(text), length, placeholder="...")

    def _diagnosed(self, request: _Request, probe: _Request) -> Reply:
        try:
            return request(self.table)
        except RejectedError as error:
            return self._unless_all_fail(Reply.failed(error.cause, str(error)), probe)
        except NoCompletionError as error:
            reply = Reply.failed("transport", f"no chat completion, but: {error}")
            return reply if self.has_completed else self._unless_all_fail(reply, probe)

    def _unless_all_fail(self, reply: Reply, probe: _Request) -> Reply:
        """A tiny request shows whether the fault lies in this item or in the settings."""
        url = self.table.base_url
        try:
            probed = probe(self.table)
        except RejectedError as error:
            raise MiyarError(advice_on(error, self.table, probe)) from None
        except NoCompletionError as error:
            raise MiyarError(
                f"{url} does not answer like a chat endpoint. Check base_url, which usually ends in /v1. It said: "
                f"{error}"
            ) from None
        if probed.seconds is None:
            return probed
        return replace(reply, input_tokens=probed.input_tokens, output_tokens=probed.output_tokens)

    def _rated(self, shown: Content, language: str, table: JudgeTable) -> Reply:
        messages = self.prompt.messages(shown, language)
        body: dict[str, object] = {"model": table.model, "messages": messages, **table.parameters}
        if table.output == "json_schema":
            schema = {"name": "verdict", "strict": True, "schema": self.prompt.form.sent_schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif table.output == "json_object":
            body["response_format"] = {"type": "json_object"}
        return self._retried(body, lambda text: self.prompt.form.read(text, shown))

    def _written(self, request: str, tokens: int, table: JudgeTable) -> Reply:
        limits = {
            name: max(limit, tokens)
            for name, limit in table.parameters.items()
            if name.startswith("max_") and "tokens" in name and isinstance(limit, int)
        }
        body = {"model": table.model, "messages": [{"role": "user", "content": request}]}
        return self._retried(body | table.parameters | limits, lambda text: Reply())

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
            if self.has_connected:
                raise BusyError(details) from None
            if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
                raise unreachable(self.table, self.credentials, details) from None
            # A firewall may take the connection, and then drop it.
            raise BusyError(details + about_unused_proxy(self.table)) from None
        self.has_connected = True
        if not httpx2.codes.is_success(status_of(response)):
            raise_for(response, self.table)
        reply = read_completion(response, read)
        self.has_completed = True
        return replace(reply, seconds=time.monotonic() - started)

    async def _post(self, body: Mapping[str, object]) -> httpx2.Response:
        with anyio.fail_after(self.table.timeout):
            return await self.client.post(completions_url(str(self.table.base_url)), json=body)
