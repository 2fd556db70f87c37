"""What the rows of a ratings file mean."""

import pytest

import calibration
from calibration import MiyarError
from tests.helpers import cell, configure, item, label, verdict, write_csv


def test_importing_twice_adds_nothing(project, jsonl, tmp_path):
    rows = [verdict(1, 0.5), verdict(2, None, "fa"), label(1, "unsupported", causes=["ungrounded_claim"]), item(3)]
    first = project.import_(jsonl(rows))
    assert (first.items, first.new_items, first.labels, first.languages) == (3, 3, 1, {"fa": 1, "he": 2})
    assert first.metrics["j"].model_dump() == {"scored": 1, "unscored": 1, "mean": 0.5}
    status, report = project.status(), project.report()
    for again in (jsonl(rows), write_csv(tmp_path / "same.csv", rows)):
        result = project.import_(again)
        assert (result.new_items, result.new_verdicts, result.new_labels) == (0, 0, 0)
    assert (project.status(), project.report()) == (status, report)


@pytest.mark.parametrize(
    "failure",
    [{"value": each} for each in (None, "", "NaN", float("nan"), "N/A", "inf", "it is unclear", 7, -1)]
    + [{"value": 0, "error": "rate limit"}, {"value": 0, "error": True}],
)
def test_a_failed_judge_is_never_a_zero(jsonl, failure):
    rows = [verdict(n, 1, error="false") for n in range(5)] + [verdict(5, None) | failure, label(5, "unsupported")]
    row = cell(calibration.report(jsonl(rows)))
    assert (row.n, row.unscored, row.table["fail"]) == (0, 1, {"pass": 0, "fail": 0, "unscored": 1})


def test_a_failed_call_that_names_no_model_stays_with_its_judge(jsonl):
    row = cell(calibration.report(jsonl([verdict(1, 1, judge_model="m"), verdict(2, None, error="timeout")])))
    assert (row.model, row.verdicts, row.unscored) == ("m", 2, 1)


def test_a_label_matches_on_the_fields_that_its_criterion_shows(jsonl):
    new_answer = {"answer": "Another answer."}
    rows = [
        label(1, "supported", reference="only here"),
        verdict(1, 1, judge="same"),
        verdict(1, 1, judge="new answer") | new_answer,
        label(1, "pass", criterion="context_sufficiency"),
        verdict(1, 1, judge="new answer, old passages", criterion="context_sufficiency") | new_answer,
    ]
    counts = {row.judge: row.n for row in calibration.report(jsonl(rows)).agreement}
    assert counts == {"same": 1, "new answer": 0, "new answer, old passages": 1}


def test_labels_find_their_items_by_the_user_s_own_id(project, jsonl):
    project.import_(jsonl([verdict(1, 1, item="007"), verdict(2, 0, id=8)]))
    project.import_(jsonl([{"id": "007", "value": "supported"}, {"item": "8", "value": "contradicted"}]), reviewer="r1")
    assert (project.status().items, cell(project.report()).n) == (2, 2)


def test_own_ids_belong_to_their_run(project, jsonl):
    project.import_(jsonl([{"item": "a", "language": "he", "judge": "j", "value": 1}]), run="first")
    result = project.import_(jsonl([{"item": "a", "language": "he", "reviewer": "r1", "value": "pass"}]))
    assert "--run" in result.warnings[0]
    assert cell(project.report()).n == 0


def pair(number, first, second, **more):
    return {"question": f"q{number}", "answer": first, "answer_b": second, "language": "he", **more}


def test_a_pair_is_one_item_and_a_label_follows_its_answer(project, jsonl):
    rows = [pair(n, f"x{n}", f"y{n}", judge="j", value="A") for n in range(8)]
    rows += [pair(n, f"y{n}", f"x{n}", reviewer="r1", value="b" if n else "tie") for n in range(8)]
    assert project.import_(jsonl(rows)).items == 8
    row = cell(project.report())
    assert (row.criterion, row.table["a"]["a"], row.table["tie"]["a"]) == ("preference", 7, 1)
    assert row.missed_failures.estimate is None


def test_a_judge_that_always_picks_the_first_slot_gains_nothing_from_both_orders(jsonl):
    rows = [pair(n, *order, judge="j", value="a") for n in range(60) for order in (("x", "y"), ("y", "x"))]
    row = cell(calibration.report(jsonl(rows + [pair(n, "x", "y", reviewer="r1", value="a") for n in range(60)])))
    assert (row.n, row.kappa.estimate, row.outcome) == (60, 0, "not_trusted")


@pytest.mark.parametrize("listed", [["b", "a"], ["a", "b"]])
def test_reversed_passages_are_a_check_and_not_the_certified_verdict(project, jsonl, listed):
    rows = [verdict(n, 0, reversed=True, contexts=listed) for n in range(10)]
    rows += [row | {"contexts": ["a", "b"]} for n in range(10) for row in (verdict(n, 1), label(n, "supported"))]
    assert project.import_(jsonl(rows)).items == 10
    assert cell(project.report()).table["pass"]["pass"] == 10


