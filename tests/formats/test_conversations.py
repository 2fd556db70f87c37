"""Conversations, from a file to the sheet, the export, the golden set and the gate."""

import json
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from calibration import MiyarError, Project
from calibration.core.config import Config
from calibration.core.identity import Content, Turn
from calibration.formats.literals import nested
from calibration.formats.options import Flags
from calibration.formats.sources import read_ratings
from tests.helpers import read_jsonl
from tests.platform_exports.make.script import CONVERSATIONS, PASSAGE

FOLDER = Path(__file__).parents[1] / "platform_exports"
ASKED, TOLD, FOLLOW_UP, ANSWER = "מתי הספרייה נפתחת ביום ראשון?", "בשמונה בבוקר.", "OK", "בשמחה."
EARLIER = (Turn("user", ASKED), Turn("assistant", TOLD))
ALL = (*EARLIER, Turn("user", FOLLOW_UP), Turn("assistant", ANSWER))
LAST_TURN, WHOLE = Content(FOLLOW_UP, answer=ANSWER, history=EARLIER), Content(history=ALL)
QA = {"question": FOLLOW_UP, "answer": ANSWER}


def chat(turns):
    return [each._asdict() for each in turns]


def read(row, **flags):
    [rating], _ = read_ratings([pd.DataFrame([row])], Flags.checked(**flags), Config())
    return rating


@pytest.mark.parametrize(
    "history",
    [
        chat(EARLIER),
        json.dumps(chat(EARLIER)),
        repr(chat(EARLIER)),
        repr(chat(EARLIER)).replace("}, {", "}\n {"),
        [{"from": "human", "value": ASKED}, {"from": "gpt", "value": TOLD}],
        [{"type": "human", "data": {"content": ASKED}}, {"type": "ai", "data": {"content": TOLD}}],
        [{"role": "user", "content": [{"type": "text", "text": ASKED}]}, {"role": "model", "parts": [{"text": TOLD}]}],
        [["user", ASKED], ["assistant", TOLD]],
        [[ASKED, TOLD]],
        [{"question": ASKED, "answer": TOLD}],
        f"User: {ASKED}\nAssistant: {TOLD}",
        chat(ALL[:3]),
        chat(ALL),
    ],
)
def test_every_way_to_write_a_history_gives_one_item(history):
    assert read({"history": history} | QA).content == LAST_TURN


@pytest.mark.parametrize(
    ("row", "content"),
    [
        ({"messages": chat(ALL)}, LAST_TURN),
        ({"input": chat(ALL[:3]), "output": ANSWER}, LAST_TURN),
        ({"prompt": json.dumps(chat(ALL[:3])), "response": chat(ALL[3:])}, LAST_TURN),
        ({"chat_history": chat(ALL[:3]), "answer": ANSWER}, LAST_TURN),
        ({"history": chat(ALL)}, WHOLE),
        ({"conversation": chat(ALL)}, WHOLE),
        ({"messages": chat(ALL[2:])}, Content(**QA)),
        ({"history": "[]"} | QA, Content(**QA)),
        ({"question": "[1, 2]", "answer": '["a"]'}, Content("[1, 2]", answer='["a"]')),
    ],
)
def test_which_turn_is_rated(row, content):
    assert read(row).content == content


def test_messages_are_whole_when_the_user_says_so():
    assert read({"messages": chat(ALL)}, map={"messages": "history"}).content == WHOLE


def test_a_pair_of_conversations_is_one_history_with_two_answers():
    other = chat([*ALL[:3], Turn("assistant", "ביי.")])
    content = read({"response_a": chat(ALL), "response_b": other}).content
    assert content == Content(FOLLOW_UP, answer=ANSWER, answer_b="ביי.", history=EARLIER)


def test_a_question_that_is_asked_again_keeps_its_first_asking():
    assert read({"history": chat(EARLIER), "question": ASKED, "answer": ANSWER}).content.history == EARLIER


def test_calls_to_tools_are_shown_with_the_history():
    call = {"role": "assistant", "content": None, "tool_calls": [{"function": {"name": "find", "arguments": "{}"}}]}
    content = read(
        {"messages": [*chat(EARLIER[:1]), call, {"role": "tool", "content": "8"}, *chat(EARLIER[1:])]}
    ).content
    assert content == Content(ASKED, answer=TOLD, history=(Turn("assistant", "find({})"), Turn("tool", "8")))


def test_a_column_that_holds_no_turns():
    assert read({"turns": 4} | QA).metadata == {"turns": 4}
    with pytest.raises(MiyarError, match="--map history=metadata"):
        read({"history": "edited twice"} | QA)
    assert read({"history": "edited twice"} | QA, map={"history": "metadata"}).content == Content(**QA)


