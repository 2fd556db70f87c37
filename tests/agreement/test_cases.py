"""Small files that other tools get wrong."""

import pytest

import calibration
from tests.helpers import CASES, cell


def test_pooling_does_not_hide_persian():
    report = calibration.report(CASES / "pooled-hides-persian.csv")
    assert {row.language: (round(row.kappa.estimate, 3), row.outcome) for row in report.agreement} == {
        "he": (0.929, "trusted"),
        "ar": (0.906, "trusted"),
        "fa": (0, "not_trusted"),
        "all": (0.855, "not_trusted"),
    }


def test_a_quota_sample_is_weighed_back():
    row = cell(calibration.report(CASES / "quota-sample.csv"))
    assert (row.kappa.estimate, row.raw_kappa, row.missed_failures.estimate) == pytest.approx(
        (0.670, 0.870, 0.431), abs=5e-4
    )
    assert (row.n, row.outcome) == (200, "insufficient_evidence")


def test_two_labels_are_not_enough():
    row = cell(calibration.report(CASES / "two-labels.csv"))
    assert (row.kappa.estimate, row.outcome) == (1, "insufficient_evidence")


def test_one_class_has_no_kappa():
    row = cell(calibration.report(CASES / "one-class.csv"), "fa")
    assert (row.agreement.estimate, row.kappa, row.raw_kappa) == (1, calibration.Estimate(), None)
    assert row.outcome == "insufficient_evidence"
    assert row.reason_codes[0] == "one_value"


def test_a_judge_that_mostly_fails_is_refused():
    row = cell(calibration.report(CASES / "mostly-unscored.csv"), "fa")
    assert (row.n, row.unscored, row.kappa.estimate, row.outcome) == (100, 60, 1, "not_trusted")
    assert row.table["fail"]["unscored"] == 60


@pytest.mark.parametrize("criterion", [None, "correctness"])
def test_unused_grades_stay_on_the_scale(criterion):
    row = cell(calibration.report(CASES / "unused-grades.csv", scale="1..5", pass_at=4, criterion=criterion), "ar")
    assert row.grades.quadratic_kappa.estimate == pytest.approx(0.563, abs=5e-4)
    assert row.table == {"pass": {"pass": 2, "fail": 1, "unscored": 0}, "fail": {"pass": 1, "fail": 4, "unscored": 0}}


def test_arabic_digits():
    row = cell(calibration.report(CASES / "arabic-digits.csv"), "ar")
    assert (row.n, row.unscored, row.table["pass"]) == (7, 0, {"pass": 4, "fail": 0, "unscored": 0})


def test_a_sheet_with_a_column_for_each_rater():
    report = calibration.report(CASES / "sheet.csv", reviewer_columns=["Human"], judge_columns=["Judge"])
    assert [(row.judge, row.language, row.n) for row in report.agreement] == [("Judge", "he", 5), ("Judge", "all", 5)]
    assert cell(report).agreement.estimate == pytest.approx(4 / 5)


def test_repeats_are_kept_and_their_item_counts_once(project):
    assert project.import_(CASES / "repeats.jsonl").verdicts == 3
    assert cell(project.report()).n == 2


def test_both_rules_of_faithfulness():
    report = calibration.report(CASES / "two-rules.jsonl")
    strict, lenient = cell(report, judge="strict"), cell(report, judge="lenient")
    assert [(row.n, row.no_claims) for row in (strict, lenient)] == [(3, 1), (3, 1)]
    assert (strict.agreement.estimate, lenient.agreement.estimate) == pytest.approx((1, 2 / 3))
    assert lenient.other_rules["not_contradicted"].agreement.estimate == 1
