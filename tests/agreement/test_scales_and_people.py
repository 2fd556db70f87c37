"""Grades and people's own agreement, against scikit-learn, statsmodels and krippendorff."""

import krippendorff
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, cohens_kappa, fleiss_kappa

import calibration
from tests.helpers import cell, label, number_of, table_rows, verdict

GRADES = [1, 2, 3, 4, 5]


def noisy_grades(seed, raters, items=40):
    generator = np.random.default_rng(seed)
    return (generator.integers(1, 6, items) + generator.integers(-1, 2, (raters, items))).clip(1, 5)


def report_on(judge, people, **options):
    rows = [{"item": n, "judge": "j", "value": value} for n, value in enumerate(judge)]
    rows += [
        {"item": n, "reviewer": f"r{r}", "value": value} for r, own in enumerate(people) for n, value in enumerate(own)
    ]
    return calibration.report(pd.DataFrame(rows), language="he", **options)


@pytest.mark.parametrize("seed", range(5))
def test_agreement_on_grades(seed):
    judge, person = noisy_grades(seed, 2)
    grades = cell(report_on(judge, [person], scale="1..5")).grades
    table = pd.crosstab(person, judge).reindex(index=GRADES, columns=GRADES, fill_value=0).to_numpy()
    assert grades.kappa.estimate == pytest.approx(cohen_kappa_score(person, judge))
    assert grades.quadratic_kappa.estimate == pytest.approx(
        cohen_kappa_score(person, judge, weights="quadratic", labels=GRADES)
    )
    assert grades.quadratic_kappa.estimate == pytest.approx(cohens_kappa(table, wt="quadratic").kappa)
    assert grades.alpha.estimate == pytest.approx(krippendorff.alpha([person, judge], level_of_measurement="ordinal"))
    assert grades.alpha.low < grades.alpha.estimate < grades.alpha.high < 1


def test_grades_are_weighed_back_too():
    judge, person = noisy_grades(0, 2)
    unlabelled = [5] * 100
    weights = np.where(judge == 5, 1 + 100 / (judge == 5).sum(), 1)
    grades = cell(report_on([*judge, *unlabelled], [person], scale="1..5")).grades
    expected = cohen_kappa_score(person, judge, weights="quadratic", sample_weight=weights)
    assert grades.quadratic_kappa.estimate == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(4))
def test_two_people(seed):
    judge, *people = (noisy_grades(seed, 3) > 2).astype(int)
    row = report_on(judge, people).reviewers[0]
    assert (row.language, row.n) == ("he", 40)
    assert row.kappa.estimate == pytest.approx(cohen_kappa_score(*people))
    assert row.alpha.estimate == pytest.approx(krippendorff.alpha(people, level_of_measurement="nominal"))
    assert [each.kappa.estimate for each in row.against_the_rest.values()] == pytest.approx([row.kappa.estimate] * 2)


@pytest.mark.parametrize("seed", range(4))
def test_several_people_on_grades_with_gaps(seed):
    judge, *people = noisy_grades(seed, 5)
    row = report_on(judge, people, scale="1..5").reviewers[0]
    assert row.kappa.estimate == pytest.approx(fleiss_kappa(aggregate_raters((np.array(people) >= 4).T)[0]))
    sparse = np.where(np.random.default_rng(seed).random((4, 40)) < 0.4, np.nan, people)
    alpha = report_on(judge, sparse, scale="1..5").reviewers[0].alpha
    assert alpha.estimate == pytest.approx(krippendorff.alpha(sparse, level_of_measurement="ordinal"))


def test_the_odd_one_out_shows_against_the_rest():
    truth = np.arange(40) % 2
    row = report_on(truth, [truth, truth, truth, np.arange(40) // 2 % 2]).reviewers[0]
    kappas = {name: each.kappa.estimate for name, each in row.against_the_rest.items()}
    assert kappas == pytest.approx({"r0": 2 / 3, "r1": 2 / 3, "r2": 2 / 3, "r3": 0})


def test_where_people_disagree_the_advice_is_to_mend_the_rubric():
    truth = np.arange(60) % 2
    assert "Mend the rubric" in " ".join(cell(report_on(truth, [truth, np.arange(60) // 2 % 2])).advice)
    assert "rubric" not in " ".join(cell(report_on(truth, [truth, truth])).advice)


def test_people_s_kappa_is_weighed_back_from_a_queue_rich_in_failures(project, jsonl, exported):
    project.import_(jsonl([verdict(n, int(n % 10 > 0)) for n in range(600)]))
    project.sample(overlap=1)
    todo = exported(project, todo=True)
    numbers = np.array([number_of(row) for row in todo])
    said = {"r1": numbers % 10 > 0, "r2": (numbers % 10 > 0) & (numbers % 7 > 0)}
    for name, passes in said.items():
        project.import_(
            jsonl([row | {"value": bool(each)} for row, each in zip(todo, passes, strict=True)]), reviewer=name
        )
    weights = np.where(numbers % 10 > 0, 540 / 80, 60 / 40)
    assert project.report().reviewers[0].kappa.estimate == pytest.approx(
        cohen_kappa_score(*said.values(), sample_weight=weights)
    )


def test_the_report_says_when_a_judge_fits_the_other_rule():
    values = ["supported", "unsupported", "contradicted"]
    rows = [row for n in range(60) for row in (verdict(n, int(n % 3 < 2)), label(n, values[n % 3]))]
    row = cell(calibration.report(pd.DataFrame(rows)))
    assert "fits the rule not_contradicted better (kappa 1.00)" in row.advice[0]
    assert row.setting == '[criteria.faithfulness]\nrule = "not_contradicted"'


def test_no_second_labels_give_no_rows():
    assert calibration.report(pd.DataFrame(table_rows([[3, 0], [0, 3]]))).reviewers == []
