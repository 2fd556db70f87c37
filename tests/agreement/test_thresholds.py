"""A tuned threshold is never certified as if the labels that chose it were fresh."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from tests.helpers import cell, configure, label, number_of, verdict

ABOUT = {"criterion": "answer_relevance", "judge_model": "m"}


def scored(language, cut, count=150, **more):
    """People pass what scores over `cut`, but for a little noise."""
    generator = np.random.default_rng(len(language) + int(10 * cut))
    scores = generator.random(count).round(2)
    passes = scores + generator.normal(0, 0.03, count) > cut
    rows = [verdict(n, float(score), language, **ABOUT, **more) for n, score in enumerate(scores)]
    return rows + [label(n, bool(each), language, criterion=ABOUT["criterion"]) for n, each in enumerate(passes)]


def test_the_best_threshold_is_found_for_each_language_and_adopted_by_a_line(project, jsonl):
    persian = scored("fa", 0.8)
    project.import_(jsonl(scored("he", 0.5) + persian))
    report = project.report()
    tuned = {row.language: row for row in report.thresholds}
    assert (tuned["he"].best, tuned["fa"].best, tuned["fa"].current) == (0.5, 0.8, 0.5)
    values = [row["value"] for row in persian]
    assert tuned["fa"].auc == pytest.approx(roc_auc_score(values[150:], values[:150]))
    assert tuned["fa"].held_out_kappa > 0.8
    assert [round(point.pass_rate) for point in tuned["fa"].curve] == [0, 0, 0, 0, 1]
    assert sum(point.n for point in tuned["fa"].curve) == 150
    assert cell(report, "fa").outcome == "not_trusted"
    assert "if its pass mark were 0.8" in " ".join(cell(report, "fa").advice)

    configure(project, tuned["fa"].setting)
    adopted = {
        row.language: (row.threshold, row.tuned, row.checkpoint.tried, row.outcome)
        for row in project.report().agreement
        if row.checkpoint
    }
    assert (adopted["he"], adopted["fa"]) == ((0.5, False, 1, "trusted"), (0.8, True, 19, "trusted"))

    project.import_(jsonl(scored("fa", 0.8, judge_config={"prompt": "new"})))
    assert {row.threshold for row in project.report(language="fa").agreement} == {0.5, 0.8}


def test_held_out_agreement_does_not_flatter_a_judge_with_no_signal(project, jsonl):
    generator = np.random.default_rng(0)
    rows = [verdict(n, round(generator.random(), 2), judge=f"j{k}", **ABOUT) for n in range(30) for k in range(12)]
    project.import_(jsonl(rows + [label(n, bool(n % 2), criterion=ABOUT["criterion"]) for n in range(30)]))
    rows = project.report().thresholds
    in_sample = [cell(project.report(judge=row.judge, pass_at=row.best)).kappa.estimate for row in rows]
    assert np.mean([row.held_out_kappa for row in rows]) < 0.08 < 0.12 < np.mean(in_sample)


@pytest.mark.parametrize("set_when", ["before the sample", "after the labels", "in the report"])
def test_any_threshold_set_after_the_labels_counts_as_tuned(project, jsonl, exported, set_when):
    project.import_(jsonl([verdict(n, n / 150, **ABOUT) for n in range(150)]))
    if set_when == "before the sample":
        configure(project, "[judges.j]\nthreshold = 0.7")
    project.sample()
    project.import_(
        jsonl([row | {"value": number_of(row) >= 105} for row in exported(project, todo=True)]), reviewer="r1"
    )
    if set_when == "after the labels":
        configure(project, "[judges.j]\nthreshold = 0.7")
        project.sample()
    row = cell(project.report(pass_at=0.7 if set_when == "in the report" else None))
    assert (row.kappa.estimate, row.tuned) == (1, set_when != "before the sample")
    assert row.checkpoint.tried == (19 if row.tuned else 1)


def test_labels_drawn_at_the_old_threshold_keep_their_weights_at_the_new_one(project, jsonl):
    scores = [0.2] * 100 + [0.6] * 400 + [0.9] * 500
    rows = [verdict(n, score, **ABOUT) for n, score in enumerate(scores)]
    drawn = [*range(50), *range(100, 120), *range(500, 525)]
    project.import_(jsonl(rows + [label(n, scores[n] > 0.5, criterion=ABOUT["criterion"]) for n in drawn]))
    assert cell(project.report(pass_at=0.7)).agreement.estimate == pytest.approx(0.6)


def test_a_tuned_threshold_is_no_fresh_choice_for_the_next_model(project, jsonl):
    project.import_(jsonl(scored("fa", 0.8)))
    configure(project, "[judges.j]\nthreshold = 0.8")
    project.import_(jsonl([row | {"judge_model": "next"} for row in scored("fa", 0.8) if "judge" in row]))
    assert [(row.threshold, row.tuned) for row in project.report(language="fa").agreement] == [(0.8, True)] * 2


def test_an_adopted_threshold_survives_declaring_the_model(project, jsonl):
    ratings = jsonl([row | {"judge_model": None} for row in scored("fa", 0.8)])
    project.import_(ratings)
    configure(project, project.report().thresholds[0].setting)
    project.import_(ratings, model="m")
    row = cell(project.report(), "fa")
    assert (row.model, row.threshold, row.tuned) == ("m", 0.8, True)


def test_the_other_rule_counts_as_one_more_thing_tried(project, jsonl):
    project.import_(jsonl([row for n in range(30) for row in (verdict(n, n % 2), label(n, bool(n % 2)))]))
    configure(project, '[criteria.faithfulness]\nrule = "not_contradicted"')
    assert cell(project.report()).checkpoint.tried == 2