@pytest.mark.parametrize(
    ("criterion", "scale", "threshold"),
    [("faithfulness", None, 1), ("faithfulness", "1..5", 5), ("correctness", None, 0.5), ("tone", "1..5", 4)],
)
def test_default_thresholds(jsonl, criterion, scale, threshold):
    assert cell(calibration.report(jsonl([verdict(1, 1, criterion=criterion)]), scale=scale)).threshold == threshold


def test_the_threshold_comes_from_the_flag_then_the_settings_then_the_file(project, jsonl):
    ratings = jsonl([verdict(1, 0.7, threshold=0.6), label(1, "supported")])

    def seen(**options):
        row = cell(project.report(**options))
        return row.threshold, row.agreement.estimate

    project.import_(ratings)
    assert seen() == (0.6, 1)
    configure(project, "[judges.j]\nthreshold = 0.8")
    assert seen() == (0.8, 0)
    assert seen(pass_at=0.5) == (0.5, 1)
    project.import_(ratings, pass_at=0.7)
    assert seen() == (0.7, 1)
    configure(project, "[judges.j]\nthreshold = 0.9")
    assert seen() == (0.9, 0)


def test_the_right_scale_brings_back_numbers_that_were_off_it(project, jsonl):
    ratings = jsonl([verdict(1, 1), verdict(2, 1), verdict(3, 5)])
    assert "outside the scale 0..1" in project.import_(ratings).warnings[0]
    assert project.import_(ratings, scale="1..5").new_verdicts == 0
    assert cell(project.report()).unscored == 0
    with pytest.raises(MiyarError, match=r"on 1\.\.5, and these on 0\.\.10"):
        project.import_(jsonl([verdict(4, 9)]), scale="0..10")


def test_a_model_declared_later_fills_in_once(project, jsonl):
    ratings = jsonl([verdict(1, 1)])
    project.import_(ratings)
    configure(project, '[judges.j]\nmodel = "first"')
    assert cell(project.report()).model == "first"
    configure(project, '[judges.j]\nmodel = "second"')
    assert project.import_(ratings).new_verdicts == 0
    assert cell(project.report()).model == "first"
    project.import_(ratings, run="later")
    assert {row.model for row in project.report().agreement} == {"first", "second"}


def test_the_same_file_with_and_without_its_model_is_one_judge(project, jsonl):
    ratings = jsonl([verdict(1, 1), verdict(2, 0)])
    project.import_(ratings)
    assert project.import_(ratings, model="m").new_verdicts == project.import_(ratings).new_verdicts == 0
    assert (cell(project.report()).model, project.status().verdicts) == ("m", 2)


def test_another_model_takes_none_of_an_unknown_one_s_verdicts(project, jsonl):
    project.import_(jsonl([verdict(1, 1), verdict(2, 0)]))
    project.import_(jsonl([verdict(1, 1), verdict(2, 1)]), model="m")
    assert {row.model: row.verdicts for row in project.report().agreement} == {None: 2, "m": 2}


def test_a_key_in_a_judge_s_settings_is_not_stored(project, jsonl):
    project.import_(jsonl([verdict(1, 1, judge_config={"client": {"api_key": "sk-secret"}, "mode": "strict"})]))
    stored = (project.folder / "miyar.db").read_bytes()
    assert b"strict" in stored
    assert b"sk-secret" not in stored


def test_a_language_given_later_fills_in(project, jsonl):
    ratings = jsonl([verdict(1, 1) | {"language": None, "question": "39?", "answer": "39"}])
    assert project.import_(ratings).languages == {"und": 1}
    project.import_(ratings, language="Hebrew")
    assert project.import_(ratings).languages == {"he": 1}
    assert cell(project.report()).verdicts == 1


def test_the_first_reviewer_s_last_blind_label_stands(project, jsonl):
    said = [
        ("r1", "unsupported", True),
        ("r2", "contradicted", True),
        ("r1", "supported", True),
        ("r1", "no_claims", False),
    ]
    labels = [
        label(1, value, reviewer=name, blind=blind, created_at=f"2026-01-0{day}")
        for day, (name, value, blind) in enumerate(said, 1)
    ]
    project.import_(jsonl([verdict(1, 1), *labels[::-1]]))
    assert cell(project.report()).table["pass"]["pass"] == 1
    assert (project.status().labels, project.status().disputes) == (2, 1)


def test_a_corrected_sheet_replaces_its_earlier_value(project, jsonl):
    project.import_(jsonl([verdict(1, 1), label(1, "unsupported")]))
    project.import_(jsonl([label(1, "supported")]))
    assert cell(project.report()).agreement.estimate == 1


def test_a_misspelt_criterion_is_pointed_out(project, jsonl):
    [warning] = project.import_(jsonl([verdict(1, 1, criterion="Faithfullness")])).warnings
    assert "close to faithfulness" in warning


