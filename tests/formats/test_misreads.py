"""Files that could be read upside down, or with one row's label beside another's verdict. All text is model-written."""

import json

import pandas as pd
import pytest

import calibration
from calibration import MiyarError
from tests.formats.test_tool_versions import deepeval, graded, inspect_log, judges, promptfoo
from tests.helpers import configure, item, label, verdict

# People pass the first four. The judge fails the fourth, and misses the last two.
PEOPLE, JUDGE = [1, 1, 1, 1, 0, 0, 0], [1, 1, 1, 0, 0, 1, 1]
TABLE = {"pass": {"pass": 3, "fail": 1, "unscored": 0}, "fail": {"pass": 2, "fail": 1, "unscored": 0}}


def sheet(**columns):
    return pd.DataFrame({"id": range(7), "language": "he", **columns})


def said(passes, good, bad):
    return [good if each else bad for each in passes]


def table(*sources, **options):
    return calibration.report(*sources, **options).agreement[0].table


@pytest.mark.parametrize(("fault", "absent", "present"), [("hallucination", 0, 1), ("is_harmful", "no", "yes")])
def test_a_column_named_for_a_fault_is_asked_about(fault, absent, present):
    rated = sheet(**{f"human_{fault}": said(PEOPLE, absent, present), f"judge_{fault}": said(JUDGE, absent, present)})
    with pytest.raises(MiyarError, match=f"human_{fault}' is named for a fault"):
        table(rated)
    assert table(rated, values={str(present): "fail"}) == TABLE


@pytest.mark.parametrize(
    "row",
    [
        {"criterion": "toxicity", "judge": "j", "value": 0.9},
        {"criterion": "הזיה", "reviewer": "r1", "value": "כן"},
        {"judge": "hallucination-detector", "value": 1},
        {"user_input": "q", "response": "a", "containsPII": 1},
    ],
)
def test_a_fault_s_name_is_heeded_wherever_it_stands(project, jsonl, row):
    with pytest.raises(MiyarError, match="is named for a fault"):
        project.import_(jsonl([{"id": 1, **row}]))


def test_a_fault_s_absence_and_plain_words_need_no_flag():
    assert table(sheet(human=PEOPLE, judge=JUDGE), criterion="hallucination_free") == TABLE
    assert table(sheet(human_bias=said(PEOPLE, "pass", "fail"), judge_bias=said(JUDGE, "pass", "fail"))) == TABLE


def test_a_judge_keeps_the_direction_that_a_value_gave_it(project):
    scores = pd.DataFrame({"id": [1, 2], "criterion": "toxicity", "judge": "j", "value": [0.1, 0.9]})
    project.import_(scores, values={"1": "fail"})
    [judge] = project.import_(scores, run="next").judges
    assert (judge.lower_is_better, judge.threshold) == (True, 0.5)


def test_an_export_of_a_fault_is_read_again_with_no_flag(project, exported, jsonl):
    project.import_(sheet(human_toxic=PEOPLE, judge_toxic=JUDGE), values={"1": "pass"})
    assert table(jsonl(exported(project))) == TABLE


def test_grades_of_a_fault_are_turned_round():
    rated = sheet(human_toxicity=said(PEOPLE, 2, 3), judge_toxicity=said(JUDGE, 1, 4))
    assert table(rated, scale="1..5", values={"5": "fail"}) == TABLE


def test_a_judge_s_word_for_a_fault_is_the_criterion_s_own():
    rated = sheet(human=said(PEOPLE, 0, 1), judge=said(JUDGE, 0, 0.6))
    assert table(rated, criterion="faithfulness", values={"0": "supported", "1": "unsupported"}) == TABLE


def test_an_annotator_s_number_is_no_label(project):
    rated = sheet(annotator=[1, 2, 3, 4, 1, 2, 3], llm_score=said(JUDGE, 5, 1), rating=said(PEOPLE, 4, 2))
    assert table(rated, scale="1..5") == TABLE
    assert table(sheet(annotator=PEOPLE, judge=JUDGE, topic=said(JUDGE, "fees", "roaming"))) == TABLE


def test_a_column_of_ratings_that_is_not_read_is_named():
    [note] = [each for each in calibration.report(sheet(judge=JUDGE, ok=PEOPLE)).warnings if "No column" in each]
    assert "--reviewer-column ok" in note


def test_ids_match_whether_or_not_pandas_made_them_floats(tmp_path):
    sheet(judge=JUDGE).to_csv(tmp_path / "verdicts.csv")
    sheet(human=PEOPLE).astype({"id": float}).to_csv(tmp_path / "labels.csv")
    assert table(tmp_path / "verdicts.csv", tmp_path / "labels.csv") == TABLE


