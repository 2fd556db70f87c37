"""The outcome. The worst fault is to trust a bad judge."""

import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import calibration
from tests.helpers import CASES, cell, configure, label, number_of, table_rows, verdict


def report_on(rows, **options):
    return calibration.report(pd.DataFrame(rows), **options)


@pytest.mark.parametrize(
    ("table", "outcome", "checkpoint", "needed"),
    [
        ([[15, 0], [0, 14]], "insufficient_evidence", 29, 1),
        ([[15, 0], [0, 15]], "trusted", 30, 0),
        ([[27, 0], [0, 3]], "insufficient_evidence", 30, 70),
        ([[46, 2], [2, 10]], "insufficient_evidence", 60, 90),
        ([[1, 4], [4, 1]], "not_trusted", 10, None),
        ([[1, 4], [4, 0]], "insufficient_evidence", None, 21),
        ([[85, 0], [15, 0]], "not_trusted", 100, None),
    ],
)
def test_outcomes_at_checkpoints(table, outcome, checkpoint, needed):
    row = cell(report_on(table_rows(table)))
    assert (row.outcome, row.checkpoint and row.checkpoint.labels, row.labels_needed) == (outcome, checkpoint, needed)


def test_missing_too_many_failures_withholds_trust_though_kappa_clears_the_bar():
    row = cell(report_on(table_rows([[680, 0], [25, 45]])))
    assert row.checkpoint.kappa.low > 0.6
    assert (row.outcome, row.reason_codes[0]) == (
        "insufficient_evidence",
        "too_many_missed_failures",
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
    assert "Only new questions will help" in clustered.advice[0]
    assert clustered.kappa.low < cell(report_on(rows)).kappa.low - 0.2


def test_a_verdict_that_nobody_checked_is_not_trusted():
    fails = [{"item": f"u{n}", "language": "he", "judge": "j", "value": "fail"} for n in range(100)]
    assert cell(report_on(table_rows([[200, 0], [1, 0]]) + fails)).outcome == "insufficient_evidence"


def test_labels_made_with_the_verdict_in_sight_do_not_count():
    report = report_on([row | {"blind": False} for row in table_rows([[50, 0], [0, 50]])])
    assert (cell(report).n, cell(report).outcome) == (0, "insufficient_evidence")
    assert any("does not count 100 labels" in warning for warning in report.warnings)


def test_hand_picked_labels_do_not_count():
    assert cell(report_on([row | {"design": "picked"} for row in table_rows([[50, 0], [0, 50]])])).n == 0


def test_the_policy_sets_the_bar(project, jsonl):
    project.import_(jsonl(table_rows([[45, 5], [5, 45]])))
    assert cell(project.report()).outcome == "trusted"
    configure(project, "[policy]\nkappa = 0.95")
    assert cell(project.report()).outcome == "not_trusted"


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        ({}, {"judge_model": "cheap"}, "model (unknown to cheap)"),
        ({}, {"judge_config": {"prompt": "A long prompt. " * 9}}, "prompt"),
        (
            {"judge_config": {"prompt_language": "en"}},
            {"judge_config": {"prompt_language": "he"}},
            "prompt_language (en to he)",
        ),
        ({"judge_config": {"prompt_url": "v1"}}, {"judge_config": {"prompt_url": "v2"}}, "prompt_url (v1 to v2)"),
    ],
)
def test_a_changed_judge_has_no_trust_and_the_report_says_what_changed(before, after, said):
    changed = {"item": "new", "language": "he", "judge": "j", "value": "pass", "run": "later", **after}
    report = report_on([*(row | before for row in table_rows([[50, 0], [0, 50]])), changed])
    assert {row.n: row.outcome for row in report.agreement} == {100: "trusted", 0: "insufficient_evidence"}
    assert any(warning.endswith(f"What changed: {said}.") for warning in report.warnings)


