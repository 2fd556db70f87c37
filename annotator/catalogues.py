"""The interface's translations: gettext files whose keys are the English phrases."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from babel.messages import Catalog, Message
from babel.messages.pofile import PoFileError, PoFileParser

from calibration import MiyarError
from calibration.core.built_in_criteria import BUILT_INS
from calibration.core.criteria import ASKS_BY_KIND, asked_of
from calibration.core.errors import CellError, quoted
from calibration.core.languages import UNKNOWN, direction, language_tag

FOLDER = "translations"
_PLACEHOLDER = re.compile(r"\{\w+\}")
# A bare quotation mark may stand inside the text, as it does in Hebrew abbreviations.
_STATEMENT = re.compile(r'(?:(?P<keyword>msg\S+) +)?"(?:[^\\]|\\.)*"')


class Catalogue(NamedTuple):
    tag: str
    direction: str
    phrases: dict[str, str]


class _Entries(Catalog):
    """Babel's own keeps the first of two translations in silence, and fails on header fields that miyar never uses."""

    def __setitem__(self, english: str | tuple[str, ...] | list[str], message: Message) -> None:
        if english in self:
            raise MiyarError(f"line {message.lineno} repeats {quoted(english)}. Keep one translation of it.")
        if english:
            super().__setitem__(english, message)


def _checked_lines(text: str) -> Iterator[str]:
    """Babel cuts a string's ends without looking for quotes, and gives a stray msgstr to the next phrase."""
    previous = None
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if statement := _STATEMENT.fullmatch(line):
            if statement["keyword"] == "msgstr" and previous != "msgid":
                raise MiyarError(f"line {number} has a msgstr with no msgid.")
            previous = statement["keyword"] or previous
        elif line and not line.startswith("#"):
            raise MiyarError(f'line {number} is not gettext: {quoted(line)}. Write msgid "..." or msgstr "...".')
        # Babel refuses these comments, though gettext's own tools write the first.
        yield "" if line.startswith(("#~|", "#-")) else line


def read_catalogue(path: Path) -> Catalogue:
    """As gettext does, it leaves out a translation that is empty or marked fuzzy."""
    messages = _Entries()
    try:
        tag = language_tag(path.stem)
        PoFileParser(messages, abort_invalid=True).parse(_checked_lines(path.read_text(encoding="utf-8-sig")))
    except CellError:
        tag = UNKNOWN
    except UnicodeDecodeError:
        raise MiyarError("it is not UTF-8 text. Save it as UTF-8.") from None
    except PoFileError as error:
        fault = f"is not gettext: {quoted(error.line)}" if error.line else "needs one msgstr after it"
        raise MiyarError(f"line {error.lineno + 1} {fault}.") from None
    except (OSError, ValueError) as error:
        raise MiyarError(f"it cannot be read: {getattr(error, 'strerror', error)}.") from None
    if tag == UNKNOWN:
        raise MiyarError("its name is not a language. Name it as in ur.po.")
    phrases = {
        each.id: each.string
        for each in messages
        if each.id and isinstance(each.id, str) and isinstance(each.string, str)
        if each.string.strip() and not each.fuzzy
    }
    for english, translated in phrases.items():
        if {*_PLACEHOLDER.findall(english)} != {*_PLACEHOLDER.findall(translated)}:
            raise MiyarError(f"the translation of {quoted(english)} must keep the names in braces as they are.")
    if not phrases:
        raise MiyarError("it holds no translation.")
    return Catalogue(tag, direction(tag), phrases)


@cache
def built_in_catalogues() -> tuple[Catalogue, ...]:
    translated = map(read_catalogue, sorted((Path(__file__).parent / FOLDER).glob("*.po")))
    with_rubrics = (each._replace(phrases=_of_criteria(each.tag) | each.phrases) for each in translated)
    return (Catalogue("en", "ltr", {}), *with_rubrics)


def _of_criteria(tag: str) -> dict[str, str]:
    """A built-in criterion's file has its own translations."""
    return {
        english: by_language[tag]
        for each in BUILT_INS.values()
        for english, by_language in each.translations.items()
        if tag in by_language
    }


def catalogues(project_folder: Path, criteria: Iterable[str]) -> tuple[list[Catalogue], list[str]]:
    """The built-in ones under a project's own, and what is wrong with those. A faulty file stops no reviewer."""
    by_tag, faults = {each.tag: each for each in built_in_catalogues()}, []
    for path in sorted((project_folder / FOLDER).glob("*.[pP][oO]")):
        try:
            own = read_catalogue(path)
            by_tag[own.tag] = own._replace(phrases=by_tag.get(own.tag, own).phrases | own.phrases)
        except MiyarError as error:
            faults.append(f"{FOLDER}/{path.name} is not used: {error}")
    questions = [(name, template) for name in criteria for template in ASKS_BY_KIND.values()]
    return [each._replace(phrases=_asked(questions, each.phrases) | each.phrases) for each in by_tag.values()], faults


def _asked(questions: list[tuple[str, str]], phrases: dict[str, str]) -> dict[str, str]:
    """A criterion that nobody has described is asked about by its name, which is isolated to keep its direction."""
    return {
        asked_of(name, template): asked_of(f"\u2068{name}\u2069", phrases[template])
        for name, template in questions
        if template in phrases
    }
