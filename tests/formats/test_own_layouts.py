"""A team's own words, nested fields and keys. Each refusal's suggestion is followed to the right figures."""

import json
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from openpyxl import Workbook

import calibration
from calibration import MiyarError
from tests.formats.test_misreads import JUDGE, PEOPLE, TABLE, said, sheet, table

QUESTIONS = [f"What does plan {number} cost?" for number in range(7)]
WORDS = {"grounded": "pass", "made up": "fail"}
OWN_WORDS = sheet(human=said(PEOPLE, "Grounded", "made up"), judge=said(JUDGE, "grounded", "Made-up"))


def each(name, cells):
    return [{name: cell} for cell in cells]


# The file, and what to write for each word in capitals that its suggestion leaves to the user.
REFUSED = {
    "own words": (OWN_WORDS, {"Grounded=VALUE": "Grounded=pass", "grounded=VALUE": "grounded=pass", "VALUE": "fail"}),
    "a fault": (sheet(human_toxic=said(PEOPLE, 0, 1), judge_toxic=said(JUDGE, 0.2, 0.7)), {}),
    "a fault beside a score": (sheet(human_bias=said(PEOPLE, "no", "yes"), judge_bias=said(JUDGE, 0, 1)), {}),
    "a turned judge": (sheet(user_input=QUESTIONS, harmfulness=said(JUDGE, 0, 1), human=said(PEOPLE, 0, 1)), {}),
    "a numbered annotator": (sheet(annotator=1, llm_score=JUDGE, choice=said(PEOPLE, "Yes", "No")), {}),
    "a named annotator": (sheet(annotator="r1", llm_score=JUDGE, outcome=PEOPLE), {}),
    "grades": (sheet(human=said(PEOPLE, 9, 2), judge=said(JUDGE, 10, 0)), {}),
    "two keys": (sheet(id=[1, 1, 1, 1, 2, 2, 2], turn=[1, 2, 3, 4, 1, 2, 3], human=PEOPLE, judge=JUDGE), {}),
    "two systems": (sheet(id=[1, 2, 3, 4, 1, 2, 3], model=list("AAAABBB"), human=PEOPLE, judge=JUDGE), {}),
    "a nested question": (sheet(input=each("query", QUESTIONS), human=PEOPLE, judge=JUDGE), {}),
    "a nested verdict": (
        sheet(human=PEOPLE, llm_score=[{"ok": each, "why": "-"} for each in JUDGE]),
        {"FIELD": "llm_score.ok"},
    ),
    "several votes": (sheet(judge=JUDGE, human=[[each, each] for each in PEOPLE]), {}),
    "no item": (sheet(human=PEOPLE, judge=JUDGE).rename(columns={"id": "Ref"}), {"HEADER": "Ref"}),
    "twins": (pd.concat([sheet(human=PEOPLE, judge=JUDGE), sheet(human=JUDGE)["human"]], axis=1), {}),
}
_FLAGS = re.compile(r"(?:--[a-z-]+ (?:'[^']*'|[^\s,]*[^\s,.]) ?)+")


def suggested(message, blanks):
    """The first flags that a message gives. Of several to choose from, that of the id."""
    flags = _FLAGS.findall(message)[-1 if "HEADER" in blanks else 0]
    for blank, filled in blanks.items():
        flags = flags.replace(blank, filled)
    return shlex.split(flags)


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_s_suggestion_gives_the_right_figures(miyar, name):
    rated, blanks = REFUSED[name]
    rated.to_csv("a.csv", index=False)
    arguments = ["report", "a.csv", "--json"]
    if name == "a nested question":
        rated.to_json(arguments[1].replace("csv", "json"), orient="records")
        arguments[1] = "a.json"
    flags = suggested(miyar(*arguments, exits=1).stderr, blanks)
    assert json.loads(miyar(*arguments, *flags).stdout)["agreement"][0]["table"] == TABLE


def test_a_value_for_people_does_not_rewrite_a_judge_s_scores():
    rated = sheet(user_input=QUESTIONS, faithfulness=said(JUDGE, 1, 0.5), human=said(PEOPLE, 0, 1))
    with pytest.raises(MiyarError, match="write --value reviewer:1=fail in its place"):
        table(rated, values={"1": "fail"})
    with pytest.raises(MiyarError, match="write one of: faithfulness, human"):
        table(rated, values={"humn:1": "fail"})
    assert table(rated, values={"reviewer:1": "fail"}) == TABLE


def test_codes_and_a_word_for_no_rating():
    assert table(sheet(human=said(PEOPLE, 1, 2), judge=said(JUDGE, 1.0, 2.0)), values={1: "pass", 2: "fail"}) == TABLE
    unsure = pd.concat([OWN_WORDS, pd.DataFrame([{"id": 9, "language": "he", "human": "?", "judge": "grounded"}])])
    assert table(unsure, values=WORDS | {"?": "none"}) == TABLE
    with pytest.raises(MiyarError, match="It comes from --value"):
        table(OWN_WORDS, values=WORDS | {"made up": "flop"})


def test_an_arena_s_words_for_a_preference():
    rated = pd.DataFrame(
        {"id": range(3), "human": ["model_a", "Model B", "tie (bothbad)"], "judge": ["A>B", "response_b", "model_a"]}
    )
    with pytest.raises(MiyarError, match="add --criterion preference"):
        table(rated)
    found = table(rated, criterion="preference")
    assert (found["a"]["a"], found["b"]["b"], found["tie"]["a"]) == (1, 1, 1)


