"""Chat messages as turns, in the shapes that OpenAI, Anthropic, Gemini, LangChain, Ragas and ShareGPT give them."""

import json
import re
from collections.abc import Iterable, Mapping

from calibration.core.identity import Turn
from calibration.formats.literals import nested

_ROLES = {
    name: role
    for role, names in {
        "user": "user human customer client משתמש לקוח المستخدم کاربر",
        "assistant": "assistant ai gpt bot chatbot model agent עוזר בוט المساعد دستیار",
        "system": "system developer",
        "tool": "tool function",
    }.items()
    for name in names.split()
}
_WHO = ("role", "from", "speaker", "sender", "author", "type")
_WHAT = ("content", "contents", "text", "value", "parts", "message")
_EXCHANGES = (("user", "assistant"), ("human", "ai"), ("question", "answer"), ("input", "output"))
_SPEAKER = re.compile(rf"(?:\A\s*|\n)({'|'.join(_ROLES)}):[ \n]?", re.IGNORECASE)


def messages_in(cell: object) -> tuple[Turn, ...] | None:
    """The turns of a list of messages, which may be spelled out in a cell. None if the cell is anything else.

    >>> messages_in("[{'type': 'human', 'content': 'Hi'}]"), messages_in('["Hi"]')
    ((Turn(role='user', content='Hi'),), None)
    """
    listed = nested(cell)
    if not isinstance(listed, list):
        return None
    found = list(map(_turns, listed))
    return tuple(turn for turns in found for turn in turns) if all(found) else None


def history_in(cell: object) -> tuple[Turn, ...] | None:
    """The turns of a cell that is known to hold some, and so may also be a transcript or pairs of texts."""
    listed = nested(cell)
    if isinstance(listed, str):
        before, *parts = _SPEAKER.split(listed)
        spoken = zip(parts[::2], parts[1::2], strict=True)
        return None if before else tuple(Turn(_ROLES.get(who.lower(), "user"), said.strip()) for who, said in spoken)
    if (turns := messages_in(listed)) is not None or not isinstance(listed, list):
        return turns
    if all(isinstance(pair, list) and len(pair) == 2 for pair in listed):
        return messages_in([dict(zip(_EXCHANGES[0], pair, strict=True)) for pair in listed])
    return None


def transcript(turns: Iterable[Turn]) -> str:
    """The turns as a person reads them. `history_in` reads this back."""
    return "\n\n".join(f"{turn.role.title()}:\n{turn.content}" for turn in turns)


def _turns(message: object) -> list[Turn]:
    if isinstance(message, list) and len(message) == 2:
        message = {"role": message[0], "content": message[1]}
    if not isinstance(message, dict):
        return []
    # LangChain keeps the fields one level down, and OpenInference gives them a prefix.
    inner: dict[str, object] = next(
        (message[key] for key in ("data", "kwargs", "message") if isinstance(message.get(key), dict)), {}
    )
    fields = {str(key).removeprefix("message."): each for key, each in (message | inner).items()}
    role = next(filter(None, (_ROLES.get(str(fields.get(key)).lower()) for key in _WHO)), None)
    if role is not None and not fields.keys().isdisjoint((*_WHAT, "tool_calls")):
        said = next((fields[key] for key in _WHAT if fields.get(key) is not None), None)
        return [Turn(role, _text([said, *map(_call, _listed(fields.get("tool_calls")))]))]
    for asked, replied in _EXCHANGES:
        if asked in fields and replied in fields:
            return [Turn("user", _text(fields[asked])), Turn("assistant", _text(fields[replied]))]
    return []


def _listed(cell: object) -> list[object]:
    return cell if isinstance(cell, list) else []


def _text(said: object) -> str:
    """A part that is no text, such as an image, leaves its kind in brackets."""
    if isinstance(said, list):
        return "\n".join(filter(None, map(_text, said)))
    if not isinstance(said, dict):
        return "" if said is None else str(said)
    if said.get("type") == "tool_use":
        return _call(said)
    for key in ("text", "message_content.text", "content"):
        if said.get(key) is not None:
            return _text(said[key])
    return f"[{said['type']}]" if "type" in said else json.dumps(said, ensure_ascii=False)


def _call(call: object) -> str:
    fields = call.get("function") or call if isinstance(call, Mapping) else None
    if not isinstance(fields, Mapping) or "name" not in fields:
        return json.dumps(call, ensure_ascii=False)
    given = next((fields[key] for key in ("args", "arguments", "input") if fields.get(key) is not None), "")
    return f"{fields['name']}({given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)})"
