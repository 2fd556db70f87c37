from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration import MiyarError, Project
from calibration.labelling.sampling import allocation
from tests.helpers import cell, configure, label, number_of, read_csv, table_rows, verdict, write_csv

LANGUAGES = ("he", "ar", "fa")


def judged(count, start=0, **more):
    """The judge fails every tenth item."""
    return [verdict(n, int(n % 10 > 0), LANGUAGES[n % 3], **more) for n in range(start, start + count)]


def filled(rows, value_of):
    return [row | {"reviewer": "r1", "value": value_of(number_of(row))} for row in rows]


def test_600_verdicts_give_the_same_120_items_for_the_same_seed(tmp_path, jsonl, exported):
    def queue(name, rows, seed):
        project = Project.init(tmp_path / name)
        project.import_(jsonl(rows))
        result = project.sample(0.2, seed=seed)
        assert (result.size, result.by_language) == (120, {"ar": 40, "fa": 40, "he": 40})
        return [row["item"] for row in exported(project, todo=True)]

    first = queue("first", judged(600), 7)
    assert first == queue("reordered", judged(600)[::-1], 7)
    assert len(set(first) & set(queue("other", judged(600), 8))) < 70


def test_failures_get_a_third_and_are_mixed_in(project, jsonl, exported):
    project.import_(jsonl(judged(900)))
    project.sample(0.2)
    fails = [number_of(row) % 10 == 0 for row in exported(project, todo=True)]
    assert sum(fails) == 60
    assert 20 <= sum(fails[:90]) <= 40
    assert len({sum(fails[start : start + 6]) for start in range(0, 180, 6)}) > 2


def test_sampling_again_adds_nothing_and_a_larger_fraction_extends(project, jsonl, exported):
    project.import_(jsonl(judged(600)))
    project.sample(0.2)
    before = exported(project, todo=True)
    assert (project.sample(0.2).added, project.sample(0.1).size, project.sample(0.3).added) == (0, 120, 60)
    assert exported(project, todo=True)[:120] == before


def test_each_language_gets_ten_or_all_it_has(project, jsonl):
    sizes = {"he": 200, "ar": 30, "fa": 4}
    project.import_(jsonl([verdict(n, 1, tag) for tag, size in sizes.items() for n in range(size)]))
    assert project.sample(0.2).by_language == {"ar": 10, "fa": 4, "he": 40}


def test_new_verdicts_are_a_new_pool_behind_the_old_queue(project, jsonl, exported):
    project.import_(jsonl(judged(300)))
    project.sample(0.2)
    before = exported(project, todo=True)
    project.import_(jsonl(judged(30, start=300)), run="later")
    assert project.status().unsampled == {"faithfulness": 30}
    assert project.sample(0.2).added == 6
    after = exported(project, todo=True)
    assert after[:60] == before
    assert all(number_of(row) >= 300 for row in after[60:])


def test_a_returned_todo_sheet_counts_and_its_empty_rows_stay_open(project, jsonl, tmp_path):
    project.import_(jsonl(judged(600, reason="the judge's reason", generator="a generator", topic="a topic")))
    project.sample(0.2)
    project.export(tmp_path / "todo.csv", todo=True)
    rows = read_csv(tmp_path / "todo.csv")
    assert {row[column] for row in rows for column in ("reviewer", "value", "reason")} == {""}
    assert not rows[0].keys() & {"judge", "generator", "topic", "design", "run"}

    mangled = [row | {"answer": "#NAME?", "language": "en"} for row in filled(rows[:100], lambda _: " Supported")]
    result = project.import_(write_csv(tmp_path / "back.csv", mangled + rows[100:], delimiter=";"), run="elsewhere")
    assert (result.labels, result.new_items, result.warnings) == (100, 0, [])
    status = project.status()
    assert (sum(each.open for each in status.queue), status.runs) == (20, ["default"])
    report = project.report()
    assert (cell(report, "all").n, report.warnings) == (100, [])


