"""Content hashes. Stored ids depend on every detail here, so tests pin each one with a vector."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Literal, NamedTuple, get_args

Shown = Literal["contexts", "answer", "reference"]
_ALL_SHOWN: tuple[Shown, ...] = get_args(Shown)

# The prefix keeps a spreadsheet from reading an id as a number.
_ITEM_ID = re.compile(r"mi_[0-9a-f]{24}")
# `seeded_hash` gives a number under this.
HASH_RANGE = 2**56
_KEY_BYTES = 16
_CANONICAL = json.JSONEncoder(ensure_ascii=False, sort_keys=True, separators=(",", ":"))
_composed = partial(unicodedata.normalize, "NFC")
# Persian's common heh with a hamza is composed already, and joins with nothing around it. Left in a text, it would
# make that thirty times as slow to normalise.
_HAMZA = "\u0654"
_EZAFE = f"\u0647{_HAMZA} "


def digest(kind: str, *parts: object) -> str:
    """SHA-256 of the parts as canonical JSON. `kind` names and versions the list of parts."""
    return _sha256(_CANONICAL.encode([kind, *parts]))


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def digest_number(kind: str, *parts: object) -> int:
    """A digest as a 60-bit number, which SQLite and pandas both hold as an integer."""
    return int(digest(kind, *parts)[:15], 16)


def seeded_hash(seed: int, purpose: str, key: int | str) -> int:
    """A permanent random number for `key`: it depends on no other key, and on no order of rows."""
    return int.from_bytes(hashlib.sha256(f"{purpose}:{seed}:{key}".encode()).digest()[:7])


def seeded_hashes(seed: int, purpose: str, keys: Iterable[int | str]) -> list[int]:
    """`seeded_hash` of each of many keys, faster than a loop over it."""
    start, sha256, number = f"{purpose}:{seed}:", hashlib.sha256, int.from_bytes
    return [number(sha256(f"{start}{key}".encode()).digest()[:7]) for key in keys]


def normalised(text: str) -> str:
    """Text as it is hashed. ZWNJ, vowel marks and the two yehs stay distinct."""
    text = (_EZAFE.join(map(_composed, text.split(_EZAFE))) if _HAMZA in text else _composed(text)).strip()
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _text_key(text: str) -> bytes:
    return hashlib.sha256(normalised(text).encode()).digest()[:_KEY_BYTES]


# A retriever gives its best passages to many questions. Long ones are not kept, so this stays small.
_remembered_key, _LONGEST_REMEMBERED = lru_cache(maxsize=4096)(_text_key), 4000


def _passage_key(text: str) -> bytes:
    return _remembered_key(text) if len(text) < _LONGEST_REMEMBERED else _text_key(text)


_NO_TEXT = _text_key("")
_NO_QUESTION = _NO_TEXT.hex()[:15]


def _listed(keys: Sequence[str]) -> str:
    return '["' + '","'.join(keys) + '"]' if keys else "[]"


class Turn(NamedTuple):
    """One message of a conversation. The `role` is `user`, `assistant`, `system` or `tool`."""

    role: str
    content: str


def _turn_key(turn: Turn) -> bytes:
    return _text_key(f"{turn.role}: {normalised(turn.content)}")


# Many conversations open with only these words. One that is missing here makes several questions count as one.
_GREETINGS = frozenset(
    "hi hello hey there good morning afternoon evening day how are you "  # noqa: SIM905
    "שלום היי הי אהלן בוקר ערב צהריים טוב טובים מה נשמע שלומך "
    "مرحبا أهلا اهلا السلام عليكم صباح مساء الخير كيف حالك سلام درود صبح عصر وقت روز بخیر خوبی".split()
)
_MARKS = re.compile("[\u05b0-\u05bc\u064b-\u0652]")


def _is_greeting(text: str) -> bool:
    return len(text) < 100 and _GREETINGS.issuperset(re.findall(r"\w+", _MARKS.sub("", text).lower()))


@dataclass(frozen=True, slots=True)
class Content:
    """The text of an item, as it was given. `history` has the turns before its question.

    An item with a history, and with neither question nor answer, is a conversation that is rated as a whole.
    """

    question: str = ""
    contexts: tuple[str, ...] = ()
    answer: str = ""
    answer_b: str | None = None
    reference: str = ""
    history: tuple[Turn, ...] = ()
    _item_id: str = field(default="", init=False, repr=False, compare=False)
    # The hashes of the question, the reference, the answers, the passages and the turns, end to end.
    _hashed: bytes = field(default=b"", init=False, repr=False, compare=False)

    def _hashes(self) -> bytes:
        if not self._hashed:
            answers = (self.answer,) if self.answer_b is None else (self.answer, self.answer_b)
            keys = (
                _text_key(self.question),
                _text_key(self.reference) if self.reference else _NO_TEXT,
                *sorted(map(_text_key, answers)),
                *map(_passage_key, self.contexts),
                *map(_turn_key, self.history),
            )
            object.__setattr__(self, "_hashed", b"".join(keys))
        return self._hashed

    def _digest(self, kind: str, shows: Sequence[Shown]) -> str:
        """`digest` of an object with the fields' hashes, written out here. The encoder would double an item's time."""
        keys = self._hashes().hex(" ", _KEY_BYTES).split()
        first_passage = 3 if self.answer_b is None else 4
        first_turn = first_passage + len(self.contexts)
        answer = f'"answer":{_listed(keys[2:first_passage])},' if "answer" in shows else ""
        contexts = f'"contexts":{_listed(keys[first_passage:first_turn])},' if "contexts" in shows else ""
        # An item with no history keeps the id that it had before there was any.
        history = f'"history":{_listed(keys[first_turn:])},' if self.history else ""
        reference = f',"reference":"{keys[1]}"' if "reference" in shows else ""
        return _sha256(f'["{kind}",{{{answer}{contexts}{history}"question":"{keys[0]}"{reference}}}]')

    @property
    def item_id(self) -> str:
        """A hash of all the text. Both orders of a pair have the same one."""
        if not self._item_id:
            object.__setattr__(self, "_item_id", "mi_" + self._digest("item/1", _ALL_SHOWN)[:24])
        return self._item_id

    @property
    def is_whole_conversation(self) -> bool:
        return bool(self.history) and not (self.question + self.answer + (self.answer_b or "")).strip()

    def has(self, name: str) -> bool:
        """Whether a field has text. A whole conversation has its questions and answers in its turns."""
        if self.is_whole_conversation and name in ("question", "answer"):
            return bool("".join(self.said_by("user" if name == "question" else "assistant")).strip())
        return bool("".join(getattr(self, name) or "").strip())

    def said_by(self, role: Literal["user", "assistant"]) -> list[str]:
        """All that one side said, in order, down to the question or the answer."""
        last = self.question if role == "user" else self.answer
        return [text for text in (*(each.content for each in self.history if each.role == role), last) if text]

    @property
    def rated_text(self) -> str:
        """The answer or, in a whole conversation, all the assistant's turns."""
        return "\n\n".join(self.said_by("assistant")) if self.is_whole_conversation else self.answer

    @property
    def opening(self) -> str:
        """The question or, in a conversation, the first that says more than hello. All its turns share that one.

        >>> Content("And on Sundays?", history=(Turn("user", "Hi"), Turn("user", "When do you open?"))).opening
        'When do you open?'
        """
        asked = self.said_by("user")
        return next((each for each in asked if not _is_greeting(each)), "".join(asked[:1]))

    def _question_hash(self) -> str:
        return (_text_key(self.opening) if self.history else self._hashes())[:8].hex()

    @property
    def default_case(self) -> str:
        return "q_" + self._question_hash()

    @property
    def question_key(self) -> int:
        """A hash of the `opening` alone, equal under any id. It is 0 if there is no question."""
        key = self._question_hash()[:15]
        return 0 if key == _NO_QUESTION else int(key, 16)

    @property
    def is_swapped(self) -> bool:
        """Whether a pair's answers stand against their stored order, which is that of their hashes."""
        return self.answer_b is not None and _text_key(self.answer) > _text_key(self.answer_b)

    def content_key(self, shows: Sequence[Shown]) -> int:
        """A hash of what a criterion shows. A label and a verdict match when their content keys do."""
        return int(self._digest("subject/1", shows)[:15], 16)

    def with_answers_swapped(self) -> "Content":
        if self.answer_b is None:
            return self
        return replace(self, answer=self.answer_b, answer_b=self.answer)

    def with_passages_reversed(self) -> "Content":
        return replace(self, contexts=self.contexts[::-1])


def textless_item_id(run: str, own_id: str) -> str:
    return "mi_" + digest("textless-item/1", run, own_id)[:24]


def textless_content_key(item_id: str) -> int:
    return digest_number("textless-subject/1", item_id)


def is_item_id(text: str) -> bool:
    return _ITEM_ID.fullmatch(text) is not None
