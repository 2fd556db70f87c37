"""The messages that a chat judge is sent."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path

from calibration.core.built_in_criteria import BUILT_INS
from calibration.core.criteria import FAITHFULNESS, Criterion
from calibration.core.errors import MiyarError
from calibration.core.identity import Content, digest, normalised
from calibration.core.judge_table import OF_ITEM, PROMPT_LANGUAGES, JudgeTable
from calibration.core.languages import split_slice
from calibration.core.scale import Scale
from calibration.judges.chat.reply_form import ReplyForm

# Raise it with any change to how an item is laid out: trust was earned by the old layout.
_LAYOUT_VERSION = 1
# Any criterion shows it, and only for an item that has one.
_HISTORY = "history"
_RUBRIC_SCALE = Scale(1.0, 5.0)
_PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}|\{(\w+)\}")
# A name with an ending, or a lone word. A misspelt path must not be sent as the prompt.
_FILE_NAME = re.compile(r"[^\n{]*\.[A-Za-z]\w{0,7}|[\w./\\:~-]+")
# Local servers read these as the end of a message, wherever they stand.
_CONTROL_TOKEN = re.compile(
    r"<(?=(?:[|｜][^\s<>]{1,40}|[^\s<>]{1,40}[|｜]|(?:start|end)_of_turn|/?(?:s|bos|eos|SYS|think|tool_\w{1,20}))>)"
    r"|\[(?=/?(?:INST|SYSTEM_PROMPT|THINK|TOOL_\w{1,20})\])"
)


class Prompt:
    """The instructions are one message and the item is another, so that an item's text is never a template."""

    def __init__(self, table: JudgeTable, criterion: Criterion, folder: Path) -> None:
        self._criterion = criterion
        is_pair = criterion.kind == "preference"
        self._fields = (
            "question",
            *criterion.shows,
            *(["answer_b"] if is_pair and "answer" in criterion.shows else []),
        )
        self._placeable = (*self._fields, _HISTORY)
        self._template = self._checked(_template(table.prompt, folder)) if table.prompt else ""
        self.form = _form(table, criterion)
        languages = PROMPT_LANGUAGES if table.prompt_language == OF_ITEM else (table.prompt_language,)
        self._instructions = {language: self._instructions_in(language) for language in languages}

    @property
    def digest(self) -> str:
        parts = _LAYOUT_VERSION, self._instructions, self._template, self._fields, self.form.schema
        return digest("prompt/1", *parts)[:16]

    @property
    def own_text(self) -> str:
        """The parts that the user wrote, and that can change while labels stay valid.

        The rubric is among them only once `same_as` has kept labels across a rewording.
        """
        criterion, built_in = self._criterion, BUILT_INS.get(self._criterion.name)
        if criterion.same_as:
            return self._template or _own_wording(criterion, built_in.criterion if built_in else None, "")
        plain = built_in.criterion if built_in else criterion.model_copy(update={"meanings": {}, "examples": {}})
        usual = plain.model_copy(update={"asks": criterion.asks, "rubric": criterion.rubric})
        return self._template or _own_wording(criterion, usual, "")

    @property
    def as_template(self) -> str:
        """The instructions as a `prompt` of the user's own could give them."""
        return self._template or "\n\n".join(filter(None, _rubric(self._criterion, next(iter(self._instructions)))))

    def without_stray_placeholders(self, template: str) -> str:
        """A model may write {braces} that name no field."""
        return _PLACEHOLDER.sub(
            lambda each: each[0] if (name := each[1] or each[2]) in self._placeable else name, template
        )

    def messages(self, shown: Content, language: str) -> list[dict[str, str]]:
        language = own if (own := split_slice(language)[0]) in self._instructions else next(iter(self._instructions))
        return [
            {"role": "system", "content": self._instructions_in(language, _about_history(shown, language))},
            {"role": "user", "content": self._filled(shown, language)},
        ]

    def material(self, shown: Content) -> str:
        """An item as the judge is shown it, with what the judge is told of a conversation."""
        return "\n\n".join(filter(None, [_about_history(shown, "en"), *self._blocks(shown).values()]))

    @staticmethod
    def as_data(name: str, text: str) -> str:
        """Any other text of a user's, between tags that it cannot close."""
        return _tagged(f"{name}-{digest('tags/1', text)[:12]}", text)

    def _filled(self, shown: Content, language: str) -> str:
        """What the template does not place follows it, but for the history, which belongs before the question."""
        blocks = self._blocks(shown)
        placed = {double or single for double, single in _PLACEHOLDER.findall(self._template)}
        # A whole conversation holds its own questions and answers.
        absent = dict.fromkeys(self._fields, _wording(language)["see_conversation"]) | {_HISTORY: ""}
        filled = _PLACEHOLDER.sub(lambda found: (absent | blocks)[found[1] or found[2]], self._template)
        rest = {name: block for name, block in blocks.items() if name not in placed}
        history = rest.pop(_HISTORY, "")
        return "\n\n".join(filter(None, [history, filled, *rest.values()]))

    def _blocks(self, shown: Content) -> dict[str, str]:
        """Each field between tags that end in a hash of them all, which no text can hold. Order does not change it."""
        texts = {name: shown.contexts if name == "contexts" else (getattr(shown, name),) for name in self._fields}
        if _is_whole(shown):
            texts = {name: each for name, each in texts.items() if name not in ("question", "answer")}
        said = [turn.content for turn in shown.history]
        code = digest("tags/1", sorted(text for each in (*texts.values(), said) for text in each))[:12]
        tags = {"contexts": "passage", "answer": "answer_a" if "answer_b" in texts else "answer"}
        return ({_HISTORY: _transcript(shown, code)} if shown.history else {}) | {
            name: "\n".join(_tagged(f"{tags.get(name, name)}-{code}", text) for text in each)
            for name, each in texts.items()
        }

    def _instructions_in(self, language: str, about_history: str = "") -> str:
        words = _wording(language)
        parts = [words["role"], *(() if self._template else _rubric(self._criterion, language))]
        grounds = words["unsupported" if self.form.lists_unsupported else "reason"]
        parts += [words["data"], about_history, f"{words['reply']}\n{self.form.example}\n{grounds}"]
        return "\n\n".join(part.strip() for part in parts if part)

    def _checked(self, template: str) -> str:
        for double, single in _PLACEHOLDER.findall(template):
            if (name := double or single) not in self._placeable:
                shown = ", ".join(self._placeable)
                raise MiyarError(f"its prompt asks for {{{name}}}, and {self._criterion.name} shows only: {shown}")
        return template


