"""The command that a check suggests runs, and gives the check what it lacked."""

import shlex

import pytest

from calibration.bias import remedies
from tests.bias.leaning import calls, pair, row_of
from tests.helpers import configure, item, verdict
from tests.judges.endpoint import Endpoint, completion, scored


@pytest.mark.parametrize("rows", [[verdict(0, 1)], [pair(0, "a"), pair(0, None, turned=True)], calls(0, 1, turned="")])
def test_calls_that_miyar_cannot_make_are_to_be_imported(project, jsonl, rows):
    configure(project, '[judges.j]\ncriterion = "answer_relevance"\nmodel = "m"\nbase_url = "http://127.0.0.1:9/v1"')
    project.import_(jsonl(rows))
    report = project.report()
    found = [row_of(report.position), row_of(report.stability)]
    assert [(row.finding, row.applies, row.command) for row in found] == [
        ("not_checked", True, "miyar import FILE")
    ] * 2


@pytest.mark.parametrize(
    ("criterion", "check", "labels", "reached"),
    [
        ("faithfulness", "position", 0, [4, 8, 10]),
        ("faithfulness", "stability", 3, [3, 6, 10]),
        ("preference", "position", 3, [3, 6, 10]),
    ],
)
def test_each_command_reaches_further_until_no_item_is_left(
    project, jsonl, miyar, monkeypatch, criterion, check, labels, reached
):
    monkeypatch.setattr(remedies, "_FIRST_TRIAL", 4)
    is_pair = criterion == "preference"
    items = [item(n, **({"answer_b": "Another."} if is_pair else {"contexts": ["One.", "Two."]})) for n in range(10)]
    rating = {"criterion": criterion, "reviewer": "r1", "value": "a" if is_pair else "pass"}
    project.import_(jsonl(items + [each | rating for each in items[:labels]]))
    with Endpoint() as endpoint:
        configure(project, endpoint.table(criterion=criterion))
        endpoint.answer = lambda _: completion({"reason": "", "verdict": "tie"}) if is_pair else scored()
        project.judge("j")
        row = row_of(project.report().checks()[check])
        assert (row.finding, "--labelled" in row.command) == ("not_checked", labels > 0)
        for least in reached:
            miyar(*shlex.split(row.command)[1:], "--project", project.folder)
            row = row_of(project.report().checks()[check])
            assert least <= (row.pairs if check == "position" else row.repeated) <= least + labels
    assert (row.finding, row.command) == ("inconclusive", None)
