"""`miyar panel`, and the judge that it makes."""

import json

import numpy as np
import pytest

import calibration
from calibration import MiyarError
from calibration.core.development import Fit
from calibration.core.identity import Content
from calibration.panels import fitting
from tests.certification.daily import DECLARED
from tests.certification.worlds import Team, answers, labels
from tests.helpers import item, read_jsonl
from tests.routing.worlds import MEMBERS, clone_of, labelled_team, of_members, scores


@pytest.fixture
def team(tmp_path):
    team, _ = labelled_team(tmp_path / "project", of_members, labelled=300)
    team.project.panel("p")
    return team


@pytest.fixture
def trusted(tmp_path):
    team, _ = labelled_team(tmp_path / "project", lambda made: of_members(made, skill=1.3), labelled=300)
    team.project.panel("p")
    assert team.decided("p") == "trusted"
    return team


def of_panel(team):
    return [row for row in read_jsonl(team.exported()) if row.get("judge") == "p"]


def is_fitted_to(answer):
    return Fit("9", 0.2).covers(Content(item(answer.number)["question"]).question_key, "")


def test_a_panel_beats_its_members_on_the_labels_that_it_has_not_seen(tmp_path):
    team, made = labelled_team(tmp_path, of_members, labelled=300)
    result = team.project.panel("p")
    [held_out], seen = result.languages, sum(map(is_fitted_to, made))
    assert (result.fitted_labels, held_out.labels, result.calls, result.verdicts) == (seen, 300 - seen, 3, 300)
    assert held_out.kappa.estimate > held_out.best_member_kappa.estimate + 0.1
    assert (team.row("p").n, team.row("p").development_labels) == (300, seen)
    assert [each.judges for each in team.project.rounds().rounds] == [list(MEMBERS), ["p"]]
    again = team.project.panel("p")
    assert (again.id, again.fingerprint) == (result.id, result.fingerprint)


def test_no_label_that_can_vouch_for_it_changes_its_numbers(team, tmp_path):
    other, made = Team(tmp_path / "other"), answers(0, 300, good=0.5)
    turned = [
        each if is_fitted_to(each) or each.number % 3 else each._replace(is_good=not each.is_good) for each in made
    ]
    other.add(of_members(made), labels(turned), run="first")
    assert other.project.panel("p").fingerprint == team.row("p").fingerprint


def test_it_rates_what_all_its_members_rate_later_and_loses_what_is_withdrawn(team):
    tonight = answers(1000, 30)
    team.add(scores(tonight, "a"), scores(tonight, "b"), run="tonight")
    assert len(of_panel(team)) == 300
    last = team.add(scores(tonight, "c"), run="tonight")
    before = of_panel(team)
    assert len(before) == 330
    assert team.project.withdraw(last.id).verdicts == 60
    assert len(of_panel(team)) == 300
    team.add(scores(tonight, "c"), run="tonight")
    assert [row["value"] for row in of_panel(team)] == [row["value"] for row in before]


def test_withdrawing_its_own_import_removes_it_for_good(team):
    team.add(of_members(answers(1000, 5)), run="tonight")
    team.project.decide("p")
    team.project.withdraw(2)
    team.add(of_members(answers(2000, 5)), run="later")
    assert team.project.status().judges == list(MEMBERS)


def test_an_export_carries_it_with_the_labels_that_it_was_fitted_to(team):
    moved = team.moved()
    assert moved.row("p").development_labels == team.row("p").development_labels
    moved.add(of_members(answers(1000, 30)), run="tonight")
    assert len(of_panel(moved)) == 330


def test_a_copy_of_its_verdicts_under_another_name_has_learnt_from_every_label(team):
    kept = ("question", "contexts", "answer", "language", "criterion", "value", "threshold")
    team.add([{name: row[name] for name in kept} | {"judge": "copy"} for row in of_panel(team)], run="first")
    assert team.row("copy").development_labels == 300


def test_a_member_that_came_after_the_labels_leaves_none_to_vouch(team):
    team.add(scores(answers(0, 300, good=0.5), "later", skill=3), run="first")
    assert team.project.panel("q", ["a", "later"]).languages[0].labels == 0


