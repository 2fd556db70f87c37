"""The figures, against scikit-learn and published vectors."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import calibration
from calibration.stats import measures, posterior
from tests.helpers import cell, table_rows


def report_on(rows):
    return cell(calibration.report(pd.DataFrame(rows)))


def unlabelled(passes, fails):
    values = ["pass"] * passes + ["fail"] * fails
    return [{"item": f"u{n}", "language": "he", "judge": "j", "value": value} for n, value in enumerate(values)]


@pytest.mark.parametrize(
    ("table", "kappa", "interval"),
    [
        ([[40, 9], [6, 45]], 0.699519, None),
        ([[80, 10], [5, 5]], 0.318182, None),
        ([[118, 5], [2, 0]], -0.023392, None),
        ([[27, 0], [0, 3]], 1, (0.47, 1)),
        ([[46, 2], [2, 10]], 0.791667, (0.52, 0.92)),
    ],
)
def test_vectors(table, kappa, interval):
    row = report_on(table_rows(table))
    assert (row.kappa.estimate, row.raw_kappa) == pytest.approx((kappa, kappa), abs=1e-6)
    if interval:
        assert (row.kappa.low, row.kappa.high) == pytest.approx(interval, abs=0.015)


def test_the_weighted_vector():
    row = report_on(table_rows([[38, 6], [2, 14]]) + unlabelled(900 - 40, 100 - 20))
    assert (row.kappa.estimate, row.raw_kappa) == pytest.approx((0.609, 0.684), abs=5e-4)


@pytest.mark.parametrize("seed", range(15))
def test_weighted_estimates_match_scikit_learn(seed):
    generator = np.random.default_rng(seed)
    table, rest = generator.integers(1, 30, (2, 2)), generator.integers(0, 200, 2) * (seed % 3 > 0)
    row = report_on(table_rows(table) + unlabelled(*rest))
    people, judge = np.repeat([0, 0, 1, 1], table.ravel()), np.repeat([0, 1, 0, 1], table.ravel())
    weights = {"sample_weight": (1 + rest / table.sum(axis=0))[judge]}
    assert row.raw_kappa == pytest.approx(metrics.cohen_kappa_score(people, judge))
    expected = {
        "kappa": metrics.cohen_kappa_score(people, judge, **weights),
        "agreement": metrics.accuracy_score(people, judge, **weights),
        "balanced_accuracy": metrics.balanced_accuracy_score(people, judge, **weights),
        "missed_failures": 1 - metrics.recall_score(people, judge, pos_label=1, **weights),
        "false_alarms": 1 - metrics.recall_score(people, judge, pos_label=0, **weights),
    }
    for name, value in expected.items():
        estimate = getattr(row, name)
        assert estimate.estimate == pytest.approx(value)
        assert estimate.low < estimate.estimate < estimate.high


@pytest.mark.parametrize("classes", [2, 3, 5])
def test_kappa_matches_scikit_learn_on_many_tables_at_once(classes):
    ratings = np.random.default_rng(classes).integers(0, classes, (30, 2, 40))
    tables = np.array([metrics.confusion_matrix(*pair, labels=range(classes)) for pair in ratings], dtype=float)
    assert measures.kappa(tables) == pytest.approx([metrics.cohen_kappa_score(*pair) for pair in ratings])


@pytest.mark.parametrize("classes", [2, 3, 5])
def test_the_prior_has_mass_two_and_half_on_the_diagonal(classes):
    assert (posterior.prior(classes).sum(), posterior.prior(classes).trace()) == pytest.approx((2, 1))


def test_unequal_weights_and_repeated_cases_cut_a_stratum_s_size():
    def size(weights, cluster_sizes):
        labels = np.zeros(4, dtype=np.int64)
        return posterior.stratum("g", 0, 100, labels, np.array(weights), np.array(cluster_sizes), 2).size

    assert size([5, 5, 5, 5], [1, 1, 1, 1]) == 4
    assert size([1, 1, 1, 9], [1, 1, 1, 1]) == pytest.approx(144 / 84)
    assert size([5, 5, 5, 5], [2, 2, 2, 2]) == 2


def test_a_stratum_with_no_label_gives_the_judge_no_credit():
    strata = [
        posterior.Stratum("sampled as pass", 0, 80, np.array([1.0, 0.0]), 10),
        posterior.Stratum("sampled as fail", 1, 15, np.array([0.0, 1.0]), 10),
        posterior.Stratum("sampled as fail", 0, 5, np.zeros(2), 0),
    ]
    assert posterior.weighted_table(strata, (2, 2)).tolist() == [[80, 0], [5, 15]]
