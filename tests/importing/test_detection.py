"""Language detection. All text here is model-written, but for NoMIRACL's (Thakur et al.), which is read in place."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.detection import LANGUAGES, demo_questions, hard_questions, nomiracl_items, nomiracl_questions, outcomes
from calibration.core.identity import Content
from calibration.importing.detection.detector import LanguageDetector

DETECTOR = LanguageDetector(LANGUAGES)
HARD = hard_questions()
PROSE = {
    "he": "אפשר לבטל את ההזמנה בתוך שבועיים ממועד הרכישה. הכסף יוחזר לכרטיס שבו שילמתם, אם המוצר לא נפתח.",
    "ar": "يمكن إلغاء الطلب في غضون أسبوعين من تاريخ الشراء. يعاد المبلغ إلى البطاقة التي دفعت بها إذا لم يفتح المنتج.",
    "fa": "سفارش را می‌توانید تا دو هفته پس از خرید لغو کنید. مبلغ به کارتی که با آن پرداخت کرده‌اید برمی‌گردد.",
    "en": "You can cancel an order within two weeks of the purchase. The money goes back to the card that you used.",
    "fr": "Vous pouvez annuler une commande dans les deux semaines suivant l'achat. La somme est alors remboursée.",
    "ru": "Заказ можно отменить в течение двух недель после покупки. Деньги вернутся на карту, которой вы платили.",
    "zh": "您可以在购买后两周内取消订单。如果商品尚未拆封，款项将退回到您付款时使用的银行卡。",
}
CODE = """def total(rows):
    # Return the sum of the prices that are not missing.
    prices = [row.price for row in rows if row.price is not None]
    return sum(prices)