def test_a_sample_rich_in_failures_is_weighed_back_for_every_judge(project, jsonl, exported):
    project.import_(jsonl(judged(900) + [row | {"judge": "yes-man", "value": 1} for row in judged(900)]))
    project.sample(0.2, judge="j")
    project.import_(jsonl(filled(exported(project, todo=True), lambda n: "supported" if n % 10 else "contradicted")))
    row = cell(project.report(), "all", "yes-man")
    assert (row.table["pass"]["pass"], row.table["fail"]["pass"]) == (120, 60)
    assert row.agreement.estimate == pytest.approx(0.9)


def test_pools_sampled_at_different_rates_keep_their_weights(project, jsonl, exported):
    project.import_(jsonl([verdict(n, 1) for n in range(50)]), run="small")
    project.sample(1)
    project.import_(jsonl([verdict(n, 1) for n in range(50, 500)]), run="large")
    project.sample(0.1)
    project.import_(jsonl(filled(exported(project, todo=True), lambda n: "supported" if n >= 50 else "unsupported")))
    row = cell(project.report())
    assert (row.n, row.agreement.estimate) == (95, pytest.approx(0.9))


def test_imported_labels_keep_counting_after_a_sample_and_a_new_run(project, jsonl):
    project.import_(jsonl(judged(600) + [label(n, "supported" if n % 5 else "unsupported") for n in range(0, 300, 3)]))
    before = cell(project.report())
    result = project.sample(0.2)
    assert result.open < result.size == 120
    assert cell(project.report()) == before
    project.import_(jsonl([verdict(n, 0) for n in range(600, 700)]), run="later")
    assert cell(project.report()).kappa == before.kappa


def test_a_hand_picked_label_counts_once_the_queue_has_passed_it(project, jsonl, exported):
    project.import_(jsonl([verdict(n, 1) for n in range(100)]))
    project.sample(0.2)
    queue = filled(exported(project, todo=True), lambda _: "supported")
    project.import_(jsonl([queue[0], queue[5] | {"design": "picked"}]))
    assert cell(project.report()).n == 1
    project.import_(jsonl([queue[6]]))
    assert cell(project.report()).n == 3


def test_the_criterion_is_the_only_one_judged_or_else_faithfulness(project, jsonl):
    project.import_(jsonl(judged(30, criterion="answer_relevance")))
    assert project.sample(0.2).criterion == "answer_relevance"
    project.import_(jsonl(judged(30, criterion="context_precision")))
    with pytest.raises(MiyarError, match="--criterion: answer_relevance, context_precision"):
        project.sample(0.2)
    project.import_(jsonl(judged(30)))
    assert project.sample(0.2).criterion == "faithfulness"


def test_items_with_no_text_cannot_be_queued(project, jsonl):
    project.import_(jsonl(table_rows([[5, 0], [0, 5]])))
    with pytest.raises(MiyarError, match="ids and no text"):
        project.sample(0.2)


