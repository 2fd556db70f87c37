"""A small version of the benchmarks. They are seeded, so the bounds are tight for so few teams."""

import numpy as np
import pytest

from benchmarks import bias, coverage, daily_runs, gate, real_verdicts, rounds, splits, stopping
from benchmarks.leanings import Answers, Rater
from benchmarks.replay import Replay
from benchmarks.worlds import World
from calibration.core.criteria import FAIL, PASS
from calibration.stats.measures import kappa
from tests.bias.leaning import pair
from tests.helpers import cell, item, number_of, verdict

WORLDS = [World(0.2, 0.5), World(0.5, 0.7), World(0.8, 0.9), World(0.9, 0.95), World(0.6, 0.8, "misses")]


def share(scenario, teams, worlds=WORLDS, **settings):
    return np.mean(
        [scenario(world, 1000 * n + seed, **settings) for n, world in enumerate(worlds) for seed in range(teams)]
    )


@pytest.mark.parametrize("world", [*WORLDS, World(0.59, 0.9, "false alarms")])
def test_a_world_has_the_kappa_that_it_claims(world):
    run = world.run(np.random.default_rng(0), 200_000)
    table = np.histogram2d(~run.passes, run.scores[0] < 0.5, bins=2)[0]
    assert (kappa(world.table), kappa(table)) == pytest.approx((world.kappa, world.kappa), abs=0.01)


def test_the_replay_gives_what_a_real_project_does(project, jsonl, exported):
    run = World(0.8, 0.8).run(np.random.default_rng(0), 300)
    project.import_(
        jsonl([verdict(n, float(score), criterion="quality", case=n) for n, score in enumerate(run.scores[0])])
    )
    project.sample(0.2, seed=5)
    todo = exported(project, todo=True)
    project.import_(
        jsonl([row | {"value": PASS if run.passes[number_of(row)] else FAIL} for row in todo]), reviewer="r"
    )
    replay = Replay(5)
    replay.add_run(run)
    replay.sample(fraction=0.2)
    assert set(replay.queue()) == set(map(number_of, todo))
    assert replay.cell().kappa == cell(project.report()).kappa


def test_coverage():
    assert 0.93 <= share(coverage.as_labels_grow, 8) < 1


@pytest.mark.parametrize(
    ("scenario", "settings"),
    [
        (coverage.with_a_quota, {}),
        (coverage.over_reruns, {"same_verdicts": True}),
        (coverage.over_reruns, {"same_verdicts": False}),
        (coverage.with_many_quotas, {}),
        (coverage.for_a_second_judge, {"labelled_only": False}),
        (coverage.for_a_second_judge, {"labelled_only": True}),
    ],
)
def test_coverage_under_other_designs(scenario, settings):
    assert share(scenario, 6, **settings) >= 0.9


def test_coverage_over_many_small_runs():
    assert share(coverage.over_fifty_runs, 2) >= 0.9


def test_false_trust_beside_the_usual_rule():
    just_under = [World(0.59, 0.5), World(0.59, 0.9, "false alarms")]
    assert (
        share(lambda *team: stopping.labels_to_trust(*team, "failures get a third") < stopping.NEVER, 12, just_under)
        <= 0.05
    )
    assert share(stopping.point_kappa_ever_clears, 25, just_under) > 0.7


@pytest.mark.parametrize("way", ["queue", "imported labels", "tuned thresholds", "graded scale"])
def test_a_real_project_trusts_a_good_judge_and_not_one_that_is_fitted_to_its_labels(way):
    found = [rounds.round_of_first_trust(World(each, 0.7), 0, way, rounds=2) for each in (0.95, 0.5)]
    assert found == [1, stopping.NEVER]


def test_a_real_project_trusts_a_good_judge_on_few_questions_and_night_by_night():
    assert sum(rounds.is_trusted_on_80_questions(seed, "imported labels") for seed in range(10)) >= 6
    assert rounds.labels_in_the_first_round(World(1, 0.7), 0, a_night=10) == 30


def test_the_gate_s_advice_leads_to_a_right_answer_in_one_sitting():
    poor = daily_runs.Erring(0.35, 0.1, 0.8)
    played = [gate.with_no_trust(0, poor, 300, distance) for distance in (-0.1, 0.1)]
    assert [(exit_code, labels < 200, sittings) for exit_code, labels, sittings in played] == [
        (5, True, 1),
        (0, True, 1),
    ]


@pytest.mark.parametrize(("year", "weeks"), [("unchanged answers", 7), ("and the judge drifts", 52)])
def test_a_fixed_set_outlasts_the_judge_s_trust_and_costs_at_most_the_answers_that_changed(year, weeks):
    labels, changed, is_right = np.array(gate.year_on_a_fixed_set(0, year, weeks=weeks)).T
    assert (is_right.all(), (labels.cumsum() <= changed.cumsum()).all(), labels[0]) == (True, True, 80)


