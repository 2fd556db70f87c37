"""A mark, or a preference, stays on the words that it was meant for."""

import pytest

from calibration import Project
from calibration.labelling.session import ReviewSession
from tests.helpers import cell, verdict
from tests.labelling.sessions import FAITHFULNESS, disputes, held, save, work_through

# The marked words come twice, so only their place tells which was meant.
ANSWER = "👩‍👩‍👧 שָׁלוֹם\r\nمَرْحَبًا 😀\r\nمی‌روم. שָׁלוֹם\r\nمَرْحَبًا 😀 "
WORDS = "שָׁלוֹם\r\nمَرْحَبًا 😀"
PREFERENCE = "preference"


def mark(field, answer, words):
    start = answer.rindex(words)
    return {"field": field, "start": start, "end": start + len(words), "text": words}


def places(marks):
    return [each.model_dump() for each in marks]


def moved(project, path):
    project.export(path)
    copy = Project.init(path.parent / "copy")
    copy.import_(path)
    return copy


def side_of(item, answer):
    return ("a", "answer") if item.answer == answer else ("b", "answer_b")


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_a_mark_comes_back_exact_in_code_points(project, jsonl, tmp_path, exported, ending):
    project.import_(jsonl([verdict(0, 0, answer=ANSWER)]))
    project.sample(1)
    marks = [mark("answer", ANSWER, WORDS), mark("answer", ANSWER, " 😀 ")]
    [item] = work_through(ReviewSession(project.workspace, "r1"), lambda _: "unsupported", marks=marks)
    assert item.answer == ANSWER
    for each in (project, moved(project, tmp_path / f"all.{ending}")):
        assert places(ReviewSession(each.workspace, "r1").revisit(FAITHFULNESS, item.id).own.marks) == marks
        assert exported(each)[-1]["claims"] == marks


def test_a_judge_s_sentences_are_found_in_the_answer_or_only_quoted(project, jsonl):
    project.import_(jsonl([verdict(0, 0, answer="😀 One. Two.", claims=[" Two.", "A paraphrase", ""])]))
    project.sample(1)
    session = ReviewSession(project.workspace, "r1")
    said = session.reveal(save(session, held(session)[0], "supported"))
    assert [(each.start, each.end, each.text) for each in said.marks] == [(7, 11, "Two."), (0, 0, "A paraphrase")]


@pytest.fixture
def pairs(project, jsonl):
    """The judge prefers the good answer, which it saw first in half of the pairs."""
    orders = [
        {"answer": "good one", "answer_b": "bad one", "value": "a"},
        {"answer": "bad one", "answer_b": "good one", "value": "b"},
    ]
    rows = [
        {"question": f"q{n}", "language": "en", "judge": "j", "claims": ["bad"], **orders[n % 2]} for n in range(12)
    ]
    project.import_(jsonl(rows), criterion=PREFERENCE)
    project.sample(1, overlap=1)
    return project


def test_each_reviewer_gets_an_order_of_their_own_and_it_is_recorded(pairs, exported):
    shown = {}
    for name in ("r1", "r2"):
        session = ReviewSession(pairs.workspace, name)
        assert held(session, PREFERENCE) == held(session, PREFERENCE)
        items = work_through(session, lambda item: side_of(item, "good one")[0], PREFERENCE)
        shown[name] = {item.id: item.answer for item in items}
        assert set(shown[name].values()) == {"good one", "bad one"}
    assert shown["r1"] != shown["r2"]
    for row in exported(pairs)[12:]:
        assert row["answer"] == shown[row["reviewer"]][row["item"]]
        assert row["value"] == ("a" if row["answer"] == "good one" else "b")
    assert (cell(pairs.report(), "en").agreement.estimate, pairs.status().disputes) == (1, 0)


def test_values_and_marks_follow_their_answer_into_any_order(pairs, tmp_path):
    for name, liked in (("r1", "good one"), ("r2", "bad one")):
        session = ReviewSession(pairs.workspace, name)
        while items := held(session, PREFERENCE):
            for item in items:
                value, field = side_of(item, liked)
                event = save(session, item, value, criterion=PREFERENCE, marks=[mark(field, liked, "one")])
                said = session.reveal(event)
                assert (said.verdict, said.agrees) == (side_of(item, "good one")[0], name == "r1")
                assert places(said.marks) == [mark(side_of(item, "bad one")[1], "bad one", "bad")]
                assert session.revisit(PREFERENCE, item.id).own.value == value
    for project in (pairs, moved(pairs, tmp_path / "all.csv")):
        tasks = disputes(ReviewSession(project.workspace, "lead"), PREFERENCE).tasks
        assert {task.item.swapped for task in tasks} == {True, False}
        for task in tasks:
            for opinion in task.opinions:
                liked = "good one" if opinion.reviewer == "r1" else "bad one"
                value, field = side_of(task.item, liked)
                assert (opinion.value, places(opinion.marks)) == (value, [mark(field, liked, "one")])


def test_a_pair_of_equal_answers_gives_the_same_report_after_an_export(project, jsonl, tmp_path):
    rows = [{"question": f"q{n}", "answer": "x", "answer_b": "x", "judge": "j", "value": "a"} for n in range(5)]
    project.import_(jsonl(rows), criterion=PREFERENCE, language="en")
    project.sample(1)
    work_through(ReviewSession(project.workspace, "r1"), lambda _: "a", PREFERENCE)
    assert moved(project, tmp_path / "all.csv").report() == project.report()