def test_imported_labels_speak_only_for_their_own_run_inside_a_wider_pool(project, jsonl, exported):
    def truth(n):
        return "supported" if n % 2 else "unsupported"

    project.import_(jsonl([row for n in range(220) for row in (verdict(n, n % 2), label(n, truth(n)))]), run="old")
    project.import_(jsonl([verdict(n, n // 2 % 2) for n in range(220, 2220)]), run="coin flips")
    assert "leave out 2,000 verdicts" in " ".join(project.report().warnings)
    project.sample(0.2)
    project.import_(jsonl(filled(exported(project, todo=True)[:40], truth)))
    row = cell(project.report())
    assert (row.outcome, row.kappa.estimate < 0.4) == ("not_trusted", True)


def test_filling_in_only_the_easy_rows_earns_no_trust_however_many_labels_were_imported(project, jsonl, exported):
    def truth(n):
        return "supported" if n % 2 else "unsupported"

    project.import_(jsonl([verdict(n, n % 2) for n in range(600)] + [label(n, truth(n)) for n in range(200)]))
    project.sample(0.2)
    project.import_(jsonl(filled(exported(project, todo=True)[:30:2], truth)))
    row = cell(project.report())
    assert (row.skipped, row.outcome) == (14, "insufficient_evidence")


def test_a_draw_made_elsewhere_is_not_taken_for_the_queue(project, jsonl):
    project.import_(jsonl([verdict(n, n % 2) for n in range(600)]))
    project.sample(0.2)
    project.import_(jsonl([label(n, "supported" if n % 2 else "unsupported") for n in range(100)]))
    assert (cell(project.report()).skipped, cell(project.report()).outcome) == (0, "trusted")


def kinds(count):
    """One item in ten is unanswerable. The judge passes everything."""
    return [verdict(n, 1, Kind="Unanswerable" if n % 10 == 0 else "plain", ticket=n) for n in range(count)]


@pytest.mark.parametrize("when", ["with the draw", "later", "in the settings"])
def test_a_quota_adds_to_the_random_part_and_is_weighed_back_and_reported_apart(project, jsonl, exported, when):
    project.import_(jsonl(kinds(400)))
    if when == "later":
        project.sample(0.2)
    if when == "in the settings":
        configure(project, '[sampling]\nquotas = ["kind=unanswerable:75%", "kind=not yet seen:5"]')
    result = project.sample(0.2, quotas=[] if when == "in the settings" else ["KIND=unanswerable:30"])
    todo = exported(project, todo=True)
    assert (
        result.by_quota == {"kind=unanswerable": 30} == {"kind=unanswerable": sum(number_of(r) % 10 == 0 for r in todo)}
    )
    assert 95 <= result.size <= 108
    assert project.sample(0.2, quotas=["kind=unanswerable:30"]).added == 0
    project.import_(jsonl(filled(todo, lambda n: "supported" if n % 10 else "unsupported")))
    report = project.report()
    assert cell(report).agreement.estimate == pytest.approx(0.9)
    apart = {
        (row.by, row.value): (row.is_quota, row.agreement.estimate) for row in report.slices if row.language == "he"
    }
    assert apart == {("kind", "Unanswerable"): (True, 0), ("kind", "plain"): (False, 1)}


def test_a_quota_on_cross_language_items(project, jsonl):
    project.import_(jsonl([verdict(n, 1, context_language="en" if n < 50 else "he") for n in range(500)]))
    assert project.sample(0.2, quotas=["cross_language=true:25"]).by_language == {"he": 90, "he/en": 25}


def test_a_top_up_by_count_keeps_the_pools_rates_level(project, jsonl, exported):
    for start in (0, 300):
        project.import_(jsonl(judged(300, start)), run=f"from {start}")
        project.sample(0.2)
    result = project.sample(more=20, language="Farsi")
    assert (result.added, result.by_language) == (20, {"ar": 40, "fa": 60, "he": 40})
    assert Counter(number_of(row) // 300 for row in exported(project, todo=True)[120:]) == {0: 10, 1: 10}
    assert "no more items" in project.sample(more=1000).warnings[0]


def test_a_top_up_to_the_next_checkpoint(project, jsonl, exported):
    project.import_(
        jsonl(
            [verdict(n, int(n % 10 > 0)) for n in range(180)]
            + [verdict(10 * n + 5, 1, "fa") for n in (*range(8), *range(9, 13))]
        )
    )
    project.sample(0.2)
    project.import_(
        jsonl(filled(exported(project, todo=True), lambda n: "supported" if n % 10 and n % 17 else "unsupported"))
    )
    result = project.sample(next_checkpoint=True)
    assert result.by_language == {"fa": 12, "he": 50}
    assert result.warnings == [
        "The judge's next result in Persian also needs 18 new questions. Import verdicts on more questions."
    ]
    assert project.sample(next_checkpoint=True).added == 0


def test_reruns_of_one_question_set_move_on_to_other_questions_and_add_up(project, jsonl, exported):
    for run in range(5):
        project.import_(jsonl([verdict(n, n % 2, answer=f"answer {run}") for n in range(100)]), run=str(run))
        project.sample(0.2)
        project.import_(jsonl(filled(exported(project, todo=True), lambda n: "supported" if n % 2 else "unsupported")))
    asked = {row["question"] for row in exported(project) if "reviewer" in row}
    # Independent draws would reach about 67.
    assert len(asked) >= 80
    row = cell(project.report())
    assert (row.n, row.checkpoint.labels, row.outcome) == (100, 30, "trusted")


def test_a_second_reviewer_s_sheet_has_the_shared_items(project, jsonl, exported, tmp_path):
    project.import_(jsonl(judged(300)))
    assert project.sample(0.2, overlap=0.25).for_two_reviewers == 15
    project.import_(jsonl(filled(exported(project, todo=True), lambda _: "supported")))
    assert [project.export(tmp_path / "s.csv", todo=True, reviewer=name).rows for name in (None, "r1", "r2")] == [
        0,
        0,
        15,
    ]
    assert sum(each.second_wanted for each in project.status().queue) == 15


@given(st.dictionaries(st.sampled_from(["pass", "fail", "unscored"]), st.integers(1, 80), min_size=1))
def test_every_item_gets_a_turn_and_every_stratum_an_early_one(sizes):
    shares = allocation.verdict_shares(sizes, failure_share=1 / 3)
    assert allocation.first_turns(sum(sizes.values()), sizes, shares, one_each=True) == sizes
    assert allocation.first_turns(len(sizes), sizes, shares, one_each=True) == dict.fromkeys(sizes, 1)


@pytest.mark.parametrize("labels_from", ["the queue", "elsewhere"])
def test_a_judge_run_on_the_labelled_items_alone_keeps_their_weights(project, jsonl, exported, labels_from):
    project.import_(jsonl([verdict(n, int(n % 10 > 0)) for n in range(900)]))
    if labels_from == "the queue":
        project.sample(0.2)
        drawn = exported(project, todo=True)
    else:
        drawn = [label(n, None) for n in range(900) if n % 20 == 0 or n % 10 == 1]
    project.import_(jsonl(filled(drawn, lambda n: "supported" if n % 10 else "unsupported")))
    project.import_(jsonl([verdict(number_of(row), 1, judge="yes-man") for row in drawn]), run="trial")
    assert cell(project.report(), judge="yes-man").agreement.estimate == pytest.approx(0.9)
    assert project.compare("j", "yes-man").differences[0].agreement_difference.estimate == pytest.approx(0.1)


def test_a_queue_for_another_judge_does_not_erase_how_imported_labels_were_drawn(project, jsonl, exported):
    rows = [row for n in range(900) for row in (verdict(n, int(n % 10 > 0)), verdict(n, 1, judge="yes-man"))]
    project.import_(jsonl(rows + [label(n, n % 10 > 0) for n in range(900) if n % 10 < 2]))
    project.sample(judge="yes-man")
    project.import_(jsonl(filled(exported(project, todo=True)[:1], lambda n: n % 10 > 0)))
    assert cell(project.report(), judge="yes-man").agreement.estimate == pytest.approx(0.9)


def test_runs_that_were_plainly_labelled_at_different_rates_keep_their_weights(project, jsonl):
    project.import_(jsonl([row for n in range(100) for row in (verdict(n, 1), label(n, True))]), run="gold")
    project.import_(
        jsonl([verdict(n, 1) for n in range(100, 1000)] + [label(n, False) for n in range(100, 120)]), run="live"
    )
    assert cell(project.report()).agreement.estimate == pytest.approx(0.1)


def test_an_old_run_s_unfinished_tail_is_no_skip(project, jsonl, exported):
    for start in (0, 100):
        project.import_(jsonl([verdict(n, 1) for n in range(start, start + 100)]), run=f"from {start}")
        project.sample(0.2)
    todo = exported(project, todo=True)
    project.import_(jsonl(filled(todo[:10] + todo[20:], lambda _: "supported")))
    assert (cell(project.report()).n, cell(project.report()).skipped) == (30, 0)
