"""The offline judge's method, on a stand-in for the model. benchmarks/real_judges.py runs the real one."""

import sys
from collections.abc import Sequence
from itertools import pairwise, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.core.errors import MiyarError
from calibration.judges.nli.checker import NliModel, SentenceChecker
from calibration.judges.nli.claims import claims
from calibration.judges.nli.classifier import entailment_index
from calibration.judges.nli.sentences import sentences
from calibration.judges.nli.windows import windows


def words(text: str) -> set[str]:
    return {word.strip(".:").lower() for word in text.split()}


class WordClassifier:
    """A word is a token, and a premise entails a statement when it has all of its words."""

    def __init__(self, room: int = 64, weights: str = "first") -> None:
        self.room = room
        self.identity: dict[str, object] = {"weights": weights}
        self.asked: list[tuple[str, str]] = []

    def count_tokens(self, text: str) -> int:
        return len(text.split())

    def entailment(self, premises: Sequence[str], statement: str) -> list[float]:
        assert all(self.count_tokens(f"{premise} {statement}") <= self.room for premise in premises)
        self.asked += [(premise, statement) for premise in premises]
        return [self.chance(premise, statement) for premise in premises]

    def chance(self, premise: str, statement: str) -> float:
        return float(words(statement) <= words(premise))


def check(answer: str, *passages: str):
    return SentenceChecker(WordClassifier()).check(answer, passages)


def split(text: str) -> list[str]:
    return [text[sentence.start : sentence.end] for sentence in sentences(text)]


def numbered(count: int) -> list[str]:
    return [f"word{number}" for number in range(count)]


@pytest.mark.parametrize(
    "wanted",
    [
        ["Dr. Smith paid $3.50 in the U.S. on Jan. 5, e.g. by card.", "He left at 5 p.m.", "Why?", "Nobody knows!"],
        ["It costs approx. 5 dollars at Acme Inc. today.", "See www.example.com/a.html.", "J. K. Smith said no."],
        ['He said "It is free."', "It is not. [1]", "It costs 5.[2]", "**Pay now.**", "eSIM costs more."],
        ["Wait... then pay.", "It works on Yahoo! and elsewhere."],
        ['ד"ר כהן שילם 3.5 ש"ח.', "הביאו ת.ז. או דרכון וכו'.", "א. כהן גר ברח' הרצל.", "למה?", "5% הנחה."],
        ['המחיר הוא 15 ש"ח.\u200f', "חייגו לטל. 03-5551234.", "SMS אינו נתמך."],
        [
            "قال د. أحمد إن السعر ٣.٥ دينار، وهو جيد.",
            "هل هذا صحيح؟",
            "السعر 5 ر.س. شهريًا.",
            "بني عام 1990 م.",
            "انتهى.",
        ],
        ["قیمت ۳.۵ تومان است.", "آیا درست است؟", "در سال ۱۴۰۰ ه.ش. ساخته شد.", "ساعت ۱۰:۳۰ باز می‌شود."],
        ["لا توجد رسوم على الإلغاء؛", "وتستمر أقساط الجهاز كما هي."],
        ["بله؛ هزینه‌ای برای لغو ندارد.", "Bring an ID; a bill; and the old phone with you."],
    ],
)
def test_sentences_end_where_a_reader_ends_them(wanted):
    assert split(" ".join(wanted)) == wanted


def test_lines_and_list_items_are_sentences_without_their_bullets():
    text = "## Steps\r\n1. Open it\n۲- پرداخت کنید\n\n  - Wait. Then go\nא. שלמו\n• Done\n---\n-5 degrees\n3.5 is it"
    assert split(text) == [
        "Steps",
        "Open it",
        "پرداخت کنید",
        "Wait.",
        "Then go",
        "שלמו",
        "Done",
        "-5 degrees",
        "3.5 is it",
    ]


@given(st.text(alphabet='aAב۳5 .?؟؛;:\n-#[]*"\u200f', max_size=80))
def test_quotes_are_verbatim_and_in_order(answer):
    rest = answer
    for claim in claims(answer):
        assert claim.quote.strip()
        assert claim.quote in rest
        rest = rest.partition(claim.quote)[2]


def test_a_lead_in_is_read_with_each_item_under_it():
    assert claims("# Moving\nYou must **not** bring:\n- a dog [1]\n- a cat\nIt is free. Anything else?") == [
        ("a dog [1]", "You must not bring: a dog"),
        ("a cat", "You must not bring: a cat"),
        ("It is free.", "It is free."),
    ]


