"""The stability check, on files whose answers are known."""

import pytest

import calibration
from tests.bias.leaning import calls, pair, reversals, row_of
from tests.helpers import CASES, cell, configure, label, verdict

WAVERING = {(1, 1, 1, None): 30, (1, 1, 0, None): 30}


@pytest.fixture
def stability(jsonl):
    return lambda rows: row_of(calibration.report(jsonl(rows)).stability)


@pytest.mark.parametrize(
    ("counts", "finding", "flips"),
    [
        ({(1, 1, None): 80}, "no_bias", 0),
        ({(1, 1, None): 10}, "inconclusive", 0),
        (WAVERING, "bias", 1 / 3),
        # A flip that reversing causes is for the position check.
        ({(1, 1, 0): 80}, "no_bias", 0),
        # Scores that move on one side of the threshold change no verdict, and a failed call has none.
        ({(0.2, 0.7, None): 40, (1, 1, "", None): 40}, "no_bias", 0),
    ],
)
def test_the_finding(stability, counts, finding, flips):
    row = stability(reversals(counts))
    assert (row.finding, row.flips.estimate) == (finding, pytest.approx(flips))
    assert row.repeated == sum(counts.values())


def test_the_items_that_waver_most_come_first_with_their_scores(stability):
    row = stability(calls(0, 1, 1, 1, 0.9) + calls(1, 1, 0.8, 1, 0.9) + calls(2, 1, 1))
    assert [each.said for each in row.items] == [
        "fail (0.8), fail (0.9), pass (1), pass (1)",
        "fail (0.9), pass (1), pass (1), pass (1)",
    ]


def test_a_pair_is_compared_only_with_calls_in_the_same_order(stability):
    rows = [
        pair(number, "a", turned=turned, judge="j", repeat=repeat)
        for number in range(80)
        for turned in (False, True)
        for repeat in (1, 2)
    ]
    assert (stability(rows).finding, stability(rows[::2]).finding) == ("no_bias", "not_checked")


def test_repeats_that_nothing_tells_apart_accuse_no_one(stability):
    row = row_of(calibration.report(CASES / "repeats.jsonl").stability)
    assert (row.repeated, row.items_total, row.finding) == (1, 1, "inconclusive")
    row = stability([verdict(number, value) for number in range(40) for value in (0, 1)])
    assert (row.finding, "were merged" in row.summary, "column repeat" in row.remedy) == ("inconclusive", True, True)


def test_an_unstable_judge_is_told_to_take_a_mean_and_can_then_be_trusted(project, jsonl):
    rows = reversals(WAVERING | {(0, 0, 0, None): 40})
    labels = [label(n, "pass" if n < 60 else "fail", contexts=rows[3 * n]["contexts"]) for n in range(100)]
    project.import_(jsonl(rows + labels))
    assert "mean_of = 3" in row_of(project.report().stability).remedy
    configure(project, "[judges.mean]\nmean_of = 3\nthreshold = 0.5")
    project.import_(jsonl([row | {"judge": "mean"} for row in rows]), untuned=True)
    report = project.report(judge="mean")
    assert (row_of(report.stability, judge="mean").finding, cell(report).outcome) == ("bias", "trusted")
