"""Label Studio, Argilla, Langfuse, Phoenix and MLflow: judges' scores and people's labels in one export."""

import csv
import json
import re
from pathlib import Path

import pandas as pd
import pytest

import calibration
from calibration import MiyarError
from calibration.core.config import Config
from calibration.core.identity import Turn
from calibration.formats import cells
from calibration.formats.options import Flags
from calibration.formats.sources import read_ratings
from tests.platform_exports.make.script import CASES

FOLDER = Path(__file__).parents[1] / "platform_exports"
VERDICTS = {(case.question, case.judge) for case in CASES if case.judge is not None}
FAILED = {(case.question, None) for case in CASES if case.judge is None}
LABELS = sorted((case.question, each) for case in CASES for each in (case.dana, case.omar) if each is not None)
ARGILLA_USERS = {"00000000-0000-0000-0000-0000000000da", "00000000-0000-0000-0000-000000000003"}
QA = {"question": "Is there a reading room?", "answer": "Yes, upstairs."}


def file(pattern):
    [path] = FOLDER.glob(pattern)
    return path


def read(*sources, **flags):
    """The verdicts, the labels, and what was noted."""
    ratings, readings = read_ratings(sources, Flags.checked(**flags), Config())
    by_role = ([each for each in ratings if each.role == role] for role in ("judge", "reviewer"))
    return *by_role, " ".join(note for reading in readings for note in reading.notes)


def passes(value):
    value = cells.value(value)
    return None if value.is_missing else value.truth if value.number is None else value.number == 1


@pytest.mark.parametrize(
    ("patterns", "verdicts", "reviewers", "not_blind"),
    [
        ("label-studio*snapshot.json", VERDICTS, {"1", "2"}, 7),
        ("label-studio*export.json", set(), {"1", "2"}, 7),
        ("label-studio*export.csv", set(), {"1", "2"}, 0),
        ("label-studio*min.json", set(), {"1", "2"}, 0),
        ("argilla*.parquet", VERDICTS, ARGILLA_USERS, 7),
        ("argilla*.csv", VERDICTS, ARGILLA_USERS, 7),
        ("argilla*.jsonl", VERDICTS, ARGILLA_USERS, 7),
        ("langfuse-source_scores* langfuse-source_traces*", VERDICTS, {"dana", "omar"}, 0),
        ("langfuse*api-scores* langfuse*api-observations*", VERDICTS, {"dana", "omar"}, 0),
        ("phoenix*join*", VERDICTS, {"dana", "omar"}, 0),
        ("phoenix*experiment.json", VERDICTS | FAILED, set(), 0),
        ("phoenix*experiment.csv", VERDICTS | FAILED, set(), 0),
        ("phoenix*evaluate*", VERDICTS | FAILED, set(), 0),
        ("mlflow*search_traces.csv", VERDICTS | FAILED, {"dana", "omar"}, 6),
        ("mlflow*search_traces.jsonl", VERDICTS | FAILED, {"dana", "omar"}, 6),
        ("mlflow*to_json*", VERDICTS | FAILED, {"dana", "omar"}, 6),
        ("mlflow*result_df*", VERDICTS | FAILED, set(), 0),
    ],
)
def test_text_verdicts_and_labels_need_no_flag(project, exported, patterns, verdicts, reviewers, not_blind):
    result = project.import_(*map(file, patterns.split()))
    assert result.languages == {"ar": 1, "en": 2, "fa": 1, "he": 2}
    assert result.criteria == ["faithfulness"]
    rows = exported(project)
    assert {(row["question"], *row["contexts"], row["answer"]) for row in rows} == {case[:3] for case in CASES}
    judged, labels = ([row for row in rows if role in row] for role in ("judge", "reviewer"))
    assert {(row["question"], passes(row["value"])) for row in judged} == verdicts
    assert len({(row["judge"], row.get("judge_model"), str(row["judge_config"])) for row in judged}) == bool(verdicts)
    assert sorted((row["question"], passes(row["value"])) for row in labels) == (LABELS if reviewers else [])
    assert {row["reviewer"] for row in labels} == reviewers
    assert [row["blind"] for row in labels if "blind" in row] == [False] * not_blind
    assert {row["reason"] for row in labels if "reason" in row} == ({"Not in the passage."} if reviewers else set())


def test_phoenix_spans_and_annotations_meet_by_id(project, exported):
    result = project.import_(file("phoenix*spans.csv"), file("phoenix*annotations.csv"))
    assert (result.items, result.verdicts, result.labels) == (6, 5, 8)
    assert {(row["question"], *row["contexts"]) for row in exported(project)} == {case[:2] for case in CASES}


def test_a_score_on_a_langfuse_trace_finds_its_outermost_observation(project):
    result = project.import_(file("langfuse-source_scores*"), file("langfuse*api-observations*"))
    assert (result.items, result.verdicts, "und" in result.languages) == (6, 5, False)


