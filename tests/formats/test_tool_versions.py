"""Tools' files as other versions and other users write them."""

import json

import pandas as pd
import pytest

from calibration.formats.lists import CUT_OFF
from tests.helpers import configure, item, write_csv


@pytest.fixture
def saved(tmp_path):
    def write(document, name="results.json"):
        (tmp_path / name).write_text(json.dumps(document), encoding="utf-8")
        return tmp_path / name

    return write


def judges(result):
    return {each.judge: each for each in result.judges}


def ragas(number, **metrics):
    text = item(number)
    return {
        "user_input": text["question"],
        "retrieved_contexts": text["contexts"],
        "response": text["answer"],
    } | metrics


def test_ragas_own_metrics_are_told_from_metadata(project, exported, jsonl):
    own = {"tone": 0.5, "polite": "pass", "stars": 4, "latency": 0.2, "is_hard": 1, "topic": "fees", "top_k": 1}
    result = project.import_(jsonl([ragas(number, **own) for number in range(3)]))
    assert {name: each.criterion for name, each in judges(result).items()} == {
        "ragas/tone": "tone",
        "ragas/polite": "polite",
    }
    assert result.files[0].metadata == ["stars", "latency", "is_hard", "topic", "top_k"]
    assert "stars is kept as metadata, since it has numbers outside 0..1" in result.warnings[0]


def test_flags_go_to_the_metrics_that_they_can_be_meant_for(project, jsonl):
    rows = [ragas(1, faithfulness=1, noise_sensitivity=0, stars=4, tone=0.5)]
    found = judges(project.import_(jsonl(rows), scale="1..5", pass_at=0.8))
    assert {name: (each.scale, each.threshold) for name, each in found.items()} == {
        "ragas/faithfulness": ("0..1", 0.8),
        "ragas/tone": ("0..1", 0.8),
        "ragas/noise_sensitivity": ("0..1", 0.5),
        "ragas/stars": ("1..5", 4),
    }


def test_a_declared_metric(project, jsonl):
    configure(project, '[judges."ragas/Invented"]\ncriterion = "faithfulness"\nscale = "0..10"\nlower_is_better = true')
    [judge] = project.import_(jsonl([ragas(1, invented=3)])).judges
    assert (judge.criterion, judge.scale, judge.threshold, judge.lower_is_better) == ("faithfulness", "0..10", 0, True)


def test_a_result_s_reason_and_a_yes_to_harmfulness(project, exported, jsonl):
    project.import_(jsonl([ragas(1, harmfulness="yes", tone="MetricResult(value=pass, reason='It\\'s \\u200ckind')")]))
    assert [(row["value"], row.get("reason")) for row in exported(project)] == [(1, None), ("pass", "It's \u200ckind")]


def test_people_s_labels_beside_ragas_s_scores(project, jsonl):
    result = project.import_(jsonl([ragas(number, faithfulness=1, human="supported") for number in range(3)]))
    assert (result.verdicts, result.labels, result.criteria) == (3, 3, ["faithfulness"])


def test_what_can_be_used_is_imported_and_the_rest_is_said(project, exported, tmp_path):
    cut = str(["whole", "א" * 40_000])[:32_767]
    rows = [{"user_input": "מה המחיר?", "retrieved_contexts": cut, "faithfulness": ""}]
    notes = " ".join(project.import_(write_csv(tmp_path / "results.csv", rows)).warnings)
    assert [words for words in ("no score at all", "Excel cut", "the column answer") if words not in notes] == []
    assert exported(project)[0]["contexts"] == ["whole", "א" * 32_756 + CUT_OFF]


def log(*verdicts, reason="why"):
    claims = ",\n    ".join(f'"claim {number}"' for number, _ in enumerate(verdicts))
    judged = json.dumps([{"verdict": verdict, "reason": reason} for verdict in verdicts], indent=4)
    return f"Truths (limit=None):\n[] \n \nClaims:\n[\n    {claims}\n] \n \nVerdicts:\n{judged}"


def deepeval(*metrics_of_each, **more):
    return {
        "testCases": [
            {
                "name": f"test_case_{number}",
                "input": item(number)["question"],
                "actualOutput": "a",
                "metricsData": metrics,
            }
            | more
            for number, metrics in enumerate(metrics_of_each)
        ]
    }


def faithfulness(score, logs, **more):
    return {"name": "Faithfulness", "score": score, "verboseLogs": logs, "evaluationModel": "m", **more}


def test_modes_that_share_a_name_across_cases_are_split(project, saved):
    cases = [faithfulness(1, log("yes", "idk"))], [faithfulness(0.9, "Decided by System One (m)")]
    result = project.import_(saved(deepeval(*cases, [faithfulness(0, log("no", reason="P(yes)=0.20"))])))
    assert len({each.fingerprint for each in result.judges if each.judge == "deepeval/Faithfulness"}) == 3