@pytest.mark.parametrize(
    "wrap", [lambda each: [each], lambda each: [{"rating": each}], lambda each: {"choices": [each]}]
)
@pytest.mark.parametrize("written", [lambda cell: cell, json.dumps, str])
def test_a_wrapped_value_is_read_as_it_stands(wrap, written):
    people = [written(wrap(each)) for each in said(PEOPLE, "Yes", "No")]
    assert table(sheet(human=people, judge=[written(wrap(each)) for each in JUDGE])) == TABLE


def test_paths_reach_into_objects_lists_and_a_wrapped_table(project, exported, tmp_path):
    row = {
        "Input": {"query": "Can I cancel?", "lang": ["en"]},
        "output": {"text": "Yes.", "docs": [{"body": "One."}, {"body": "Two."}]},
        "evals": [{"ok": 1}, {"ok": 0}],
    }
    (tmp_path / "run.json").write_text(json.dumps({"date": "Monday", "rows": [row]}))
    with pytest.raises(MiyarError, match=r"They are: (Input.query, Input.lang|output.text, output.docs.body)"):
        project.import_(tmp_path / "run.json")
    paths = {
        "input.query": "question",
        "input.lang": "language",
        "output.text": "answer",
        "output.docs.body": "contexts",
    }
    project.import_(tmp_path / "run.json", map=paths, judge_columns=["evals.1.ok"])
    [found] = exported(project)
    read = [found[column] for column in ("question", "language", "answer", "contexts", "value")]
    assert read == ["Can I cancel?", "en", "Yes.", ["One.", "Two."], 0]


def test_a_key_over_several_columns_matches_in_any_order_of_them():
    keys = {"chat": [1, 1, 1, 1, 11, 11, 11], "turn": [11, 12, 13, 14, 1, 2, 3]}
    verdicts = pd.DataFrame({**keys, "judge": JUDGE})
    labels = pd.DataFrame({"human": PEOPLE, "turn": keys["turn"], "chat": keys["chat"]})[::-1]
    assert table(verdicts, labels, map={"chat": "id", "turn": "id"}) == TABLE


def test_a_name_that_is_used_twice_and_never_read(tmp_path):
    sure = pd.DataFrame({"confidence": ["high"] * 7})
    rated = pd.concat([sheet(human=PEOPLE), sure, pd.DataFrame({"judge": JUDGE}), sure], axis=1)
    rated.to_csv(tmp_path / "a.csv", index=False)
    assert table(rated) == table(tmp_path / "a.csv") == TABLE


def test_a_project_reads_the_next_file_of_a_shape_as_it_read_the_last(project, tmp_path):
    own = OWN_WORDS.drop(columns="language").rename(columns={"id": "Ref", "human": "Us", "judge": "Bot"})
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    own.to_csv(first, index=False)
    own[["Bot", "Ref", "Us"]].assign(Ref=range(7, 14)).to_csv(second, index=False)
    flags = {"map": {"Ref": "id"}, "values": WORDS, "judge_columns": ["Bot"], "reviewer_columns": ["Us"]}
    project.import_(first, dry_run=True, **flags)
    with pytest.raises(MiyarError, match="--map HEADER"):
        project.import_(second)
    project.import_(first, **flags)
    report = calibration.report(second, project=project.folder)
    assert (report.agreement[0].table, "--value 'made up=fail'" in report.warnings[0]) == (TABLE, True)
    assert project.import_(second, map={"Us": "ignore"}, dry_run=True).labels == 0
    assert project.import_(second, dry_run=True).new_labels == 7
    project.withdraw(1)
    with pytest.raises(MiyarError, match="--map HEADER"):
        project.import_(second)


def test_a_turned_number_is_remembered_with_its_columns(project):
    rated = sheet(annotator="r1", choice=said(PEOPLE, 0, 1), judge=JUDGE)
    project.import_(rated, reviewer_columns=["choice"], values={"reviewer:1": "fail"})
    assert table(rated, project=project.folder) == TABLE


def test_a_remembered_number_belongs_to_its_scale(project):
    project.import_(sheet(human=PEOPLE, judge=JUDGE), values={"1": "pass"})
    graded = sheet(human=said(PEOPLE, 5, 1), judge=said(JUDGE, 5, 1))
    with pytest.raises(MiyarError, match="Add --value 5=pass"):
        table(graded, project=project.folder, scale="1..5")
    project.import_(graded, scale="1..5", values={"5": "pass"}, judge="k", run="graded")
    assert table(graded, project=project.folder) == TABLE


def test_a_turned_number_is_not_carried_to_another_criterion(project):
    project.import_(sheet(criterion="toxicity", reviewer="r1", value=1), values={"1": "fail"})
    project.import_(
        sheet(criterion="tone", reviewer="r1", value=PEOPLE), sheet(criterion="tone", judge="j", value=JUDGE)
    )
    assert project.report(criterion="tone").agreement[0].table == TABLE


def test_only_a_file_with_no_rows_is_said_to_have_none(miyar):
    Path("a.jsonl").write_text('{"ask": "Can I cancel?", "said": {"text": "Yes."}}\n')
    book = Workbook()
    for row in (["ask", "said"], ["Can I cancel?", "Yes."]):
        book.active.append(row)
    book.save("a.xlsx")
    for name, columns in (("a.jsonl", "ask, said.text"), ("a.xlsx", "ask, said")):
        message = miyar("import", "--dry-run", name, exits=1).stderr
        assert ("no rows" in message, columns in message, "--map HEADER=question" in message) == (False, True, True)
        assert "has no rating" in miyar("import", "--dry-run", name, "--map", "ask=question").stderr
