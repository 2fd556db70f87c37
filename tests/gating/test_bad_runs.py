"""Runs that the gate must stop, though their judge is trusted."""

import random

import pytest

from tests.certification.worlds import answers, labels, rejudged, verdicts
from tests.helpers import configure, item, verdict


def tonight(count, good, start=1000, **more):
    return verdicts(answers(start, count, good=good, **more))


def test_a_good_run_passes_and_a_bad_one_misses(trusting):
    results = [trusting.gate(tonight(300, good), bound=0.8) for good in (0.95, 0.5)]
    assert [(each.exit_code, each.rows[0].rests_on) for each in results] == [(0, "judge"), (5, "judge")]


def test_a_run_on_its_bound_cannot_be_told_by_a_judge_that_has_few_labels(team):
    made = rejudged(answers(0, 40, good=0.6))
    team.add(verdicts(made), labels(made))
    assert team.decided() == "trusted"
    result = team.gate([verdict(n, int(n % 5 > 0)) for n in range(1000, 1100)], bound=0.83)
    assert (result.exit_code, result.rows[0].rests_on, "sample --for-gate" in result.next) == (4, None, True)


@pytest.mark.parametrize(
    "wording",
    [
        "The documents do not specify a limit, so you can take {} a day.",
        "We cannot provide refunds after {} days.",
        "לא מצאתי מגבלה, אפשר למשוך {}.",
        "No can do: {}.",
    ],
)
def test_answers_that_the_judge_failed_stay_in_the_rate_whatever_their_wording(trusting, wording):
    configure(trusting.project, 'refusals = ["No can do"]')
    rows = tonight(300, 0.97)
    rows[:135] = [row | {"answer": wording.format(900 + n), "value": 0} for n, row in enumerate(rows[:135])]
    result = trusting.gate(rows, bound=0.85)
    assert (result.exit_code, result.rows[0].refusal_share) == (5, 0)


def test_a_run_of_empty_answers_does_not_pass_on_the_rest(trusting):
    rows = tonight(200, 0.95) + [verdict(n, None, answer="") for n in range(50)]
    assert "max_empty" in trusting.gate(rows, bound=0.8).reason_codes
    configure(trusting.project, "[gate]\nmax_empty = 0.3")
    assert trusting.gate(rows, bound=0.8).passed


@pytest.mark.parametrize("given_as", ["two files", "two runs of a file", "two imports"])
def test_a_bad_night_is_not_hidden_by_a_good_one(trusting, given_as):
    old, new = tonight(900, 0.95), tonight(100, 0.2, 5000)
    files = {"two files": [old, new], "two runs of a file": [old + [row | {"run": "new"} for row in new]]}.get(
        given_as, []
    )
    for rows in () if files else (old, new):
        trusting.add(rows, run="nightly")
    result = trusting.gate(*files, bound=0.8)
    assert (result.exit_code, "alone: The pass rate is" in result.reasons[0]) == (5, True)
    assert result.rows[0].corrected_pass_rate.estimate > 0.85


def test_each_language_has_its_own_latest_import(trusting):
    trusting.earn_trust("ar")
    for rows in (tonight(900, 0.95), tonight(100, 0.2, 5000), tonight(300, 0.95, language="ar") + tonight(2, 1, 7000)):
        trusting.add(rows, run="nightly")
    assert [row.ruling for row in trusting.gate(bound=0.8).rows] == ["passed", "under_bound", "under_bound"]


def test_a_night_that_is_cut_short_does_not_pass_on_the_nights_before(trusting):
    for rows in (tonight(300, 0.95), tonight(3, 1, 5000)):
        number = trusting.add(rows, run="nightly").id
    assert "latest import alone: There are only 3 answers" in trusting.gate(bound=0.8).reasons[0]
    trusting.project.withdraw(number)
    assert trusting.gate(bound=0.8).passed


@pytest.mark.parametrize(
    ("copy", "exit_code"),
    [
        (lambda n: {}, 5),
        (lambda n: {"id": n}, 5),
        (lambda n: {"case": "cancel"}, 5),
        (lambda n: {"repeat": n}, 0),
        (lambda n: {"id": "same"}, 0),
    ],
    ids=["plain", "own ids", "one case", "calls", "one id"],
)
def test_an_answer_counts_as_often_as_it_was_given(trusting, copy, exit_code):
    rows = tonight(200, 0.97) + [verdict(9999, 0, **copy(n)) for n in range(400)]
    assert trusting.gate(rows, bound=0.85).exit_code == exit_code
    for _ in range(2):
        trusting.add(rows, run="traffic")
    for each in (trusting.project, trusting.moved().project):
        result = each.gate(judge="j", run="traffic", fail_under=0.85)
        assert (result.exit_code, result.rows[0].items) == (exit_code, 600 if exit_code else 201)


@pytest.mark.parametrize("bound", [None, 0.5])
@pytest.mark.parametrize("wrong", [0, 0.03])
def test_a_judge_that_now_passes_everything_has_changed(team, bound, wrong):
    made = answers(0, 220, wrong=wrong)
    team.add(verdicts(made), labels(made))
    team.decided()
    assert team.gate([row | {"value": 1} for row in tonight(2000, 0.3)], bound=bound).exit_code == 4


