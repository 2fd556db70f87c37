"""A split at the gate, in the pass rate, and under audit."""

import pytest

import calibration
from calibration.reports.next_step import for_lead
from tests.certification.daily import DECLARED
from tests.certification.worlds import answers, labels
from tests.routing.worlds import clone_of, labelled_team, routes, scores


@pytest.fixture
def team(tmp_path):
    team, _ = labelled_team(tmp_path / "project", count=200)
    team.project.route("j")
    return team


def night(team, name="tonight", start=1000, good=0.85, **judge):
    made = answers(start, 200, good=good)
    team.add(scores(made, **judge), run=name)
    return made


def gated(team, bound):
    return team.project.gate(judge="j", fail_under=bound)


def test_the_gate_and_the_pass_rate_use_the_settled_answers_with_labels_of_the_rest(team):
    made = night(team)
    truth = sum(each.is_good for each in made) / len(made)
    waiting = gated(team, 0.8)
    assert (waiting.exit_code, waiting.reason_codes) == (4, ["rate_unclear"])
    assert team.project.sample(for_gate=True, fail_under=0.8).open == waiting.rows[0].labels_needed
    assert waiting.rows[0].labels_needed == team.project.route("j").languages[0].people < 120
    team.label_the_queue(made)
    result = gated(team, 0.8)
    assert (result.passed, result.rows[0].rests_on) == (True, "split")
    rate = result.rows[0].corrected_pass_rate
    assert rate.low < truth < rate.high
    assert truth - rate.low < 0.1
    assert gated(team, 0.93).exit_code == 5
    [score] = [each for each in team.project.report().scores if (each.run, each.language) == ("tonight", "he")]
    assert (score.basis, score.corrected_pass_rate.estimate) == ("split", pytest.approx(rate.estimate))

    team.project.route("j")
    in_clone = calibration.gate(team.file(scores(made)), project=clone_of(team), judge="j", fail_under=0.8, **DECLARED)
    assert (in_clone.passed, in_clone.rows[0].corrected_pass_rate) == (True, rate)


def test_a_judge_that_now_passes_everything_passes_no_run(team):
    night(team, good=0.5, lean=5)
    team.project.route("j")
    result = gated(team, 0.8)
    assert not result.passed
    assert "judge_changed" in result.reason_codes


def test_a_split_expires_and_only_newer_answers_earn_another(team, days_pass):
    days_pass(31)
    made = night(team, good=0.5)
    assert "split_expired" in gated(team, 0.5).reason_codes
    assert team.project.route("j").languages[0].reason_codes == ["split_expired", "split_needs_new_run"]
    team.add(labels(made), run="tonight")
    [row] = team.project.route("j").languages
    assert (row.has_split, row.labels) == (True, 200)


def audited(team, made):
    """Routes a night, and labels that and its audit."""
    _, routed = routes(team)
    team.label_the_queue(made)
    [opened] = team.project.audit().audits
    assert (opened.of, opened.outcome) == ("split", "open")
    assert team.label_the_queue(made) == opened.to_label > 0
    return routed


def test_an_audit_of_settled_answers_renews_a_split(team, days_pass):
    days_pass(8)
    made = night(team, good=0.6)
    assert team.project.status().next == "miyar audit"
    audited(team, made)
    [row] = team.project.audit().audits
    assert row.outcome == "renewed"
    days_pass(25)
    assert [(each.state, each.expires_at) for each in team.project.status().splits] == [("holds", row.expires_at)]


def test_an_audit_ends_the_split_of_a_judge_that_has_grown_lenient(team):
    made = night(team, good=0.4, lean=2.2)
    audited(team, made)
    assert [each.state for each in team.project.status().splits] == ["suspended"]
    assert not gated(team, 0.6).passed
    assert [each.outcome for each in team.project.audit().audits] == ["ended"]
    assert set(routes(team)[1].values()) == {"people"}
    rows = team.file(scores(answers(5000, 200, good=0.9)))
    in_clone = calibration.gate(rows, project=clone_of(team), judge="j", fail_under=0.5, **DECLARED)
    assert "split_ended" in in_clone.reason_codes


def test_a_spot_check_of_settled_passes_that_refutes_the_split_stops_the_gate(team):
    made = answers(1000, 600, good=0.55)
    team.add(scores([each._replace(is_good=True) for each in made]), run="tonight")
    _, routed = routes(team)
    team.label_the_queue(made)
    team.add(labels([each for each in made if routed[each.number] == "pass"][:30]), run="tonight")
    result = gated(team, 0.65)
    assert (result.passed, "judge_changed" in result.reason_codes) == (False, True)


@pytest.mark.parametrize("way_back", ["threshold", "bounds"])
def test_a_split_that_newer_labels_have_broken_is_not_brought_back(team, way_back):
    if way_back == "bounds":
        team.project.route("j", max_missed=0.001, max_false_alarms=0.001)
    team.add(labels(night(team, good=0.4, lean=2.2)), run="tonight")
    if way_back == "threshold":
        team.project.set("judges.j.threshold", 0.55)
    [row] = team.project.route("j").languages
    assert (row.has_split, row.passed, row.reason_codes[-1]) == (False, 0, "split_needs_new_run")
    assert [each.state for each in team.project.status().splits] == ["ended"]


def test_with_no_bound_the_gate_says_that_a_split_needs_one(team):
    night(team)
    result = team.project.gate(judge="j")
    assert (result.passed, result.reason_codes, result.next) == (False, ["split_needs_bound"], None)


def test_the_next_step_leads_through_a_night_and_then_stops(team):
    steps, made = [], night(team)
    for take in (lambda: team.project.route("j"), lambda: team.label_the_queue(made), lambda: team.project.route("j")):
        steps.append(team.project.status().next)
        take()
    assert steps == ["miyar route --judge j", "miyar serve", "miyar route --judge j"]
    assert for_lead(team.project.status(), team.project.report()) is None


def test_status_asks_to_route_a_run_whose_name_is_used_again(team):
    night(team)
    team.add(scores(answers(0, 5, language="en")), run="experiment")
    assert not team.project.status().next.startswith("miyar route")
    night(team, start=2000)
    assert team.project.status().next == "miyar route --judge j"
