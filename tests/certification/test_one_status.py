"""Every view shows the same status."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest

from calibration import Project
from calibration.certification.decisions.history import decision_history, revision
from calibration.core import clock
from calibration.labelling.session import ReviewSession
from tests.certification.daily import judged
from tests.certification.worlds import Team, answers, labels, rejudged, verdicts
from tests.helpers import cell, read_jsonl, write_jsonl
from tests.labelling import sessions
from tests.labelling.sessions import as_judged, queue_up, work_through
from tests.released.surface import LISTED


def views(team, miyar):
    """The words of each view that people read."""
    folder = team.project.folder
    report = miyar("report", "--html", "r.html", "--markdown", "r.md", "--project", folder).stdout
    written = [Path(name).read_text(encoding="utf-8") for name in ("r.html", "r.md")]
    return [" ".join(each.lower().split()) for each in (report, miyar("status", "--project", folder).stdout, *written)]


def test_trust_that_is_not_recorded_is_shown_as_such_and_opens_no_gate(team, miyar):
    made = answers(0, 220)
    team.add(verdicts(made), labels(made))
    assert all("trusted" in each and "not recorded yet" in each for each in views(team, miyar))
    assert team.project.gate(judge="j").exit_code == 4
    team.decided()
    assert not any("not recorded yet" in each for each in views(team, miyar))
    assert team.project.gate(judge="j").passed


def test_newer_labels_suspend_trust_before_it_is_recorded(team, miyar):
    team.earn_trust()
    made = answers(1000, 60, wrong=0.45)
    team.add(verdicts(made), labels(made), run="second")
    assert all("not trusted" in each and "trusted until" not in each for each in views(team, miyar))
    assert (team.project.gate(judge="j").exit_code, "is out of date" in team.project.status().warnings[0]) == (3, True)


def test_reading_stores_nothing(project, jsonl):
    def dump():
        with closing(sqlite3.connect(project.folder / "miyar.db")) as db:
            return list(db.iterdump())

    work_through(ReviewSession(queue_up(project, jsonl, 30).workspace, "r1"), as_judged)
    before = dump()
    outcomes = cell(project.report()).outcome, project.status().trust[0].outcome, project.rounds().rounds[0].outcome
    assert (outcomes, project.gate(judge="j").exit_code, dump()) == (("trusted",) * 3, 4, before)


def test_the_interval_beside_an_outcome_is_the_one_that_decided_it(team, miyar):
    made = answers(0, 600, wrong=0.35)
    team.add(verdicts(made), labels(made[:200]))
    team.add(verdicts(rejudged(made[:200]) + rejudged(made[200:], 6), "tuned"))
    team.add(labels(made[200:300]))
    row = team.row("tuned")
    assert (row.n, row.development_labels, row.checkpoint.labels) == (300, 200, 100)
    assert row.checkpoint.kappa.low < 0.6 < row.kappa.low
    lines = miyar("report", "--judge", "tuned", "--project", team.project.folder).stdout.splitlines()
    [beside] = [line for line in lines if line.startswith("Hebrew  not yet")]
    assert beside.split()[3:5] == ["100", f"{row.checkpoint.kappa.estimate:.2f}"]
    assert any("cannot earn the judge trust" in line for line in lines)


def test_in_the_demo_a_top_up_and_an_audit_take_no_trust_away(demo_folder, tmp_path):
    project = Project(shutil.copytree(demo_folder, tmp_path / "demo"))
    held = {(each.judge, each.language) for each in project.status().decisions if each.outcome == "trusted"}
    assert project.sample(judge=min(held)[0], more=37, language="ar").added == 37
    project.audit()
    for name, todo in (("all.jsonl", False), ("todo.jsonl", True)):
        project.export(tmp_path / name, todo=todo)
    rated = [row for row in read_jsonl(tmp_path / "all.jsonl") if (row.get("judge"), row["language"]) in held]
    passes = {
        row["item"]: row["value"] >= row.get("threshold", 1)
        for row in rated
        if isinstance(row.get("value"), int | float)
    }
    todo = [row for row in read_jsonl(tmp_path / "todo.jsonl") if (min(held)[0], row["language"]) in held]
    sheet = [row | {"value": passes.get(row["item"], "no_claims")} for row in todo]
    project.import_(write_jsonl(tmp_path / "sheet.jsonl", sheet), reviewer="r9")
    assert {each.outcome for each in project.audit().audits} == {"renewed"}
    for rows in (project.report().agreement, project.status().decisions):
        assert held <= {(each.judge, each.language) for each in rows if each.outcome == "trusted" and each.recorded}


@pytest.fixture
def first_release(tmp_path, monkeypatch):
    """A project of 0.1.0, opened a minute after its last import."""
    folder = LISTED.with_name("0.1.0")
    last = datetime.fromisoformat(json.loads((folder / "stored.json").read_bytes())["imports"][-1]["created_at"])
    offset, now = clock.now() - last, clock.now
    monkeypatch.setattr(clock, "now", lambda: now() - offset)
    return Project(shutil.copytree(folder, tmp_path / "released"))


def test_a_decision_of_the_first_release_is_a_closed_round_that_holds_until_it_expires(first_release, jsonl, days_pass):
    states = {(each.criterion, each.language): (each.state, each.outcome) for each in first_release.rounds().rounds}
    assert (states["faithfulness", "he"], states["faithfulness", "fa"][0]) == (("closed", "trusted"), "open")
    for days, exit_code in ((29, 0), (2, 4)):
        days_pass(days)
        assert (
            first_release.gate(jsonl(judged(1000)), judge="j", model="m", criterion="faithfulness").exit_code
            == exit_code
        )


def test_an_audit_renews_it(first_release, jsonl, days_pass):
    [old] = decision_history(first_release.workspace)
    days_pass(7)
    first_release.import_(jsonl(judged(1000)), run="later", model="m")
    first_release.audit()
    session = ReviewSession(first_release.workspace, "r9")
    while items := sessions.held(session, language="he"):
        for each in items:
            sessions.save(session, each, "supported" if sessions.number(each) % 4 else "unsupported")
    [renewed] = first_release.audit().decisions
    assert (renewed.outcome, renewed.expires_at > old.expires_at, renewed.errors[0]) == ("trusted", True, old.errors[0])


def test_a_decision_that_a_merge_brings_is_seen_though_it_is_not_the_newest(team, tmp_path):
    clone = Team(tmp_path / "clone")
    clone.earn_trust("ar")
    team.add(verdicts(answers(0, 220, language="ar")))
    team.earn_trust()
    path, theirs = (each.project.folder / "miyar-decisions.json" for each in (team, clone))
    own, [merged] = (json.loads(each.read_bytes())["decisions"] for each in (path, theirs))
    path.write_text(json.dumps({"schema": 1, "decisions": [*own, merged | {"judge": "k"}]}))
    before = revision(team.project.workspace)
    path.write_text(json.dumps({"schema": 1, "decisions": own}))
    assert revision(team.project.workspace) != before


def test_the_rounds_give_each_judge_the_outcome_that_the_status_gives(demo_folder, tmp_path, miyar):
    project = Project(shutil.copytree(demo_folder, tmp_path / "demo"))
    listed = {(each.judge, row.language): each.outcome for row in project.rounds().rounds for each in row.candidates}
    assert listed == {(each.judge, each.language): each.outcome for each in project.status().trust}
    english = [line for line in miyar("rounds", "--project", project.folder).stdout.splitlines() if "English" in line]
    assert {("daily" in line, "budget" in line, "not trusted" in line) for line in english} == {
        (True, False, False),
        (False, True, True),
    }
