"""A panel when its members' verdicts change, are missing, or meet its labels in another project."""

import shutil

import pytest

from calibration import MiyarError
from tests.certification.worlds import Team, answers, labels
from tests.routing.worlds import labelled_team, of_members, scores


@pytest.fixture
def team(tmp_path):
    team, _ = labelled_team(tmp_path / "project", rated=of_members)
    team.project.panel("p")
    return team


def pass_rate(team, judge):
    return team.project.gate(judge=judge, fail_under=0.5).rows[0].judge_pass_rate


def test_its_verdicts_follow_its_members_when_those_rate_the_items_again(team):
    made = answers(1000, 200, good=0.4)
    team.add(of_members([each._replace(is_good=True) for each in made]), run="tonight")
    flattering = pass_rate(team, "p")
    corrected = team.add(of_members(made), run="tonight")
    assert pass_rate(team, "p") < flattering - 0.15
    team.project.withdraw(corrected.id)
    assert pass_rate(team, "p") == flattering


def test_in_a_clone_the_labels_that_it_was_fitted_to_cannot_vouch_for_it(team, tmp_path):
    [here] = team.project.route("p").languages
    clone, made = Team(tmp_path / "clone"), answers(0, 300, good=0.5)
    shutil.copy(team.project.folder / "miyar-decisions.json", clone.project.folder)
    clone.add(of_members(made), run="first")
    clone.add(labels(made[:200]), run="first")
    assert clone.project.route("p").languages[0].labels == here.labels < 150


def test_a_run_that_lacks_a_member_is_not_passed_over_for_an_older_one(team):
    made = answers(1000, 50)
    team.add(scores(made, "a"), scores(made, "b"), run="tonight")
    with pytest.raises(MiyarError, match=r"tonight.*Its member c needs"):
        team.project.route("p")


def test_improve_promises_no_split_that_a_spent_look_puts_out_of_reach(tmp_path):
    team, _ = labelled_team(tmp_path / "project", rated=of_members, labelled=130)

    def promised():
        return max(
            (each.settled or 0 for each in team.project.improve("a").options if each.judge == "panel"), default=0
        )

    assert promised() > 0.5
    team.project.route("a")
    assert promised() < 0.25
