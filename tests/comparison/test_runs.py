"""Two runs on the same cases."""

import json

import numpy as np
import pytest

from calibration import MiyarError
from calibration.comparison.flips import flip_detail
from calibration.labelling import reveals
from calibration.labelling.session import ReviewSession
from calibration.stats.means import paired_change
from tests.helpers import configure, item, label, number_of, verdict
from tests.labelling.sessions import work_through

REFUSAL = "I could not find that in the documents."


@pytest.fixture
def run(project, jsonl):
    """Imports a run in which the judge gives case n the nth value. Each run has answers of its own."""

    def add(name, values, language="he", model="m", **more):
        rows = [verdict(n, value, language, **{"answer": f"{name} {n}"} | more) for n, value in enumerate(values)]
        project.import_(jsonl(rows), run=name, model=model)

    return add


def warnings_of(project, **options):
    return " ".join(project.compare_runs("a", "b", **options).warnings)


def test_the_change_is_paired_and_by_language(project, run):
    run("a", [1] * 20 + [0] * 20)
    run("b", [1] * 32 + [0] * 8)
    run("a", [1] * 20, "fa")
    run("b", [1] * 10 + [0] * 10, "fa")
    result = project.compare_runs("a", "b")
    assert [
        (row.language, row.n, row.change.estimate, row.now_fails, row.now_passes, row.finding) for row in result.changes
    ] == [
        ("fa", 20, -0.5, 10, 0, "worse"),
        ("he", 40, 0.3, 0, 12, "better"),
        ("all", 60, pytest.approx(2 / 60), 10, 12, "no_clear_change"),
    ]
    # Bonett and Price: 13/42 - 1/42, give or take 1.96 * sqrt((14/42 - (12/42)**2) / 42).
    assert (result.changes[1].change.low, result.changes[1].change.high) == pytest.approx((0.1340, 0.4374), abs=1e-4)
    flips = {(each.turn, each.language, number_of({"question": each.question})) for each in result.flipped}
    assert flips == {
        *(("now_fails", "fa", n) for n in range(10, 20)),
        *(("now_passes", "he", n) for n in range(20, 32)),
    }
    assert result.warnings == []
    assert project.compare_runs("b", "a").changes[1].change.estimate == -0.3


@pytest.mark.parametrize("size", [20, 100])
@pytest.mark.parametrize(("down", "up"), [(0.05, 0.05), (0.2, 0.2), (0.02, 0.12), (0.1, 0.3)])
def test_the_interval_covers_the_true_change(size, down, up):
    runs = np.random.default_rng(0).choice([-1.0, 0.0, 1.0], (1000, size), p=[down, 1 - down - up, up])
    assert np.mean([each.low <= up - down <= each.high for each in map(paired_change, runs)]) >= 0.93


def test_flips_come_from_each_language_in_turn(project, run):
    for language in ("ar", "he"):
        run("a", [1, 1], language)
        run("b", [0, 0], language)
    assert [each.language for each in project.compare_runs("a", "b").flipped] == ["ar", "he", "ar", "he"]


def test_each_criterion_is_compared_apart(project, run):
    for name, values in (("a", [1, 0]), ("b", [0, 0])):
        run(name, values)
        run(name, [1 - each for each in values], criterion="answer_relevance")
    found = {row.criterion: row.change.estimate for row in project.compare_runs("a", "b").changes}
    assert found == {"faithfulness": -0.5, "answer_relevance": 0.5}
    assert {row.criterion for row in project.compare_runs("a", "b", criterion="faithfulness").changes} == {
        "faithfulness"
    }


@pytest.mark.parametrize("other", [{"judge": "k"}, {"model": "newer"}, {"judge_config": {"prompt": "Be kind."}}])
def test_different_judges_scores_are_never_compared(project, run, other):
    run("a", [0, 0])
    run("b", [1, 1], **other)
    with pytest.raises(MiyarError, match="Different judges' scores cannot be compared"):
        project.compare_runs("a", "b")


def test_a_judge_of_unknown_model_is_not_taken_on_faith(project, run):
    run("a", [0], model=None)
    run("b", [1], model=None)
    assert "cannot check that one judge scored both" in warnings_of(project)


def test_a_lower_threshold_in_the_later_file_is_no_improvement(project, run):
    run("a", [0.6] * 20, threshold=0.9)
    run("b", [0.6] * 20, threshold=0.5)
    assert project.compare_runs("a", "b").changes[-1].change.estimate == 0


def test_only_shared_questions_count_and_the_rest_is_a_warning(project, run):
    run("a", [1, 1])
    run("b", [1, 1, 0, 0, 0])
    result = project.compare_runs("a", "b")
    assert (result.shared_cases, result.only_in_a, result.only_in_b, result.changes[-1].b) == (2, 0, 3, 1)
    assert "The question sets differ: 0 only in a, and 3 only in b" in warnings_of(project)


def test_ids_that_only_number_the_rows_are_a_warning(project, jsonl):
    project.import_(jsonl([verdict(1, 1, case="1")]), run="a")
    project.import_(jsonl([verdict(2, 0, case="1")]), run="b")
    assert "worded differently in 1 case" in warnings_of(project)