def test_a_criterion_of_one_s_own(project, jsonl):
    configure(project, '[criteria.Tone]\nvalues = ["Polite", "curt", "rude"]\npassing = ["polite", "curt"]')
    ratings = [verdict(1, "curt"), label(1, "POLITE"), verdict(2, 0.9), label(2, "rude")]
    project.import_(jsonl([row | {"criterion": "tone"} for row in ratings]))
    table = cell(project.report()).table
    assert (table["pass"]["pass"], table["fail"]["pass"]) == (1, 1)
    configure(project, '[criteria.tone]\nshows = ["answer"]')
    with pytest.raises(MiyarError, match="no longer fits its stored ratings"):
        project.report()


def test_a_changed_rubric_sets_old_labels_aside_unless_it_is_the_same(project, jsonl):
    project.import_(jsonl([verdict(1, 1), label(1, "supported")]))
    configure(project, '[criteria.faithfulness]\nrubric = "Be stricter."')
    report = project.report()
    assert cell(report).n == 0
    assert 'same_as = ["original"]' in report.warnings[0]
    configure(project, '[criteria.faithfulness]\nrubric = "Be stricter."\nsame_as = ["original"]')
    assert cell(project.report()).n == 1


def test_labels_made_anew_under_a_new_rubric_count_though_they_say_the_same(project, jsonl, exported):
    project.import_(jsonl([verdict(n, 1) for n in range(5)]))
    project.sample()
    old = jsonl([row | {"value": "supported"} for row in exported(project, todo=True)])
    project.import_(old, reviewer="r1")
    configure(project, '[criteria.faithfulness]\nrubric = "Be stricter."')
    assert "created_at" in project.import_(old, reviewer="r1").warnings[0]
    assert cell(project.report()).n == 0
    project.import_(jsonl([row | {"value": "supported"} for row in exported(project, todo=True)]), reviewer="r1")
    assert cell(project.report()).n == 5


@pytest.mark.parametrize("dated", [{}, {"created_at": "2020-01-01"}, {"created_at": "2090-01-01"}])
def test_a_value_that_is_changed_and_changed_back_is_stored(project, jsonl, dated):
    project.import_(jsonl([verdict(1, 1)]))
    for value in ("supported", "contradicted") * 2:
        sheet = jsonl([label(1, value, **dated)])
        assert [project.import_(sheet).new_labels for _ in range(2)] == [1, 0]
        assert cell(project.report()).agreement.estimate == (value == "supported")


@pytest.mark.parametrize("admission", [{"design": "picked"}, {"blind": False}])
def test_labels_later_admitted_to_be_picked_or_sighted_stop_counting(project, jsonl, admission):
    project.import_(jsonl([verdict(1, 1), label(1, "supported")]))
    project.import_(jsonl([label(1, "supported", **admission)]))
    assert cell(project.report()).n == 0


def test_labels_that_come_before_their_text_follow_it(project, jsonl):
    labels = jsonl([{"item": "a", "criterion": "faithfulness", "reviewer": "r1", "value": "supported"}])
    project.import_(labels)
    project.import_(jsonl([verdict(1, 1, id="a")]))
    assert project.import_(labels).new_labels == 0
    assert (cell(project.report()).n, project.status().labels) == (1, 1)


@pytest.mark.parametrize("names_cases", ["the verdicts", "the labels"])
@pytest.mark.parametrize("labels_first", [False, True])
def test_a_case_counts_whichever_import_names_it(project, jsonl, names_cases, labels_first):
    files = {
        "the verdicts": [verdict(n, n % 2) for n in range(60)],
        "the labels": [label(n, ("fail", "pass")[n % 2]) for n in range(60)],
    }
    files[names_cases] = [row | {"case": n % 5} for n, row in enumerate(files[names_cases])]
    for rows in list(files.values())[:: -1 if labels_first else 1]:
        project.import_(jsonl(rows), untuned="judge" in rows[0])
    assert "these 60 labels are on 5" in cell(project.report()).reasons[-1]


@pytest.mark.parametrize("thresholds", [(0.9, 0.5), (0.5, 0.9)])
def test_a_later_file_does_not_loosen_the_threshold_of_earlier_verdicts(project, jsonl, thresholds):
    results = [project.import_(jsonl([verdict(n, 1, threshold=each)])) for n, each in enumerate(thresholds)]
    assert "more than one threshold" in results[1].warnings[0]
    assert cell(project.report()).threshold == 0.9


def test_a_very_wide_scale_can_be_read_back(project, jsonl):
    project.import_(jsonl([verdict(1, 7, criterion="reach")]), scale="0..1000000")
    assert cell(project.report()).threshold == 500_000


def test_common_other_names_for_the_text(project, jsonl):
    names = {"question": "Query", "contexts": "retrieved_contexts", "answer": "response"}
    project.import_(jsonl([{names.get(key, key): value for key, value in verdict(1, 1).items()}]))
    assert project.import_(jsonl([verdict(1, 1)])).new_items == 0
