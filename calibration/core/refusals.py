"""Tells an answer that declines to answer, in English, Hebrew, Arabic and Persian, with no judge and no label."""

import re
from collections.abc import Sequence
from typing import Literal

from calibration.core.identity import Content
from calibration.core.names import plain_letters

# `whole`: the answer says nothing else. `opening`: it goes on, with what may be a claim. `empty`: there is none.
Refusal = Literal["whole", "opening", "empty"]
# Items that have no one answer to read: a question with neither an answer nor passages, and a pair or a mere id.
BARE, UNREAD = "bare", "unread"
_LONGEST_REFUSAL = 400
# An item's own columns that say whether its answer is a refusal. They overrule the text.
REFUSAL_COLUMNS = ("refused", "abstained")
# Either column marks, with this value, a question that should be refused.
CATEGORY_COLUMNS, UNANSWERABLE = ("category", "kind"), "unanswerable"

_IN_ENGLISH = (
    r"(i|we) (really |simply |just )?(don't|do not) (really )?know|(i|we) have no (idea|information|answer|data)",
    r"(i|we)('m|'re| am| are| was| were)? ?(can't|cannot|can not|couldn't|could not|unable to|not able to|wasn't able"
    r" to|did not|didn't) (\w+ )?(answer|find|help|assist|provide|determine|locate|say|tell)",
    r"(i|we) (don't|do not) have (\w+ ){0,3}(information|context|details|data|answer)|nothing (i|we) found",
    r"(not enough|insufficient|no relevant) (information|context)|no (answer|information) (was )?(found|available)",
    r"(context|passages?|documents?|sources?|text|articles?) (\w+ )?(does not|doesn't|do not|don't) (contain|mention"
    r"|provide|say|specify|include|answer|cover)|unable to answer|cannot be answered|rather not guess",
)
_IN_HEBREW = (
    r"(אני לא|איני|אינני|אין אני) (יודעת?|יכול(ה)? (לענות|להשיב|לעזור|לסייע))|^לא יודעת?$|לא לנחש",
    r"ו?לא (מצאתי|הצלחתי (למצוא|לאתר)|אוכל (לענות|להשיב|לעזור|לסייע)|נמצאה? (מידע|תשובה)|ניתן (לענות|להשיב))",
    r"אין (לי|לנו|בידי|ברשותי|באפשרותי) (מספיק |די )?(מידע|תשובה|נתונים|לענות|להשיב)|אין (מספיק|די) מידע",
    r"ה(מידע|הקשר|מסמכים|מקורות|מאמרים|קטעים) (\w+ ){0,3}(לא|אינו|אינם) (מכיל|כולל|מציין|מציינ|עונ)\w*",
)
_IN_ARABIC_AND_PERSIAN = (
    r"و?لا (اعرف|اعلم|ادري|(استطيع|يمكنني|يمكن) (الاجابة|الرد|مساعدتك|المساعدة|العثور))",
    r"و?لم (اجد|اعثر|اتوصل|اتمكن من|استطع|يتم العثور)|(ليس|ليست) (لدي|عندي) (\w+ ){0,3}(ال)?(معلومات|اجابة)",
    r"لا (املك|توجد|تتوفر|يوجد) (\w+ )?(معلومات|اجابة)|لا (يحتوي|تحتوي|يذكر|تذكر|يتضمن|تتضمن) ال(سياق|نص|نصوص|مصادر)",
    r"نمی ?(دانم|دونم)|نمی ?توانم (\w+ ){0,4}(پاسخ|جواب|کمک)|(پیدا نکردم|نیافتم|نرسیدم)",
    r"قادر به پاسخ\w* (\w+ ){0,4}نیستم",
    r"(اطلاعات|اطلاعاتی|اطلاعی|پاسخی|جوابی) (\w+ ){0,6}(ندارم|یافت نشد|پیدا نشد)|پاسخ (\w+ ){0,9}نیامده است",
)
# A word is tried only against the phrases of its script, which is three times as quick.
_DECLINES = [
    f"(?=[{letters}])(?:{'|'.join(phrases)})"
    for letters, phrases in (("a-z", _IN_ENGLISH), ("א-ת", _IN_HEBREW), ("\u0621-\u06ff", _IN_ARABIC_AND_PERSIAN))
]
_GOES_ON = r"but|however|although|though|אבל|אך|אולם|و?لكن\w*|الا ان|اما|ولی"
_COURTESY = (
    r"sorry|apologi[sz]e|apologies|unfortunately|please|thanks?|hello|hi|contact|rephras\w+|anything else|feel free"
    r"|סליחה|מצטערת?|לצערי|אנא|נא|תודה|שלום|פנה|פנו|לפנות"
    r"|عذرا|اسف|اسفة|اعتذر|للاسف|يرجى|الرجاء|شكرا|مرحبا|التواصل|ببخشید|متاسفم|متاسفانه|لطفا|ممنون|سلام|تماس"
)


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{plain_letters(pattern)})(?!\w)")


_DECLINING, _GOING_ON, _POLITE = map(_words, ("|".join(_DECLINES), _GOES_ON, _COURTESY))
_SENTENCE = re.compile(r"[^.!?؟\n]*\w[^.!?؟\n]*")


def _as_compared(text: str) -> str:
    return plain_letters(text.casefold().replace("’", "'"))


def holds_any(answer: str, phrases: Sequence[str]) -> bool:
    text = _as_compared(answer)
    return any(_as_compared(phrase) in text for phrase in phrases)


def refusal_of(content: Content | None) -> str:
    """What is stored with an item: a `Refusal`, `BARE`, `UNREAD` or ""."""
    if content is None or content.answer_b is not None or content.is_whole_conversation:
        return UNREAD
    return (refusal_in(content.answer) or "") if content.answer or content.contexts else BARE


def refusal_in(answer: str, own_phrases: Sequence[str] = ()) -> Refusal | None:
    """The kind of refusal that an answer is, or None. Any answer with one of the user's `own_phrases` is one."""
    if own_phrases and holds_any(answer, own_phrases):
        return "whole"
    if len(answer) > _LONGEST_REFUSAL:
        return None
    text = _as_compared(answer)
    sentences = [each.strip() for each in _SENTENCE.findall(text)]
    if not sentences:
        return "empty"
    for first in sentences:
        if (declining := _DECLINING.search(first)) or first is sentences[-1] or not _POLITE.search(first):
            break
    if declining is None:
        return None
    if _GOING_ON.search(text, text.index(first) + declining.end()):
        return None
    return "whole" if all(_DECLINING.search(each) or _POLITE.search(each) for each in sentences) else "opening"
