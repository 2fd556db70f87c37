"""When a round is looked at, and how sure each look must be."""

import json

import numpy as np
import pytest
from scipy import stats

from calibration.labelling.session import ReviewSession
from calibration.stats.checkpoints import trusting_tail
from calibration.stats.posterior import DRAWS, far_upper_bound
from tests.certification.worlds import answers, labels, rejudged, verdicts
from tests.helpers import configure
from tests.labelling import sessions
from tests.labelling.sessions import against_judge, as_judged, queue_up, work_through


def looks(team):
    return [look.labels for look in team.project.rounds().rounds[-1].candidates[0].looks]


def test_a_queue_is_looked_at_on_checkpoints_and_once_at_the_end_of_its_questions(team):
    made = rejudged(answers(0, 180), 7)
    for part in (made[:80], made[80:95], made[95:]):
        team.add(verdicts(part))
        team.project.sample(1)
        team.label_the_queue(made)
    assert looks(team) == [10, 20, 30, 50, 70, 80, 100, 150]


def test_an_import_is_looked_at_once_and_later_verdicts_do_not_move_the_look(team):
    made = rejudged(answers(0, 80), 7)
    team.add(verdicts(made), labels(made))
    before = team.row()
    team.add(verdicts(answers(1000, 500, good=0.1)))
    assert (looks(team), team.row().checkpoint) == ([80], before.checkpoint)
    assert team.row().kappa != before.kappa


def test_a_slip_can_be_undone_before_the_verdict_is_shown(project, jsonl):
    session = ReviewSession(queue_up(project, jsonl, 30).workspace, "r1")
    first = sessions.held(session)[0]
    slip = sessions.save(session, first, against_judge(first))
    project.decide("j")
    session.undo(slip)
    work_through(session, as_judged)
    [made] = project.decide("j").decisions
    assert (made.outcome, made.round.number, made.kappa.estimate) == ("trusted", 1, 1)


def test_a_control_is_no_candidate(team):
    made = answers(0, 100)
    configure(team.project, '[judges.j]\ncontrol = "c"')
    team.add(verdicts(made), verdicts(made, "c"), labels(made))
    assert (team.row().checkpoint.tried, team.row("c").basis) == (1, "control")


def test_rounds_are_listed_with_why_each_was_closed(team, miyar):
    made = rejudged(answers(0, 80), 7)
    team.add(verdicts(made), labels(made))
    configure(team.project, "[policy]\nkappa = 0.55")
    first, second = json.loads(miyar("rounds", "--json", "--project", team.project.folder).stdout)["rounds"]
    assert (first["state"], first["candidates"][0]["closed"]) == ("closed", "Changed since: the policy.")
    assert (second["number"], second["labels"], second["state"]) == (2, 80, "open")
    assert "the policy" in miyar("rounds", "--project", team.project.folder).stdout


def test_all_later_rounds_together_risk_less_than_the_first_look():
    later = [trusting_tail([100], attempt, ordinal=False) for attempt in range(2, 1000)]
    assert sum(later) < trusting_tail([30], 1, ordinal=False)
    assert trusting_tail([100], 1, ordinal=True) < trusting_tail([100], 1, ordinal=False)


@pytest.mark.parametrize("errors", [0.5, 3, 40])
@pytest.mark.parametrize("tail", [1e-3, 1e-5])
def test_a_tail_beyond_the_draws_is_not_understated(errors, tail):
    truth = stats.beta(errors, 200)
    bound = far_upper_bound(truth.rvs(DRAWS, random_state=np.random.default_rng(0)), tail)
    assert tail / 10 < truth.sf(bound) < 1.5 * tail
