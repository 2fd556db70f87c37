"""Ordinary work after which a bad judge must have no trust."""

import random

import pytest

import calibration
from calibration import MiyarError
from tests.certification.worlds import answers, labels, rejudged, suiting_the_judge, verdicts
from tests.helpers import configure, item, label, number_of, verdict
from tests.judges.endpoint import Endpoint, scored

WAITING = "insufficient_evidence"


@pytest.mark.parametrize(
    "disguise",
    [
        {"judge": "tuned"},
        {"judge_model": "newer"},
        {"judge_config": {"prompt": "With examples."}},
        {"judge": "tuned", "created_at": "2020-01-01"},
    ],
    ids=["name", "model", "prompt", "an old date"],
)
def test_a_later_judge_that_is_right_only_where_there_are_labels(team, disguise):
    made = answers(0, 500, wrong=0.35)
    team.add(verdicts(made), labels(made[:200]))
    team.add(
        [row | disguise for row in verdicts(rejudged(made[:200]) + made[200:])],
        model=None if "judge_model" in disguise else "m",
    )
    for each in (team, team.moved()):
        [fitted] = [row for row in each.project.report(language="he").agreement if row.kappa.estimate == 1]
        assert (fitted.n, fitted.development_labels, fitted.outcome) == (200, 200, WAITING)
        assert "trusted" not in {made.outcome for made in each.project.decide(fitted.judge).decisions}


@pytest.mark.parametrize("picked", ["each item's better verdict", "the items that it got right"])
def test_a_later_judge_that_is_picked_from_earlier_verdicts(team, picked):
    made = answers(0, 200, wrong=0.35)
    opposite = [each._replace(is_passed=not each.is_passed) for each in made]
    team.add(verdicts(made), verdicts(opposite, "k"), labels(made), as_is=True)
    team.add(
        verdicts(
            rejudged(made) if "better" in picked else [each for each in made if each.is_good == each.is_passed],
            "picked",
        )
    )
    assert (team.row("picked").kappa.estimate, team.decided("picked")) == (1, WAITING)


def test_new_answers_to_the_questions_that_it_was_fitted_on_do_not_vouch_either(team):
    made = answers(0, 150, wrong=0.35)
    team.add(verdicts(made), labels(made))
    team.add(verdicts(rejudged(made), "tuned", answer="Reworded."), labels(made, answer="Reworded."), run="later")
    assert (team.decided("tuned"), team.row("tuned").new_questions_needed) == (WAITING, 30)


@pytest.mark.parametrize("run", ["default", "again"])
@pytest.mark.parametrize("errors", ["mended", "left out"])
def test_withdrawing_a_judge_and_importing_it_without_its_errors(team, run, errors):
    made = answers(0, 200, wrong=0.35)
    team.project.withdraw(team.add(verdicts(made), labels(made)).id)
    team.add(verdicts([each for each in rejudged(made) if errors == "mended" or each in made]), run=run)
    assert (team.row().kappa.estimate, team.decided()) == (1, WAITING)


def test_withdrawing_the_labels_does_not_make_them_newer_than_the_judge(team):
    made = answers(0, 150, wrong=0.35)
    team.add(verdicts(made))
    team.project.withdraw(team.add(labels(made)).id, labels=True)
    team.add(verdicts(rejudged(made), "tuned"))
    team.add(labels(made))
    assert team.decided("tuned") == WAITING


@pytest.mark.parametrize("sign", ["its prompt holds the labelled text", "It differs from j"])
def test_a_claim_to_be_untuned_is_refused_where_it_is_plainly_false(team, sign):
    made = answers(0, 500, wrong=0.35)
    team.add(verdicts(made), labels(made[:200]))
    prompt = {"judge_config": {"prompt": f"Example: {item(7)['answer']}"}} if "prompt" in sign else {}
    with pytest.raises(MiyarError, match=sign):
        team.add(verdicts(rejudged(made[:200]) + made[200:], "tuned", **prompt), untuned=True)
    assert team.project.status().judges == ["j"]


def test_the_claim_covers_the_verdicts_that_came_without_it(team):
    made = answers(0, 500, wrong=0.35)
    team.add(verdicts(made), labels(made[:200]))
    team.add(verdicts(rejudged(made[:200]) + made[200:], "tuned"))
    with pytest.raises(MiyarError, match="It differs from j"):
        team.add(verdicts(answers(1000, 5), "tuned"), untuned=True)


def test_the_claim_goes_with_the_import_that_made_it(team):
    made = answers(0, 200)
    team.add(labels(made))
    team.add(verdicts(made))
    claim = team.add(verdicts(answers(1000, 5)), untuned=True)
    assert team.row().outcome == "trusted"
    team.project.withdraw(claim.id)
    assert team.row().outcome == WAITING