def test_settings_that_differ_are_listed_and_several_are_a_warning(project, run):
    run("a", [1, 1], top_k=3, index="v1", job_id="1", api_key="sk-one")
    run("b", [1, 1], top_k=5, index="v1", job_id="2", api_key="sk-two")
    result = project.compare_runs("a", "b")
    assert ([(each.name, each.a, each.b) for each in result.settings], result.warnings) == ([("top_k", "3", "5")], [])
    configure(project, "[runs.b]\nchunk_size = 256")
    assert "2 settings differ at once (chunk_size and top_k)" in warnings_of(project)


def test_an_unscored_case_is_no_failure(project, run):
    run("a", [1, 1, 1, 1])
    run("b", [1, 1, None, None])
    result = project.compare_runs("a", "b")
    assert (result.changes[-1].change.estimate, result.changes[-1].left_out, result.flipped) == (0, 2, [])
    assert "leaves out 2 of the 4 cases" in warnings_of(project)


def test_declining_the_hard_questions_is_no_improvement(miyar, jsonl):
    miyar("init")
    miyar("import", jsonl(verdict(n, n % 2, "en") for n in range(40)), "--run", "a")
    declining = [verdict(n, 1, "en", **{} if n % 2 else {"answer": REFUSAL}) for n in range(40)]
    miyar("import", jsonl(declining), "--run", "b")
    said = miyar("compare", "--runs", "a", "b").stdout
    assert said.startswith("No clear change in faithfulness")
    assert "b declines more questions that it should answer." in said
    assert "j has no current decision that trusts it in English" in said
    row = json.loads(miyar("compare", "--runs", "a", "b", "--json").stdout)["abstention"][-1]
    assert (row["measure"], row["change"]["estimate"], row["finding"]) == ("on_answerable", 0.5, "worse")


def test_retrieval_is_compared_with_no_judge(project, jsonl):
    for name, order in (("a", ["x", "y"]), ("b", ["y", "x"])):
        project.import_(jsonl(item(n, contexts=order, context_ids=order, gold_ids=["y"]) for n in range(20)), run=name)
    result = project.compare_runs("a", "b")
    found = {row.measure: (row.change.estimate, row.finding) for row in result.retrieval}
    assert (found["mrr"], found["recall"], result.changes) == ((0.5, "better"), (0, "no_clear_change"), [])
    assert project.compare_runs("a", "b", k=1).retrieval[0].change.estimate == 1


def test_a_flip_on_the_same_text_is_the_judge_s_noise(project, run):
    run("a", [1], answer="The same.")
    run("b", [0], answer="The same.")
    [flip] = project.compare_runs("a", "b").flipped
    [shown] = flip_detail(project.workspace, ("a", "b"), [flip], 5, "lead").flips
    assert (flip.same_text, shown.a.said.verdict, shown.b.said.verdict) == (True, "pass", "fail")


def test_trust_is_named_only_while_it_lasts(project, jsonl, run, days_pass):
    run("a", [1, 0] * 25)
    run("b", [1, 0] * 25)
    project.import_(jsonl(label(n, ("pass", "fail")[n % 2], answer=f"a {n}") for n in range(50)), run="a", blind=True)
    project.decide("j")
    assert project.compare_runs("a", "b").changes[0].decision == "trusted"
    days_pass(31)
    assert project.compare_runs("a", "b").changes[0].decision is None


def test_whoever_opens_a_flip_is_no_longer_blind_to_it(project, run):
    run("a", [1, 1])
    run("b", [0, 0])
    flips = project.compare_runs("a", "b").flipped
    assert flip_detail(project.workspace, ("a", "b"), flips, 5, None).flips == []
    assert len(flip_detail(project.workspace, ("a", "b"), flips, 1, "lead").flips) == 1
    with project.workspace.store.reading() as db:
        assert list(reveals.shown_to(db, "faithfulness").values()) == [("lead",)] * 2
    project.sample(1, overlap=0)
    assert len(work_through(ReviewSession(project.workspace, "lead"), lambda _: "supported")) == 2


@pytest.mark.parametrize(
    ("arguments", "exits", "words"),
    [
        (["--runs", "a", "a"], 1, "the same run"),
        (["--runs", "a", "nope"], 1, "no run named"),
        (["--runs", "a", "elsewhere"], 1, "no case in common"),
        (["--runs", "a", "unjudged", "--judge", "j"], 1, "has not rated both runs"),
        (["a", "unjudged", "--k", "3"], 2, "need --runs"),
    ],
)
def test_what_cannot_be_compared_is_a_clear_error(miyar, jsonl, arguments, exits, words):
    miyar("init")
    miyar(
        "import", jsonl([verdict(0, 1, run="a"), verdict(1, 1, run="elsewhere"), item(0, answer="x", run="unjudged")])
    )
    assert words in " ".join(miyar("compare", *arguments, exits=exits).stderr.split())
