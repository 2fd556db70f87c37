"""No way of getting labels out of a round picks the disagreements, or keeps them from counting against the judge."""

import pytest

from calibration.labelling.messages import Submission
from calibration.labelling.session import ReviewSession
from tests.certification.worlds import Team, answers, labels, rejudged, suiting_the_judge, verdicts
from tests.helpers import configure, number_of, read_jsonl


@pytest.mark.parametrize("is_recorded", [False, True])
def test_labels_that_came_without_blind_still_refuse_the_judge(team, is_recorded):
    made, later = answers(0, 600), answers(1000, 100, wrong=0.45)
    team.add(verdicts(made), labels(made))
    if is_recorded:
        team.decided()
    wrong = team.add(verdicts(later), labels(later), blind=None, run="second")
    assert ("no longer holds" in " ".join(wrong.warnings)) == is_recorded
    assert (team.row().basis, team.project.gate(judge="j").exit_code) == ("development_labels", 3)
    assert team.decided() == "not_trusted"
    team.project.withdraw(wrong.id, labels=True)
    assert team.decided() == "trusted"


def test_calling_only_the_agreements_blind(team):
    made = answers(0, 200, wrong=0.3)
    team.add(verdicts(made), labels(made), blind=None)
    team.add(labels([each for each in made if each.is_good == each.is_passed]))
    assert team.decided() == "not_trusted"


@pytest.mark.parametrize(
    ("wrong", "outcome"), [(0.4, "not_trusted"), (0.25, "insufficient_evidence"), (0.05, "trusted")]
)
def test_older_labels_count_against_a_later_judge_though_its_new_ones_agree(team, wrong, outcome):
    old, new = answers(0, 400, wrong=wrong), rejudged(answers(1000, 40, good=0.5))
    team.add(labels(old))
    team.add(verdicts(old + new), labels(new))
    assert team.decided() == outcome


def test_hard_items_that_were_chosen_by_score_do_not_refuse_a_good_judge(team):
    made = rejudged(answers(0, 600), 30)

    def score(each):
        return 0.5 + (0.01 if each.is_good != each.is_passed else 0.2 + each.number % 7 / 50) * (
            1 if each.is_passed else -1
        )

    team.add([row | {"value": score(each), "threshold": 0.5} for each, row in zip(made, verdicts(made), strict=True)])
    team.add(labels([each for each in made if each.is_good != each.is_passed]), as_is=True)
    team.project.sample(0.5)
    team.label_the_queue(made, "r2")
    assert team.decided() == "trusted"


@pytest.mark.parametrize("mended", ["a cell", "a row"])
@pytest.mark.parametrize(("wrong", "outcome"), [(0.03, "trusted"), (0.4, "not_trusted")])
def test_a_sheet_that_is_withdrawn_to_mend_a_slip_counts_as_it_did(team, mended, wrong, outcome):
    made = answers(0, 200, wrong=wrong)
    team.add(verdicts(made))
    number, before = team.add(labels(made)).id, team.row().checkpoint
    team.project.withdraw(number, labels=True)
    slip = next(each for each in made if each.is_good != each.is_passed)
    rest = [each for each in made if each != slip]
    team.add(labels(rest + suiting_the_judge([slip] if mended == "a cell" else [])))
    assert (team.row().checkpoint.kappa.estimate, team.decided()) == (before.kappa.estimate, outcome)


def test_so_does_the_sheet_of_a_bad_week(team):
    team.earn_trust()
    made = answers(1000, 200, wrong=0.45)
    team.add(verdicts(made), run="second")
    team.project.withdraw(team.add(labels(made)).id, labels=True)
    team.add(labels(made[1:]))
    assert (team.project.gate(judge="j").exit_code, team.row().basis) == (3, "audit")


def test_a_note_on_each_disagreement_leaves_it_in_the_next_round(team):
    made = answers(0, 60, wrong=0.2)
    team.add(verdicts(made), labels(made))
    before, session = team.row().checkpoint, ReviewSession(team.project.workspace, "r1")
    wrong = {each.number for each in made if each.is_good != each.is_passed}
    for row in (row for row in read_jsonl(team.exported()) if "reviewer" in row and number_of(row) in wrong):
        about = {"criterion": "faithfulness", "version": "original", "item": row["item"], "value": row["value"]}
        session.save(Submission(event=row["item"], note="The price is wrong.", **about))
    configure(team.project, "[policy]\ndays = 60")
    assert (team.row().round, team.row().checkpoint.kappa.estimate) == (2, before.kappa.estimate)


@pytest.mark.parametrize("disagreements", ["edited", "cut"])
def test_an_export_s_rounds_keep_the_labels_that_were_changed_in_the_file(team, tmp_path, disagreements):
    made = answers(0, 200, wrong=0.18)
    team.add(verdicts(made), labels(made))
    rows, said = [], {each.number: ("unsupported", "supported")[each.is_passed] for each in made}
    for row in read_jsonl(team.exported()):
        if "reviewer" not in row or row["value"] == said[number_of(row)]:
            rows.append(row)
        elif disagreements == "edited" or row["design"].get("rounds"):
            rows.append(row | {"value": said[number_of(row)]})
    other = Team(tmp_path / "other")
    other.project.import_(other.file(rows))
    assert (other.row().kappa.estimate, other.row().checkpoint) == (1, team.row().checkpoint)
    assert other.decided() != "trusted"


def test_restoring_a_reviewer_does_not_bring_back_a_withdrawn_import(team):
    made = answers(0, 100)
    team.add(verdicts(made), labels(made[:10]))
    wrong = team.add(labels(made[10:]))
    team.project.withdraw(reviewer="r1")
    team.project.withdraw(wrong.id, labels=True)
    assert (team.project.withdraw(reviewer="r1", restore=True).labels, team.row().n) == (10, 10)
