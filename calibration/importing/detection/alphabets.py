"""What can be told about a text without a model: its scripts, its words, and the words that give a language away."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import groupby

import langcodes

LATIN, HEBREW, ARABIC, EAST_ASIAN = "LATIN", "HEBREW", "ARABIC", "CJK"

# Scripts go by the first word of their letters' Unicode names. Japanese and Korean mix several, so those are one.
_SCRIPT_OF_CODE = {"Beng": "BENGALI", "Orya": "ORIYA"} | dict.fromkeys(("Hans", "Hant", "Jpan", "Kore"), EAST_ASIAN)
_EAST_ASIAN_NAMES = ("HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "HANGUL", "IDEOGRAPHIC")
HALF_SPACE, _RAFE = "\u200c", "\u05bf"
_ARABIC_SPELLING = str.maketrans("یک", "يك")
_PERSIAN_SPELLING = str.maketrans("يىك", "ییک")
_UNSPELLED = str.maketrans("یىکأإ", "ييكاا")

_LATIN_LETTERS = "A-Za-zÀ-ɏḀ-ỿ"
_WORD = re.compile(rf"[{_LATIN_LETTERS}]+(?:'[{_LATIN_LETTERS}]+)*|[^{_LATIN_LETTERS}' ]+")
_ADDRESS = re.compile(r"(?:https?://|www\.)\S+|(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.]+")
_CODE = re.compile(r"(?<![!-~])[!-~]*?(?:[=_{}<>\\|*]|\w[(\[]|[a-z]\.[a-z]{2}|\);|(?<![!-~])(?:--?|/)[a-z])[!-~]*")
_QUOTATION = re.compile(
    r"""```.*?(?:```|$)|`[^`]*`|«[^«»]*»|“[^“”]*”|(?<!\w)"[^"]*"(?!\w)|(?<!\w)'[^']*'(?!\w)""", re.DOTALL
)
_INSIDE_NAME = re.compile(r"[A-Z]\w*(?: (?:of|for|on|the)(?= [A-Z])|\.[a-z])")
_ENGLISH_OPENING = re.compile(
    r"(?:^|[.,:;!?\n–—]|\s-)\s{0,3}(?i:what|who|whose|when|where|which|why|how|is|are|does|do|did|can|could|should"
    r"|please|translate|explain|define|tell)(?:'s)?\s+(?!(?:to|the|of) [A-Z][a-z]+ [A-Z]|[A-Z][a-z]+ [A-Z]\w+ [^ -~])"
)


def spellings(text: str) -> tuple[str, str]:
    """The text as an Arabic keyboard types it, and as a Persian one does."""
    return text.translate(_ARABIC_SPELLING), text.translate(_PERSIAN_SPELLING)


def unspelled(word: str) -> str:
    """The word without what depends on the keyboard or on the typist's care."""
    return word.translate(_UNSPELLED)


def _word_set(words: str) -> frozenset[str]:
    """The words, as either keyboard types them."""
    return frozenset(" ".join((words, *spellings(words))).split())


_QUESTION_WORDS = {
    "he": "מה מהו מהי מהם מי איך כיצד למה מדוע מתי איפה היכן כמה האם איזה איזו אילו אפשר",
    "ar": "هل ماذا لماذا متى أين كيف ماهو ماهي شو ليش وين ايش إيش شلون شنو وش ازاي إزاي ليه فين امتى كيفاش واش",
    "fa": "چه چی چیه چیست چرا چند چنده چقدر چطور چطوری چگونه کجا کجاست کدام کدوم کیست آیا",
}
_ASKING = _word_set(" ".join((*_QUESTION_WORDS.values(), "ما كم اين")))

# Frequent words that the other languages of the script do not use: not "in" or "was", and not "من" or "ما".
STOP_WORDS = {
    "en": _word_set(
        "the of and that this with from what what's who when where which why how does did are were been has have it "
        "its you your can could should would they their there not about many much or if"
    ),
    "ar": _word_set(
        f"{_QUESTION_WORDS['ar']} في على إلى الى عن أن إن أو هو هي هذا هذه ذلك التي الذي كان كانت مع لا لم ليس "
        "يمكن يمكنني عند بدي عايز أريد اريد أفضل أقدر اقدر ابغى أبغى سعر يقع تقع"
    )
    # With Persian letters these are Ali, a bag and Vienna.
    - {"علی", "کیف", "وین"},
    "fa": _word_set(
        f"{_QUESTION_WORDS['fa']} در از که را رو است هست نیست بود شد شده شود برای با می های یک دارد داره کرد "
        "کند کنم کنید باید میشه نمیشه نمی میتونم میکنه نمیکنه داریم دارید بهتره یعنی قیمت نحوه هزینه"
    ),
    "he": _word_set(f"{_QUESTION_WORDS['he']} של את על עם זה לא יש אני הוא היא אם כל"),
    "yi": _word_set("איז דאס דער צו און וואס ניט נישט פון זענען זיינען האט מיט אויף ווען וואו קען ווער"),
}

# They make a sentence of English words, where a term has none.
_ENGLISH_GRAMMAR = STOP_WORDS["en"] | _word_set("a an as in is for to my me mean means meaning say called word")
_LONGEST_TERM = 3

# Letters of the script that the language does without. Arabic and Persian borrow each other's, but not Urdu's.
_BEYOND_ARABIC_AND_PERSIAN = re.compile(f"[{''.join(sorted(set(map(chr, range(0x672, 0x6D6))) - set('پچژگکیڤۀ')))}]")
FOREIGN_LETTERS = {
    "en": re.compile("[À-ÖØ-öø-ɏḀ-ỿ]"),
    "ar": _BEYOND_ARABIC_AND_PERSIAN,
    "fa": _BEYOND_ARABIC_AND_PERSIAN,
    "he": re.compile(f"[װױײ{_RAFE}]"),
}
# Much commoner in one language: Arabic's article, hamzas and "how many", and Persian's own letters.
TYPICAL_SPELLINGS = {
    "ar": re.compile(
        r"(?<!\S)(?:[وب]?ال|لل)\S{3}|[ةإ]|(?<!\S)أ"
        r"|^(?:[كک]م |من (?:ه[يیو] |[^ کكگچپ]+$)|ما (?:ه[يیو]|معن|سبب|سعر|فائد|دور))"
    ),
    "fa": re.compile(r"[پچژگ]|\S{2}ها[يی](?!\S)"),
}


@cache
def script_of_letter(letter: str) -> str | None:
    """A letter's script. None for a digit, a space or a sign."""
    letter = unicodedata.normalize("NFKC", letter)[0]
    name = unicodedata.name(letter, "").partition(" ")[0]
    if unicodedata.category(letter)[0] not in "LM" or name in ("", "COMBINING", "MODIFIER", "VARIATION"):
        return None
    return EAST_ASIAN if name in _EAST_ASIAN_NAMES else name


@cache
def script_of_language(language: str) -> str:
    code = langcodes.get(language).maximize().script or "Latn"
    usual = {"Latn": LATIN, "Hebr": HEBREW, "Arab": ARABIC} | _SCRIPT_OF_CODE
    return usual.get(code) or langcodes.Language.make(script=code).script_name().split()[0].upper()


class _LettersOnly(dict[int, str]):
    """A table for str.translate, filled as characters are met. Optional marks go, and signs become spaces."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category, script = unicodedata.category(character), script_of_letter(character)
        if category == "Cf" or (category in ("Mn", "Lm") and script in (HEBREW, ARABIC)):
            kept = ""
        else:
            kept = character if script else " "
        self[code] = kept
        return kept


_LETTERS_ONLY = _LettersOnly({ord("'"): "'", ord("’"): "'", ord(HALF_SPACE): " ", ord(_RAFE): _RAFE})


def plain(text: str) -> str:
    """The text with presentation forms undone, and without web and mail addresses."""
    return _ADDRESS.sub(" ", unicodedata.normalize("NFKC", text))


def words_by_script(text: str) -> dict[str, list[str]]:
    """The words outside code. Scripts come in the order in which they first appear."""
    words = defaultdict(list)
    for word in _WORD.findall(_CODE.sub(" ", text).translate(_LETTERS_ONLY)):
        words[script_of_letter(word[0]) or LATIN].append(word)
    return words


def own_words(question: str) -> dict[str, list[str]]:
    """The words outside quotations, unless the whole question is one."""
    return words_by_script(_QUOTATION.sub(" ", question)) or words_by_script(question)


def has_code_signs(text: str) -> bool:
    """A quick test, which prose seldom meets and most code does."""
    return any(sign in text for sign in "={_|")


def is_code(text: str, share: float) -> bool:
    """Whether that share of the words look like code, or the text ends as a statement does."""
    return len(_CODE.findall(text)) >= share * len(text.split()) or text.rstrip().endswith((";", "}"))


def opens_in_english(text: str) -> bool:
    """Whether a clause starts as an English question or request does."""
    return _ENGLISH_OPENING.search(text) is not None


def without_names(words: Sequence[str]) -> list[str]:
    """Capitals mark names and titles, which are the same in every language. The first word has one anyway."""
    return [word.lower() for place, word in enumerate(words) if not place or word == word.lower()]


def _has_only_latin_terms(text: str) -> bool:
    """Whether the Latin words are terms such as "git merge": short runs, with no English grammar or accents."""
    words = _WORD.findall(_CODE.sub(" ", _INSIDE_NAME.sub("Name", text)).translate(_LETTERS_ONLY))
    runs = [list(run) for is_common, run in groupby(words, str.islower) if is_common]
    return (
        all(len(run) <= _LONGEST_TERM for run in runs)
        and _ENGLISH_GRAMMAR.isdisjoint(without_names(words))
        and not FOREIGN_LETTERS["en"].search(text)
    )


def leading_script(question: str) -> str | None:
    """The script that a question is asked in, whatever it names or quotes. None where that cannot be told."""
    words = own_words(question)
    if len(words) < 2:
        return next(iter(words), None)

    # East Asian text has no spaces, and about two signs to a word.
    sizes = {
        script: sum(map(len, own)) / 2 if script == EAST_ASIAN else len(own)
        for script, own in words.items()
        if script != LATIN
    }
    first = next(iter(words))
    other = first if first != LATIN and _ASKING.intersection(words[first]) else max(sizes, key=sizes.__getitem__)
    unquoted = _QUOTATION.sub(" ", question)
    asks_in_other = "؟" in unquoted or not _ASKING.isdisjoint(words[other])
    if opens_in_english(unquoted):
        if not asks_in_other:
            return LATIN if first == LATIN or sizes[other] <= 2 else None
        if first == LATIN:
            return None if "؟" in unquoted else LATIN
        return other if sizes[other] > 2 else None
    # The small words in "Call of Duty" and "Node.js" belong to the name.
    latin_size = sum(word.islower() for word in words.get(LATIN, ())) - len(_INSIDE_NAME.findall(unquoted))
    if asks_in_other or sizes[other] > latin_size or (first == other and 3 * sizes[other] >= latin_size):
        return other
    # Those who write from right to left use Latin terms all the time, and the reverse is rare.
    if other in (HEBREW, ARABIC) and _has_only_latin_terms(unquoted):
        return other
    return LATIN if first == LATIN and latin_size >= 2 * sizes[other] else None