def test_labels_beside_a_suggestion_give_figures_and_never_trust(project, jsonl):
    def record(number):
        said = "pass" if number % 2 else "fail"
        responses = {"ok.responses": [said], "ok.responses.users": ["u"], "ok.responses.status": ["submitted"]}
        return {"question": f"Shelf {number}?", "answer": "Upstairs.", "ok.suggestion": said, **responses}

    path = jsonl(list(map(record, range(80))))
    report = calibration.report(path, language="en", blind=True)
    row = report.agreement[0]
    assert (row.n, row.raw_kappa, row.outcome) == (80, 1.0, "insufficient_evidence")
    assert any("cannot earn the judge trust" in each for each in report.warnings)


def test_argillas_nested_records_say_that_they_cannot_show_a_discarded_response(jsonl):
    _, labels, notes = read(file("argilla*to_json.json"))
    assert (len(labels), "flatten=True" in notes) == (9, True)
    records = json.loads(file("argilla*to_json.json").read_text(encoding="utf-8"))
    records[3]["status"] = "completed"
    _, labels, notes = read(jsonl(records[3:]))
    assert [each.content.question for each in labels] == [CASES[3].question]
    assert "2 responses that people discarded" in notes


def task(*results, data=QA, predictions=(), **annotation):
    listed = [{"from_name": name, "value": value} for name, value in results]
    return {
        "data": data,
        "annotations": [{"completed_by": 1, "result": listed} | annotation],
        "predictions": predictions,
    }


def test_label_studio_reviewers_rejections_and_late_predictions(jsonl):
    yes = "ok", {"choices": ["Yes"]}
    late = {"result": [], "created_at": "2026-03-02T00:00:00Z"}
    tasks = [
        task(yes, completed_by={"id": 4, "email": "noa@example.com"}, predictions=[late], updated_at="2026-03-01"),
        task(yes, last_action="rejected"),
        task(yes, parent_prediction=9),
    ]
    _, labels, notes = read(jsonl(tasks))
    assert [(each.rater, each.blind, each.criterion) for each in labels] == [
        ("noa@example.com", None, None),
        ("1", False, None),
    ]
    assert "1 annotation that people skipped" in notes


def test_a_judges_score_among_a_tasks_fields_rates_what_people_were_asked(jsonl):
    tasks = [task(("stars", {"rating": n}), data=QA | {"answer": f"Room {n}.", "llm_score": n}) for n in (1, 2, 5)]
    row = calibration.report(jsonl(tasks), language="en").agreement[0]
    assert (row.criterion, row.judge, row.n, row.raw_kappa) == ("stars", "label-studio/llm_score", 3, 1.0)


def test_a_question_that_is_no_rating_is_named_and_stops_nothing(jsonl):
    path = jsonl([task(("correct", {"choices": ["No"]}), ("topic", {"choices": ["Rooms"]}))])
    _, labels, notes = read(path)
    assert [each.criterion for each in labels] == ["correct"]
    assert "topic is left out" in notes
    _, labels, _ = read(path, reviewer_columns=re.findall(r"--reviewer-column (\w+)", notes))
    assert [each.value.text for each in labels] == ["No", "Rooms"]


def test_a_yes_to_a_question_that_names_a_fault_is_asked_about(project, exported, jsonl):
    path = jsonl([task(("hallucinated", {"choices": ["Yes"]}))])
    with pytest.raises(MiyarError, match="--value"):
        project.import_(path, criterion="faithfulness")
    project.import_(path, criterion="faithfulness", values={"yes": "fail"})
    assert [row["value"] for row in exported(project)] == ["fail"]


def test_a_question_in_a_teams_own_words_is_read_once_they_are_explained(jsonl):
    path = jsonl([task(("correct", {"choices": ["No"]}), ("tone", {"choices": ["Curt"]}))])
    assert [len(read(path, **flags)[1]) for flags in ({}, {"values": {"Curt": "fail"}})] == [1, 2]


def test_the_judge_flag_makes_no_verdict_of_a_task(jsonl):
    verdicts, labels, _ = read(jsonl([task(("ok", {"choices": ["No"]})), task()]), judge="mine")
    assert (len(verdicts), len(labels)) == (0, 1)


