"""`miyar tune`, on a mock whose answers depend on the prompt."""

import re
import shutil
import sys

import pytest

from calibration import MiyarError
from calibration.core.development import Fit
from calibration.core.identity import Content
from tests.certification.worlds import Team
from tests.helpers import configure, item, label
from tests.judges.endpoint import Endpoint, completion, error, scored

COUNT, RULE = 90, "Check every price."
PRICED = "# Mine.\nprice = { input = 1, output = 1 }"


def numbers_in(request):
    return {int(each) for each in re.findall(r"plan (\d+)", request.body["messages"][-1]["content"])}


def is_writing(request):
    return len(request.body["messages"]) == 1


def model(request):
    """It finds the wrong prices only when told to, and writes that rule only from a reviewer's note."""
    if is_writing(request):
        return completion(
            f"```\nRate it {{strictly}}. {RULE if 'The price is wrong' in request.instructions else ''}\n```"
        )
    [number] = numbers_in(request)
    return scored(1 if number % 3 == 0 and (RULE in request.item or number % 2) else 5)


@pytest.fixture
def endpoint():
    with Endpoint() as server:
        server.answer = model
        yield server


@pytest.fixture
def team(tmp_path, endpoint):
    team = Team(tmp_path / "project")
    configure(team.project, endpoint.table(more=PRICED))
    team.add([item(number, "en") for number in range(COUNT)])
    team.project.judge("j")
    faulty = {"reason": "The price is wrong", "causes": ["contradiction"], "claims": ["£39"]}
    team.add(
        [label(n, "contradicted", "en", **faulty) if n % 3 == 0 else label(n, "supported", "en") for n in range(COUNT)]
    )
    endpoint.requests.clear()
    return team


DEVELOPMENT = {n for n in range(COUNT) if Fit("9", 0.3333).covers(Content(item(n, "en")["question"]).question_key, "")}


def test_reviewers_remarks_mend_the_prompt_and_the_unseen_labels_earn_it_trust(team, endpoint, miyar):
    steps = []
    result = team.project.tune("better", "j", on_progress=lambda step, _: steps.append(step))
    missed = {each for each in DEVELOPMENT if each % 6 == 0}
    assert (result.labels, result.errors_before, result.errors_after) == (len(DEVELOPMENT), len(missed), 0)
    assert [each.change for each in result.changes] == ["mended"] * len(missed)
    assert f"+Rate it strictly. {RULE}" in result.diff.splitlines()
    assert result.cost == pytest.approx(0.0011 * result.calls)
    assert steps[-1].startswith(f"Tuning: {len(endpoint.requests)} calls, for 0.0")
    assert set().union(*map(numbers_in, endpoint.requests)) <= DEVELOPMENT
    feedback = next(filter(is_writing, endpoint.requests)).instructions
    assert all(text in feedback for text in ("Cause: contradiction.", "marked “£39”", "wrote “The price is wrong”"))
    assert "# Mine." in (team.project.folder / "miyar.toml").read_text()

    team.project.judge("better", labelled=True)
    row = team.row("better", "en")
    assert (row.development_labels, row.outcome) == (len(DEVELOPMENT), "trusted")
    shown = miyar("tune", "better", "--judge", "j", "--project", team.project.folder).stdout
    assert f"Errors that it mended: {len(missed)}" in shown
    assert "in 0 new calls" in shown


def test_a_spent_budget_loses_nothing_and_the_same_command_goes_on(team, endpoint):
    first = team.project.tune("better", "j", budget=0.02)
    assert (first.stopped, first.prompt_file) == ("budget", None)
    assert 0.018 < first.cost <= 0.02
    second = team.project.tune("better", "j", budget=0.04)
    assert (second.stopped, second.errors_after) == (None, 0)
    bodies = [str(each.body) for each in endpoint.requests]
    assert len(bodies) == len(set(bodies)) == first.calls + second.calls


def test_an_error_while_the_prompt_is_written_stops_the_run(team, endpoint):
    endpoint.answer = lambda request: error(402) if is_writing(request) else model(request)
    with pytest.raises(MiyarError, match=r"no credit left.*the same command resumes"):
        team.project.tune("better", "j")
    assert len(endpoint.requests) == 1


def test_no_gain_makes_no_judge_and_a_written_path_is_only_text(team, endpoint):
    endpoint.answer = lambda request: completion("miyar.toml") if is_writing(request) else model(request)
    result = team.project.tune("better", "j", max_calls=60)
    assert (result.prompt_file, list(team.project.workspace.config.judges)) == (None, ["j"])
    assert not any("base_url" in str(each.body) for each in endpoint.requests)


def test_a_person_s_own_prompt_is_tried_in_one_step_and_needs_new_labels(team, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "gepa", None)
    (edited := tmp_path / "mine.txt").write_text(f"Rate it from 1 to 5. {RULE}")
    result = team.project.tune("mine", "j", prompt=edited)
    assert (result.errors_after, result.calls) == (0, len(DEVELOPMENT))
    team.project.judge("mine")
    assert team.row("mine", "en").development_labels == COUNT
    with pytest.raises(MiyarError, match=r"pip install '\.\[tune\]'"):
        team.project.tune("other", "j")


def test_what_cannot_be_tuned_says_the_way_on(team, endpoint):
    for name, judge, message in [("j", "j", "already a judge"), ("new", "imported", "miyar errors --judge imported")]:
        with pytest.raises(MiyarError, match=message):
            team.project.tune(name, judge)
    team.project.withdraw(reviewer="r1")
    with pytest.raises(MiyarError, match=r"too few labels to tune on.*miyar sample"):
        team.project.tune("new", "j")
    assert not endpoint.requests


def test_a_writer_that_cannot_be_called_says_why(team, endpoint, monkeypatch):
    def refusing(request):
        is_refused = request.body["model"] == "new" and "temperature" in request.body
        return error(400, "`temperature` is deprecated for this model.") if is_refused else model(request)

    endpoint.answer = refusing
    tables = endpoint.table() + endpoint.table("w", model="new", more='headers_env = { api-key = "W_KEY" }')
    configure(team.project, tables)
    with pytest.raises(MiyarError, match="W_KEY is not set"):
        team.project.tune("better", "j", writer="w")
    monkeypatch.setenv("W_KEY", "secret")
    with pytest.raises(MiyarError, match=r"set `parameters = \{ max_tokens = 2048 \}`"):
        team.project.tune("better", "j", writer="w")
    configure(team.project, tables + "parameters = { max_tokens = 2048 }")
    assert team.project.tune("better", "j", writer="w").errors_after == 0
    assert {each.headers.get("api-key") for each in filter(is_writing, endpoint.requests)} == {"secret"}


def test_in_a_clone_or_its_export_the_labels_that_it_was_tuned_on_cannot_vouch_for_it(team, tmp_path):
    team.project.tune("better", "j")
    clone = Team(tmp_path / "clone")
    shutil.copy(team.project.folder / "miyar.toml", clone.project.folder)
    shutil.copytree(team.project.folder / "prompts", clone.project.folder / "prompts")
    clone.add([item(number, "en") for number in range(COUNT)])
    clone.project.judge("better")
    clone.project.export(tmp_path / "clone.csv")
    rebuilt = Team(tmp_path / "rebuilt")
    rebuilt.project.import_(tmp_path / "clone.csv")
    for each in (clone, rebuilt):
        each.add([label(n, "contradicted" if n % 3 == 0 else "supported", "en") for n in range(COUNT)])
        assert each.row("better", "en").development_labels == len(DEVELOPMENT)
