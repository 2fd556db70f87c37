"""Retrieval and abstention, measured with no judge and no label."""

import random

import ir_measures
import pytest
from ir_measures import RR, P, R, nDCG

from calibration import MiyarError
from calibration.stats.retrieval import ranking_scores
from tests.helpers import cell, configure, item

REFUSAL = "I could not find that in the documents."


def ranked(number, retrieved, gold, language="en", **more):
    passages = [f"Passage {each}." for each in retrieved]
    return item(number, language, contexts=passages, context_ids=list(retrieved), gold_ids=list(gold), **more)


def whole(rows):
    [row] = [row for row in rows if row.language == "all"]
    return row


@pytest.mark.parametrize("k", [1, 3, 10])
def test_the_measures_match_ir_measures(project, jsonl, k):
    ranks = random.Random(k)
    rankings = {str(n): ranks.sample("abcdefghijkl", ranks.randint(1, 8)) for n in range(60)}
    gold = {n: ranks.sample("abcdefghijkl", ranks.randint(1, 5)) for n in rankings}
    qrels = {n: dict.fromkeys(own, 1) for n, own in gold.items()}
    run = {n: {each: float(-rank) for rank, each in enumerate(own)} for n, own in rankings.items()}
    names = {R @ k: "recall", P @ k: "precision", nDCG @ k: "ndcg", RR: "mrr"}
    theirs = list(ir_measures.iter_calc(list(names), qrels, run))
    ours = [getattr(ranking_scores(rankings[m.query_id], gold[m.query_id], k=k), names[m.measure]) for m in theirs]
    assert len(ours) == 240
    assert ours == pytest.approx([each.value for each in theirs])

    project.import_(jsonl(ranked(n, rankings[n], gold[n]) for n in rankings))
    row = whole(project.causes(k=k).retrieval)
    means = ir_measures.calc_aggregate(list(names), qrels, run)
    assert {measure: getattr(row, name).estimate for measure, name in names.items()} == pytest.approx(means)


def test_a_fee_that_no_passage_names_is_unsupported_and_not_contradicted(project, jsonl):
    """Ragas gives the first answer 0.5 and DeepEval 1. Each is right under its own rule."""
    asked = {"question": "Can I cancel?", "contexts": ["You may cancel within 14 days of purchase."], "language": "en"}
    fee = asked | {"answer": "Within 14 days, with no fee.", "criterion": "faithfulness"}
    short = fee | {"answer": "Within 14 days."}
    rows = [
        fee | {"judge": "ragas", "value": 0.5},
        fee | {"judge": "deepeval", "value": 1.0},
        fee | {"reviewer": "r1", "value": "unsupported", "causes": ["ungrounded_claim"]},
        *(short | {"judge": name, "value": 1.0} for name in ("ragas", "deepeval")),
        short | {"reviewer": "r1", "value": "supported", "causes": ["incomplete"]},
    ]
    project.import_(jsonl(rows))
    ragas, deepeval = (cell(project.report(), "en", name) for name in ("ragas", "deepeval"))
    assert (ragas.agreement.estimate, deepeval.agreement.estimate) == (1, 0.5)
    assert deepeval.other_rules["not_contradicted"].agreement.estimate == 1
    shares = {row.cause: (row.stage, row.share.estimate) for row in project.causes().causes}
    assert shares == {"ungrounded_claim": ("generation", 0.5), "incomplete": ("generation", 0.5)}


def test_a_refund_question_that_retrieves_useful_noise_useful(project, jsonl):
    refund = {
        "question": "How do I get a refund?",
        "contexts": ["Ask for a refund in the app.", "Our shops open at nine.", "A refund takes five days."],
        "context_ids": ["how", "hours", "when"],
        "gold_ids": ["how", "when"],
        "answer": "Ask in the app. It takes five days. You also get a voucher.",
        "language": "en",
        "criterion": "faithfulness",
    }
    project.import_(
        jsonl([refund | {"judge": "j", "value": 2 / 3}, refund | {"reviewer": "r1", "value": "unsupported"}])
    )
    row = whole(project.causes().retrieval)
    found = (row.k, row.recall.estimate, row.precision.estimate, row.context_precision.estimate)
    assert found == pytest.approx((3, 1, 2 / 3, 0.833), abs=5e-4)
    # Two claims in three fail, though every right passage was found.
    assert cell(project.report(), "en").table["fail"]["fail"] == 1


