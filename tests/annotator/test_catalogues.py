"""The interface's translations: those that come with miyar, and a project's own."""

import ast
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import pytest
from babel.messages.extract import extract_from_file

import annotator
from annotator.access import NOT_INVITED
from annotator.catalogues import FOLDER, Catalogue, built_in_catalogues, catalogues
from calibration.causes.catalogue import BUILT_IN_CAUSES
from calibration.causes.suggestions import REASONS
from calibration.core.built_in_criteria import BUILT_IN_CRITERIA
from calibration.core.criteria import ASKS_BY_KIND, ASKS_OF_UNNAMED, FAIL, PASS, UNNAMED, UNSCORED, ordinal_criterion
from calibration.core.names import title_of
from calibration.core.records import HANDED_OVER, SKIP_REASONS
from calibration.core.scale import Scale
from data.make_demo import NOTICE

APP = Path(annotator.__file__).parent
SCRIPTS = {"ar": "ARABIC", "fa": "ARABIC", "he": "HEBREW"}
SOMEONE_ELSE = "Someone else has signed in here. Open your own invitation link again."
SAVE = 'msgid "Save"\nmsgstr "לשמור"\n'

each_language = pytest.mark.parametrize("tag", SCRIPTS)


def phrases_in_scripts() -> Iterator[str]:
    components = APP / "components"
    for path in [*components.glob("card/*.js"), *(components / name for name in ("text.js", "ratings.js", "words.js"))]:
        found = extract_from_file("javascript", path, keywords={"t": None}, options={"parse_template_string": True})
        yield from (phrase if isinstance(phrase, str) else phrase[0] for _, phrase, _, _ in found)


def phrases_of_pages() -> Iterator[str]:
    for path in APP.rglob("*.py"):
        yield from (phrase for _, phrase, _, _ in extract_from_file("python", path, keywords={"t": None}))


def phrases_of_criteria() -> Iterator[str]:
    yield from (ASKS_OF_UNNAMED, *ASKS_BY_KIND.values(), *map(title_of, (UNNAMED, PASS, FAIL, UNSCORED)))
    yield from ordinal_criterion("any", Scale(1.0, 5.0), None).meanings.values()
    for criterion in BUILT_IN_CRITERIA.values():
        yield from (title_of(criterion.name), criterion.asks, criterion.rubric, *criterion.meanings.values())
        yield from (example for examples in criterion.examples.values() for example in examples)
        # The card shows these two as "Answer A" and "Answer B".
        yield from (title_of(value) for value in criterion.values if value not in ("a", "b"))


def needed_phrases() -> set[str]:
    return {
        *phrases_in_scripts(),
        *phrases_of_pages(),
        *phrases_of_criteria(),
        *map(title_of, (*BUILT_IN_CAUSES, *SKIP_REASONS, HANDED_OVER)),
        *(cause.description for cause in BUILT_IN_CAUSES.values()),
        *SKIP_REASONS.values(),
        *REASONS.values(),
        NOT_INVITED,
        SOMEONE_ELSE,
        NOTICE,
    }


def built_in(tag: str) -> dict[str, str]:
    return next(each.phrases for each in built_in_catalogues() if each.tag == tag)


def with_files(project: Path, files: dict[str, str | bytes]) -> tuple[dict[str, Catalogue], list[str]]:
    (project / FOLDER).mkdir(exist_ok=True)
    for name, content in files.items():
        (project / FOLDER / name).write_bytes(content.encode() if isinstance(content, str) else content)
    found, faults = catalogues(project, [])
    return {each.tag: each for each in found}, faults


def test_a_project_with_no_translations_has_the_built_in_languages(tmp_path: Path) -> None:
    found, faults = catalogues(tmp_path, [])
    assert {each.tag: each.direction for each in found} == {"en": "ltr", **dict.fromkeys(SCRIPTS, "rtl")}
    assert faults == []