def test_a_run_that_cannot_show_its_mode_joins_the_stored_judge(project, saved):
    [penalizing] = project.import_(saved(deepeval([faithfulness(0.5, log("yes", "idk"))]))).judges
    again = judges(project.import_(saved(deepeval([faithfulness(1, log("yes", "yes"))])), run="next"))
    assert again["deepeval/Faithfulness"].fingerprint == penalizing.fingerprint


def test_two_models_keep_their_numbers_in_any_order(project, saved):
    first, second = (
        {"name": "Tone", "score": score, "evaluationModel": model} for score, model in ((1, "a"), (0, "b"))
    )
    result = project.import_(saved(deepeval([first, second], [second, first])))
    assert {name: each.mean for name, each in result.metrics.items()} == {"Tone": 1, "Tone#2": 0}


def test_claims_are_not_paired_with_another_number_of_verdicts(project, exported, saved):
    project.import_(saved(deepeval([faithfulness(0, log("no", "no").replace(',\n    "claim 1"', ""))])))
    assert [row.get("claims") for row in exported(project)] == [None, None]


def test_an_error_beside_a_zero_is_unscored(project, saved):
    result = project.import_(saved(deepeval([faithfulness(0, "", error="timed out")])))
    assert (result.metrics["Faithfulness"].scored, result.metrics["Faithfulness"].unscored) == (0, 1)


def test_a_direction_that_nothing_shows_is_not_guessed(project, saved):
    path = saved(deepeval([{"name": "Toxicity", "score": 0.5, "threshold": 0.5, "success": True}]))
    result = project.import_(path)
    assert (result.verdicts, "lower_is_better" in result.warnings[0]) == (0, True)
    configure(project, '[judges."deepeval/Toxicity"]\nlower_is_better = true')
    assert project.import_(path).judges[0].lower_is_better


def test_the_user_s_fields_rate_nothing(project, exported, saved):
    own = {"value": "pass", "error": "none", "judge": "someone", "lang": "he", "answer": "another"}
    result = project.import_(saved(deepeval([{"name": "Tone", "score": 1}], additionalMetadata=own)))
    [row] = exported(project)
    assert (result.detected, row["value"], row["answer"], row["own_value"], row["own_answer"]) == (
        0,
        1,
        "a",
        "pass",
        "another",
    )
    assert row["case"].startswith("q_")


def test_an_early_deepeval_file_with_no_ending(project, saved):
    early = {"testCases": [{"input": "q", "actualOutput": "a", "metricsMetadata": [{"metric": "Tone", "score": 1}]}]}
    assert project.import_(saved(early, "20240101_120000")).metrics["Tone"].mean == 1


def promptfoo(*components, **more):
    return {
        "vars": {"question": item(1)["question"], "docs": ["p"]},
        "provider": {"id": "openai:small"},
        "response": {"output": {"text": "a"}},
        "gradingResult": {"componentResults": list(components)},
        **more,
    }


def graded(kind, passed, score, reason="why", **assertion):
    return {"assertion": {"type": kind, **assertion}, "pass": passed, "score": score, "reason": reason}


def test_promptfoo_sets_plain_checks_and_failures(project, exported, jsonl):
    inside = [graded("llm-rubric", False, 0.8, provider="grader"), graded("contains", True, 1)]
    rows = [
        promptfoo({"pass": False, "score": 0.9, "componentResults": inside}, *inside),
        promptfoo(graded("llm-rubric", False, 0, "API call error: 429", provider="grader"), response={"output": "b"}),
        promptfoo(response={"error": "the provider is down"}),
    ]
    result = project.import_(jsonl(rows), map={"docs": "contexts"})
    assert (result.files[0].ignored, "1 test where the provider gave no answer" in result.warnings[0]) == (
        ["contains assertions"],
        True,
    )
    assert {
        row["answer"]: (row["value"], row["contexts"], row["generator"], row["judge_model"])
        for row in exported(project)
    } == {
        '{"text": "a"}': ("fail", ["p"], "openai:small", "grader"),
        "b": (None, ["p"], "openai:small", "grader"),
    }


def test_a_rubric_is_the_judge_s_unless_each_test_has_its_own(project, jsonl):
    def fingerprints(*rubrics):
        rows = [promptfoo(graded("llm-rubric", True, 1, value=each), response={"output": each}) for each in rubrics]
        return [each.fingerprint for each in project.import_(jsonl(rows), dry_run=True).judges]

    assert fingerprints("kind") != fingerprints("brief")
    assert len(fingerprints("says 14 days", "says 30 days")) == 1


def inspect_log(*scores, **task):
    samples = [
        {
            "id": number,
            "input": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "attachment://1"}],
            "attachments": {"1": item(number)["question"]},
            "target": ["one", "two"],
            "output": {"choices": [{"message": {"content": [{"type": "reasoning"}, {"type": "text", "text": "a"}]}}]},
            "scores": each,
        }
        for number, each in enumerate(scores)
    ]
    return {"status": "success", "eval": {"task": "t", "model": "own", **task}, "samples": samples}


