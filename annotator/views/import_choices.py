"""Lets a lead say what a file's columns hold, beside sample rows, and what its own words mean."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import streamlit as st

from calibration.formats.layouts import Layout
from calibration.formats.meanings import is_own_word
from calibration.formats.peeking import ColumnSample

_JUDGE, _REVIEWER, _NO_RATING = "--judge-column", "--reviewer-column", "none"
_HOLDS = {
    "question": "The question",
    "contexts": "The passages",
    "answer": "The answer",
    _REVIEWER: "A person's labels",
    _JUDGE: "A judge's verdicts",
    "id": "The id, or a part of it",
    "language": "The language",
    "reference": "The reference answer",
    "answer_b": "A second answer",
    "run": "The run or system",
    "criterion": "The criterion's name",
    "reviewer": "The reviewer's name",
    "judge": "The judge's name",
    "value": "The rating, by the judge or reviewer named in the row",
    "reason": "A reason or comment",
    "metadata": "Other facts, to keep",
    "ignore": "Nothing to keep",
}


class Questions(NamedTuple):
    """What can be chosen for the uploaded files. `words` has the values that each word may mean."""

    columns: Sequence[ColumnSample] = ()
    words: Mapping[str, Sequence[str]] = {}
    are_columns_unclear: bool = False


def show_choices(questions: Questions, key: str, *, disabled: bool) -> Layout:
    """Names and cells are the file's own, so they go in `st.text`: a label would be read as Markdown."""
    held: dict[str, str] = {}
    if questions.columns:
        title = "Say what each column holds"
        with st.expander(title, expanded=questions.are_columns_unclear):
            st.caption(
                "Choose only where the preview below has it wrong. "
                "The next file with these columns is read the same way."
            )
            for number, column in enumerate(questions.columns, 1):
                with st.container(horizontal=True, vertical_alignment="center", key=f"choice-column-{number}"):
                    st.text(column.header)
                    with st.container(gap=None, key=f"choice-samples-{number}"):
                        for cell in column.cells:
                            st.text(cell or "(empty)")
                    chosen = st.selectbox(
                        f"Column {number} holds",
                        _HOLDS,
                        index=None,
                        format_func=_HOLDS.__getitem__,
                        placeholder="Let miyar decide",
                        label_visibility="collapsed",
                        key=f"holds-{key}-{column.header}",
                        disabled=disabled,
                    )
                held |= {column.header: chosen} if chosen else {}
    values = _chosen_values(questions.words, key, disabled=disabled) if questions.words else {}
    return Layout(
        map={header: each for header, each in held.items() if each not in (_JUDGE, _REVIEWER)},
        values=values,
        judge_columns=tuple(header for header, each in held.items() if each == _JUDGE),
        reviewer_columns=tuple(header for header, each in held.items() if each == _REVIEWER),
    )


def _in_words(typed: str) -> str:
    """`human_toxic:1` is the 1 of one column."""
    rater, _, word = typed.rpartition(":")
    if not rater or is_own_word(typed):
        return typed
    return f"{word}, from {({'reviewer': 'a person', 'judge': 'the judge'}).get(rater, rater)}"


def _chosen_values(words: Mapping[str, Sequence[str]], key: str, *, disabled: bool) -> dict[str, str]:
    values: dict[str, str] = {}
    with st.container(border=True):
        st.subheader("Say what each value means", anchor=False)
        for number, (word, choices) in enumerate(words.items(), 1):
            with st.container(horizontal=True, vertical_alignment="center", key=f"choice-word-{number}"):
                st.text(_in_words(word))
                chosen = st.selectbox(
                    f"Value {number} means",
                    [*choices, _NO_RATING],
                    index=None,
                    format_func=lambda value: "no rating" if value == _NO_RATING else value,
                    placeholder="Choose what it means",
                    label_visibility="collapsed",
                    key=f"means-{key}-{word}",
                    disabled=disabled,
                )
            values |= {word: chosen} if chosen else {}
    return values