def test_drawing_failures_more_often_saves_labels():
    def median(design):
        return np.median([stopping.labels_to_trust(World(0.8, 0.9), seed, design) for seed in range(21)])

    assert median("failures get a third") <= 0.7 * median("uniform")


def test_coverage_on_real_verdicts(public_data):
    runs = real_verdicts.nomiracl_runs(public_data / "nomiracl")
    results = np.array([real_verdicts.on_real_verdicts(run, seed) for seed, run in enumerate(runs.values())])
    assert (len(results), results[:, -1].sum()) == (33, 0)
    assert results[:, :-1].mean() >= 0.93


@pytest.mark.parametrize("are_pairs", [False, True])
def test_the_bias_replay_gives_what_a_real_project_does(project, jsonl, exported, monkeypatch, are_pairs):
    monkeypatch.setattr(bias, "POOL", 300)
    sampled = bias.Sampled(5, Answers(Rater(bias=0.15), are_pairs=are_pairs), 90, False, ["he"])

    def rating(number, value, **rater):
        order = slice(None, None, 1 if sampled.favoured[number] else -1)
        families, texts = ("own", "rival")[order], ("The longer one, {}.", "Short, {}.")[order]
        if are_pairs:
            return pair(number, value, texts=texts, families=families, case=number, **rater)
        about = {"answer": texts[0], "generator_family": families[0], "criterion": "quality", "case": number}
        return item(number, value=value, **about, **rater)

    judges = {"own": sampled.judge, "third": sampled.control}
    project.import_(
        jsonl([rating(n, said[n], judge=name, judge_family=name) for name, said in judges.items() for n in range(300)])
    )
    project.sample(0.3, seed=5, judge="own")
    todo, labels = exported(project, todo=True), []
    for row in todo:
        number = number_of(row)
        is_as_judged = not are_pairs or row["answer"] == rating(number, None, judge="j")["answer"]
        labels.append(
            row | {"value": ("ab" if are_pairs else (PASS, FAIL))[int(sampled.people[number] != is_as_judged)]}
        )
    project.import_(jsonl(labels), reviewer="r")
    report = project.report(judge="own")
    for with_control, row in ((True, report.family[0]), (False, report.verbosity[0])):
        [contrast] = sampled.contrasts(90, with_control=with_control)
        assert (row.gap.estimate, row.gap.low, row.gap.high) == pytest.approx(contrast.gap[:3])
        assert row.finding == contrast.finding(0.05, 1)


def test_the_family_and_verbosity_checks_seldom_accuse_a_fair_judge_and_catch_a_biased_one():
    def shares(name, points, teams):
        return np.mean([bias.ON_ANSWERS[name, points](seed, sizes=[1200]) for seed in range(teams)], axis=0)[:, 0]

    fair = np.mean([shares(name, 0, 12) for name in ("Stratified", "Uniform", "A strict control")], axis=0)
    accused, cleared = shares("Stratified", 7, 12).T
    assert (fair[:, 0] <= 0.07).all()
    assert (accused >= 0.5).all()
    assert not cleared.any()


@pytest.mark.parametrize(("name", "points"), bias.ON_POSITION)
def test_the_position_check_tells_a_fair_judge_from_a_biased_one(name, points):
    size = 4800 if "four languages" in name else 1200
    assert bias.ON_POSITION[name, points](0, sizes=[size]) == [(points > 0, points == 0)]


def test_the_corrected_score_covers_a_run_whose_quality_has_moved_and_the_judges_own_does_not():
    judge = daily_runs.Erring(missed=0.3, false_alarms=0.05, pass_rate=0.8)
    found = np.nanmean([daily_runs.score_intervals(judge, 0.55, seed) for seed in range(20)], axis=(0, 1))
    assert (found[:, 0] >= 0.9).all()
    assert found[1, 2] <= 0.1


def test_audits_spare_a_sound_judge_and_catch_one_whose_missed_failures_triple():
    judge = daily_runs.Erring(missed=0.2, false_alarms=0.04, pass_rate=0.8)
    assert np.isinf([daily_runs.year_of_audits(judge, seed)[1] for seed in range(3)]).all()
    assert np.median([min(daily_runs.year_of_audits(judge, seed, missed_later=0.6)[1:]) for seed in range(5)]) <= 8


@pytest.mark.parametrize("design", ["uniform", "stratified"])
def test_a_split_keeps_its_bounds_over_repeated_looks_where_failures_are_rare(design):
    played = [splits.simulated(seed, 0.1, 2, [300, 600, 900], design) for seed in range(20)]
    settled, *broken = np.mean(played, axis=0)
    assert settled > 0.4
    assert max(broken) <= 0.05


def test_on_nomiracl_a_panel_beats_the_best_judge_and_settles_a_part(public_data):
    data = splits.nomiracl(public_data / "nomiracl")
    best, panel, settled, *_ = np.mean([splits.on_nomiracl(seed, data, [150]) for seed in range(10)], axis=(0, 1))
    assert (panel > best + 0.03, settled > 0.2) == (True, True)