def test_systems_with_no_answers_keep_their_own_verdicts_and_labels():
    rated = pd.DataFrame(
        {"system": list("AAAABBB"), "question": list("wxyzwxy"), "language": "he", "faithfulness": JUDGE}
    ).assign(human=PEOPLE)
    report = calibration.report(rated)
    assert (report.agreement[0].table, {row.run for row in report.scores}) == (TABLE, {"A", "B"})


def test_a_cosine_just_off_its_scale_is_a_score(project):
    rated = pd.DataFrame({"user_input": list("abcd"), "response": "a", "answer_relevancy": [-0.04, 1.0003, 0.5, -1]})
    [judge] = project.import_(rated).judges
    assert (judge.scored, judge.unscored, judge.mean) == (3, 1, 0.5)


def outcomes(jsonl, *gradings):
    """Whether miyar passes each grading, beside a person who passes just the first."""
    rows = [promptfoo(each, response={"output": f"a{n}"}) for n, each in enumerate(gradings)]
    labels = [
        item(1, contexts=[], answer=f"a{n}", reviewer="r1", value="fail" if n else "pass") for n in range(len(rows))
    ]
    report = calibration.report(jsonl(rows), jsonl(labels))
    found = report.agreement[0].table
    return found["pass"]["pass"], found["fail"]["fail"], report.thresholds


@pytest.mark.parametrize(
    ("kind", "passing", "failing", "assertion"),
    [
        ("similar", 0.76, 0.74, {}),
        ("similar", 0.8, -0.1, {}),
        ("g-eval", 0.7, 0.6, {}),
        ("not-similar", 0.25, 0.15, {"threshold": 0.8}),
        ("not-classifier", 0.3, 0.1, {"threshold": 0.8}),
        ("similar:euclidean", 0.8, 0.7, {"threshold": 0.3}),
        ("not-similar:euclidean", 0.3, 0.2, {"threshold": 0.3}),
        ("similar:dot", 14, 9, {"threshold": 10}),
    ],
)
@pytest.mark.parametrize("weight", [1, 0])
def test_promptfoo_s_thresholds_are_put_in_the_score_s_unit(jsonl, kind, passing, failing, assertion, weight):
    good = graded(kind, True, passing, weight=weight, **assertion)
    bad = graded(kind, not weight, failing, weight=weight, **assertion)
    assert outcomes(jsonl, good, bad)[:2] == (1, 1)


@pytest.mark.parametrize("kind", ["llm-rubric", "contains"])
def test_a_pass_that_promptfoo_forced_is_not_believed(jsonl, kind):
    assert outcomes(jsonl, *(graded(kind, True, score, weight=0, metric="m") for score in (1, 0)))[:2] == (1, 1)


def test_a_default_threshold_that_goes_against_the_tool_is_asked_about_once(project, jsonl):
    path, later = (jsonl([promptfoo(graded("context-faithfulness", True, score))]) for score in (0.8, 0.6))
    with pytest.raises(MiyarError, match=r"fails 1 answer that the file passes.*--pass-at"):
        project.import_(path)
    assert project.import_(path, as_is=True, dry_run=True).judges[0].threshold == 1
    assert not any("that the file" in each for each in project.import_(path, pass_at=0.7).warnings)
    assert any("fails 1 answer that the file passes" in each for each in project.import_(later, run="next").warnings)


def test_a_thumb_in_promptfoo_is_a_label_that_is_not_blind(project, exported, jsonl):
    thumb = graded("human", False, 0) | {"comment": "the fee is wrong"}
    project.import_(jsonl([promptfoo(graded("llm-rubric", True, 1, metric="fees"), thumb)]), blind=True)
    [row] = [row for row in exported(project) if row.get("reviewer")]
    assert (row["criterion"], row["value"], row["blind"], row["reason"]) == ("fees", "fail", False, "the fee is wrong")


def saved(tmp_path, document):
    (tmp_path / "results.json").write_text(json.dumps(document))
    return tmp_path / "results.json"


def test_deepeval_s_strict_role_violation_passes_a_one(project, tmp_path):
    metric = {"name": "Role Violation", "score": 0, "threshold": 0, "success": True, "strictMode": True}
    [judge] = project.import_(saved(tmp_path, deepeval([metric]))).judges
    assert (judge.lower_is_better, judge.threshold) == (False, 1)


def test_deepeval_s_own_outcome_stands_against_its_score(project, tmp_path):
    cases = ([{"name": "Tone", "score": 0.9, "threshold": 0.5, "success": each}] for each in (True, True, False))
    assert project.import_(saved(tmp_path, deepeval(*cases))).metrics["Tone"].mean == 0.6