def test_one_refusal_does_not_excuse_hundreds_of_failed_calls():
    rows = [row for n in range(60) for row in (verdict(n, n % 2), label(n, ("unsupported", "supported")[n % 2]))]
    rows += [verdict(n, None, error="timeout") for n in range(60, 560)] + [label(60, "no_claims")]
    assert cell(report_on(rows)).outcome == "insufficient_evidence"


def test_labelled_items_with_no_verdict_are_pointed_out():
    labels = [{"item": f"x{n}", "language": "he", "reviewer": "r1", "value": "fail"} for n in range(140)]
    report = report_on(table_rows([[30, 0], [0, 30]]) + labels)
    assert (cell(report).outcome, "140 that people labelled" in cell(report).reasons[0]) == ("not_trusted", True)


def test_the_best_of_many_judges_needs_more_evidence():
    rows = table_rows([[15, 1], [0, 16]])
    alone = cell(report_on(rows))
    rivals = [row | {"judge": f"rival {n}", "value": "pass"} for row in rows if "judge" in row for n in range(9)]
    among = cell(report_on(rows + rivals, judge="j"))
    assert (alone.checkpoint.tried, among.checkpoint.tried) == (1, 10)
    assert (alone.outcome, among.outcome) == ("trusted", "insufficient_evidence")
    assert among.checkpoint.kappa.high == alone.checkpoint.kappa.high


def test_the_judge_that_a_sample_was_drawn_for_pays_nothing_for_rivals(project, jsonl, exported):
    project.import_(jsonl([verdict(n, n % 2, judge=name) for n in range(150) for name in ("first", "second")]))
    project.sample(judge="second")
    project.import_(jsonl([row | {"value": "supported"} for row in exported(project, todo=True)]), reviewer="r1")
    configure(project, '[judges.second]\nmodel = "declared later"')
    assert {row.judge: row.checkpoint.tried for row in project.report(language="he").agreement} == {
        "first": 2,
        "second": 1,
    }


def test_labels_drawn_on_one_judge_s_failures_are_weighed_back_for_another():
    rows = pd.read_csv(CASES / "quota-sample.csv")
    yes_man = rows[rows["judge"].notna()].assign(judge="yes-man", value="pass")
    row = cell(calibration.report(pd.concat([rows, yes_man])), judge="yes-man")
    assert row.agreement.estimate == pytest.approx(0.9 * 0.92 + 0.1 * 0.05)


@pytest.mark.parametrize(
    ("table", "outcome"),
    [
        ([[190, 4], [1, 25]], "trusted"),
        ([[210, 4], [0, 6]], "insufficient_evidence"),
        ([[150, 50], [0, 20]], "not_trusted"),
    ],
)
def test_the_error_rates_can_stand_in_for_kappa(project, jsonl, table, outcome):
    configure(project, '[policy]\nmeasure = "error_rates"\nkappa = 0.99')
    project.import_(jsonl(table_rows(table)))
    row = cell(project.report())
    assert row.outcome == outcome
    assert "kappa" not in " ".join(row.reasons)


@pytest.mark.parametrize(
    ("policy", "families", "outcomes", "code"),
    [
        ('languages = ["Hebrew"]', {}, ("trusted", "trusted"), "all_languages_trusted"),
        ('languages = ["he", "fa"]', {}, ("trusted", "insufficient_evidence"), "language_missing"),
        ('checks = ["position"]', {}, ("insufficient_evidence",) * 2, "check_required"),
        ("other_family = true", {"judge_family": "a", "generator_family": "b"}, ("trusted",) * 2, "kappa_clears_bar"),
        ("other_family = true", {"judge_family": "a", "generator_family": "A"}, ("not_trusted",) * 2, "same_family"),
        ("other_family = true", {"judge_family": "a"}, ("insufficient_evidence",) * 2, "unknown_family"),
    ],
)
def test_what_else_a_policy_can_demand(project, jsonl, policy, families, outcomes, code):
    configure(project, f"[policy]\n{policy}")
    project.import_(jsonl([row | families for row in table_rows([[50, 0], [0, 50]])]))
    rows = project.report().agreement
    assert tuple(row.outcome for row in rows) == outcomes
    assert code in {each for row in rows for each in row.reason_codes}