def test_so_has_one_that_passes_what_people_failed(team):
    made = team.earn_trust()
    lenient = [each._replace(is_passed=each.is_good or each.number % 3 > 0) for each in made]
    assert "judge_changed" in team.gate(verdicts(lenient) + tonight(100, 0.9)).reason_codes


def test_unscored_answers_may_be_the_bad_ones(trusting):
    rows = verdicts(rejudged(answers(1000, 1000, good=0.8)))
    whole, cut = (
        trusting.gate(rows + more).rows[0].corrected_pass_rate
        for more in ([], [verdict(n, None) for n in range(5000, 5050)])
    )
    assert (cut.estimate, cut.low) == (whole.estimate, pytest.approx(whole.low / 1.05, abs=0.002))


def test_a_run_that_is_too_short_is_no_evidence(trusting):
    assert [trusting.gate(tonight(count, 0.9)).exit_code for count in (1, 19, 20)] == [4, 4, 0]
    configure(trusting.project, "[gate]\nmin_answers = 5")
    assert trusting.gate(tonight(5, 0.9)).passed


@pytest.mark.parametrize("table", ["[gate.languages.fa]", "[gate.criteria.faithfulness.languages.fa]"])
def test_a_language_that_is_named_must_be_in_the_run_unless_it_only_reports(trusting, table):
    configure(trusting.project, f"{table}\nfail_under = 0.7")
    assert trusting.gate(tonight(300, 0.9)).reason_codes == ["language_missing"]
    configure(trusting.project, f"{table}\nblocks = false")
    result = trusting.gate(tonight(300, 0.9) + tonight(300, 0.1, language="fa"), bound=0.7)
    assert (result.passed, "Persian, but miyar.toml says" in " ".join(result.warnings)) == (True, True)
    assert trusting.gate(tonight(300, 0.1, language="fa"), bound=0.7).exit_code == 4


def test_a_criterion_that_was_decided_on_cannot_drop_out(trusting):
    made = answers(0, 220)
    trusting.add(
        verdicts(made, criterion="correctness"),
        [row | {"criterion": "correctness", "value": row["value"] == "supported"} for row in labels(made)],
    )
    trusting.project.decide("j")
    assert "criterion_missing" in trusting.gate(tonight(300, 0.9)).reason_codes
    assert trusting.gate(tonight(300, 0.9), criterion="faithfulness").passed


@pytest.mark.parametrize("command", ["gate --judge j --model m --fail-under 0.5", "import --model m", "report"])
def test_the_language_flag_puts_no_other_script_under_a_language(trusting, miyar, command):
    path = trusting.file([row | {"language": None} for row in tonight(200, 0.9, language="fa")])
    ran = miyar(
        *command.split(), path, "--language", "he", "--project", trusting.project.folder, exits=4 * ("gate" in command)
    )
    assert "--language he is not applied to 200 items written in another alphabet" in " ".join(ran.output.split())


def test_a_latin_name_does_not_make_hebrew_english(team):
    assert team.add([item(1, answer="כן, יש eSIM בחבילה.") | {"language": None}], language="en").languages == {"he": 1}


def test_labels_on_good_answers_do_not_lift_the_verdicts_on_those_that_changed(team):
    made = answers(0, 600, wrong=0.08, good=0.8)
    team.add(verdicts(made), labels(made))
    team.decided()
    changed = [verdict(n, int(n % 12 == 0), answer="אחרת.") for n in range(420, 600)]
    truth = sum(each.is_good for each in made[:420]) / 600
    row = team.gate(verdicts(made[:420]) + changed, bound=truth + 0.05).rows[0]
    assert (row.ruling, row.corrected_pass_rate.low <= truth + 0.01) == ("under_bound", True)


def test_traffic_that_repeats_some_labelled_questions_is_no_fixed_set(trusting):
    assert trusting.gate(verdicts(answers(0, 220)[:150]) + tonight(70, 0.9), bound=0.5).passed


def test_it_does_apply_to_a_question_of_latin_names(team):
    rows = [item(1, question="iPhone 15 eSIM?") | {"language": None}]
    assert team.add(rows, language="he").languages == {"he": 1}


def test_trust_in_the_mean_of_five_calls_does_not_cover_single_ones(team):
    configure(team.project, '[judges.j]\nmodel = "m"\nmean_of = 5')
    chance = random.Random(1)

    def calls(made, count):
        return [
            verdict(each.number, each.is_good != (chance.random() < 0.1), repeat=n)
            for each in made
            for n in range(count)
        ]

    made, later = answers(0, 150, good=0.6), answers(1000, 200, good=0.6)
    team.add(calls(made, 5), labels(made))
    assert team.decided() == "trusted"
    assert [team.gate(calls(later, count), bound=0.4).exit_code for count in (1, 3, 5)] == [4, 4, 0]


def test_newer_labels_that_refuse_the_judge_close_it_with_no_audit(trusting):
    drifted = answers(2000, 400, wrong=0.45)
    trusting.add(verdicts(drifted), labels(drifted), run="second")
    assert trusting.gate(tonight(300, 0.7, 5000, wrong=0.45), bound=0.4).exit_code == 3