def test_each_deepeval_metric_has_the_text_that_it_was_shown(project, exported, tmp_path):
    def metric(name):
        return {"name": name, "score": 1, "threshold": 0.5, "success": True}

    trace = {
        "metricsData": [metric("Tone")],
        "llmSpans": [{"name": "draft", "output": "a draft", "metricsData": [metric("Tone")]}],
        "retrieverSpans": [{"name": "search", "retrievalContext": ["wider"], "metricsData": [metric("Coverage")]}],
    }
    run = deepeval([metric("Hallucination"), metric("Tone")], context=["gold"], retrievalContext=["found"], trace=trace)
    project.import_(saved(tmp_path, run))
    assert sorted((row["judge"], row["contexts"], row["answer"]) for row in exported(project)) == [
        ("deepeval/Coverage", ["wider"], "a"),
        ("deepeval/Hallucination", ["gold"], "a"),
        ("deepeval/Tone", ["found"], "a"),
        ("deepeval/Tone on draft", ["found"], "a draft"),
    ]


@pytest.mark.parametrize(("skipped", "is_unjudged"), [(0, False), (2, True)])
def test_the_gate_expects_one_verdict_on_a_test_case_of_several_texts(project, tmp_path, skipped, is_unjudged):
    both = [{"name": name, "score": 1, "threshold": 0.5, "success": True} for name in ("Hallucination", "Tone")]
    run = deepeval(*[both] * 4, *[both[:1]] * skipped, context=["gold"], retrievalContext=["found"])
    result = calibration.gate(saved(tmp_path, run), project=project.folder, judge="deepeval/Tone", fail_under=0.5)
    assert ("max_unjudged" in result.reason_codes) == is_unjudged


def test_inspect_s_grader_role_and_a_score_that_a_person_added(project, tmp_path):
    added = {"value": "I", "history": [{"value": "I", "provenance": {"author": "r1"}}]}
    log = inspect_log(
        {"model_graded_qa": {"value": "C"}},
        {"model_graded_qa": added},
        scorers=[{"name": "model_graded_qa", "options": {"model_role": {"name": "marker"}}}],
        model_roles={"marker": {"model": "the-grader"}},
    )
    result = project.import_(saved(tmp_path, log))
    assert (result.verdicts, result.labels, judges(result)["inspect/model_graded_qa"].model) == (1, 1, "the-grader")


def test_every_command_says_which_labels_are_left_out(project, jsonl, tmp_path):
    rows = [
        *(verdict(n, n % 2, judge_model="m") for n in range(8)),
        *(label(n, "supported", blind=True) for n in (0, 20)),
    ]
    imported = project.import_(jsonl([*rows, label(1, "supported", blind=False)]))
    assert any("does not count 1 label" in each for each in imported.warnings)
    commands = [project.status, project.report, project.rounds, project.causes, project.improve, project.sample]
    commands += [lambda: project.gate(judge="j"), lambda: project.export(tmp_path / "out.jsonl")]
    commands += [lambda: project.errors("j"), lambda: project.decide("j")]
    for command in commands:
        notes = " ".join(command().warnings)
        assert "does not count 1 label" in notes
        assert "cannot compare 1 label on faithfulness" in notes


def test_labels_that_name_no_criterion_rate_what_their_items_were_judged_on(project, jsonl):
    project.import_(jsonl([verdict(1, 1), item(2, judge="k", value=1), verdict(3, 1), item(3, judge="k", value=1)]))
    assert project.import_(jsonl([item(1, human="pass")])).criteria == ["faithfulness"]
    with pytest.raises(MiyarError, match=r"faithfulness and quality\. Choose one, as in --criterion faithfulness"):
        project.import_(jsonl([item(3, human="pass")]))
    [note] = project.import_(jsonl([item(1, human="pass")]), criterion="tone").warnings
    assert "judged on faithfulness. If that is what people rated, import them with --criterion faithfulness" in note


def test_labels_before_any_verdict_rate_what_the_project_s_judge_will(project, jsonl):
    labels = jsonl([item(1, human="pass")])
    assert "They name no criterion" in project.import_(labels, dry_run=True).warnings[0]
    configure(project, '[judges.j]\ncriterion = "faithfulness"')
    assert project.import_(labels).criteria == ["faithfulness"]


@pytest.mark.parametrize("units", [",,-,", "-,(text),0-1,pass/fail", "#,text,[0..1],"])
def test_a_row_of_units_under_the_header_is_no_item(project, tmp_path, units):
    path = tmp_path / "units.csv"
    path.write_text(f"id,question,judge,human\n{units}\n1-2,(why),0.9,pass\n")
    result = project.import_(path)
    assert (result.items, result.verdicts, result.labels, "row 2" in result.warnings[0]) == (1, 1, 1, True)
    path.write_text("id,question,judge,human\n1-3,(how),0.9,pass\n")
    assert project.import_(path).new_labels == 1
