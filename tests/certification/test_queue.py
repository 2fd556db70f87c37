"""What is queued for a round, and for an audit."""

import pytest

from calibration.certification.decisions.history import decision_history
from calibration.labelling.session import ReviewSession
from tests.certification.worlds import answers, rejudged, verdicts
from tests.helpers import number_of
from tests.labelling import sessions


@pytest.mark.parametrize(("count", "good"), [(30, 0.5), (80, 0.8), (80, 0.6), (200, 0.9), (1000, 0.7)])
def test_the_first_sample_is_enough_to_trust_a_judge_that_makes_no_error(team, count, good):
    made = rejudged(answers(0, count, good=good))
    team.add(verdicts(made))
    size = team.project.sample().size
    assert max(30, count // 5) <= size <= max(70, count // 5)
    assert (team.project.sample().added, team.label_the_queue(made), team.decided()) == (0, size, "trusted")


def test_a_share_that_is_asked_for_is_drawn_as_it_is(team):
    team.add(verdicts(answers(0, 80)))
    assert team.project.sample(0.2).size == 16


@pytest.mark.parametrize("language", [None, "ar"])
@pytest.mark.parametrize("is_sampled", [False, True])
def test_a_top_up_adds_just_that_many_though_a_new_run_has_come(team, language, is_sampled):
    for start in (0, 1000):
        team.add(*(verdicts(answers(start, 200, language=tag)) for tag in ("he", "ar")), run=str(start))
        if is_sampled and not start:
            team.project.sample()
    before = team.todo()
    assert team.project.sample(more=37, language=language).added == 37
    new = [row["language"] for row in team.todo() if row["item"] not in {each["item"] for each in before}]
    assert (len(new), set(new)) == (37, {language} if language else {"he", "ar"})


def test_an_audit_s_items_come_first_and_its_progress_is_shown(team, miyar):
    team.earn_trust()
    team.add(verdicts(answers(500, 300, language="ar")))
    team.project.sample(more=40, language="ar")
    made = answers(1000, 200)
    team.add(verdicts(made), run="second")
    team.project.audit()
    assert [row["language"] for row in team.todo()][:31] == ["he"] * 30 + ["ar"]
    assert {sessions.number(each) >= 1000 for each in sessions.held(ReviewSession(team.project.workspace, "r2"))} == {
        True
    }
    assert min(map(number_of, team.todo()[:30])) >= 1000
    team.label_the_queue(made, most=12)
    [state] = team.project.status().decisions
    assert (state.audit, state.audit_labels, state.audit_items) == ("open", 12, 30)
    assert "12 of 30" in miyar("status", "--project", team.project.folder).stdout


def test_a_note_on_a_decision_logs_no_further_audit(team):
    team.earn_trust()
    made = rejudged(answers(1000, 200))
    team.add(verdicts(made), run="second")
    team.project.audit()
    team.label_the_queue(made)
    [renewed] = team.project.audit().decisions
    [noted] = team.project.decide("j", note="Agreed with the lead.").decisions
    assert [each.made_by for each in decision_history(team.project.workspace)] == ["policy", "audit", "policy"]
    assert (noted.expires_at, noted.errors) == (renewed.expires_at, renewed.errors)
