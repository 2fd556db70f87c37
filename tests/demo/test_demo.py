import json
import shutil

import pytest

import calibration
from calibration import Project
from data import make_demo


@pytest.fixture(scope="module")
def demo(demo_folder, tmp_path_factory):
    return Project(shutil.copytree(demo_folder, tmp_path_factory.mktemp("demo") / "copy"))


@pytest.fixture(scope="module")
def report(demo):
    return demo.report()


def test_the_script_makes_the_committed_file():
    is_same = all(
        lines.encode() == (make_demo.OUTPUT / name).read_bytes() for name, lines in make_demo.demo_files().items()
    )
    assert is_same, "run: python data/make_demo.py"


def test_the_story(report):
    daily = {row.language: row for row in report.agreement if row.judge == "daily"}
    assert {language: row.outcome for language, row in daily.items()} == {
        "he": "trusted",
        "en": "trusted",
        "ar": "insufficient_evidence",
        "fa": "not_trusted",
        "all": "not_trusted",
    }
    assert daily["all"].kappa.low > report.policy.kappa


def test_people_agree_well_and_leave_a_few_disputes(demo, report):
    assert all(row.kappa.estimate > 0.7 for row in report.reviewers)
    assert (len(report.reviewers), 0 < demo.status().disputes < 10) == (5, True)


def test_the_judge_is_too_weak_to_correct_in_persian_alone(report):
    newest = [row for row in report.scores if row.run == "small-chunks"]
    assert {row.language for row in newest if row.corrected_pass_rate.estimate is None} == {"fa", "all"}


def test_only_the_budget_judge_is_found_biased(report):
    assert {row.judge for row in report.position if row.finding == "bias"} == {"budget"}
    assert {row.judge for row in report.family if row.finding == "bias"} == {"budget"}


def test_an_audit_has_renewed_trust_and_the_next_is_due(demo):
    in_force = json.loads((demo.folder / "miyar-decisions.json").read_bytes())["decisions"]
    assert {each["language"] for each in in_force if each["made_by"] == "audit"} == {"he", "en"}
    assert {each.language for each in demo.status().decisions if each.audit == "due"} == {"he", "en"}


def test_the_gate_passes_the_trusted_languages_alone(demo):
    result = demo.gate(judge="daily", fail_under=0.6)
    assert (result.run, result.exit_code) == ("small-chunks", 3)
    assert {row.language for row in result.rows if row.ruling == "passed"} == {"he", "en"}


def test_items_are_left_in_every_language(demo):
    status = demo.status()
    assert {each.language for each in status.queue if each.open >= 10} == {"he", "ar", "fa", "en"}
    assert (len(status.judges), len(status.runs)) == (3, 4)


def test_it_says_what_it_is_wherever_it_shows(demo, report, exported):
    assert "model-written" in make_demo.NOTICE
    assert "simulated" in make_demo.NOTICE
    for result in (report, demo.status(), demo.sample(), calibration.report(make_demo.OUTPUT / "demo-newest.jsonl")):
        assert make_demo.NOTICE in result.warnings
    assert {row["data_notice"] for row in exported(demo) + exported(demo, todo=True)} == {make_demo.NOTICE}


def test_opening_it_again_keeps_new_labels(demo, miyar, exported, jsonl):
    shutil.copytree(demo.folder, "miyar-demo")
    assert "miyar serve --project miyar-demo" in miyar("demo", "--no-serve").stdout
    project = Project("miyar-demo")
    project.import_(jsonl([exported(project, todo=True)[0] | {"value": "supported"}]), reviewer="r1")
    before = project.status()
    miyar("demo", "--no-serve")
    assert project.status() == before


def test_the_report_to_send_has_the_trends_the_causes_and_the_last_two_runs(demo, tmp_path):
    project = Project(shutil.copytree(demo.folder, tmp_path / "copy"))
    project.set("gate.languages.he.fail_under", 0.95)
    project.report(judge="daily", html=tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count('aria-label="Pass rate over time: baseline') == 4
    assert page.count("under the gate&#39;s bound of 95%") == 1
    assert "Mend first: " in page
    assert "to small-chunks" in page or "small-chunks scores" in page
