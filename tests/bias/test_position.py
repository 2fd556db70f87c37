"""Position bias, on files whose answers are known."""

import random

import pytest

import calibration
from tests.bias.leaning import both_orders, calls, pair, reversals, row_of
from tests.helpers import cell, configure, label, number_of, table_rows

FAIR = {("a", "a", "b"): 45, ("b", "b", "a"): 45}
LEANING = FAIR | {("a", "a", "a"): 8, ("b", "a", "a"): 7, ("a", "b", "b"): 1}


@pytest.fixture
def report_on(jsonl):
    return lambda rows: calibration.report(jsonl(rows))


def test_pairs_are_counted_by_the_slot_that_wins(report_on):
    row = row_of(report_on(both_orders(LEANING)).position)
    assert (row.kind, row.pairs, row.consistent, row.first_both, row.second_both) == ("answers", 106, 90, 15, 1)
    assert (row.finding, row.effect.estimate) == ("bias", pytest.approx(14 / 106))
    assert (row.labelled, row.right_both, row.items_total) == (106, 90, 16)
    assert row.one_call.agreement.estimate == pytest.approx((90 + 16 / 2) / 106)
    assert (row.both_orders.agreement.estimate, row.both_orders.without_ties.estimate) == pytest.approx((90 / 106, 1))
    assert {each.said for each in row.items} == {"first-shown answer twice", "second-shown answer twice"}
    assert all(each.question for each in row.items)


@pytest.mark.parametrize(
    ("flips", "finding"),
    [
        ({}, "no_bias"),
        ({("a", "b", "b"): 12}, "bias"),
        # Five of five is not yet significant, and six is.
        ({("a", "a", "a"): 5}, "inconclusive"),
        ({("a", "a", "a"): 6}, "bias"),
        ({("a", "a", "a"): 10, ("a", "b", "b"): 10}, "inconclusive"),
        ({("a", "a", "tie"): 30}, "inconclusive"),
    ],
)
def test_the_finding_on_pairs(report_on, flips, finding):
    assert row_of(report_on(both_orders(FAIR | flips)).position).finding == finding


def test_more_pairs_are_no_remedy_for_a_plain_lean_against_ties(report_on):
    assert "both_orders = true" in row_of(report_on(both_orders(FAIR | {("a", "a", "tie"): 30})).position).remedy


def test_neither_the_stored_order_nor_that_of_the_rows_changes_the_check(report_on):
    def figures(texts, seed):
        rows = both_orders(LEANING | {("a", "a", "tie"): 3, ("tie", "b", "a"): 2}, texts=texts)
        random.Random(seed).shuffle(rows)
        report = report_on(rows)
        return row_of(report.position).model_dump(exclude={"items"}), cell(report).table

    # The stored order follows the texts' hashes, and so does the call that is certified.
    first, exchanged, shuffled = (
        figures(texts, seed) for texts, seed in [(("X{}", "Y{}"), 0), (("Y{}", "X{}"), 0), (("X{}", "Y{}"), 1)]
    )
    assert first == shuffled
    assert first[0] == exchanged[0]


def test_a_bias_withholds_trust_or_refuses_it_and_the_margin_is_the_policy_s(project, jsonl):
    def outcome(policy):
        configure(project, f"[policy]\nkappa = 0.5\n{policy}")
        row = cell(project.report())
        return row.outcome, row.checks["position"], "both_orders = true" in " ".join(row.advice)

    project.import_(jsonl(both_orders(LEANING)), model="m", blind=True)
    assert outcome("") == ("not_trusted", "bias", True)
    [decision] = project.decide("j").decisions
    assert (decision.outcome, decision.checks["position"]) == ("not_trusted", "bias")
    assert outcome("bias_margin = 0.1") == ("insufficient_evidence", "bias", True)
    assert outcome("bias_margin = 0.25") == ("trusted", "no_bias", False)


def test_a_judge_that_runs_in_both_orders_is_certified_on_their_mean(project, jsonl, miyar):
    configure(project, "[policy]\nkappa = 0.5\n[judges.j]\nboth_orders = true")
    project.import_(jsonl([*both_orders(LEANING), pair(500, "a")]))
    report = project.report()
    row = cell(report)
    assert (row.outcome, row.checks["position"], row_of(report.position).averaged) == ("trusted", "bias", True)
    assert (sum(counts["tie"] for counts in row.table.values()), row.unscored) == (16, 1)
    assert "averaged out" in " ".join(miyar("report", "--project", project.folder).stdout.split())


def test_an_order_with_more_calls_does_not_outvote_the_other(project, jsonl):
    configure(project, "[judges.j]\nboth_orders = true\nmean_of = 3")
    repeats = [pair(0, "a", judge="j", repeat=number) for number in (2, 3)]
    project.import_(jsonl(both_orders({("a", "a", "a"): 1}) + repeats))
    assert sum(counts["tie"] for counts in cell(project.report()).table.values()) == 1


@pytest.mark.parametrize(
    ("values", "certified"),
    [((1, 0.4, 0.4), "pass"), ((0.6, 0.6, 0), "fail"), (("pass", "fail", "pass"), "pass"), ((1, 1, None), "unscored")],
)
def test_a_judge_is_certified_on_the_mean_of_its_calls(project, jsonl, values, certified):
    configure(project, "[judges.j]\nmean_of = 3\nthreshold = 0.5")
    rows = calls(0, *values)
    project.import_(jsonl([*rows, label(0, "pass", contexts=rows[0]["contexts"])]))
    assert cell(project.report()).table["pass"][certified] == 1


