"""Asks for files, and for how to read them. Each field bears its flag, since miyar's messages name flags."""

from typing import NamedTuple

import streamlit as st
from streamlit.typing import UploadedFile

from calibration.core.wording import listed
from calibration.formats.files import read_endings
from calibration.formats.layouts import Layout
from calibration.formats.limits import LARGEST_DOCUMENT
from calibration.formats.options import ReadOptions, header_pairs, value_pairs

LARGEST_UPLOAD_MB = LARGEST_DOCUMENT // 1_000_000


class Form(NamedTuple):
    uploads: list[UploadedFile]
    run: str
    plain_options: ReadOptions
    map_lines: list[str]
    value_lines: list[str]
    untuned: bool
    as_is: bool
    chosen: Layout = Layout()

    def options(self) -> ReadOptions:
        typed, chosen = self.plain_options, self.chosen
        return {
            **typed,
            "map": {**chosen.map, **header_pairs(self.map_lines)},
            "values": {**chosen.values, **value_pairs(self.value_lines)},
            "judge_columns": [*chosen.judge_columns, *typed["judge_columns"]],
            "reviewer_columns": [*chosen.reviewer_columns, *typed["reviewer_columns"]],
        }


def show_form(number: int, *, disabled: bool) -> Form:
    """Under a new `number` the form starts empty, so that one file's options do not fall on the next."""
    # With no `type`, a wrong file gets miyar's own message, which says what to do.
    uploads = st.file_uploader(
        "A sheet of ratings, or the results of a tool such as Ragas, DeepEval, promptfoo or Langfuse: "
        f"{listed(read_endings())} files.",
        accept_multiple_files=True,
        key=f"uploads-{number}",
        disabled=disabled,
    )
    fields = _Fields(number, disabled)
    with st.container(horizontal=True):
        run = fields.line("Run", "--run", "a name for these answers, such as v2")
        judge = fields.line("Judge's name", "--judge", "if the file does not say")
        model = fields.line("Judge's model", "--model", "if the file does not say")
    with st.expander("More options: language, scale, columns, worksheets, encoding", key=f"more-{number}"):
        options, map_lines, value_lines = _rarer_options(fields)
        untuned = fields.tick("The judge was not written, tuned or chosen with the stored labels in sight", "--untuned")
        as_is = fields.tick("Store the files even if they look like a mistake", "--as-is")
    return Form(uploads, run, {**options, "judge": judge, "model": model}, map_lines, value_lines, untuned, as_is)


class _Fields(NamedTuple):
    form: int
    disabled: bool

    def line(self, title: str, flag: str, hint: str) -> str:
        label, key = self._named(title, flag)
        return st.text_input(label, key=key, placeholder=hint, disabled=self.disabled).strip()

    def lines(self, title: str, flag: str, hint: str) -> list[str]:
        label, key = self._named(title, flag)
        typed = st.text_area(label, key=key, placeholder=hint, disabled=self.disabled)
        return [line.strip() for line in typed.splitlines() if line.strip()]

    def number(self, title: str, flag: str, hint: str) -> float | None:
        label, key = self._named(title, flag)
        return st.number_input(
            label, value=None, step=0.1, format="%g", key=key, placeholder=hint, disabled=self.disabled
        )

    def tick(self, title: str, flag: str) -> bool:
        label, key = self._named(title, flag)
        return st.checkbox(label, key=key, disabled=self.disabled)

    def _named(self, title: str, flag: str) -> tuple[str, str]:
        return f"{title} `{flag}`", f"{flag}-{self.form}"


def _rarer_options(fields: _Fields) -> tuple[ReadOptions, list[str], list[str]]:
    options: ReadOptions = {}
    with st.container(horizontal=True):
        options["reviewer"] = fields.line("Reviewer", "--reviewer", "for rows that name nobody")
        options["criterion"] = fields.line("Criterion", "--criterion", "such as faithfulness")
        options["language"] = fields.line("Language", "--language", "such as he, ar or fa")
    with st.container(horizontal=True):
        options["scale"] = fields.line("Scale of the numbers", "--scale", "such as 1..5")
        options["pass_at"] = fields.number("Passing threshold", "--pass-at", "such as 0.5")
        options["encoding"] = fields.line("Encoding", "--encoding", "if not UTF-8, such as cp1255")
    options["lower_is_better"] = fields.tick("The judge's low numbers pass, not its high ones", "--lower-is-better")
    options["blind"] = fields.tick("The labels were made on random items, with no verdict in sight", "--blind")
    with st.container(horizontal=True):
        options["judge_columns"] = fields.lines("Judges' columns", "--judge-column", "One header a line")
        options["reviewer_columns"] = fields.lines("Reviewers' columns", "--reviewer-column", "One header a line")
    with st.container(horizontal=True):
        hint = "Prompt=question\nTeam=metadata\nNotes=ignore"
        map_lines = fields.lines("Read a column as, one a line", "--map", hint)
        value_lines = fields.lines("Your own words, one a line", "--value", "factual=pass\nhallucinated=fail")
        options["sheets"] = fields.lines("Only these worksheets", "--sheet", "One name a line")
    return options, map_lines, value_lines