def test_a_slice_that_fails_inside_a_trusted_language_is_pointed_out():
    plain = [row | {"kind": "plain"} for row in table_rows([[150, 0], [0, 150]])]
    report = report_on(plain + [row | {"kind": "tables"} for row in table_rows([[3, 7], [7, 3]], start=300)])
    assert cell(report).advice == [
        "Do not rely on it where kind is tables: on those items it disagrees with people too often."
    ]


@pytest.mark.parametrize(
    "rows",
    [
        [verdict(1, 1), label(1, "supported")],
        [verdict(1, 1), label(2, "supported"), label(2, "no_claims", reviewer="r2")],
        [row for n in range(40) for row in (verdict(n, None), label(n, "supported"))],
        [row for n in range(40) for row in (verdict(n, n / 40), label(n, "no_claims"))],
        [
            row
            for n in range(40)
            for row in (verdict(n, n / 40), label(n, "supported"), label(n, "pass", reviewer="r2"))
        ],
        [row for n in range(40) for row in (verdict(n, 0), label(n, "unsupported"))],
    ],
    ids=["one label", "no overlap", "all unscored", "all refusals", "people pass all", "all fail"],
)
def test_thin_evidence_gives_no_nan_no_crash_and_no_trust(miyar, jsonl, rows):
    miyar("init")
    miyar(
        "import", jsonl([*rows, *(row | {"judge": "k"} for row in rows if "judge" in row)]), "--blind", "--model", "m"
    )
    for command in ("report", "compare j k", "decide --judge j", "sample --next", "status"):
        assert "nan" not in miyar(*command.split()).stdout.lower().split()
        assert '"trusted"' not in miyar(*command.split(), "--json").stdout


def test_many_old_labels_do_not_outvote_a_run_that_refuses_the_judge(project, jsonl, exported):
    for run, (start, stop) in {"w1": (0, 750), "w2": (1000, 1200)}.items():
        project.import_(
            jsonl([verdict(n, (n if run == "w1" else n // 2) % 2) for n in range(start, stop)]), run=run, model="m"
        )
        project.sample()
        project.import_(
            jsonl([row | {"value": bool(number_of(row) % 2)} for row in exported(project, todo=True)]), reviewer="r1"
        )
    row = cell(project.report())
    assert (row.kappa.estimate > 0.6, row.basis) == (True, "audit")
    assert row.outcome == project.decide("j").decisions[0].outcome == "not_trusted"


RATINGS = st.lists(
    st.one_of(
        st.builds(verdict, st.integers(0, 12), st.sampled_from([0, 1, None]), st.sampled_from(["he", "fa"])),
        st.builds(
            label,
            st.integers(0, 12),
            st.sampled_from(["supported", "contradicted", "no_claims"]),
            st.sampled_from(["he", "fa"]),
            st.sampled_from(["r1", "r2"]),
            design=st.sampled_from([None, None, "picked"]),
            blind=st.sampled_from([None, True, False]),
            case=st.sampled_from([None, "a", "b"]),
            topic=st.sampled_from([None, "x", "y"]),
        ),
    ),
    min_size=1,
    max_size=60,
)


@settings(max_examples=15)
@given(RATINGS, st.randoms())
def test_row_order_reviewers_names_and_duplicates_change_nothing(rows, random):
    renamed = [
        row | {"reviewer": {"r1": "z", "r2": "a"}[row["reviewer"]]} if "reviewer" in row else row for row in rows
    ]
    first, second = report_on(rows), report_on(random.sample(renamed * 2, 2 * len(rows)))
    assert (first.agreement, first.slices) == (second.agreement, second.slices)
    assert [(row.kappa, row.alpha) for row in first.reviewers] == [(row.kappa, row.alpha) for row in second.reviewers]
    assert all(row["reasons"] for row in json.loads(first.to_json())["agreement"])
