"""Stored ids must never change, so each hash is pinned."""

import unicodedata

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from calibration.core.identity import Content, normalised, seeded_hash, seeded_hashes, textless_item_id
from calibration.core.judges import Judge, canonical_config
from calibration.core.languages import direction, parse_slice
from calibration.core.records import Label, Verdict

ITEM = Content("מה המחיר?", ("39 ש״ח", "second"), "39", reference="ref")


def test_hashes_match_their_vectors():
    judge = Judge("j", "some-model", canonical_config({"temperature": 0}))
    assert ITEM.item_id == "mi_f9fc78f058b211d45e7ca765"
    assert ITEM.default_case == "q_afb6daef46b19aa0"
    assert ITEM.content_key(("contexts", "answer")) == 288349922030208275
    assert textless_item_id("default", "007") == "mi_1fe262f4d5d9c00fee993884"
    assert judge.fingerprint == "910ab0393fe110e9"
    assert seeded_hash(0, "draw", 1) == 55152245184466278
    assert seeded_hashes(0, "draw", [1, "שאלה"]) == [55152245184466278, seeded_hash(0, "draw", "שאלה")]
    assert Verdict(judge, "faithfulness", "default", "i", 1, score=0.5).key == 486571292232426492
    assert Label("faithfulness", "original", "i", 1, "r1", "supported").key == 959401243657640119


@pytest.mark.parametrize(("one", "other"), [("a\r\nb", "a\nb"), (" a\n", "a"), ("\u0622", "\u0627\u0653")])
def test_line_ends_outer_spaces_and_composition_make_no_new_item(one, other):
    assert Content(one).item_id == Content(other).item_id


@pytest.mark.parametrize(("one", "other"), [("می‌رود", "میرود"), ("علی", "علي"), ("שָׁלוֹם", "שלום")])
def test_zwnj_vowel_marks_and_the_two_yehs_stay_distinct(one, other):
    assert Content(one).item_id != Content(other).item_id


@given(st.lists(st.sampled_from(["\u0647\u0654 ", *"\u0647\u06d5\u0627\u0654\u0653\u0650e\u0301 "])).map("".join))
@example("\u0627\u0654\u0647\u0654 \u0654\u0650\u06d5\u0654 ")
def test_text_around_a_persian_ezafe_is_composed_as_unicode_says(text):
    assert normalised(text) == unicodedata.normalize("NFC", text).strip()


def test_passages_keep_their_order_and_their_bounds():
    assert len({Content("q", passages).item_id for passages in [("a", "b"), ("b", "a"), ("ab",)]}) == 3


def test_both_orders_of_a_pair_are_one_item():
    pair = Content("q", answer="x", answer_b="y")
    assert pair.item_id == pair.with_answers_swapped().item_id
    assert pair.is_swapped != pair.with_answers_swapped().is_swapped


def test_keys_addresses_and_thresholds_are_outside_the_fingerprint():
    plain = {"temperature": 0, "max_tokens": 9}
    dressed = plain | {
        "temperature": 0.0,
        "API-Key": "s",
        "baseURL": "u",
        "openaiApiKey": "s",
        "accessToken": "s",
        "threshold": 1,
        "family": "f",
    }
    assert canonical_config(dressed) == canonical_config(plain) != canonical_config(plain | {"max_tokens": 10})


@pytest.mark.parametrize(
    ("written", "tag"),
    [
        *[(each, "he") for each in ("iw", "he-IL", "HE", "Hebrew", "עברית", "heb", "he/he")],
        *[(each, "fa") for each in ("Farsi", "fa_IR", "Persian", "فارسی", "pes")],
        ("ar-EG", "ar"),
        ("he/English", "he/en"),
        *[(each, "und") for each in ("unknown", "mul", "unk")],
        ("Modern Standard Arabic", "ar"),
    ],
)
def test_language_spellings(written, tag):
    assert parse_slice(written) == tag


def test_directions():
    assert [direction(tag) for tag in ("he", "ar", "fa", "ur", "en", "und")] == [*["rtl"] * 4, "ltr", "auto"]
