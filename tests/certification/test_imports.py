"""What an import says, so that a slip in a file is not laid on the judge."""

import pytest

from calibration import MiyarError
from tests.certification.worlds import answers, labels, rejudged, verdicts


def test_it_shows_how_new_labels_agree_with_stored_verdicts(team, miyar):
    made = rejudged(answers(0, 100), 10)
    team.add(verdicts(made))
    [row] = team.add(labels(made), dry_run=True).agreement
    printed = miyar("import", team.file(labels(made)), "--project", team.project.folder).stdout
    assert (row.judge, row.agree, row.labels, row.kappa) == ("j", 90, 100, pytest.approx(team.row().kappa.estimate))
    assert "90 of 100" in " ".join(printed.split())


def test_a_corrected_file_of_verdicts_names_the_import_to_withdraw(team):
    made = rejudged(answers(0, 100), 10)
    team.add(verdicts(made), labels(made))
    assert team.add(verdicts(made)).differing_verdicts == 0
    result = team.add(verdicts(rejudged(made)))
    assert (result.differing_verdicts, "miyar withdraw 1" in " ".join(result.warnings)) == (10, True)


def test_verdicts_that_are_the_wrong_way_round_are_stopped(team):
    made = answers(0, 100)
    team.add(verdicts(made), labels(made))
    with pytest.raises(MiyarError, match="--lower-is-better"):
        team.add(verdicts(rejudged(made, 1), "toxicity"))


@pytest.mark.parametrize("typed", ["GPT-4o-mini", "gpt4o-mini", "gpt-4o-mimi", "gpt-4o-mnii", "openai/gpt-4o-mini"])
def test_a_near_miss_of_a_stored_model_is_stopped(team, typed):
    team.add(verdicts(answers(0, 5)), model="gpt-4o-mini")
    with pytest.raises(MiyarError, match=r"nearly .gpt-4o-mini"):
        team.add(verdicts(answers(10, 5)), model=typed)
    assert team.add(verdicts(answers(10, 5)), model=typed, as_is=True).new_verdicts == 5


@pytest.mark.parametrize("typed", ["gpt-4o", "gpt-4.1-mini", "gpt-5-mini", "gpt-4o-mini-2024-07-18", "gpt-4o-nano"])
def test_another_model_of_the_family_is_not(team, typed):
    team.add(verdicts(answers(0, 5)), model="gpt-4o-mini")
    assert team.add(verdicts(answers(10, 5)), model=typed).new_verdicts == 5


@pytest.mark.parametrize(
    ("count", "good", "can_certify", "advice"),
    [
        (80, 0.75, True, "probably enough"),
        (20, 0.5, False, "takes 30 or more"),
        (80, 0.96, False, "gets wrong"),
        (500, 1, False, "gets wrong"),
    ],
)
def test_it_says_whether_the_questions_can_certify_a_judge(team, miyar, count, good, can_certify, advice):
    path = team.file(verdicts(rejudged(answers(0, count, good=good))))
    [outlook] = team.project.import_(path, dry_run=True).outlook
    assert (outlook.questions, outlook.can_certify) == (count, can_certify)
    assert advice in " ".join(miyar("import", path, "--project", team.project.folder).stdout.split())


@pytest.mark.parametrize(("untuned", "questions"), [(False, 0), (True, 100)])
def test_a_later_judge_s_outlook_leaves_out_the_questions_that_have_labels(team, untuned, questions):
    made = answers(0, 100)
    team.add(verdicts(made), labels(made))
    [outlook] = team.add(verdicts(made, "later", answer="Reworded."), untuned=untuned).outlook
    assert (outlook.questions, "add new questions" in outlook.advice) == (questions, not untuned)