def test_the_gate_in_a_clone_works_it_out_from_its_members(trusted):
    clone, tonight = clone_of(trusted), answers(1000, 200, good=0.9)
    rows = of_members(tonight, skill=1.3)
    filed = json.loads((clone / "miyar-decisions.json").read_text())["panels"]
    assert [member["judge"] for member in filed[0]["formula"]["members"]] == list(MEMBERS)

    def gated(rows):
        return calibration.gate(trusted.file(rows), project=clone, judge="p", fail_under=0.75, **DECLARED)

    assert (gated(rows).passed, gated(rows).rows[0].rests_on) == (True, "judge")
    assert gated(of_members(answers(1000, 200, good=0.5), skill=1.3)).exit_code == 5
    lacking = gated([row for row in rows if row["judge"] != "b"])
    assert (lacking.exit_code, lacking.reasons) == (
        4,
        ["The panel p needs all its members, and b has no verdict in the run default."],
    )
    changed = gated([row | ({"judge_model": "newer"} if row["judge"] == "b" else {}) for row in rows])
    assert (changed.exit_code, "another_judge" in changed.reason_codes) == (4, True)
    down = gated([row | ({"value": None, "error": "down"} if row["judge"] == "b" else {}) for row in rows])
    assert (down.exit_code, "member_unscored" in down.reason_codes) == (4, True)


def test_a_changed_member_makes_a_new_judge_and_an_audit_renews_the_old(trusted):
    tonight = answers(1000, 60, good=0.6)
    trusted.add(of_members(tonight, skill=1.3), run="tonight")
    trusted.project.audit()
    trusted.label_the_queue(tonight)
    assert [(each.judge, each.outcome) for each in trusted.project.audit().audits] == [("p", "renewed")]
    rows = of_members(answers(2000, 30), skill=1.3)
    result = trusted.add([row | ({"judge_model": "newer"} if row["judge"] == "b" else {}) for row in rows], run="later")
    assert any("its member b has changed" in each for each in result.warnings)
    old, new = (row for row in trusted.project.report(judge="p").agreement if row.language == "he")
    assert (old.outcome, new.outcome, new.verdicts) == ("trusted", "insufficient_evidence", 30)


def test_members_are_no_candidates_until_someone_samples_for_one(tmp_path):
    team, made = Team(tmp_path), answers(0, 60)
    team.add(of_members(made))
    team.project.panel("p", majority=True)
    team.project.sample(judge="p")
    assert [each.judges for each in team.project.rounds().rounds] == [["p"]]
    assert team.row("a").reason_codes == ["panel_member"]
    team.project.sample(judge="a")
    assert "a" in team.project.rounds().rounds[-1].judges


def test_a_majority_keeps_the_best_three(tmp_path):
    team, _ = labelled_team(tmp_path, lambda made: [*of_members(made, skill=1), *scores(made, "coin", skill=0)])
    result = team.project.panel("p", majority=True)
    assert [(each.judge, each.weight) for each in result.members] == [(name, 0.3333) for name in MEMBERS]


def test_the_cut_does_not_pass_everything_where_failures_are_rare():
    generator = np.random.default_rng(0)
    passes = generator.random(2000) < 0.9
    votes, languages = np.where((generator.random((2000, 3)) < 0.9) == passes[:, None], 1.0, -1.0), np.full(2000, "he")
    labelled = fitting.Labelled(votes, languages, passes, np.ones(2000)).only(np.arange(100))
    numbers = fitting.weighted(labelled, fitting.Items(votes, languages))
    assert np.mean(numbers.leads(votes, languages) >= 0) == pytest.approx(0.9, abs=0.04)


def test_what_cannot_be_a_panel_says_the_way_on_and_stores_nothing(tmp_path):
    team, _ = labelled_team(tmp_path, of_members, count=60, labelled=8)
    team.add(scores(answers(500, 5), "apart"))
    for name, judges, message in [
        ("p", [], "too few labels to fit a panel.*`miyar sample --more"),
        ("p", ["a", "nope"], "'nope' has no verdicts on faithfulness.*choose among: a, apart, b, c"),
        ("p", ["a"], "two or more judges"),
        ("p", ["a", "apart"], "No item has a verdict from all of a and apart"),
        ("a", [], "already a judge"),
        ("../p", [], "cannot name a judge"),
    ]:
        with pytest.raises(MiyarError, match=message):
            team.project.panel(name, judges)
    assert len(team.project.imports().imports) == 2


def test_a_panel_that_lacks_verdicts_names_the_member_to_import_and_that_mends_it(tmp_path):
    team, made = Team(tmp_path / "project"), answers(0, 300, good=0.5)
    rows = of_members(made, skill=1.3)
    team.add(rows[:-90], labels(made), run="first")
    team.project.panel("p")
    row = team.row("p")
    assert "too_many_unscored" in row.reason_codes
    assert "and c did not rate" in row.advice[0]
    assert "calls fail" not in " ".join(row.advice)
    team.add(rows[-90:], run="first")
    assert "too_many_unscored" not in team.row("p").reason_codes
