"""A judge that is run again on labelled items can lose trust by it, but not to noise or an outage."""

import random

import pytest

from calibration import Project
from tests.daily import DECLARED, is_good, judged, label_the_queue, trust
from tests.helpers import cell, item, label, number_of, verdict

COUNT = 200


def passes_all(_):
    return True


@pytest.fixture
def nights(project, jsonl):
    """Imports a rerun of the fixed test set for each judge given, and returns the imports' numbers."""
    numbers = []

    def run(*judges):
        for judge in judges:
            rows = jsonl(judged(0, COUNT, judge=judge))
            numbers.append(project.import_(rows, run=f"night {len(numbers)}", model="m").id)
        return numbers[-len(judges) :]

    return run


@pytest.fixture
def trusted(project, jsonl):
    trust(project, jsonl, count=COUNT)
    return project


def decided(project):
    [made] = project.decide("j").decisions
    return made.outcome, "its later calls" in made.reasons[0]


def test_mostly_bad_nights_refuse_the_judge(trusted, nights):
    nights(passes_all, passes_all, passes_all)
    assert decided(trusted) == ("not_trusted", True)


def test_good_nights_do_not_outvote_the_last_one(trusted, nights, jsonl, exported):
    nights(*[is_good] * 10, passes_all)
    copy = Project.init(trusted.folder / "copy")
    copy.import_(jsonl(exported(trusted)))
    assert [decided(each) for each in (trusted, copy)] == [("insufficient_evidence", True)] * 2
    assert trusted.gate(judge="j", fail_under=0.9).exit_code == 4
    nights(is_good)
    assert decided(trusted) == ("trusted", False)


def test_nor_where_the_labels_came_after_them_all(project, nights, jsonl):
    nights(*[is_good] * 25, passes_all)
    project.import_(jsonl([label(number, is_good(number)) for number in range(COUNT)]), blind=True)
    assert decided(project) == ("insufficient_evidence", True)


def test_an_old_night_that_is_imported_late_is_not_the_last(trusted, nights, jsonl):
    nights(*[is_good] * 10, passes_all)
    trusted.import_(jsonl(judged(0, COUNT, created_at="2020-01-01")), run="old", model="m")
    assert decided(trusted) == ("insufficient_evidence", True)


def test_withdrawn_nights_count_until_the_judge_has_been_run_again(trusted, nights):
    for number in nights(passes_all, passes_all, passes_all):
        trusted.withdraw(number)
    assert decided(trusted) == ("insufficient_evidence", True)
    nights(is_good)
    assert decided(trusted) == ("trusted", False)


@pytest.mark.parametrize("command", ["audit", "decide"])
@pytest.mark.parametrize("rerun", ["the test set", "the audit's items"])
def test_no_audit_renews_a_judge_that_has_since_gone_bad(project, jsonl, exported, days_pass, command, rerun):
    trust(project, jsonl, count=500)
    days_pass(7)
    project.import_(jsonl(judged(1000)), run="second", model="m")
    project.audit(size=40)
    numbers = range(500) if rerun == "the test set" else [number_of(row) for row in exported(project, todo=True)]
    label_the_queue(project, jsonl, exported)
    bad = project.import_(jsonl([verdict(number, True) for number in numbers]), run="third", model="m")
    [made] = (project.audit() if command == "audit" else project.decide("j")).decisions
    assert (made.outcome, "its later calls" in made.reasons[0]) == ("insufficient_evidence", True)
    assert project.gate(judge="j").exit_code == 4
    project.withdraw(bad.id)
    project.import_(jsonl([verdict(number, is_good(number)) for number in numbers]), run="fourth", model="m")
    assert decided(project) == ("trusted", False)