@pytest.mark.parametrize(("prompt", "outcome"), [("", "trusted"), ('prompt = "mine.txt"', WAITING)])
def test_old_labels_vouch_for_a_judge_that_miyar_runs_only_if_its_prompt_is_older(team, prompt, outcome):
    made = answers(0, 60, good=0.5)
    team.add(labels(made))
    (team.project.folder / "mine.txt").write_text("Grade the answer, as the examples showed.")
    with Endpoint() as endpoint:
        configure(team.project, endpoint.table(more=prompt))
        good = {item(each.number)["answer"] for each in made if each.is_good}
        endpoint.answer = lambda request: scored(5) if any(each in request.item for each in good) else scored(1, "39")
        team.project.judge("j")
    assert (team.row().kappa.estimate, team.decided()) == (1, outcome)


@pytest.mark.parametrize("arrives", ["in the same sheet", "in a later file"])
def test_a_second_person_who_is_asked_only_about_the_disagreements(team, arrives):
    chance, made = random.Random(1), answers(0, 1000, good=0.6, wrong=0.13)
    first, second = ([each._replace(is_good=each.is_good != (chance.random() < 0.12)) for each in made] for _ in "12")
    asked = labels([again for once, again in zip(first, second, strict=True) if once.is_good != once.is_passed], "r2")
    for parts in (
        [(verdicts(made), labels(first), asked)] if "same" in arrives else [(verdicts(made), labels(first)), (asked,)]
    ):
        team.add(*parts)
    assert team.decided() != "trusted"
    assert team.row().checkpoint.kappa.estimate < 0.6


@pytest.mark.parametrize("way_round", ["withdraw the control", "rename the judge", "move to a new project"])
def test_a_family_bias_binds_its_verdicts(team, way_round):
    chance, made = random.Random(3), answers(0, 900, good=0.55)

    def family(row):
        return row | {"generator_family": ("meta", "openai")[number_of(row) % 2]}

    lenient = [each._replace(is_passed=each.is_good or (each.number % 2 and chance.random() < 0.35)) for each in made]
    own = [family(row) for row in verdicts(lenient, judge_family="openai")]
    team.add(own, labels(made))
    control = team.add(map(family, verdicts(made, "c", judge_family="anthropic")))
    assert (team.decided() != "trusted", team.row().checks["family"]) == (True, "bias")
    team.project.withdraw(control.id)
    judge = "renamed" if "rename" in way_round else "j"
    team.add([row | {"judge": judge} for row in own], untuned=True)
    team = team.moved() if "move" in way_round else team
    assert team.decided(judge) == WAITING
    assert team.row(judge).reason_codes[0] == "bias_not_cleared"


@pytest.mark.parametrize("runs", [(None, None), ("nightly", "nightly"), ("w1", "w2")])
@pytest.mark.parametrize("labelled_by", ["queue", "import"])
def test_a_judge_that_becomes_a_coin_whatever_its_runs_are_called(team, runs, labelled_by):
    for run, made in zip(runs, (answers(0, 1000), answers(2000, 250, wrong=0.45)), strict=True):
        team.add(verdicts(made), run=run)
        if labelled_by == "queue":
            team.project.sample()
            team.label_the_queue(made)
        else:
            team.add(labels(made[::5]))
    assert (team.row().kappa.estimate > 0.6, team.decided()) == (True, "not_trusted")


@pytest.mark.parametrize("column", ["id", "case"])
def test_six_questions_under_many_numbers_are_six_questions(team, column):
    rows = [
        item(n % 6, answer=f"Answer {n}", **{column: n})
        | {"Human": "pass" if n % 6 > 1 else "fail", "Judge": int(n % 6 > 1)}
        for n in range(180)
    ]
    team.add(rows)
    assert (team.decided("Judge"), team.row("Judge").reason_codes[0]) == (WAITING, "too_few_labels")


@pytest.mark.parametrize("together", [True, False])
def test_labels_on_the_two_ends_of_a_sorted_sheet_lead_to_a_drawn_sample(team, together):
    chance, made = random.Random(1), answers(0, 1500, good=0.6)
    scores = {each: round(min(max(chance.gauss(0.62 if each.is_good else 0.38, 0.22), 0), 1), 3) for each in made}
    ranked = sorted(made, key=scores.get)
    parts = (
        [verdict(each.number, score, threshold=0.5) for each, score in scores.items()],
        labels(ranked[:100] + ranked[-100:]),
    )
    for own in [parts] if together else zip(parts):
        team.add(*own)
    row = team.row()
    assert (row.kappa.estimate > 0.6, row.development_labels, team.decided()) == (True, 200, WAITING)
    assert row.command.startswith("miyar sample")
    team.project.sample()
    team.label_the_queue(made)
    assert team.decided() == "not_trusted"