@pytest.mark.parametrize("cell", ["[__import__('os').getcwd()]", "['\\ud800']", "[" * 500 + "]" * 500, "{1, 2}"])
def test_a_cell_that_is_no_plain_data_stays_text(cell):
    assert nested(cell) == cell


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*_conversations*")), ids=lambda path: path.name)
def test_deepeval_and_ragas_rate_whole_conversations(project, exported, path):
    result = project.import_(path)
    assert (result.languages, result.warnings) == ({"ar": 1, "en": 1, "he": 1}, [])
    rows = {row["history"][0]["content"]: row for row in exported(project)}
    for turns, passes in CONVERSATIONS:
        row = rows[turns[0]]
        assert [each["content"] for each in row["history"] if each["content"] in turns] == turns
        assert (row["value"], row.keys() & {"question", "answer"}) == (passes, set())
    assert PASSAGE in json.dumps(row)


def test_history_is_content_and_an_item_without_it_keeps_its_id():
    other = Content(FOLLOW_UP, answer=ANSWER, history=EARLIER[:1])
    assert len({each.content_key(["answer"]) for each in (LAST_TURN, WHOLE, other, Content(**QA))}) == 4
    assert (LAST_TURN.item_id, Content(**QA).item_id) == ("mi_e48b8905efb6725157e5b03b", "mi_fae33a2cc08a2749197cf47e")


@pytest.mark.parametrize("hello", [(), ("Hi there!",), ("שלום", "בוקר טוב"), ("مرحبًا",)])
def test_the_turns_of_a_conversation_are_one_question(hello):
    before = tuple(turn for each in hello for turn in (Turn("user", each), Turn("assistant", "Hello.")))
    first = Content("Opening hours?", history=before)
    turns = (*before, Turn("user", first.question), Turn("assistant", "Nine to five."))
    later = Content("And what about on Sundays?", history=turns)
    assert {each.question_key for each in (first, later, Content(history=turns))} == {
        Content(first.question).question_key
    }
    assert Content("Late fees?", history=before).question_key != first.question_key


@pytest.fixture
def talks(project, jsonl):
    rated = {"judge": "j", "value": "fail", "criterion": "helpful"}
    project.import_(jsonl([{"history": chat(EARLIER)} | QA | rated, {"history": chat(ALL)} | rated]))
    return project


def test_a_short_follow_up_has_its_conversations_language(talks, exported):
    assert [row["language"] for row in exported(talks)] == ["he", "he"]


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet", "jsonl"])
def test_an_export_gives_the_same_items(talks, exported, tmp_path, ending):
    talks.export(path := tmp_path / f"all.{ending}")
    copy = Project.init(tmp_path / "copy")
    copy.import_(path)
    assert {row["item"] for row in exported(copy)} == {LAST_TURN.item_id, WHOLE.item_id}


def test_the_sheet_shows_the_turns_and_its_labels_reach_the_report_and_the_golden_set(talks, tmp_path):
    talks.sample()
    talks.export(path := tmp_path / "todo.xlsx", todo=True)
    workbook = openpyxl.load_workbook(path)
    header, *rows = workbook["Items"].iter_rows()
    at = {cell.value: number for number, cell in enumerate(header)}
    assert len(rows) == 2
    for row in rows:
        assert row[at["history"]].value.startswith(f"User:\n{ASKED}\n\nAssistant:\n{TOLD}")
        row[at["value"]].value, row[at["reviewer"]].value = "fail", "dana"
    rows[0][at["history"]].value = "changed by mistake"
    workbook.save(path)
    result = talks.import_(path)
    assert (result.labels, result.new_items, talks.report().agreement[0].n) == (2, 0, 2)

    for columns in ("ragas", "deepeval"):
        golden = tmp_path / f"{columns}.jsonl"
        assert [talks.golden(golden, columns=columns).added for _ in range(2)] == [1, 0]
    [case] = read_jsonl(tmp_path / "ragas.jsonl")
    assert read(case | {"response": ANSWER}).content == LAST_TURN


def test_a_whole_conversation_can_be_judged(talks):
    seen = []
    talks.judge(lambda item: seen.append(item.history) or True, name="f", version="1", criterion="answer_relevance")
    assert set(seen) == {EARLIER, ALL}


def test_the_gate_counts_a_whole_conversation_by_its_label_and_not_as_an_empty_answer(project, jsonl):
    talks = [
        {"history": chat([Turn("user", f"Where is shelf {n}?"), Turn("assistant", "Upstairs.")])} for n in range(20)
    ]
    known = {"criterion": "answer_relevance", "language": "en", "value": "pass"}
    verdicts = jsonl([each | known | {"judge": "j"} for each in talks])
    project.import_(verdicts, jsonl([each | known | {"reviewer": "dana", "blind": True} for each in talks]), as_is=True)
    assert project.gate(verdicts, judge="j", fail_under=0.9).exit_code == 0