def test_a_lone_word_joins_the_next_sentence():
    assert [claim.quote for claim in claims("לא. אין קנס יציאה. תודה.")] == ["לא. אין קנס יציאה.", "תודה."]


@pytest.mark.parametrize("answer", ["", " \n", "---", "[1]", "ماذا تقصد؟"])
def test_an_answer_with_nothing_to_check_has_no_score(answer):
    result = check(answer, "A passage.")
    assert (result.score, result.unsupported) == (None, ())


def test_the_score_is_the_share_of_supported_sentences():
    result = check("Calls are free. Roaming is **free** too. Texts cost 5.", "Texts cost 5.", "All calls are free.")
    assert result.score == pytest.approx(2 / 3)
    assert result.unsupported == ("Roaming is **free** too.",)
    assert "2 of 3" in result.reason


@pytest.mark.parametrize("passages", [(), ("", " ")])
def test_without_passages_nothing_is_supported(passages):
    result = check("Calls are free.", *passages)
    assert (result.score, result.unsupported) == (0, ("Calls are free.",))


@pytest.mark.parametrize("separator", [" ", ". "])
@pytest.mark.parametrize("start", range(0, 197, 7))
def test_support_is_found_anywhere_in_a_long_passage(start, separator):
    passage = numbered(200)
    assert check(" ".join(passage[start : start + 4]), separator.join(passage)).score == 1


@pytest.mark.parametrize("position", [0, 50, 100])
def test_every_part_of_a_long_sentence_is_checked(position):
    passage = numbered(100)
    altered = " ".join([*passage[:position], "invented", *passage[position:]])
    assert check(" ".join(passage), " ".join(passage)).score == 1
    assert check(altered, " ".join(passage)).unsupported == (altered,)


def test_windows_overlap_in_whole_sentences():
    found = windows(" ".join(f"This is {word}." for word in numbered(20)), 12, lambda text: len(text.split()))
    assert all(window.startswith("This") and window.endswith(".") for window in found)
    assert all(split(earlier)[2:] == split(later)[:2] for earlier, later in pairwise(found))
    assert found[-1].endswith("word19.")


def test_a_text_without_spaces_is_cut_too():
    text = "".join(map(chr, range(0x4E00, 0x4F00)))
    found = windows(text, 20, len)
    assert max(map(len, found)) <= 20
    assert set("".join(found)) == set(text)


def test_a_claim_can_rest_on_two_passages_in_any_order():
    passages = ["Gold includes roaming.", "Gold includes calls.", "It costs 50 monthly.", "Shops open at nine."]
    for order in permutations(passages):
        assert check("Gold includes roaming. Gold includes roaming monthly.", *order).score == 1
        assert check("Gold includes roaming yearly.", *order).score == 0


def test_the_models_leanings_pair_passages_in_another_language():
    class Translating(WordClassifier):
        def chance(self, premise: str, statement: str) -> float:
            return 0.4 * len(words(premise) & {"זהב", "נדידה"})

    passages = ["אחר לגמרי", "בלי קשר", "מסלול זהב", "כולל נדידה"]
    assert SentenceChecker(Translating()).check("Gold includes roaming.", passages).score == 1


def test_a_sentence_that_the_closest_passage_supports_costs_one_call():
    classifier = WordClassifier()
    SentenceChecker(classifier).check("Calls are free.", ["A shop opens at nine.", "Local calls are free."])
    assert classifier.asked == [("Local calls are free.", "Calls are free.")]


def test_settings_follow_the_weights_and_the_window():
    first, same, retrained, longer = (
        SentenceChecker(each).settings
        for each in (WordClassifier(), WordClassifier(), WordClassifier(weights="second"), WordClassifier(room=128))
    )
    assert first == same
    assert first not in (retrained, longer)


def test_the_entailment_label_is_found_by_name():
    assert entailment_index("m", {0: "CONTRADICTION", 1: "NEUTRAL", 2: "ENTAILMENT"}) == 2
    assert entailment_index("m", {0: "not_entailment", 1: "entailment"}) == 1


@pytest.mark.parametrize("labels", [["LABEL_0", "LABEL_1", "LABEL_2"], ["NEGATIVE", "POSITIVE"], ["entailment"]])
def test_a_model_with_other_labels_is_refused(labels):
    with pytest.raises(MiyarError, match="some/model is not an NLI model"):
        entailment_index("some/model", dict(enumerate(labels)))


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setattr("os.environ", {})
    with pytest.raises(MiyarError, match=r"pip install '\.\[nli\]'"):
        NliModel("some/model")