def test_a_night_of_failed_calls_costs_nothing_and_hides_nothing(trusted, nights, jsonl):
    def outage(run):
        trusted.import_(jsonl([verdict(n, None, error="429 rate limit") for n in range(COUNT)]), run=run, model="m")

    outage("one")
    assert decided(trusted) == ("trusted", False)
    nights(*[is_good] * 5, passes_all)
    outage("another")
    assert decided(trusted) == ("insufficient_evidence", True)


def test_finding_no_claims_in_every_failure_is_missing_them(trusted, nights):
    nights(lambda number: is_good(number) or "no_claims")
    assert decided(trusted) == ("not_trusted", True)


def test_a_retry_of_a_bad_night_s_errors_mends_none(trusted, nights, jsonl):
    wrong = [number for number in range(COUNT) if number // 4 % 4 == 0]
    nights(*[is_good] * 5, lambda number: is_good(number) != (number in wrong))
    trusted.import_(jsonl([verdict(number, is_good(number)) for number in wrong]), run="retry", model="m")
    assert decided(trusted) == ("insufficient_evidence", True)


def test_a_dated_file_that_was_misread_gives_way_to_its_right_reading(project, jsonl):
    def dated(judge):
        return jsonl(judged(0, COUNT, judge=judge, created_at="2020-01-01"))

    wrong = project.import_(dated(lambda number: not is_good(number)), run="first", model="m")
    project.import_(jsonl([label(number, is_good(number)) for number in range(COUNT)]), blind=True)
    project.withdraw(wrong.id)
    project.import_(dated(is_good), run="first", model="m")
    assert decided(project) == ("trusted", False)


def test_noise_that_keeps_to_the_bar_need_not_earn_trust_anew(project, jsonl):
    trust(project, jsonl, count=60)
    chance = random.Random(0)
    for night in "123":
        alarms = chance.sample([number for number in range(60) if is_good(number)], 6)
        project.import_(jsonl([verdict(n, is_good(n) and n not in alarms) for n in range(60)]), run=night, model="m")
        assert decided(project) == ("trusted", False)


@pytest.mark.parametrize("only_labelled", [True, False])
@pytest.mark.parametrize(("missed_one_in", "said"), [(10, "kappa is at least"), (2, "failures missed is 50%")])
def test_labels_that_were_chosen_by_verdict_keep_their_weights(project, jsonl, only_labelled, missed_one_in, said):
    def good(number):
        return is_good(number, 25)

    chosen = [*range(0, 2500, 25), *range(1, 5000, 50)]
    project.import_(jsonl([*judged(0, 5000, judge=good), *(label(n, good(n)) for n in chosen)]), **DECLARED)
    again = [verdict(n, good(n) or n % (25 * missed_one_in) == 0) for n in (chosen if only_labelled else range(5000))]
    project.import_(jsonl(again), run="again", model="m")
    assert said in " ".join(cell(project.report()).reasons)


@pytest.mark.parametrize(("is_right", "expected"), [(True, "trusted"), (False, "insufficient_evidence")])
def test_a_pair_is_read_in_the_order_that_each_call_saw(project, jsonl, is_right, expected):
    def pairs(value_of, *, swapped=False, **rater):
        answers = [(f"Answer {number}", f"Reply {number}")[:: -1 if swapped else 1] for number in range(COUNT)]
        return [
            item(number, answer=first, answer_b=second, criterion="preference", value=value_of(number), **rater)
            for number, (first, second) in enumerate(answers)
        ]

    def truth(number):
        return "ab"[number % 2]

    def mirror(number):
        return "ba"[number % 2]

    project.import_(jsonl([*pairs(truth, judge="j"), *pairs(truth, reviewer="r1")]), **DECLARED)
    for night in "12345678":
        project.import_(jsonl(pairs(mirror, swapped=True, judge="j")), run=night, model="m")
    last = [
        *pairs(truth if is_right else mirror, judge="j"),
        *pairs(mirror if is_right else truth, swapped=True, judge="j"),
    ]
    project.import_(jsonl(last), run="last", model="m")
    assert decided(project) == (expected, not is_right)