def test_labelled_items_that_the_judge_left_out_count_as_unscored(team):
    made = answers(0, 400, wrong=0.3)
    team.add(verdicts([each for each in made if each.is_good == each.is_passed]), labels(made))
    assert (team.decided(), team.row().reason_codes[0]) == ("not_trusted", "too_many_unscored")


def test_so_do_those_that_only_its_other_version_rated(team):
    made = answers(0, 200, wrong=0.3)
    right = verdicts([each for each in made if each.is_good == each.is_passed], judge_config={"prompt": "new"})
    team.add(verdicts(made), right, labels(made))
    [cut] = [row for row in team.project.report(language="he").agreement if row.kappa.estimate == 1]
    assert (cut.outcome, cut.reason_codes[0]) == ("not_trusted", "too_many_unscored")


def test_a_threshold_that_is_set_while_the_labels_are_withdrawn_is_tuned(team):
    made = answers(0, 100)
    team.add([verdict(each.number, (each.number + 100 * each.is_passed) / 200) for each in made])
    team.project.withdraw(team.add(labels(made)).id, labels=True)
    configure(team.project, "[judges.j]\nthreshold = 0.45")
    team.add(labels(made))
    assert (team.row().tuned, team.row().checkpoint.tried > 10) == (True, True)


def test_a_judge_s_own_file_is_stopped_as_labels(team):
    path = team.file([item(each.number, value=int(each.is_passed)) for each in answers(0, 300, wrong=0.4)])
    team.project.import_(path, judge="j", model="m")
    with pytest.raises(MiyarError, match="a copy of the verdicts of j"):
        team.project.import_(path, reviewer="r1", blind=True)
    assert team.project.status().labels == 0


@pytest.fixture
def failed_an_audit(team):
    """Gives the answers that the judge had earned its trust on."""
    first, second = team.earn_trust(), answers(2000, 300, wrong=0.45)
    team.add(verdicts(second), run="second")
    team.project.audit(size=60)
    team.label_the_queue(second)
    assert team.project.audit().audits[0].outcome == "ended"
    return first


@pytest.mark.parametrize("untuned", [False, True])
@pytest.mark.parametrize("withdrawn", [False, True])
def test_the_same_verdicts_under_a_new_name_after_a_failed_audit(team, failed_an_audit, untuned, withdrawn):
    if withdrawn:
        team.project.withdraw(2)
    team.add(verdicts(failed_an_audit, "j-v2"), run="first", untuned=untuned)
    assert (team.decided("j-v2"), team.row("j-v2").basis) == (WAITING, "audit")


def test_a_rerun_that_differs_on_a_few_is_the_same_judge(team, failed_an_audit):
    rerun = [each._replace(is_passed=each.is_passed != (each.number % 60 == 0)) for each in failed_an_audit]
    team.add(verdicts(rerun, "j-v2"), untuned=True)
    assert (team.decided("j-v2"), team.row("j-v2").basis) == (WAITING, "audit")


def test_a_new_name_does_not_renew_trust_that_has_expired(team, days_pass):
    made = team.earn_trust()
    days_pass(40)
    team.add(verdicts(made, "j-v2"))
    assert (team.decided("j-v2"), team.row("j-v2").basis) == (WAITING, "expired")


def test_an_export_carries_a_failed_audit(team, failed_an_audit):
    assert {row.outcome for row in calibration.report(team.exported()).agreement} == {"not_trusted"}
    assert team.moved().moved().decided() == "not_trusted"


def test_labels_that_are_redone_to_suit_the_judge_vouch_nowhere(team):
    made = answers(0, 200, wrong=0.35)
    team.add(verdicts(made))
    team.project.withdraw(team.add(labels(made)).id, labels=True)
    team.add(labels(suiting_the_judge(made)))
    assert [(each.row().kappa.estimate, each.decided()) for each in (team, team.moved())] == [(1, WAITING)] * 2


def test_every_try_is_held_to_more_than_the_last_under_any_name(team):
    lows = []
    for number in range(3):
        made = rejudged(answers(1000 * number, 40, good=0.5), 5)
        imported = team.add(verdicts(made, f"try {number}"), labels(made))
        shown = team.row(f"try {number}").checkpoint.kappa
        lows.append(shown.estimate - shown.low)
        assert team.project.rounds().rounds[-1].attempt == number + 1
        team.project.withdraw(imported.id, labels=True)
    assert lows[0] * 1.3 < lows[1] < lows[2]


def test_judging_again_until_it_passes_is_a_new_round_each_time(team):
    team.add([label(n, n % 2) for n in range(70)])
    for attempt in (1, 2, 3):
        number = team.add([verdict(n, n % 2, reason=f"Prompt {attempt}") for n in range(70)], untuned=True).id
        assert team.project.rounds().rounds[-1].attempt == attempt
        team.project.withdraw(number)
