"""The files that Ragas, DeepEval, promptfoo and Inspect really write."""

import json

import pandas as pd
import pytest

import calibration
from tests.helpers import EXPORTS

EXPECTED = json.loads((EXPORTS / "expected.json").read_text(encoding="utf-8"))
CASES = EXPECTED["cases"]
FILES = EXPECTED["files"]
CASE_OF = {case["question"]: name for name, case in CASES.items()}


def test_every_file_is_covered():
    assert len(FILES) == 30
    assert {path.name for path in EXPORTS.iterdir()} == {*FILES, "expected.json", "README.md"}


@pytest.mark.parametrize("name", FILES)
def test_items_passages_counts_and_means(project, exported, name):
    expected, result = FILES[name], project.import_(EXPORTS / name)
    assert result.items == expected["items"]
    assert result.files[0].format.lower().startswith(name.split("-")[0])
    assert result.metrics.keys() == expected["metrics"].keys()
    rows = exported(project)
    for metric, figures in expected["metrics"].items():
        found = result.metrics[metric]
        assert (found.scored, found.unscored) == (figures["scored"], figures["failed"])
        assert found.mean == pytest.approx(figures["mean"], abs=1.5e-6)
        failed = [row for row in rows if row["judge"].partition("/")[2] == metric and row["value"] is None]
        assert sorted(CASE_OF[row["question"]] for row in failed) == sorted(figures["failed_cases"])
    assert {CASE_OF[row["question"]] for row in rows} == set(expected["case_order"])
    for row in rows:
        case = CASES[CASE_OF[row["question"]]]
        passages = ["\n\n".join(case["contexts"])] if name.startswith("promptfoo") else case["contexts"]
        assert [each.replace("\r\n", "\n") for each in row["contexts"]] == [
            each.replace("\r\n", "\n") for each in passages
        ]
        assert (row["answer"], row["reference"], row["language"]) == (
            case["answer"],
            case["reference"],
            case["language"],
        )
        assert "context_language" not in row


def test_the_same_content_from_any_tool_is_the_same_item(project):
    result = project.import_(*(EXPORTS / name for name in FILES if not name.startswith("promptfoo")))
    assert (result.items, result.languages, result.detected) == (8, {"ar": 2, "en": 2, "fa": 2, "he": 2}, 0)
    # Only the case with one passage is the same once promptfoo has joined them.
    assert project.import_(*EXPORTS.glob("promptfoo*")).new_items == 7


@pytest.mark.parametrize("name", [name for name in FILES if name.endswith((".csv", ".parquet", ".xlsx"))])
def test_a_frame_gives_what_its_file_gives(project, name):
    path = EXPORTS / name
    readers = {".csv": pd.read_csv, ".xlsx": pd.read_excel}
    frame = readers[path.suffix](path, keep_default_na=False) if path.suffix in readers else pd.read_parquet(path)
    of_file, of_frame = project.import_(path), project.import_(frame)
    assert (of_frame.metrics, of_frame.new_items, of_frame.new_verdicts) == (of_file.metrics, 0, 0)


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table"])
def test_each_way_that_pandas_writes_json(project, tmp_path, orient):
    path = EXPORTS / "ragas-0.4.3_evaluate_to_parquet.parquet"
    pd.read_parquet(path).to_json(tmp_path / "results.json", orient=orient)
    of_file, of_json = project.import_(path), project.import_(tmp_path / "results.json")
    assert (of_json.metrics, of_json.new_items, of_json.new_verdicts) == (of_file.metrics, 0, 0)


def test_each_mode_of_faithfulness_is_a_judge_of_its_own(project):
    names = ["", "_penalize-ambiguous", "_eval-mode-hybrid", "_eval-mode-system_one", "_strict-mode_and_no-threshold"]
    files = [EXPORTS / f"deepeval-4.3.1_results-folder{name}.json" for name in names]
    judges = [
        judge
        for path in (*files, EXPORTS / "ragas-0.4.3_evaluate_to_csv.csv")
        for judge in project.import_(path, judge="daily", model="mock-judge-1").judges
        if judge.judge.lower() == "daily/faithfulness"
    ]
    assert len({judge.fingerprint for judge in judges}) == len(judges) == 6
    assert [judge.threshold for judge in judges] == [0.7, 0.7, 0.7, 0.7, 1, 1]


