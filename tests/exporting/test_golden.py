"""The golden set: a file for git, which only ever grows."""

import json

import pytest

from calibration import MiyarError, Project
from tests.helpers import item, label, number_of, read_jsonl, verdict, write_jsonl

GOLD = {"contexts": ["Noise.", "Gold."], "context_ids": ["n", "g"], "gold_ids": ["g"], "reference": "£39."}


@pytest.fixture
def path(project):
    return project.folder / "golden.jsonl"


def numbers(path):
    return sorted(number_of({"question": row["user_input"]}) for row in read_jsonl(path))


def test_a_reviewed_case_in_the_columns_of_ragas_and_of_deepeval(project, jsonl, path):
    causes = ["ranked_low", "negation", "contradiction"]
    reviewed = label(1, "contradicted", "en", case="price", category="billing", causes=causes, **GOLD)
    project.import_(jsonl([reviewed, verdict(2, 0)]))
    assert project.golden().added == 1
    [case] = read_jsonl(path)
    own = {
        "language": "en",
        "reference_context_ids": ["g"],
        "category": "billing",
        "causes": ["contradiction", "ranked_low"],
        "reviewed": True,
        "question_hash": case["question_hash"],
    }
    question = reviewed["question"]
    assert case == {"case": "price", "user_input": question, "reference": "£39.", "reference_contexts": ["Gold."]} | own
    as_ragas = path.read_bytes()
    project.golden(columns="deepeval")
    assert read_jsonl(path) == [
        {
            "name": "price",
            "input": question,
            "expected_output": "£39.",
            "context": ["Gold."],
            "additional_metadata": own,
        }
    ]
    assert (project.golden().columns, project.golden(columns="ragas").updated) == ("deepeval", 0)
    assert path.read_bytes() == as_ragas


def test_the_file_is_stable_and_a_new_case_is_one_new_line(project, jsonl, path, tmp_path):
    rows = [label(n, "supported", language) for n in range(5) for language in ("he", "fa")]
    other = Project.init(tmp_path / "other")
    project.import_(jsonl(rows))
    other.import_(jsonl(rows[::-1]))
    project.golden()
    other.golden()
    before = path.read_text(encoding="utf-8")
    assert before == (other.folder / "golden.jsonl").read_text(encoding="utf-8")
    assert rows[0]["question"] in before
    project.import_(jsonl([label(0, "supported", answer="אחרת"), label(9, "supported")]), run="later")
    result = project.golden()
    assert (result.cases, result.added, result.updated) == (11, 1, 0)
    assert [
        line for line in path.read_text(encoding="utf-8").splitlines() if "חבילה 9" not in line
    ] == before.splitlines()


def test_what_failed_in_production_is_added(project, jsonl, path):
    project.import_(jsonl([label(0, "supported"), label(1, "unsupported")]), run="test")
    rows = [verdict(2, 0), verdict(3, 1), verdict(4, 0), label(4, "supported"), verdict(5, 1), label(5, "unsupported")]
    project.import_(
        jsonl([*rows, verdict(6, None), label(7, "supported", causes=["retrieval_miss"])]), run="production"
    )
    project.golden(run="production", failures=True)
    assert numbers(path) == [5, 7]
    assert project.golden(run="production", failures=True, judge="j").unreviewed == 1
    assert numbers(path) == [2, 5, 7]
    project.import_(jsonl([label(2, "unsupported", causes=["off_topic"])]), run="production")
    result = project.golden(run="production", failures=True)
    assert (result.added, result.updated, result.unreviewed) == (0, 1, 0)


@pytest.mark.parametrize("columns", ["ragas", "deepeval"])
def test_what_a_person_wrote_in_the_file_stands(project, jsonl, path, columns):
    project.import_(jsonl([label(1, "supported", "en", case="price", **GOLD)]))
    project.golden()
    edited = read_jsonl(path)[0] | {"user_input": "Reworded?", "reference": "Mine.", "owner": "billing"}
    write_jsonl(path, [edited, {"user_input": "My own question?"}])
    project.golden(columns=columns)
    result = project.golden(columns="ragas")
    mine, kept = read_jsonl(path)
    assert (kept, mine["user_input"], result.added) == (edited, "My own question?", 0)
    assert "The file's reference answer differs from the project's, and is kept: price." in result.warnings