@each_language
def test_a_built_in_catalogue_holds_exactly_the_needed_phrases(tag: str) -> None:
    needed, held = needed_phrases(), set(built_in(tag))
    lines = [f"missing: {each}" for each in sorted(needed - held)] + [
        f"stale: {each}" for each in sorted(held - needed)
    ]
    assert not lines, "\n".join([f"{tag}.po, or a criterion's own file, is out of step with the interface:", *lines])


def test_the_translated_refusal_is_the_one_that_the_server_sends() -> None:
    routes = ast.parse((APP / "card_routes.py").read_text(encoding="utf-8"))
    assert SOMEONE_ELSE in {node.value for node in ast.walk(routes) if isinstance(node, ast.Constant)}


@each_language
def test_each_translation_opens_with_a_letter_of_its_script(tag: str) -> None:
    """A browser takes a phrase's direction from its first letter."""

    def first_letter(phrase: str) -> str:
        return next(filter(str.isalpha, re.sub(r"\{\w+\}", "", phrase)), "?")

    phrases = built_in(tag).values()
    assert [each for each in phrases if not unicodedata.name(first_letter(each)).startswith(SCRIPTS[tag])] == []


@pytest.mark.parametrize(("tag", "foreign"), [("fa", "[\u064a\u0649\u0643]"), ("ar", "[\u06cc\u06a9]")])
def test_persian_and_arabic_each_keep_their_own_yeh_and_kaf(tag: str, foreign: str) -> None:
    assert [each for each in built_in(tag).values() if re.search(foreign, each)] == []


@each_language
def test_the_names_of_keys_stay_as_they_are(tag: str) -> None:
    keys = re.compile(r"\b(?:Ctrl|Enter|Esc|N)\b").findall
    assert [english for english, phrase in built_in(tag).items() if keys(english) != keys(phrase)] == []


@each_language
def test_a_criterion_with_no_rubric_is_asked_about_by_its_name(tmp_path: Path, tag: str) -> None:
    phrases = next(each.phrases for each in catalogues(tmp_path, ["brand_tone"])[0] if each.tag == tag)
    template = built_in(tag)[ASKS_BY_KIND["choice"]]
    assert phrases["Does it pass on brand tone?"] == template.format(name="\u2068brand tone\u2069")


def test_a_project_overrides_one_phrase_and_keeps_the_rest(tmp_path: Path) -> None:
    before = dict(built_in("he"))
    found, faults = with_files(tmp_path, {"he.po": SAVE})
    assert before["Save"] != "לשמור"
    assert (found["he"].phrases, faults) == (before | {"Save": "לשמור"}, [])
    assert built_in("he") == before


@pytest.mark.parametrize(
    ("name", "tag", "direction", "phrase"),
    [("ur.po", "ur", "rtl", "محفوظ کریں"), ("fr_FR.PO", "fr", "ltr", "Enregistrer")],
)
def test_a_project_adds_a_language(tmp_path: Path, name: str, tag: str, direction: str, phrase: str) -> None:
    found, faults = with_files(tmp_path, {name: f'msgid "Save"\nmsgstr "{phrase}"\n'})
    assert (found[tag], faults) == (Catalogue(tag, direction, {"Save": phrase}), [])
    assert set(found) == {"en", *SCRIPTS, tag}


FAULTY: dict[str, tuple[str, str | bytes, str]] = {
    "windows-1255": ("he.po", SAVE.encode("cp1255"), "it is not UTF-8"),
    "utf-16": ("he.po", SAVE.encode("utf-16"), "it is not UTF-8"),
    "stray words": ("he.po", SAVE + "Skip = לדלג\n", "line 3 is not gettext: 'Skip = לדלג'"),
    "misspelt keyword": ("he.po", SAVE.replace("msgstr", "msgtxt"), "line 2 is not gettext: 'msgtxt"),
    "no quotes": ("he.po", SAVE.replace('"לשמור"', "לשמור"), "line 2 is not gettext"),
    "no closing quote": ("he.po", SAVE.removesuffix('"\n'), "line 2 is not gettext"),
    "direction mark after the quote": ("he.po", SAVE.strip() + "\u200f", r"\u200f"),
    "no msgstr": ("he.po", SAVE + 'msgid "Skip"\n', "line 3 needs one msgstr"),
    "no msgid": ("he.po", '# msgid "Skip"\nmsgstr "לדלג"\n' + SAVE, "line 2 has a msgstr with no msgid"),
    "phrase given twice": ("he.po", SAVE + SAVE.replace("לשמור", "אישור"), "line 3 repeats 'Save'"),
    "lost placeholder": (
        "he.po",
        SAVE + 'msgid "{number} of {count}"\nmsgstr "{number} מתוך {סך}"\n',
        "'{number} of {count}' must keep the names in braces",
    ),
    "bad name": ("messages.po", SAVE, "its name is not a language"),
    "empty": ("he.po", "", "it holds no translation"),
}


