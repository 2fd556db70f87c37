"""What a lead may change from a browser: judges at listed addresses, rubrics, and the blindness of labels."""

import re

import pytest

from calibration import MiyarError
from calibration.importing.blindness import declare_blind, undeclared
from calibration.improving.criteria import counting_again, labels_by_wording, new_criterion, reworded
from calibration.improving.new_judges import add_judge, listed_addresses
from calibration.improving.setting import WouldEndTrustError, change_settings
from tests.helpers import configure, item, label, verdict
from tests.judges.endpoint import Endpoint, scored

LISTED = """
[judges.paid]
base_url = "https://paid.example/v1"
api_key_env = "PAID_KEY"
proxy_env = "OUR_PROXY"
prompt = "secret.txt"

[judges."paid/local"]
base_url = "https://local.example/v1"

[judges."free/one"]
base_url = "https://free.example/v1"
"""


def added(project, name, like):
    add_judge(project.workspace, project.folder, name, like, "m", "faithfulness", None)
    return project.workspace.config.judge(name)


def test_a_new_judge_takes_one_listed_connection_whole_and_nothing_else(project):
    configure(project, LISTED)
    assert list(listed_addresses(project.workspace.config)) == ["paid", "paid/local", "free/one"]
    paid, free = added(project, "a", "paid"), added(project, "b", "free/one")
    assert (paid.api_key_env, paid.proxy_env, paid.prompt) == ("PAID_KEY", "OUR_PROXY", None)
    assert added(project, "c", "paid/local").api_key_env is None
    assert (free.base_url, free.api_key_env) == ("https://free.example/v1", None)


@pytest.mark.parametrize(
    ("name", "like"),
    [
        ("a", "https://elsewhere.example"),
        ("paid/two", "free/one"),
        ("free", "paid"),
        ("PAID", "free/one"),
        ("../a", "paid"),
    ],
)
def test_no_key_can_be_sent_to_another_address(project, name, like):
    configure(project, LISTED)
    before = (project.folder / "miyar.toml").read_text()
    with pytest.raises(MiyarError):
        added(project, name, like)
    assert (project.folder / "miyar.toml").read_text() == before


@pytest.fixture
def labelled(project, jsonl):
    project.import_(jsonl([row for n in range(40) for row in (verdict(n, n % 2), label(n, bool(n % 2)))]), model="m")
    return project


def test_labels_outlast_each_rewording_that_asks_the_same_and_no_other(labelled):
    counts = []
    for rubric, is_same in (("One.", True), ("Two.", True), ("Three.", False)):
        criterion = labelled.workspace.criterion("faithfulness")
        changes = reworded(labelled.workspace, criterion, criterion.asks, rubric, asks_the_same=is_same)
        change_settings(labelled.workspace, labelled.folder, changes, force=False)
        counts.append(labelled.report().agreement[0].n)
    assert counts == [40, 40, 0]
    workspace, criterion = labelled.workspace, labelled.workspace.criterion("faithfulness")
    [version] = labels_by_wording(workspace, criterion)[1]
    change_settings(workspace, labelled.folder, counting_again(workspace, criterion, version), force=False)
    assert labelled.report().agreement[0].n == 40


def by_the_rubric(request):
    number = int(re.search(r"plan (\d+)", request.item)[1])
    return scored(5 if number % 2 else 2 if "Check prices." in request.instructions else 1)


def test_rewording_the_rubric_of_a_chat_judge_ends_its_trust_and_old_labels_cannot_vouch_for_the_next(project, jsonl):
    with Endpoint() as endpoint:
        endpoint.answer = by_the_rubric
        configure(project, endpoint.table())
        project.import_(jsonl([item(n, "en") for n in range(40)]))
        project.judge("j")
        project.import_(jsonl([label(n, bool(n % 2), "en") for n in range(40)]), blind=True)
        assert [each.outcome for each in project.decide("j").decisions] == ["trusted"]
        criterion = project.workspace.criterion("faithfulness")
        changes = reworded(project.workspace, criterion, criterion.asks, "Check prices.", asks_the_same=True)
        with pytest.raises(WouldEndTrustError):
            change_settings(project.workspace, project.folder, changes, force=False)
        change_settings(project.workspace, project.folder, changes, force=True)
        new = project.judge("j").fingerprint
    [row] = [each for each in project.report(language="en").agreement if each.fingerprint == new]
    assert (row.outcome, row.development_labels) == ("insufficient_evidence", 40)
    project.import_(jsonl([item(99, "en")]), run="tonight")
    assert project.status().next == "miyar judge j --run tonight"


def test_a_new_criterion_has_the_choices_that_were_typed(project):
    changes = new_criterion(project.workspace, "Brand tone", "Right?", "", ["answer"], ["Warm", ""], ["Curt", "Rude"])
    change_settings(project.workspace, project.folder, changes, force=False)
    criterion = project.workspace.config.criterion("brand_tone")
    assert (criterion.values, criterion.passing) == (("warm", "curt", "rude"), ("warm",))
    with pytest.raises(MiyarError, match="already a criterion"):
        new_criterion(project.workspace, "Faithfulness", "Right?", "", ["answer"], ["yes"], ["no"])


def test_labels_that_are_said_to_be_blind_allow_a_decision_and_the_statement_can_be_taken_back(labelled):
    found = undeclared(labelled.workspace, "faithfulness")
    assert (len(found.labels), found.are_all) == (40, True)
    declare_blind(labelled.workspace, "faithfulness", "dana")
    assert [(each.outcome, each.n) for each in labelled.decide("j").decisions] == [("trusted", 40)]
    labelled.withdraw(labelled.imports().imports[-1].id, labels=True)
    assert len(undeclared(labelled.workspace, "faithfulness").labels) == labelled.report().agreement[0].n == 40
