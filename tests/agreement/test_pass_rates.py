"""The corrected score."""

import numpy as np
import pytest

from calibration.certification.audits import drift
from calibration.stats import measures
from calibration.stats.error_counts import error_counts, merged, table_of
from tests.certification.daily import DECLARED, is_good, judged
from tests.helpers import label, table_rows, verdict


def labelled(table, language="he"):
    return [row | {"criterion": "faithfulness"} for row in table_rows(table, language)]


def scores(project):
    return {(row.run, row.language): row for row in project.report().scores}


def rates(row):
    return row.judge_pass_rate, row.corrected_pass_rate.estimate


def test_a_labelled_run_goes_by_its_labels_and_another_by_the_error_rates(project, jsonl):
    project.import_(jsonl(labelled([[90, 10], [20, 80]])), run="labelled")
    project.import_(jsonl(judged(0, 100, judge=lambda n: n < 76)), run="later")
    own, later = scores(project)["labelled", "he"], scores(project)["later", "he"]
    assert (rates(own), own.basis) == (pytest.approx((0.55, 0.5)), "own_labels")
    assert (rates(later), later.basis) == (pytest.approx((0.76, 0.8)), "error_rates")
    assert later.corrected_pass_rate.low < 0.72
    assert later.corrected_pass_rate.high > 0.88


@pytest.mark.parametrize(
    ("table", "said"), [([[20, 15], [15, 15]], "do not show"), ([[40, 0], [0, 0]], "too few labels")]
)
def test_a_judge_that_cannot_be_corrected_says_why(project, jsonl, table, said):
    project.import_(jsonl(labelled(table)), run="labelled")
    project.import_(jsonl(judged(0, 100)), run="later")
    found = scores(project)
    assert (rates(found["later", "he"]), said in found["later", "he"].note) == ((0.75, None), True)
    assert found["labelled", "he"].corrected_pass_rate.estimate == pytest.approx(sum(table[0]) / np.sum(table))


def test_languages_add_up_by_their_items_and_one_without_labels_leaves_no_total(project, jsonl):
    project.import_(jsonl(labelled([[60, 0], [0, 40]]) + labelled([[270, 0], [0, 30]], "fa")), run="a")
    assert rates(scores(project)["a", "all"]) == pytest.approx((0.825, 0.825))
    project.import_(jsonl(judged(0, 100, ["ar"])), run="a")
    total = scores(project)["a", "all"]
    assert (total.corrected_pass_rate.estimate, total.note) == (None, "There is no estimated true rate in Arabic.")


def test_refusals_and_unscored_items_are_counted_apart(project, jsonl):
    refusals = [verdict(n, True, answer="אין לי מידע על כך.") for n in range(100, 110)]
    project.import_(jsonl([*judged(0, 40), *refusals, *judged(200, 5, judge=lambda _: None)]), run="a")
    row = scores(project)["a", "he"]
    assert (row.verdicts, row.scored, row.refusals, row.unscored, row.judge_pass_rate) == (55, 40, 10, 5, 0.75)


def test_labels_on_the_answers_that_did_not_change_do_not_speak_for_a_rerun(project, jsonl):
    project.import_(jsonl([*judged(0, 100), *(label(n, is_good(n)) for n in range(100))]), run="a", **DECLARED)
    project.import_(jsonl(judged(0, 50) + judged(500, 50, judge=lambda _: False)), run="b", model="m")
    rerun = scores(project)["b", "he"]
    assert (rerun.basis, rates(rerun)) == ("error_rates", pytest.approx((0.37, 0.37)))


def counts(table, items=None):
    table = np.array(table, dtype=float)
    return error_counts(table, table.sum(axis=0) if items is None else np.array(items, dtype=float))


def test_rounds_of_plain_samples_merge_into_their_sum():
    total = merged([counts([[30, 2], [3, 10]]), counts([[10, 1], [0, 4]])])
    assert np.array(total.labels) == pytest.approx(np.array([[40, 3], [3, 14]]), abs=1e-3)


def test_heavy_traffic_does_not_let_a_small_audit_outweigh_many_labels():
    total = merged([counts([[500, 0], [0, 500]]), counts([[5, 5], [5, 5]], items=[1e6, 1e6])])
    assert float(measures.missed_failures(table_of(total))) == pytest.approx(5 / 510, abs=1e-4)


def test_a_decision_keeps_a_bounded_number_of_rounds_and_all_their_labels():
    rounds = [counts([[40, 0], [0, 20]])]
    for _ in range(40):
        rounds = drift.with_audit(rounds, counts([[20, 0], [0, 10]]))
    assert (len(rounds), sum(np.sum(each.labels) for each in rounds)) == (17, pytest.approx(60 + 40 * 30))


@pytest.mark.parametrize(("people", "basis"), [(is_good, "error_rates"), (lambda n: n % 4 == 1, "own_labels")])
def test_a_few_labels_that_go_against_the_known_errors_overrule_them(project, jsonl, people, basis):
    project.import_(jsonl(labelled([[300, 0], [0, 100]])), run="labelled")
    project.import_(jsonl([*judged(0, 100), *(label(n, people(n)) for n in range(12))]), run="later")
    assert scores(project)["later", "he"].basis == basis
