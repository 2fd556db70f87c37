"""The items behind a bias check, and what seeing them costs."""

import pytest

from calibration import MiyarError
from calibration.bias.details import check_detail
from calibration.labelling.session import ReviewSession
from tests.helpers import configure, label, verdict
from tests.labelling.sessions import held, number


def waver(project, jsonl, *labels):
    """Four items, each of which passes once and fails once."""
    calls = [verdict(n, repeat % 2, repeat=repeat) for n in range(4) for repeat in (1, 2)]
    project.import_(jsonl([*calls, *labels]))
    return project.report().stability[0]


def test_only_the_items_shown_to_a_named_viewer_stop_being_blind(project, jsonl):
    row = waver(project, jsonl)
    project.sample(1, overlap=0)
    assert check_detail(project.workspace, row, 4, None).items == []

    shown = check_detail(project.workspace, row, 3, "Dana").items
    assert [[call.said.verdict for call in each.calls] for each in shown] == [["pass", "fail"]] * 3
    assert {number(each) for each in held(ReviewSession(project.workspace, "dana"))} == {0, 1, 2, 3} - {
        number(each.item) for each in shown
    }


def test_disputed_items_are_kept_back_and_labelled_ones_come_first(project, jsonl):
    labels = [label(0, "supported"), label(0, "unsupported", reviewer="r2"), label(2, "supported")]
    detail = check_detail(project.workspace, waver(project, jsonl, *labels), 10, "lead")
    assert (detail.total, detail.disputed) == (3, 1)
    assert sorted(number(each.item) for each in detail.items) == [1, 2, 3]
    assert [each.label and each.label.value for each in detail.items] == ["supported", None, None]


def test_a_pair_shows_each_order_even_of_a_judge_that_takes_their_mean(project, jsonl):
    configure(project, "[judges.j]\nboth_orders = true")
    pair = {"question": "Which?", "language": "en", "judge": "j", "value": "a"}
    project.import_(jsonl([pair | {"answer": "x", "answer_b": "y"}, pair | {"answer": "y", "answer_b": "x"}]))
    [shown] = check_detail(project.workspace, project.report().position[0], 5, "lead").items
    assert [(call.said.other_order, call.said.verdict) for call in shown.calls] == [(False, "a"), (True, "b")]


def test_a_report_from_before_a_withdrawal_is_refused(project, jsonl):
    row = waver(project, jsonl, label(0, "supported"))
    project.import_(jsonl([verdict(9, 1)]))
    project.withdraw(1)
    with pytest.raises(MiyarError, match="has changed"):
        check_detail(project.workspace, row, 5, "lead")