def test_the_same_run_saved_in_three_ways_is_one_judge(project):
    project.import_(EXPORTS / "deepeval-4.3.1_results-folder.json")
    for name in ("latest_test_run", "evaluate-result_model_dump_json"):
        assert project.import_(EXPORTS / f"deepeval-4.3.1_{name}.json").new_verdicts == 0
    project.import_(EXPORTS / "inspect-ai-0.3.298_log.eval")
    assert project.import_(EXPORTS / "inspect-ai-0.3.298_log.json").new_verdicts == 0


def test_the_strict_judge_scores_as_ragas_would_and_keeps_reasons_and_claims(project, exported):
    project.import_(EXPORTS / "deepeval-4.3.1_results-folder.json")
    said = {(row["judge"].partition("/")[2], row["case"]): row for row in exported(project)}
    assert [said["Faithfulness", case]["value"] for case in ("he-1", "fa-1", "en-1")] == [1, 1, 1]
    assert [said["Faithfulness-strict", case]["value"] for case in ("he-1", "fa-1", "en-1")] == [0.5, 0.666667, 0]
    assert said["Faithfulness", "he-2"]["claims"] == ['המחיר אינו כולל מע"מ.']
    assert "The context says the opposite" in said["Faithfulness", "he-2"]["reason"]
    assert said["Faithfulness", "fa-2"]["error"] == "Error code: 400 - scripted judge failure"
    assert "every sentence" in said["Groundedness [GEval]", "he-1"]["judge_config"]["evaluation_steps"]


@pytest.mark.parametrize(("version", "is_lower"), [("3.9.9", True), ("4.3.1", False)])
def test_hallucination_passes_what_deepeval_passed_whichever_way_it_runs(jsonl, version, is_lower):
    path = EXPORTS / f"deepeval-{version}_results-folder.json"
    labels = [
        CASES[test["name"]]
        | {"criterion": "hallucination", "reviewer": "r1", "value": "pass" if metric["success"] else "fail"}
        for test in json.loads(path.read_text(encoding="utf-8"))["testCases"]
        for metric in test["metricsData"]
        if metric["name"] == "Hallucination"
    ]
    report = calibration.report(path, jsonl(labels))
    [row] = [row for row in report.agreement if (row.criterion, row.language) == ("hallucination", "all")]
    assert (row.lower_is_better, row.n, row.table["pass"]["pass"]) == (is_lower, 8, 8)


def test_a_tool_s_own_address_is_not_stored(project):
    project.import_(*EXPORTS.glob("promptfoo*"))
    assert b"127.0.0.1" not in (project.folder / "miyar.db").read_bytes()


def test_a_metric_is_selected_however_its_name_is_typed(project):
    project.import_(EXPORTS / "deepeval-4.3.1_results-folder.json", judge="nightly")
    assert {row.judge for row in project.report(judge="nightly/answer_relevancy").agreement} == {
        "nightly/Answer Relevancy"
    }
    assert len({row.judge for row in project.report(judge="nightly").agreement}) == 7


@pytest.mark.parametrize("typed", ["ragas", "ragas/faithfulness", "ragas/Faithfulness"])
def test_a_judge_that_is_named_with_its_metric_is_the_same_judge(typed):
    frame = pd.DataFrame([{"user_input": "Why?", "response": "So.", "faithfulness": 1, "answer_relevancy": 0.5}])
    judges = {row.judge for row in calibration.report(frame, judge=typed).agreement}
    assert judges - {"ragas/answer_relevancy"} == {"ragas/faithfulness"}
    assert len(judges) == (2 if typed == "ragas" else 1)