def test_a_label_studio_table_asks_which_column_people_filled_in(tmp_path):
    rows = [
        {"id": n, "annotation_id": n, "annotator": 1, "lead_time": 3, **QA, "verdict": "pass", "tone": tone}
        for n, tone in enumerate(("Kind", "Curt"))
    ]
    with (path := tmp_path / "export.csv").open("w", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    with pytest.raises(MiyarError, match=r"verdict and tone.*--reviewer-column"):
        read(path)
    verdicts, labels, _ = read(path, reviewer_columns=["tone"], judge_columns=["verdict"])
    assert [each.value.text for each in (*verdicts, *labels)] == ["pass", "pass", "Kind", "Curt"]
    assert {each.criterion for each in (*verdicts, *labels)} == {"tone"}


def test_a_choice_with_a_full_stop_is_still_a_label():
    rows = [{"id": 1, "annotation_id": n, "annotator": n, "lead_time": 3, **QA} for n in (1, 2)]
    _, labels, _ = read(pd.DataFrame(rows).assign(ok=["Yes.", "No."]))
    assert [each.value.text for each in labels] == ["Yes.", "No."]


def test_langfuse_scores_from_the_api_are_a_judges_unless_named(jsonl):
    score = {"id": "s", "traceId": "t", "name": "thumbs", "source": "API", "dataType": "BOOLEAN", "value": 1}
    path = jsonl([score, score | {"name": "seconds", "dataType": "NUMERIC", "value": 31}])
    verdicts, labels, notes = read(path)
    assert ([each.rater for each in verdicts], labels, "seconds is left out" in notes) == (
        ["langfuse/thumbs"],
        [],
        True,
    )
    verdicts, labels, _ = read(path, reviewer_columns=["thumbs"])
    assert (verdicts, [each.rater for each in labels]) == ([], ["Langfuse user"])


@pytest.mark.parametrize(
    ("given", "returned"),
    [
        ({"args": [QA["question"]], "kwargs": {"k": 3}}, {"answer": QA["answer"], "cost": 1}),
        ([{"role": "user", "content": QA["question"]}], {"role": "assistant", "content": QA["answer"]}),
        (
            {"messages": [{"role": "user", "content": QA["question"]}], "model": "m"},
            {"id": "c", "choices": [{"message": {"role": "assistant", "content": QA["answer"]}}]},
        ),
        (json.dumps({"frage": QA["question"]}), QA["answer"]),
    ],
)
def test_the_text_is_found_in_a_traced_call(jsonl, given, returned):
    trace = {"id": "t", "timestamp": 0, "sessionId": "s", "bookmarked": False, "input": given, "output": returned}
    [rating], _ = read_ratings([jsonl([trace])], Flags.checked(), Config())
    assert (rating.content.question, rating.content.answer, rating.content.history) == (*QA.values(), ())
    assert rating.case == "s"


def test_phoenix_keeps_a_direction_when_the_first_call_failed(jsonl):
    scored = {"name": "refusal", "score": 1.0, "label": "refused", "kind": "llm", "direction": "minimize"}
    rows = [
        QA | {"refusal_execution_details": {"exceptions": ["Timeout()"]}, "refusal_score": None},
        QA | {"refusal_execution_details": {"exceptions": []}, "refusal_score": scored},
    ]
    verdicts, *_ = read(jsonl(rows))
    assert [(each.error, each.lower_is_better) for each in verdicts] == [("Timeout()", True), (None, True)]


@pytest.mark.parametrize("score", [0, 1])
def test_phoenixs_word_for_a_hallucination_outranks_its_score(jsonl, score):
    row = {"span_id": "a", "annotation_name": "hallucination", "annotator_kind": "LLM"}
    [verdict], *_ = read(jsonl([row | {"result.label": "hallucinated", "result.score": score}]))
    assert verdict.value.text == "fail"


def test_mlflows_verdict_on_a_session_is_on_the_whole_conversation(jsonl):
    session = {"mlflow.trace.session": "s"}
    verdict = {"assessment_name": "polite", "feedback": {"value": "no"}, "metadata": session}
    traces = [
        {"trace_id": f"t{n}", "request_time": n, "request": f"Q{n}", "response": f"A{n}", "trace_metadata": session}
        | {"assessments": [verdict] * (n == 1)}
        for n in (2, 1)
    ]
    [found], *_ = read(jsonl(traces))
    assert found.content.is_whole_conversation
    assert found.content.history == tuple(map(Turn, ["user", "assistant"] * 2, ["Q1", "A1", "Q2", "A2"]))


@pytest.mark.parametrize(
    "record",
    [
        {"data": QA, "annotations": [{"result": 3}]},
        {"fields": QA, "responses": {"ok": 3}, "suggestions": {}},
        {"name": "n", "dataType": "NUMERIC", "source": "EVAL", "subject": 3},
        {"span_id": "a", "annotator_kind": "LLM"},
        {"trace_id": "t", "assessments": "[Feedback(name='cut"},
    ],
)
def test_a_damaged_record_is_refused_by_its_line(jsonl, record):
    with pytest.raises(MiyarError, match=r"line 1: .* is not in the form that .* writes"):
        read(jsonl([record]))


@pytest.mark.parametrize("retyped", [str.upper, lambda header: header.replace("_", " ").title()])
@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.csv")), ids=lambda path: path.name)
def test_a_table_is_read_whatever_the_case_of_its_headers(tmp_path, path, retyped):
    def rated(source):
        verdicts, labels, _ = read(source)
        return [
            (each.content, each.id, each.rater, each.criterion, each.value, each.blind) for each in verdicts + labels
        ]

    header, _, rows = path.read_text(encoding="utf-8").partition("\n")
    (tmp_path / path.name).write_text(f"{retyped(header)}\n{rows}", encoding="utf-8")
    assert rated(tmp_path / path.name) == rated(path)
