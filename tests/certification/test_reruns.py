"""A judge that is run again on labelled items keeps its round. If it does plainly worse, an audit is due."""

import pytest

from calibration import Project
from tests.certification.daily import DECLARED, is_good, judged, trust
from tests.helpers import cell, item, label, verdict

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


def standing(project):
    [state] = project.status().decisions
    return state.outcome, state.audit


def test_a_worse_rerun_leaves_the_round_alone_and_makes_an_audit_due(trusted, nights, jsonl, exported):
    before = trusted.rounds().rounds
    nights(*[is_good] * 3, passes_all)
    copy = Project.init(trusted.folder / "copy")
    copy.import_(jsonl(exported(trusted)))
    assert [standing(each) for each in (trusted, copy)] == [("trusted", "due")] * 2
    assert trusted.rounds().rounds == before
    assert cell(trusted.report()).reason_codes[-1] == "audit_due_rerun"
    nights(is_good)
    assert standing(trusted) == ("trusted", None)


def test_a_better_rerun_mends_no_error_of_the_round(project, jsonl, nights):
    labels = [label(number, is_good(number)) for number in range(COUNT)]
    project.import_(jsonl([*judged(0, COUNT, judge=lambda number: number % 3 > 0), *labels]), **DECLARED)
    nights(*[is_good] * 3)
    assert project.decide("j").decisions[0].outcome == "not_trusted"


def test_a_night_of_failed_calls_costs_nothing(trusted, jsonl):
    trusted.import_(jsonl([verdict(n, None, error="429 rate limit") for n in range(COUNT)]), run="outage", model="m")
    assert standing(trusted) == ("trusted", None)


def test_finding_no_claims_in_every_failure_is_missing_them(trusted, nights):
    nights(lambda number: is_good(number) or "no_claims")
    assert standing(trusted) == ("trusted", "due")


def test_a_few_errors_that_come_and_go_make_no_audit_due(trusted, nights):
    nights(lambda number: is_good(number) != (number in (1, 8, 14)))
    assert standing(trusted) == ("trusted", None)


@pytest.mark.parametrize(("is_right", "audit"), [(True, None), (False, "due")])
def test_a_pair_is_read_in_the_order_that_each_call_saw(project, jsonl, is_right, audit):
    def pairs(letters, *, swapped=False, **rater):
        answers = [(f"Answer {number}", f"Reply {number}")[:: -1 if swapped else 1] for number in range(COUNT)]
        return [
            item(number, answer=first, answer_b=second, criterion="preference", value=letters[number % 2], **rater)
            for number, (first, second) in enumerate(answers)
        ]

    project.import_(jsonl([*pairs("ab", judge="j"), *pairs("ab", reviewer="r1")]), **DECLARED)
    project.decide("j")
    project.import_(jsonl(pairs("ba" if is_right else "ab", swapped=True, judge="j")), run="later", model="m")
    assert standing(project)[1] == audit
