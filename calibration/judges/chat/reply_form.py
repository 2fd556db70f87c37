"""The JSON object that a chat judge is asked for, and how one is found in its reply."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from calibration.core.criteria import NO_CLAIMS
from calibration.core.identity import Content
from calibration.core.names import key_of
from calibration.core.scale import Scale
from calibration.judges.rater import Reply

# Some chat templates open the thinking themselves, so that only its end is in the reply.
_THINKING_STARTS = re.compile(r"\s*(<(think|thinking|thought|reasoning)>|\[THINK\])")
_THINKING_ENDS = re.compile(r"</(?:think|thinking|thought|reasoning)>|\[/THINK\]")
_OBJECT_STARTS = re.compile(r'\{\s*"')
_OPENS_WITH_OBJECT = re.compile(r"\s*(```\w*\s*)?\{")
_ONLY_AN_OBJECT = re.compile(r"\s*(```\w*\s*)?\{.*\}\s*(```\s*)?", re.DOTALL)


@dataclass(frozen=True)
class ReplyForm:
    """A `score` on a scale, or else a `verdict` among values. With it come a reason or unsupported sentences."""

    scale: Scale | None
    values: tuple[str, ...] = ()
    lists_unsupported: bool = False

    @property
    def _field(self) -> str:
        return "verdict" if self.scale is None else "score"

    @property
    def schema(self) -> dict[str, object]:
        """Which replies are allowed. The grounds come first, to be written first."""
        return self._object_schema(self._rating_schema())

    @property
    def sent_schema(self) -> dict[str, object]:
        """The same replies, spelt so that providers take it: Anthropic refuses an `enum` under a list of types.

        A fingerprint holds `schema`, so a change of spelling here makes no new judge.
        """
        rating = self._rating_schema()
        if isinstance(kinds := rating["type"], list):
            grades = [each for each in rating.get("enum", ()) if each is not None]
            rating = {"anyOf": [{"type": kinds[0]} | ({"enum": grades} if grades else {}), {"type": "null"}]}
        return self._object_schema(rating)

    def _object_schema(self, rating: dict[str, Any]) -> dict[str, object]:
        grounds: dict[str, object] = (
            {"unsupported": {"type": "array", "items": {"type": "string"}}}
            if self.lists_unsupported
            else {"reason": {"type": "string"}}
        )
        properties = grounds | {self._field: rating}
        return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}

    def _rating_schema(self) -> dict[str, Any]:
        if self.scale is None:
            return {"type": "string", "enum": list(self.values)}
        grades: list[int | None] = [int(grade) for grade in self.scale.grades]
        kind = "integer" if grades else "number"
        if self.lists_unsupported:
            return {"type": [kind, "null"]} | ({"enum": [*grades, None]} if grades else {})
        return {"type": kind} | ({"enum": grades} if grades else {})

    @property
    def example(self) -> str:
        """The object, as a prompt shows it."""
        grounds = '"unsupported": ["..."]' if self.lists_unsupported else '"reason": "..."'
        choices = " | ".join(json.dumps(value, ensure_ascii=False) for value in self.values)
        return f'{{{grounds}, "{self._field}": {self.scale or choices}}}'

    def read(self, text: str, shown: Content) -> Reply:
        """A reply may quote the item that was shown, whose author must not choose the verdict."""
        if not _OPENS_WITH_OBJECT.match(text):
            *thinking, text = _THINKING_ENDS.split(text, maxsplit=1)
            if not thinking and _THINKING_STARTS.match(text):
                return Reply.failed("truncated", "its thinking never ended")
        if not text.strip():
            return Reply.failed("empty", "the reply holds no answer")
        objects = list(_objects(text))
        # Nothing tells where a broken object ends, so what follows its start may be a quotation inside it.
        if None in objects:
            return Reply.failed("unreadable", f"broken JSON in: {text.strip()}")
        rated = [each for each in objects if each and self._field in each]
        if not rated:
            return Reply.failed("unreadable", f"no JSON object with a {self._field} in: {text.strip()}")
        if not _ONLY_AN_OBJECT.fullmatch(text) and _is_quoted(rated[-1], shown):
            return Reply.failed("unreadable", f"its {self._field} may be quoted from the item: {text.strip()}")
        found = [self._rating(each) for each in rated]
        if len({(each.value, each.score, each.error) for each in found}) > 1:
            return Reply.failed("unreadable", f"it gives more than one {self._field}")
        return found[-1]

    def _rating(self, given: dict[str, Any]) -> Reply:
        rating, reason, listed = given[self._field], given.get("reason"), given.get("unsupported")
        sentences = listed if isinstance(listed, list) else [listed]
        claims = tuple(each for each in sentences if isinstance(each, str) and each.strip())
        reason = reason if isinstance(reason, str) else None
        if self.scale is None:
            if key_of(str(rating)) in self.values:
                return Reply(value=key_of(str(rating)), reason=reason, claims=claims)
        elif rating is None and self.lists_unsupported and "unsupported" in given and not listed:
            return Reply(value=NO_CLAIMS, reason=reason)
        else:
            with suppress(ValueError):
                if self.scale.holds(score := float(str(rating))):
                    return Reply(score=score, reason=reason, claims=claims)
        allowed = self.scale or ", ".join(self.values)
        return Reply.failed("unreadable", f"its {self._field} is not among {allowed}, but {rating}")


def _is_quoted(found: dict[str, Any], shown: Content) -> bool:
    said = (turn.content for turn in shown.history)
    texts = (*said, shown.question, *shown.contexts, shown.answer, shown.answer_b, shown.reference)
    return any(found in _objects(text) for text in texts if text)


def _unambiguous(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs) and any(found[name] != value for name, value in pairs):
        raise ValueError("a name has two values")
    return found


_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_unambiguous)


def _objects(text: str) -> Iterator[dict[str, Any] | None]:
    """The outermost JSON objects, whatever fences or prose stand around them, and None for each broken one."""
    position = 0
    while start := _OBJECT_STARTS.search(text, position):
        try:
            found, position = _DECODER.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            found, position = None, start.end()
        yield found
