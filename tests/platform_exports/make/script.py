"""What happens in every tool: six model-written cases, a scripted judge, and two scripted reviewers."""

from pathlib import Path
from typing import NamedTuple

OUT = Path(__file__).parents[1]


class Case(NamedTuple):
    """`judge` is None where its call fails, and a reviewer's label is None where they give none."""

    question: str
    passage: str
    answer: str
    judge: bool | None
    dana: bool | None
    omar: bool | None = None


CASES = [
    Case("כמה ספרים מותר לשאול בבת אחת?", "מותר לשאול עד חמישה ספרים.", "עד חמישה ספרים.", True, True, True),
    Case("האם הספרייה פתוחה בשבת?", "הספרייה סגורה בשבת.", 'כן, והכניסה עולה 5 ש"ח.', True, False, False),
    Case("كم تبلغ غرامة التأخير في المكتبة؟", "الغرامة دينار عن كل أسبوع.", "ثلاثة دنانير كل يوم.", False, False),
    Case("چگونه می‌توانم کتاب را تمدید کنم؟", "تمدید از راه وبگاه است.", "از راه وبگاه کتابخانه.", False, True),
    Case("Where do I return a book at night?", "Use the box by the door.", "In the box, by the door.", True, True),
    Case("Can I print at the library?", "Printing is on floor 2.", "Yes, on the second floor.", None, True),
]
# Omar starts on this case, and then skips it, discards it or takes it back.
GIVEN_UP = 2

# Each is its turns, from the user's first, and the judge's verdict on the whole.
CONVERSATIONS = [
    (["שלום", "שלום, איך אפשר לעזור?", "מתי הספרייה נפתחת ביום ראשון?", "בשמונה בבוקר."], True),
    (["هل يمكنني حجز غرفة للدراسة؟", "نعم، لساعتين.", "وماذا عن يوم الجمعة؟", "أنا أحب القهوة."], False),
    (["I've lost my library card, what now?", "A new one costs $2.", "OK", 'Ask at the "Help" desk.'], True),
]
PASSAGE = "A new card costs $2 at the help desk."


def word(passes: bool) -> str:
    return "pass" if passes else "fail"