@pytest.mark.parametrize(("name", "content", "cause"), FAULTY.values(), ids=list(FAULTY))
def test_a_faulty_file_gives_a_notice_and_stops_nobody(
    tmp_path: Path, name: str, content: str | bytes, cause: str
) -> None:
    found, (notice,) = with_files(tmp_path, {name: content, "ur.po": 'msgid "Save"\nmsgstr "محفوظ کریں"\n'})
    assert notice.startswith(f"translations/{name} is not used: ")
    assert cause in notice
    assert found.pop("ur").phrases == {"Save": "محفوظ کریں"}
    assert tuple(found.values()) == built_in_catalogues()


def test_a_file_that_cannot_be_opened_gives_a_notice(tmp_path: Path) -> None:
    (tmp_path / FOLDER / "he.po").mkdir(parents=True)
    found, (notice,) = with_files(tmp_path, {})
    assert notice.startswith("translations/he.po is not used: it cannot be read")
    assert found["he"].phrases == built_in("he")


def test_fuzzy_and_empty_entries_stay_english_or_as_built_in(tmp_path: Path) -> None:
    unfinished = '#, fuzzy\nmsgid "Skip"\nmsgstr "לדלג"\nmsgid "Undo"\nmsgstr ""\nmsgid "Close"\nmsgstr " "\n'
    found, faults = with_files(tmp_path, dict.fromkeys(("yi.po", "he.po"), unfinished + SAVE))
    assert (found["yi"].phrases, faults) == ({"Save": "לשמור"}, [])
    assert found["he"].phrases == built_in("he") | {"Save": "לשמור"}


SAVED_OTHERWISE = {
    "bom": "\ufeff" + SAVE,
    "crlf": SAVE.replace("\n", "\r\n"),
    "bom and crlf": "\ufeff" + SAVE.replace("\n", "\r\n"),
    "wrapped": 'msgid ""\n"Save"\nmsgstr ""\n"לש"\n"מור"\n',
    "ruled comment": "#-----\n" + SAVE,
    "obsolete entry": '#, fuzzy\n#~| msgid "Keep"\n#~ msgid "Store"\n#~ msgstr "לאחסן"\n\n' + SAVE,
    "template's header": 'msgid ""\nmsgstr "Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\\n"\n' + SAVE,
    "date with no time": 'msgid ""\nmsgstr "PO-Revision-Date: 2024-01-02\\n"\n' + SAVE,
}


@pytest.mark.parametrize("content", SAVED_OTHERWISE.values(), ids=list(SAVED_OTHERWISE))
def test_a_file_saved_another_way_gives_the_clean_result(tmp_path: Path, content: str) -> None:
    found, faults = with_files(tmp_path, {"he.po": content})
    assert (found["he"].phrases, faults) == (built_in("he") | {"Save": "לשמור"}, [])


@pytest.mark.parametrize("typed", ['דו"ח', 'דו\\"ח'])
def test_a_quotation_mark_inside_a_translation_is_kept(tmp_path: Path, typed: str) -> None:
    found, faults = with_files(tmp_path, {"he.po": SAVE.replace("לשמור", typed)})
    assert (found["he"].phrases["Save"], faults) == ('דו"ח', [])