def _is_whole(shown: Content) -> bool:
    """A pair is a choice between two next answers, even if one is empty."""
    return shown.is_whole_conversation and shown.answer_b is None


def _history_tag(shown: Content) -> str:
    return "conversation" if _is_whole(shown) else _HISTORY


def _about_history(shown: Content, language: str) -> str:
    return _wording(language)[_history_tag(shown)] if shown.history else ""


def _transcript(shown: Content, code: str) -> str:
    """The turns as text. Sent as messages of their own, a system turn would instruct the judge."""
    turns = [_tagged(re.sub(r"\W", "_", turn.role) + f"-{code}", turn.content) for turn in shown.history]
    tag = f"{_history_tag(shown)}-{code}"
    return "\n".join([f"<{tag}>", *turns, f"</{tag}>"])


def _tagged(tag: str, text: str) -> str:
    harmless = _CONTROL_TOKEN.sub(r"\g<0> ", text)
    return f"<{tag}>\n{harmless}\n</{tag}>"


@cache
def _wording(language: str) -> dict[str, str]:
    return tomllib.loads(
        (files("calibration.judges.chat") / "prompts" / f"{language}.toml").read_text(encoding="utf-8")
    )


def _rubric(criterion: Criterion, language: str) -> list[str]:
    """The built-in prompt with the user's changes or, where there is none, what reviewers are told."""
    words, built_in = _wording(language), BUILT_INS.get(criterion.name)
    if built_in and language in built_in.prompts:
        own = _own_wording(criterion, built_in.criterion, words["example"])
        return [built_in.prompts[language], own and words["amended"], own]
    pair = [words["pair"]] if criterion.kind == "preference" else []
    return [words["own"], _own_wording(criterion, None, words["example"]), *pair]


def _own_wording(criterion: Criterion, built_in: Criterion | None, example: str) -> str:
    """What the user's criterion tells reviewers, less what a built-in prompt already says."""

    def lines(of: Criterion) -> list[str]:
        meanings = [f"{value}: {meaning}" for value, meaning in of.meanings.items()]
        examples = [f"{example} ({value}): {text}" for value, texts in of.examples.items() for text in texts]
        return [of.asks, of.rubric, *meanings, *examples]

    said = lines(built_in) if built_in else []
    return "\n".join(line for line in lines(criterion) if line and line not in said)


def _template(setting: str, folder: Path) -> str:
    if not (_FILE_NAME.fullmatch(setting) or _is_file(folder / setting)):
        return normalised(setting)
    try:
        template = normalised((folder / setting).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise MiyarError(f"its prompt {folder / setting} cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise MiyarError(f"its prompt {folder / setting} is not UTF-8 text") from None
    if not template:
        raise MiyarError(f"its prompt {folder / setting} is empty")
    return template


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    # A prompt's text can be too long to be a name.
    except OSError:
        return False


def _form(table: JudgeTable, criterion: Criterion) -> ReplyForm:
    is_faithfulness = criterion.name == FAITHFULNESS
    usual = _RUBRIC_SCALE if is_faithfulness else criterion.scale if criterion.kind == "ordinal" else None
    if criterion.kind == "preference" and table.scale:
        raise MiyarError(f"{criterion.name} is a choice between two answers, and takes no scale")
    if not table.prompt and (table.scale not in (None, usual) or table.lower_is_better):
        raise MiyarError("another scale, or lower_is_better, needs a prompt of your own that explains it")
    return ReplyForm(table.scale or usual, criterion.values, is_faithfulness)
