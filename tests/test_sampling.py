from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration import MiyarError, Project
from calibration.sampling import allocation
from tests.helpers import cell, label, number_of, read_csv, table_rows, verdict, write_csv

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
    project.sample()
    fails = [number_of(row) % 10 == 0 for row in exported(project, todo=True)]
    assert sum(fails) == 60
    assert 20 <= sum(fails[:90]) <= 40
    assert len({sum(fails[start : start + 6]) for start in range(0, 180, 6)}) > 2


def test_sampling_again_adds_nothing_and_a_larger_fraction_extends(project, jsonl, exported):
    project.import_(jsonl(judged(600)))
    project.sample()
    before = exported(project, todo=True)
    assert (project.sample().added, project.sample(0.1).size, project.sample(0.3).added) == (0, 120, 60)
    assert exported(project, todo=True)[:120] == before


def test_each_language_gets_ten_or_all_it_has(project, jsonl):
    sizes = {"he": 200, "ar": 30, "fa": 4}
    project.import_(jsonl([verdict(n, 1, tag) for tag, size in sizes.items() for n in range(size)]))
    assert project.sample().by_language == {"ar": 10, "fa": 4, "he": 40}


def test_new_verdicts_are_a_new_pool_behind_the_old_queue(project, jsonl, exported):
    project.import_(jsonl(judged(300)))
    project.sample()
    before = exported(project, todo=True)
    project.import_(jsonl(judged(30, start=300)), run="later")
    assert project.status().unsampled == {"faithfulness": 30}
    assert project.sample().added == 6
    after = exported(project, todo=True)
    assert after[:60] == before
    assert all(number_of(row) >= 300 for row in after[60:])


def test_a_returned_todo_sheet_counts_and_its_empty_rows_stay_open(project, jsonl, tmp_path):
    project.import_(jsonl(judged(600, reason="the judge's reason", generator="a generator", topic="a topic")))
    project.sample()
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
    project.sample(judge="j")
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
    result = project.sample()
    assert result.open < result.size == 120
    assert cell(project.report()) == before
    project.import_(jsonl([verdict(n, 0) for n in range(600, 700)]), run="later")
    assert cell(project.report()).kappa == before.kappa


def test_a_hand_picked_label_counts_once_the_queue_has_passed_it(project, jsonl, exported):
    project.import_(jsonl([verdict(n, 1) for n in range(100)]))
    project.sample()
    queue = filled(exported(project, todo=True), lambda _: "supported")
    project.import_(jsonl([queue[0], queue[5] | {"design": "picked"}]))
    assert cell(project.report()).n == 1
    project.import_(jsonl([queue[6]]))
    assert cell(project.report()).n == 3


def test_the_criterion_is_the_only_one_judged_or_else_faithfulness(project, jsonl):
    project.import_(jsonl(judged(30, criterion="answer_relevance")))
    assert project.sample().criterion == "answer_relevance"
    project.import_(jsonl(judged(30, criterion="context_precision")))
    with pytest.raises(MiyarError, match="--criterion: answer_relevance, context_precision"):
        project.sample()
    project.import_(jsonl(judged(30)))
    assert project.sample().criterion == "faithfulness"


def test_items_with_no_text_cannot_be_queued(project, jsonl):
    project.import_(jsonl(table_rows([[5, 0], [0, 5]])))
    with pytest.raises(MiyarError, match="ids and no text"):
        project.sample()


@given(
    st.dictionaries(st.sampled_from(["pass", "fail", "unscored"]), st.integers(1, 80), min_size=1), st.integers(0, 99)
)
def test_a_larger_sample_holds_the_smaller(sizes, total):
    for split in (allocation.by_verdict, allocation.by_language):
        smaller = split(total, sizes)
        assert smaller.total() == min(total, sum(sizes.values()))
        assert smaller <= split(total + 1, sizes) <= Counter(sizes)