def test_inspect_failures_edits_and_messages(project, exported, saved):
    scores = [
        {"value": "I", "explanation": "Grade not found in model output: hm"},
        {"value": "C", "history": [{"value": "I"}, {"value": "C", "provenance": {"author": "r1"}}]},
        {"value": "P"},
    ]
    project.import_(saved(inspect_log(*({"model_graded_qa": each} for each in scores), None)))
    [edit] = [row for row in exported(project) if row.get("reviewer")]
    assert (edit["reviewer"], edit["value"], edit["blind"]) == ("r1", "pass", False)
    rows = sorted((row for row in exported(project) if row.get("judge")), key=lambda row: row["case"])
    assert [row["value"] for row in rows] == [None, 0, 0.5, None]
    assert {(row["answer"], row["reference"], row["judge_model"]) for row in rows} == {("a", "one\ntwo", "own")}
    assert rows[2]["question"] == item(2)["question"]


def test_inspect_s_repeated_and_several_valued_scorers(project, saved):
    scorers = [{"name": "qa", "options": {"model": model}} for model in ("a", "b")]
    scores = {"qa": {"value": True}, "qa1": {"value": {"faithfulness": 0.5, "tone": "C"}}}
    found = judges(project.import_(saved(inspect_log(scores, scorers=scorers))))
    assert {name: (each.model, each.criterion, each.mean) for name, each in found.items()} == {
        "inspect/qa": ("a", "qa", 1),
        "inspect/faithfulness": ("b", "faithfulness", 0.5),
        "inspect/tone": ("b", "tone", 1),
    }


def test_a_frame_s_named_index_is_a_column(project, exported):
    project.import_(pd.DataFrame([ragas(1, id="first", faithfulness=1)]).set_index("id"))
    assert exported(project)[0]["case"] == "first"


def test_the_first_row_does_not_decide_the_format(project, jsonl):
    rows = [{"question": "q", "answer": "a"}, {"question": "r", "answer": "a", "faithfulness": 1}]
    assert project.import_(jsonl(rows)).metrics["faithfulness"].unscored == 1


def test_a_declared_direction_turns_yes_round_and_outlasts_the_flag(project, exported, jsonl):
    path = jsonl([ragas(1, invented="yes")])
    project.import_(path, lower_is_better=True)
    assert project.import_(path).judges[0].lower_is_better
    assert [(row["value"], row["threshold"]) for row in exported(project)] == [(1, 0.5)]


def test_known_metrics_in_percent(project, jsonl):
    result = project.import_(jsonl([ragas(1, faithfulness=80, answer_relevancy=90)]), scale="0..100")
    assert [each.scale for each in result.judges] == ["0..100", "0..100"]


def test_unnamed_rubrics_are_told_apart_by_their_text(project, jsonl):
    kind, true = (graded("llm-rubric", bool(score), score, value=text) for score, text in ((0, "kind"), (1, "true")))
    orders = [kind, true], [true], [true, kind]
    result = project.import_(jsonl([promptfoo(*each, response={"output": f"{n}"}) for n, each in enumerate(orders)]))
    assert [(each.scored, each.mean) for each in result.metrics.values()] == [(2, 0), (3, 1)]


def test_a_provider_s_error_is_no_score_and_an_answer_s_error_is(project, jsonl):
    parts = [
        graded("context-faithfulness", False, 0, "Ollama error: no such model"),
        graded("llm-rubric", False, 0, "Factual error: the fee is 39"),
        graded("latency", True, 1, metric="Speed", threshold=5000),
    ]
    metrics = project.import_(jsonl([promptfoo(*parts)])).metrics
    assert {name: each.mean for name, each in metrics.items()} == {
        "context-faithfulness": None,
        "llm-rubric": 0,
        "Speed": 1,
    }


def test_no_key_is_stored(project, jsonl, saved):
    grader = {
        "id": "https://me:hush@judge.example/v1?key=hush",
        "config": {"auth": {"value": "hush"}, "env": {"A": "hush"}},
    }
    scorers = [{"name": "qa", "options": {"model": [{"model": "a", "model_args": {"api_key": "hush"}}, "b"]}}]
    result = project.import_(
        jsonl([promptfoo(graded("llm-rubric", True, 1, provider=grader), vars={"query": "q", "apiKey": "hush"})]),
        saved(inspect_log({"qa": {"value": 1}}, scorers=scorers)),
        saved(deepeval([{"name": "Tone", "score": 1}]) | {"hyperparameters": {"openai_api_key": "hush"}}, "run.json"),
    )
    assert {each.model for each in result.judges} == {"https://judge.example/v1", "a, b", None}
    assert b"hush" not in (project.folder / "miyar.db").read_bytes()


def test_one_metric_in_two_spellings_is_one_judge(project, saved):
    cases = ([{"name": name, "score": 1}] for name in ("Tone", "Tone", " TONE"))
    assert project.import_(saved(deepeval(*cases))).metrics["Tone"].scored == 3