def test_an_id_that_comes_twice_takes_a_place_and_earns_nothing():
    scores = ranking_scores(["a", "a", "b"], ["a", "b", "b"], k=2)
    assert (scores.recall, scores.precision, scores.mrr) == (0.5, 0.5, 1)


def test_finding_nothing_is_a_miss_and_having_no_gold_is_not(project, jsonl):
    rows = [ranked(0, "ab", "a"), ranked(1, "", "a"), ranked(2, "ab", ""), item(3, "en", gold_ids=["a"])]
    project.import_(jsonl(rows))
    result = project.causes()
    assert (whole(result.retrieval).n, whole(result.retrieval).recall.estimate) == (2, 0.5)
    assert "Retrieval leaves out 1 item with gold_ids and no context_ids." in result.warnings


def test_a_question_that_was_asked_often_counts_once(project, jsonl):
    often = [ranked(0, "ab", "a", answer=f"Answer {n}.") for n in range(9)]
    project.import_(jsonl([*often, ranked(1, "ab", "c")]))
    row = whole(project.causes().retrieval)
    assert (row.n, row.recall.estimate) == (2, 0.5)


def test_ids_match_whether_they_are_numbers_or_text(project, jsonl):
    project.import_(jsonl([ranked(0, [7, 8], ["8"])]))
    assert whole(project.causes().retrieval).mrr.estimate == 0.5


def test_runs_are_measured_at_one_depth(project, jsonl):
    project.import_(jsonl([ranked(0, "ab", "b")]), run="two")
    project.import_(jsonl([ranked(0, "abcd", "b")]), run="four")
    assert {(row.k, row.precision.estimate) for row in project.causes().retrieval} == {(4, 0.25)}


@pytest.mark.parametrize("k", [0, -1, 2.5, 10**9])
def test_a_depth_that_makes_no_sense_is_refused(project, k):
    with pytest.raises(MiyarError, match="--k is"):
        project.causes(k=k)


def test_declining_is_counted_apart_on_questions_with_and_without_an_answer(project, jsonl):
    rows = [item(n, "en", category="Unanswerable", **{"answer": REFUSAL} if n < 3 else {}) for n in range(4)]
    rows += [item(n, "en", **{"answer": REFUSAL} if n == 4 else {}) for n in range(4, 14)]
    rows += [item(0, "he", answer="לא מצאתי תשובה.", kind="unanswerable")]
    project.import_(jsonl(rows))
    found = {
        row.language: (row.unanswerable, row.on_unanswerable.estimate, row.answerable, row.on_answerable.estimate)
        for row in project.causes().abstention
    }
    assert found == {"en": (4, 0.75, 10, 0.1), "he": (1, 1, 0, None), "all": (5, 0.8, 10, 0.1)}


def test_a_column_or_the_user_s_own_wording_says_what_a_refusal_is(project, jsonl):
    rows = [item(0, "en", answer="Ask a colleague."), item(1, "en", refused=True)]
    project.import_(jsonl([*rows, item(2, "en", answer=REFUSAL, refused=False), item(3, "en")]))
    assert whole(project.causes().abstention).on_answerable.estimate == 0.25
    configure(project, 'refusals = ["ask a colleague"]')
    assert whole(project.causes().abstention).on_answerable.estimate == 0.5


def test_a_run_that_only_retrieves_does_not_decline(project, jsonl):
    project.import_(jsonl([ranked(n, "ab", "a", answer="") for n in range(3)]))
    result = project.causes()
    assert (result.abstention, whole(result.retrieval).n) == ([], 3)
