"""The outcome. The worst fault is to trust a bad judge."""

import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import calibration
from calibration.stats.checkpoints import tail_at
from tests.helpers import cell, configure, label, table_rows, verdict


def report_on(rows, **options):
    return calibration.report(pd.DataFrame(rows), **options)


@pytest.mark.parametrize(
    ("table", "outcome", "checkpoint", "needed"),
    [
        ([[15, 0], [0, 14]], "insufficient_evidence", 20, 1),
        ([[15, 0], [0, 15]], "trusted", 30, 0),
        ([[27, 0], [0, 3]], "insufficient_evidence", 30, 20),
        ([[46, 2], [2, 10]], "insufficient_evidence", 50, 10),
        ([[1, 4], [4, 1]], "not_trusted", 10, None),
        ([[1, 4], [4, 0]], "insufficient_evidence", None, 21),
        ([[85, 0], [15, 0]], "not_trusted", 100, None),
    ],
)
def test_outcomes_at_checkpoints(table, outcome, checkpoint, needed):
    row = cell(report_on(table_rows(table)))
    assert (row.outcome, row.checkpoint and row.checkpoint.labels, row.labels_needed) == (outcome, checkpoint, needed)


def test_tails_tighten_late_and_on_ordinal_scales():
    assert [tail_at(500, ordinal=False), tail_at(750, ordinal=False), tail_at(30, ordinal=True)] == [
        0.01,
        0.0025,
        0.0025,
    ]


def test_missing_too_many_failures_withholds_trust_though_kappa_clears_the_bar():
    row = cell(report_on(table_rows([[680, 0], [25, 45]])))
    assert row.checkpoint.kappa_low > 0.6
    assert (row.outcome, row.reasons[:1]) == (
        "insufficient_evidence",
        ["The judge passes 36% of what people fail; the policy allows 33%."],
    )


def test_a_few_too_many_unscored_withhold_trust_and_do_not_refuse():
    failed = [{"item": f"u{n}", "language": "he", "judge": "j", "value": None} for n in range(7)]
    row = cell(report_on(table_rows([[50, 0], [0, 50]]) + failed))
    assert (row.outcome, row.labels_needed) == ("insufficient_evidence", None)
    assert "7% of items unscored" in row.reasons[0]


@pytest.mark.parametrize(("said", "outcome"), [("no_claims", "trusted"), ("supported", "not_trusted")])
def test_unscored_refusals_do_not_count_against_the_judge(said, outcome):
    rows = [verdict(n, n % 2) for n in range(50)] + [label(n, ("unsupported", "supported")[n % 2]) for n in range(50)]
    rows += [verdict(n, None) for n in range(50, 70)] + [label(n, said) for n in range(50, 70)]
    assert cell(report_on(rows)).outcome == outcome


def test_an_unknown_language_is_never_trusted():
    report = report_on(table_rows([[50, 0], [0, 50]], "und") + table_rows([[50, 0], [0, 50]]))
    assert {row.language: row.outcome for row in report.agreement} == {
        "he": "trusted",
        "und": "insufficient_evidence",
        "all": "insufficient_evidence",
    }


def test_another_language_s_passages_inherit_no_trust():
    crossed = {"item": "x", "language": "he", "context_language": "en", "judge": "j", "value": "pass"}
    report = report_on([*table_rows([[50, 0], [0, 50]]), crossed])
    assert [cell(report, tag).outcome for tag in ("he", "he/en", "all")] == ["trusted", *["insufficient_evidence"] * 2]


def test_languages_together_can_refuse_a_useless_judge():
    report = report_on([row for tag in ("he", "ar", "fa", "en") for row in table_rows([[2, 2], [2, 2]], tag)])
    assert [row.outcome for row in report.agreement] == ["insufficient_evidence"] * 4 + ["not_trusted"]


def test_many_answers_to_few_questions_do_not_earn_trust():
    rows = table_rows([[50, 0], [0, 50]])
    clustered = cell(report_on([row | {"case": f"q{index // 20}"} for index, row in enumerate(rows)]))
    assert (clustered.n, clustered.outcome) == (100, "insufficient_evidence")
    assert "only new questions will help" in clustered.reasons[-1]
    assert clustered.kappa.low < cell(report_on(rows)).kappa.low - 0.2


def test_a_verdict_that_nobody_checked_is_not_trusted():
    fails = [{"item": f"u{n}", "language": "he", "judge": "j", "value": "fail"} for n in range(100)]
    assert cell(report_on(table_rows([[200, 0], [1, 0]]) + fails)).outcome == "insufficient_evidence"


def test_labels_made_with_the_verdict_in_sight_do_not_count():
    report = report_on([row | {"blind": False} for row in table_rows([[50, 0], [0, 50]])])
    assert (cell(report).n, cell(report).outcome) == (0, "insufficient_evidence")
    assert any("in sight: 100 labels" in warning for warning in report.warnings)


def test_hand_picked_labels_do_not_count():
    assert cell(report_on([row | {"design": "picked"} for row in table_rows([[50, 0], [0, 50]])])).n == 0


def test_the_policy_sets_the_bar(project, jsonl):
    project.import_(jsonl(table_rows([[45, 5], [5, 45]])))
    assert cell(project.report()).outcome == "trusted"
    configure(project, "[policy]\nkappa = 0.95")
    assert cell(project.report()).outcome == "not_trusted"


def test_a_changed_prompt_is_a_new_judge_with_no_trust():
    changed = {"item": "new", "language": "he", "judge": "j", "value": "pass", "judge_config": {"prompt": "v2"}}
    rows = [row | {"judge_config": {"prompt": "v1"}} for row in table_rows([[50, 0], [0, 50]])]
    outcomes = {row.n: row.outcome for row in report_on([*rows, changed]).agreement}
    assert outcomes == {100: "trusted", 0: "insufficient_evidence"}


RATINGS = st.lists(
    st.one_of(
        st.builds(verdict, st.integers(0, 12), st.sampled_from([0, 1, None]), st.sampled_from(["he", "fa"])),
        st.builds(
            label,
            st.integers(0, 12),
            st.sampled_from(["supported", "contradicted", "no_claims"]),
            st.sampled_from(["he", "fa"]),
            st.sampled_from(["r1", "r2"]),
        ),
    ),
    min_size=1,
    max_size=60,
)


@given(RATINGS, st.randoms())
def test_row_order_reviewers_names_and_duplicates_change_nothing(rows, random):
    renamed = [
        row | {"reviewer": {"r1": "z", "r2": "a"}[row["reviewer"]]} if "reviewer" in row else row for row in rows
    ]
    first, second = report_on(rows), report_on(random.sample(renamed * 2, 2 * len(rows)))
    assert first.agreement == second.agreement
    assert all(row["outcome"] != "trusted" and row["reasons"] for row in json.loads(first.to_json())["agreement"])
