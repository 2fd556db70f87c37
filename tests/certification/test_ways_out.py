"""After a mistake, a good judge can still earn trust in the same project."""

import random

import pytest

from calibration import MiyarError
from tests.certification.worlds import answers, labels, rejudged, verdicts
from tests.helpers import cell, configure


def inverted(made):
    return [each._replace(is_good=not each.is_good) for each in made]


def test_inverted_labels_are_stopped_and_the_right_ones_earn_trust(team):
    made = answers(0, 300)
    team.add(verdicts(made))
    with pytest.raises(MiyarError, match=r"worse than chance.*--as-is"):
        team.add(labels(inverted(made)))
    team.add(labels(made))
    assert (team.decided(), team.row().round) == ("trusted", 1)


def test_inverted_labels_that_were_stored_cost_one_round(team):
    made = rejudged(answers(0, 500))
    team.add(verdicts(made))
    team.project.withdraw(team.add(labels(inverted(made[:300])), as_is=True).id, labels=True)
    team.project.sample()
    given = team.label_the_queue(made, "r2")
    assert (team.decided(), team.row().round, given) == ("trusted", 2, 100)


@pytest.mark.parametrize("slip", [{"run": "typo"}, {"model": "another"}, {"judge": "typo"}])
@pytest.mark.parametrize("with_labels", [True, False])
def test_a_file_that_was_imported_with_a_wrong_flag_is_withdrawn_and_imported_again(team, slip, with_labels):
    made = answers(0, 220)
    rows = [row | {"judge": None} for row in verdicts(made)] + labels(made)
    team.project.withdraw(team.add(rows, **{"judge": "j"} | slip).id, labels=with_labels)
    team.add(rows, judge="j")
    assert (team.row().development_labels, team.decided()) == (0, "trusted")


@pytest.mark.parametrize(("wrong", "audit"), [(0.45, "due"), (0, None)])
def test_withdrawing_a_file_of_other_items_leaves_trust_standing(team, wrong, audit):
    team.earn_trust()
    other = answers(1000, 100, wrong=wrong)
    team.project.withdraw(team.add(verdicts(other), labels(other)).id, labels=True)
    assert team.project.status().decisions[0].audit == audit
    assert team.project.gate(team.file(verdicts(answers(2000, 200))), judge="j", model="m").passed
    assert team.decided() == "trusted"


def test_a_reviewer_who_misread_the_rubric_is_named_set_aside_and_restored(team, miyar):
    made, chance = answers(0, 1500), random.Random(2)
    team.add(verdicts(made))
    team.project.sample(0.1, overlap=0)
    team.label_the_queue(
        [each._replace(is_good=each.is_good != (chance.random() < 0.35)) for each in made], "r2", most=75
    )
    team.label_the_queue(made)
    report = team.project.report(by=["reviewer"])
    by_reviewer = {row.value: row.kappa.estimate for row in report.slices if row.language == "he"}
    assert (by_reviewer["r2"] < 0.5 < 0.8 < by_reviewer["r1"], cell(report).outcome != "trusted") == (True, True)
    assert [each[:3] for each in report.warnings if "stands apart" in each] == ["r2 "]

    stored = team.project.status().labels
    miyar("withdraw", "--reviewer", "R2", "--project", team.project.folder)
    assert (team.row().n, team.label_the_queue(made), team.decided()) == (75, 75, "trusted")
    assert team.project.withdraw(reviewer="r2", restore=True).labels == 75
    assert team.project.status().labels == stored + 75


def test_a_later_judge_earns_trust_by_following_the_advice(team, miyar):
    made = answers(0, 1500, wrong=0.35)
    team.add(verdicts(made))
    team.project.sample(0.1)
    team.label_the_queue(made)
    assert team.decided() == "not_trusted"
    team.add(verdicts(rejudged(made, 33), "better"))
    fresh = 0
    while command := team.row("better").command:
        miyar(*command.split()[1:], "--project", team.project.folder)
        fresh += team.label_the_queue(made)
    assert (team.decided("better"), fresh <= 220, team.row("better").development_labels) == ("trusted", True, 150)


def test_a_later_judge_that_is_declared_untuned_uses_the_old_labels_and_the_decision_says_so(team):
    made = answers(0, 300, wrong=0.35)
    team.add(verdicts(made), labels(made))
    team.add(verdicts(rejudged(made, 33), "other"), untuned=True)
    for each in (team.moved(), team):
        [decision] = each.project.decide("other").decisions
        assert (decision.outcome, decision.round.untuned) == ("trusted", True)


def test_with_no_unseen_question_it_says_how_many_to_add_and_not_untuned(team):
    made = answers(0, 100, wrong=0.35)
    team.add(verdicts(made), labels(made))
    team.add(verdicts(rejudged(made), "better"))
    row = team.row("better")
    assert ("30 new questions" in row.advice[0], "untuned" in " ".join(row.reasons + row.advice)) == (True, False)


def test_a_reworded_rubric_keeps_its_labels_in_the_languages_that_are_named(team):
    for language in ("he", "ar"):
        team.earn_trust(language)
    configure(team.project, '[criteria.faithfulness]\nrubric = "Dialect is fine."\nsame_as = { original = ["he"] }')
    found = [(row.n, row.outcome, row.recorded) for row in (team.row(language="he"), team.row(language="ar"))]
    assert found == [(220, "trusted", True), (0, "insufficient_evidence", False)]


def test_whoever_labels_a_bad_week_is_not_blamed_for_it(team):
    team.earn_trust()
    made = answers(1000, 100, wrong=0.4)
    team.add(verdicts(made), labels(made, "r2"), run="second")
    assert "stands apart" not in " ".join(team.project.report().warnings)


def test_after_a_new_rubric_it_says_first_who_can_label_the_old_items(team):
    made = answers(0, 200, wrong=0.15)
    team.add(verdicts(made))
    team.project.sample(0.2)
    team.label_the_queue(made)
    configure(team.project, '[criteria.faithfulness]\nrubric = "Dialect is fine."')
    assert "40 items that had a label before. Give those to a different" in " ".join(team.row().advice)
