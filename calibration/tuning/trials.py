"""Tries prompts on examples. Each reply is stored as it comes, so a stopped run pays for none twice."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from threading import Event
from typing import NamedTuple, cast

from calibration.core.criteria import mirrored
from calibration.core.errors import MiyarError
from calibration.core.identity import digest
from calibration.core.judge_table import Price
from calibration.core.progress import OnProgress
from calibration.core.records import is_retried
from calibration.core.score_mapping import score_mapping
from calibration.core.wording import counted
from calibration.judges.chat.rater import ChatRater
from calibration.judges.declared import RunnableJudge, runnable_table
from calibration.judges.rater import Reply
from calibration.judges.terminal import amount
from calibration.ratings.verdicts import VerdictRule, class_of_call, daily_verdict
from calibration.store import verdicts
from calibration.store.rows import insert, one, to_json
from calibration.store.workspace import Workspace
from calibration.tuning.examples import Example

_LONGEST_PROMPT_TOKENS = 4096


class Stopped(BaseException):
    """The budget is spent, or an `error` came. It is no `Exception`, since gepa would swallow that and go on."""

    def __init__(self, error: MiyarError | None = None) -> None:
        self.error = error


@contextmanager
def _stopping_on_error() -> Iterator[None]:
    try:
        yield
    except MiyarError as error:
        raise Stopped(error) from None


class Outcome(NamedTuple):
    """A prompt's verdict on one example, as a class, and the judge's own words."""

    verdict: str
    words: str


def chat_of(runnable: RunnableJudge) -> ChatRater:
    return cast(ChatRater, runnable.rater)


class Trials:
    """Calls the `source` judge with other prompts, and the `writer` for new ones. `scratch` is an empty folder."""

    def __init__(
        self,
        workspace: Workspace,
        source: RunnableJudge,
        writer: RunnableJudge,
        scratch: Path,
        budget: float | None,
        concurrency: int,
        on_progress: OnProgress,
    ) -> None:
        self._workspace, self._source, self._writer, self._scratch = workspace, source, writer, scratch
        self._budget, self._concurrency, self._on_progress = budget, concurrency, on_progress
        self.first_prompt = chat_of(source).prompt.as_template
        mapping = score_mapping(source.scoring, source.criterion, workspace.config)
        self._rule = VerdictRule(source.judge, source.criterion, mapping, workspace.config.seed)
        self.calls, self.share_done = 0, 0.0
        self.cost: float | None = 0.0 if source.table.price and writer.table.price else None
        self._dearest: dict[bool, float] = {}

    def with_prompt(self, prompt: str) -> RunnableJudge:
        """By way of a file, since a table would take a short text for the name of one."""
        if prompt == self.first_prompt:
            return self._source
        (self._scratch / "prompt.txt").write_text(prompt, encoding="utf-8")
        table = self._source.table.model_copy(update={"prompt": "prompt.txt"})
        return runnable_table(self._workspace, self._scratch, self._source.judge.name, table)

    def outcomes(self, prompt: str, examples: Sequence[Example]) -> list[Outcome]:
        runnable = self.with_prompt(prompt)
        known = self._stored_verdicts(examples) if runnable is self._source else {}
        keys = {
            each.content_key: digest("tuning/1", runnable.judge.fingerprint, each.content_key, each.language)
            for each in examples
            if each.content_key not in known
        }
        if missing := [
            each for each in examples if each.content_key in keys and not self._kept(keys[each.content_key])
        ]:
            stopping = Event()
            with _stopping_on_error(), chat_of(runnable).opened(stopping) as rate:
                calls = {keys[each.content_key]: partial(rate, each.content, each.language) for each in missing}
                self._make(calls, runnable.table.price, stopping, is_writing=False)
        return [known.get(each.content_key) or self._outcome(keys[each.content_key], each) for each in examples]

    def written(self, request: str) -> str:
        """The writer's reply to a request for a better prompt."""
        key = digest("tuning/1", self._writer.judge.fingerprint, request)
        if not self._kept(key):
            stopping = Event()
            with _stopping_on_error(), chat_of(self._writer).session(stopping) as session:
                call = partial(session.write, request, _LONGEST_PROMPT_TOKENS)
                self._make({key: call}, self._writer.table.price, stopping, is_writing=True)
        reply = self._kept(key) or Reply()
        return "" if reply.error else reply.raw or ""

    def _stored_verdicts(self, examples: Sequence[Example]) -> dict[int, Outcome]:
        with self._workspace.store.reading() as db:
            stored = verdicts.verdicts(db, self._source.scoring, (each.content_key for each in examples))
        found = {}
        for example in examples:
            if calls := [
                each for each in stored if each.content_key == example.content_key and not is_retried(each.error)
            ]:
                call, seen = daily_verdict(calls, example.language, self._rule)
                words = _words(call.value, call.score, call.reason, call.claims, call.error)
                found[example.content_key] = Outcome(mirrored(seen) if call.swapped else seen, words)
        return found

    def _outcome(self, key: str, example: Example) -> Outcome:
        reply = self._kept(key) or Reply()
        verdict = class_of_call(reply.value, reply.score, example.language, self._rule)
        return Outcome(verdict, _words(reply.value, reply.score, reply.reason, reply.claims, reply.error))

    def _kept(self, key: str) -> Reply | None:
        with self._workspace.store.reading() as db:
            text = one(db, "SELECT reply FROM tuning_replies WHERE request = ?", [key])
        return Reply(**json.loads(text)) if text else None

    def _make(
        self, calls: Mapping[str, Callable[[], Reply]], price: Price | None, stopping: Event, *, is_writing: bool
    ) -> None:
        waiting = list(calls)
        with ThreadPoolExecutor(self._concurrency) as pool:
            try:
                while waiting:
                    count = self._affordable(is_writing=is_writing)
                    futures = {key: pool.submit(calls[key]) for key in waiting[:count]}
                    del waiting[:count]
                    # Calls that were under way are paid for, so all are stored before any error is raised.
                    errors = [each for each in (future.exception() for future in futures.values()) if each]
                    replies = {key: future.result() for key, future in futures.items() if not future.exception()}
                    self._keep(replies, price, is_writing=is_writing)
                    if errors:
                        raise errors[0]
            finally:
                stopping.set()

    def _affordable(self, *, is_writing: bool) -> int:
        """How many calls may start. One goes alone until its kind has shown a price."""
        dearest = self._dearest.get(is_writing)
        if self._budget is None:
            return self._concurrency if dearest is not None else 1
        # Writing a prompt costs at least as much as a verdict.
        price = max(self._dearest.values(), default=0) if dearest is None else dearest
        left = self._budget * (1 + 1e-9) - (self.cost or 0)
        if self.cost is None or left < price or left <= 0:
            raise Stopped
        return 1 if not dearest else min(int(left / price), self._concurrency)

    def _keep(self, replies: dict[str, Reply], price: Price | None, *, is_writing: bool) -> None:
        settled = {key: each for key, each in replies.items() if not is_retried(each.error)}
        with self._workspace.store.writing() as db:
            insert(
                db,
                "tuning_replies",
                [{"request": key, "reply": to_json(asdict(each))} for key, each in settled.items()],
            )
        for reply in settled.values():
            cost = price.of(reply.input_tokens, reply.output_tokens) if price else None
            self._dearest[is_writing] = max(self._dearest.get(is_writing, 0), cost or 0)
            self.cost = None if self.cost is None or cost is None else self.cost + cost
        self.calls += len(replies)
        spent = "" if self.cost is None else f", for {amount(self.cost)}"
        share = max(self.share_done, (self.cost or 0) / self._budget if self._budget else 0)
        self._on_progress(f"Tuning: {counted(self.calls, 'call')}{spent}", share)
        if failed := [each.error for key, each in replies.items() if key not in settled]:
            raise MiyarError(
                f"A call failed. Check the endpoint, or raise the judge's timeout. It said: “{failed[0]}”."
            )


def _words(
    value: str | None, score: float | None, reason: str | None, claims: Sequence[object], error: str | None
) -> str:
    said = {"verdict": value, "score": score, "reason": reason, "unsupported": list(claims) or None, "error": error}
    return to_json({name: each for name, each in said.items() if each is not None})