"""
TABLE = "| Model | Storage | Price |\n|---|---|---|\n" + "| Samsung Galaxy S24 Ultra | 256 GB | 4,999 |\n" * 20
NAMES = "Google Cloud Platform, Amazon Web Services, Microsoft Azure, Red Hat OpenShift, Société Générale. " * 5


def language_of(question, answer="", languages=LANGUAGES):
    return LanguageDetector(languages).of_question(Content(question, answer=answer))


@pytest.fixture(scope="module")
def nomiracl(public_data):
    return nomiracl_items(public_data / "nomiracl")


def test_real_questions_are_right_on_either_keyboard(nomiracl):
    for name, cases in nomiracl_questions(nomiracl).items():
        counts = outcomes(language_of, cases)
        assert counts["right"] >= 0.98 * len(cases), name
        assert counts["wrong"] == 0, name


def test_real_passages_keep_their_questions_language(nomiracl):
    assert all(DETECTOR.of_passages(content.contexts, tag) == tag for content, tag in nomiracl)
    kept = [DETECTOR.of_passages([one], tag) == tag for content, tag in nomiracl for one in content.contexts]
    assert sum(kept) >= 0.999 * len(kept)


@pytest.mark.parametrize("asked_in", LANGUAGES)
def test_real_passages_in_another_language_are_found(nomiracl, asked_in):
    pairs = [(DETECTOR.of_passages(content.contexts, asked_in), tag) for content, tag in nomiracl if tag != asked_in]
    assert all(found in (tag, asked_in) for found, tag in pairs)
    assert sum(found == tag for found, tag in pairs) >= 0.97 * len(pairs)


def test_the_demos_questions_are_right():
    counts = outcomes(language_of, demo_questions())
    assert counts["right"] >= 0.98 * counts.total()
    assert counts["wrong"] == 0


@pytest.mark.parametrize("name", HARD)
def test_hard_questions_are_never_wrong_and_seldom_unknown(name):
    assert [text for text, tag in HARD[name] if language_of(text) not in (tag, "und")] == []
    assert outcomes(language_of, HARD[name])["right"] >= (0.75 if name == "Short questions" else 0.9) * len(HARD[name])


@pytest.mark.parametrize(
    ("question", "answer", "language"),
    [
        ("ما هو Kubernetes؟", "", "ar"),
        ("מה זה Google Cloud Platform?", "", "he"),
        ("قیمت iPhone 15 Pro Max چنده؟", "", "fa"),
        ("کیف چرمی دارید؟", "", "fa"),
        ("What does שלום mean?", PROSE["he"], "en"),
        ("", PROSE["fa"], "fa"),
        ("ساعت کاری", PROSE["fa"], "fa"),
        ("refund policy", PROSE["en"], "en"),
        ("متى يصل الطلب؟", PROSE["fa"], "ar"),
        ("iPhone 15 Pro Max", PROSE["he"], "und"),
        ("Comment annuler ma commande ?", PROSE["en"], "und"),
        ("12345", PROSE["en"], "und"),
    ],
)
def test_the_question_decides_and_the_answer_settles_only_what_it_leaves_open(question, answer, language):
    assert language_of(question, answer) == language


@pytest.mark.parametrize(
    ("question", "language"),
    [
        ("تنظیمات مودم TP-Link Archer", "fa"),
        ("تنظيمات مودم TP-Link Archer", "fa"),
        ("تفعيل two factor authentication", "ar"),
        ("git rebase או git merge?", "he"),
        ("my app shows שגיאה again", "en"),
        ("compute π quickly", "en"),
        ("cancel subscription", "en"),
        ("annuler abonnement", "und"),
    ],
)
def test_a_few_content_words_are_enough(question, language):
    assert language_of(question) == language


@pytest.mark.parametrize(("written_in", "language"), [("ar", "ar"), ("fa", "fa"), ("en", "und")])
def test_a_word_of_both_arabic_and_persian_goes_by_the_answer_or_the_passages(written_in, language):
    assert language_of("ضمان Dyson", PROSE[written_in]) == language
    assert DETECTOR.of_question(Content("ضمان Dyson", (PROSE[written_in],))) == language


@pytest.mark.parametrize(
    ("languages", "question", "language"),
    [
        (["en", "fr"], "Comment annuler ma commande ?", "fr"),
        (["en", "fr"], "annuler abonnement", "fr"),
        (["he", "ru"], "Что такое Amazon Web Services?", "ru"),
        (["ar", "fa", "ur"], "میں اپنا پاس ورڈ کیسے بدلوں؟", "ur"),
        (["he", "yi"], "וואס איז דער פרייז פון דעם בוך?", "yi"),
        (["he", "yi"], "מה המחיר של הספר?", "he"),
        (["zh", "ja"], "如何重置我的密码？", "zh"),
        (["zh", "ja"], "注文をキャンセルできますか？", "ja"),
        (["hi"], "मेरा ऑर्डर कहाँ है और वह कब आएगा?", "hi"),
        (["ckb"], "چۆن وشەی نهێنی بگۆڕم؟", "ckb"),
        (["dv", "en"], "ކިހިނެއް ތޯ؟", "dv"),
        (["haw", "en"], "Where is my order?", "en"),
        (["haw"], "Where is my order?", "und"),
        (["ar"], "سفارشم کجاست؟", "und"),
        (["he"], "How do I reset my password?", "und"),
        ([], "מה השעה?", "und"),
    ],
)
def test_a_project_may_have_any_languages(languages, question, language):
    assert language_of(question, languages=languages) == language


@pytest.mark.parametrize("written_in", PROSE)
@pytest.mark.parametrize("asked_in", LANGUAGES)
def test_prose_passages_get_their_own_language(asked_in, written_in):
    assert DETECTOR.of_passages([PROSE[written_in]] * 3, asked_in) == written_in


@pytest.mark.parametrize("asked_in", LANGUAGES)
@pytest.mark.parametrize(
    "other", ["", "404 500", CODE * 5, TABLE, NAMES], ids=["empty", "digits", "code", "table", "names"]
)
def test_names_code_and_tables_are_no_other_language(asked_in, other):
    assert DETECTOR.of_passages([other], asked_in) == asked_in
    assert DETECTOR.of_passages([PROSE[asked_in], other], asked_in) == asked_in


def test_a_quotation_does_not_change_the_passages_language():
    assert DETECTOR.of_passages([PROSE["fa"], PROSE["fa"], PROSE["ar"]], "fa") == "fa"
    assert DETECTOR.of_passages([PROSE["en"], PROSE["he"], *[PROSE["en"]] * 4], "en") == "en"
    assert DETECTOR.of_passages([PROSE["en"]], "und") == "und"


@given(st.text(st.characters(exclude_categories=())), st.sampled_from([*LANGUAGES, "zh", "bn", "qaa"]))
def test_any_text_gives_a_tag(text, asked_in):
    assert language_of(text, text[::-1]) in (*LANGUAGES, "und")
    assert DETECTOR.of_passages([text], asked_in).isalpha()


def test_threads_agree_with_one_another():
    contents = [Content(text) for cases in HARD.values() for text, _ in cases]
    with ThreadPoolExecutor(4) as threads:
        found = list(threads.map(LanguageDetector(LANGUAGES).of_question, contents))
    assert found == [DETECTOR.of_question(content) for content in contents]


def test_the_usual_passages_do_not_load_the_model():
    cases = [(PROSE[tag], tag) for tag in PROSE] + [(PROSE["en"], "he"), (PROSE["he"], "en"), (TABLE, "he")]
    program = (
        "import sys; from calibration.importing.detection.detector import LanguageDetector\n"
        f"for passage, tag in {cases!a}: LanguageDetector({LANGUAGES}).of_passages([passage], tag)\n"
        "assert 'py3langid' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