def test_a_person_s_own_passages_are_not_given_other_passages_ids(project, jsonl, path):
    project.import_(jsonl([label(1, "supported", "en", **GOLD)]))
    write_jsonl(path, [{"user_input": item(1, "en")["question"], "reference_contexts": ["Mine.", "Also mine."]}])
    project.golden()
    [case] = read_jsonl(path)
    assert (case["reference_contexts"], case["reference_context_ids"]) == (["Mine.", "Also mine."], None)
    assert case["reference"] == "£39."


def test_a_reference_that_a_reviewer_called_wrong_is_not_golden(project, jsonl, path):
    project.import_(jsonl([label(1, "supported", case="price", causes=["bad_reference"], **GOLD)]))
    assert "A reviewer called the reference wrong, so write a new one: price." in project.golden().warnings
    assert read_jsonl(path)[0]["reference"] is None
    project.import_(jsonl([item(1, **GOLD | {"reference": "£40."})]), run="later")
    assert (project.golden().warnings, read_jsonl(path)[0]["reference"]) == ([], "£40.")


def test_gold_passages_are_whole_or_absent(project, jsonl, path):
    missed = GOLD | {"gold_ids": ["g", "elsewhere"]}
    project.import_(jsonl([label(1, "supported", **missed)]))
    assert any("Only the ids" in each for each in project.golden().warnings)
    assert read_jsonl(path)[0]["reference_contexts"] is None
    project.import_(jsonl([item(2, contexts=["More gold."], context_ids=["elsewhere"])]))
    project.golden()
    assert read_jsonl(path)[0]["reference_contexts"] == ["Gold.", "More gold."]


@pytest.mark.parametrize(
    "saved", [lambda text: "\ufeff" + text, lambda text: text.replace("\n", "\r\n"), lambda text: f"\n{text}\n \n"]
)
def test_an_editor_s_habits_change_nothing(project, jsonl, path, saved):
    project.import_(jsonl([label(0, "supported", question="One\u2028two\x85?"), label(1, "supported")]))
    project.golden()
    before = path.read_bytes()
    path.write_bytes(saved(before.decode()).encode())
    assert (project.golden().added, path.read_bytes()) == (0, before)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b'{"user_input": "Q"}\n<<<<<<< HEAD\n', "line 2"),
        (b'{"user_input": "Q", "causes": "incomplete"}', "causes must be a list"),
        (b'{"user_input": "Q", "response": "A"}', "not a golden set"),
        (json.dumps(verdict(0, 1)).encode(), "needs its question"),
        (b"[1]", "needs its question"),
        ('{"user_input": "שאלה"}'.encode("cp1255"), "not UTF-8"),
    ],
)
def test_a_file_that_is_no_golden_set_is_left_untouched(project, jsonl, path, content, words):
    project.import_(jsonl([label(0, "supported")]))
    path.write_bytes(content)
    with pytest.raises(MiyarError, match=words):
        project.golden()
    assert path.read_bytes() == content


def test_the_command(miyar, jsonl, tmp_path):
    miyar("init")
    assert "nothing was written" in " ".join(miyar("golden", exits=1).stderr.split())
    assert not (tmp_path / "golden.jsonl").exists()
    miyar("import", jsonl([label(0, "supported"), {"item": "x", "reviewer": "r1", "value": "fail"}]))
    assert ".jsonl" in miyar("golden", "--out", "golden.csv", exits=1).stderr
    assert "--failures" in miyar("golden", "--judge", "j", exits=1).stderr
    result = json.loads(miyar("golden", "--out", "set.jsonl", "--json").stdout)
    assert (result["cases"], result["warnings"]) == (1, ["Left out 1 item imported without a question."])


def test_it_writes_through_a_link_and_names_a_merge_conflict(project, jsonl, path, tmp_path):
    path.symlink_to(real := write_jsonl(tmp_path / "real.jsonl", []))
    project.import_(jsonl([label(1, "supported")]))
    project.golden()
    assert (path.is_symlink(), numbers(real)) == (True, [1])
    real.write_bytes(b"<<<<<<< HEAD\n" + real.read_bytes())
    with pytest.raises(MiyarError, match="line 1: git has marked a merge conflict"):
        project.golden()