@pytest.mark.parametrize(
    ("counts", "finding", "excess"),
    [
        ({(1, 0): 15}, "bias", None),
        ({}, "no_bias", None),
        # Flips both ways may be noise, until a repeat says that they are not.
        ({(1, 0): 10, (0, 1): 10}, "inconclusive", None),
        ({(1, 1, 0): 10, (0, 0, 1): 10}, "bias", 1),
    ],
)
def test_the_finding_on_passages(report_on, counts, finding, excess):
    row = row_of(report_on(reversals({(1, 1): 50, (0, 0): 30} | counts)).position)
    flips = sum(counts.values())
    assert (row.kind, row.finding, row.pairs, row.consistent) == ("passages", finding, 80 + flips, 80)
    assert (row.excess_flips.estimate, row.items_total) == (excess, flips)


def test_flips_that_a_plain_repeat_makes_too_are_no_bias(report_on):
    noise = dict.fromkeys([(1, 1, 0), (1, 0, 1), (0, 1, 1), (0, 0, 1), (0, 1, 0), (1, 0, 0)], 5)
    row = row_of(report_on(reversals({(1, 1, 1): 40, (0, 0, 0): 20} | noise)).position)
    assert (row.finding, row.repeated) == ("inconclusive", 90)
    assert row.excess_flips.low < 0 < row.excess_flips.high


def test_noise_is_not_taken_for_a_lean_where_failures_were_judged_again_more_often(report_on):
    """Of 500 items, 25 flip each way. All 50 failures are judged again, and one pass in nine."""
    once = [row for number in range(100, 500) for row in calls(number, 1)]
    row = row_of(report_on(reversals({(0, 1): 25, (0, 0): 25, (1, 0): 3, (1, 1): 47}) + once).position)
    assert (row.first_both, row.second_both, row.finding) == (3, 25, "inconclusive")
    assert row.effect.estimate == pytest.approx((27 - 25) / 500)


def test_the_sample_s_own_strata_weigh_the_calls_on_its_queue(project, jsonl, exported):
    project.import_(jsonl([row for number in range(300) for row in calls(number, int(number >= 30))]))
    project.sample(0.3)
    queued = list(map(number_of, exported(project, todo=True)))
    # Every failure was a matter of chance, and passes from now on.
    project.import_(jsonl([row for each in queued for row in calls(each, int(each >= 30), 1, turned=1)]))
    row = row_of(project.report().stability)
    assert (row.repeated, row.items_total, row.flips.estimate) == (90, 30, pytest.approx(0.1))


def test_judging_only_the_failures_again_accuses_no_one(report_on):
    once = [row for number in range(100, 300) for row in calls(number, 1)]
    report = report_on(reversals({(0, 1, 1): 10, (0, 0, 0): 10}) + once)
    assert (row_of(report.position).finding, row_of(report.stability).finding) == ("inconclusive", "inconclusive")


def test_a_bias_over_all_languages_withholds_trust_where_it_is_not_ruled_out(report_on):
    rows = [row for tag in ("he", "fa", "ar") for row in reversals({(1, 1): 20, (0, 0): 20, (1, 0): 5}, language=tag)]
    labels = [
        {key: each for key, each in row.items() if key != "judge"} | {"reviewer": "r1"}
        for row in rows
        if not row.get("reversed")
    ]
    report = report_on(rows + labels)
    assert [row.finding for row in report.position] == ["inconclusive"] * 3 + ["bias"]
    assert cell(report).outcome == "insufficient_evidence"
    assert cell(report).reason_codes == ["pooled_bias"]


@pytest.mark.parametrize(
    ("persian", "finding", "caveat"),
    [
        ({(1, 0): 10}, "bias", "Taking the languages together hides the fault in Persian."),
        ({(1, 1): 5}, "inconclusive", "That does not rule out a fault in Persian."),
        ({(1, None): 5}, "not_checked", "That does not rule out a fault in Persian."),
    ],
)
def test_a_large_language_does_not_clear_a_small_one(report_on, persian, finding, caveat):
    rows = report_on(reversals({(1, 1): 400}) + reversals(persian, language="fa")).position
    assert [row.finding for row in rows] == [finding, "no_bias", "inconclusive"]
    assert rows[-1].effect.high < 0.05
    assert (rows[-1].summary.endswith(caveat), rows[-1].remedy) == (True, rows[0].remedy)


@pytest.mark.parametrize(
    ("criterion", "again", "outcome"),
    [
        ("faithfulness", 29, "insufficient_evidence"),
        ("faithfulness", 30, "trusted"),
        ("answer_relevance", 0, "trusted"),
    ],
)
def test_a_policy_can_demand_the_check_where_it_applies(project, jsonl, criterion, again, outcome):
    configure(project, '[policy]\nchecks = ["position"]')
    rows = table_rows([[50, 0], [0, 50]])
    turned = [row | {"reversed": True} for row in rows[::6][:again]]
    project.import_(jsonl(rows + turned), criterion=criterion)
    assert cell(project.report()).outcome == outcome
