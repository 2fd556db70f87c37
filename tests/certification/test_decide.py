"""A decision assumes nothing, freezes its evidence, and expires."""

import json
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

from calibration import MiyarError, Project
from calibration.certification.decisions.file import read_decisions
from calibration.core import clock
from tests.helpers import cell, configure, label, number_of, table_rows, verdict, write_jsonl

DECLARED = {"blind": True, "model": "m"}


def good(start, count=60):
    return table_rows([[count // 2, 0], [0, count // 2]], start=start)


def recorded(project):
    return json.loads((project.folder / "miyar-decisions.json").read_text(encoding="utf-8"))


def test_it_needs_a_model_and_blind_labels_and_names_the_flags(miyar):
    write_jsonl(Path("ratings.jsonl"), good(0) + table_rows([[5, 10], [10, 5]], "fa"))
    miyar("init")
    miyar("import", "ratings.jsonl")
    assert "--model" in miyar("decide", "--judge", "j", exits=1).stderr
    miyar("import", "ratings.jsonl", "--model", "m")
    assert "--blind" in miyar("decide", "--judge", "j", exits=1).stderr
    assert not Path("miyar-decisions.json").exists()
    miyar("import", "ratings.jsonl", "--blind")
    printed = json.loads(miyar("decide", "--judge", "j", "--author", "lead", "--note", "go", "--json").stdout)
    assert {row["language"]: row["outcome"] for row in printed["decisions"]} == {"fa": "not_trusted", "he": "trusted"}
    assert recorded(Project()) == {"schema": 1, "decisions": printed["decisions"], "labels": []}
    assert "trusted" in miyar("status").stdout


def test_it_freezes_its_evidence_and_holds_no_item_text(project, jsonl):
    rows = [
        row for n in range(60) for row in (verdict(n, n % 2, reason="PRIVATE"), label(n, bool(n % 2), reason="PRIVATE"))
    ]
    project.import_(jsonl(rows), **DECLARED)
    [decision] = project.decide("j", author="lead").decisions
    assert (decision.model, decision.threshold, decision.rule, decision.policy.kappa) == ("m", 1, "supported", 0.6)
    assert [each.labels for each in decision.errors] == [[[30, 0], [0, 30]]]
    assert decision.expires_at[:10] == clock.timestamp(clock.now() + timedelta(days=30))[:10]
    before = recorded(project)
    assert json.dumps(before, ensure_ascii=False).isascii()
    assert "PRIVATE" not in json.dumps(before)

    project.import_(jsonl([row for n in range(60, 200) for row in (verdict(n, 1), label(n, False))]), **DECLARED)
    configure(project, "[policy]\nkappa = 0.99")
    assert (recorded(project), project.status().decisions[0].outcome) == (before, "trusted")
    assert project.decide("j").decisions[0].outcome == recorded(project)["decisions"][0]["outcome"] == "not_trusted"


def test_labels_that_do_not_say_they_were_blind_are_left_out(project, jsonl):
    project.import_(jsonl(good(0)), model="m")
    project.import_(jsonl(good(100, 10)), **DECLARED)
    result = project.decide("j")
    assert (result.decisions[0].n, result.decisions[0].outcome) == (10, "insufficient_evidence")
    assert "--blind: 60 labels" in result.warnings[0]


def test_deciding_again_extends_nothing_without_fresh_labels(project, jsonl, days_pass):
    project.import_(jsonl(good(0)), **DECLARED)
    [first] = project.decide("j").decisions
    for start in (100, 200):
        days_pass(10)
        project.import_(jsonl(good(start, 16)), **DECLARED)
        [again] = project.decide("j").decisions
        assert again.outcome == "trusted"
        assert (again.expires_at == first.expires_at) == (start == 100)
    assert again.n == 32


def test_after_a_lapse_the_count_starts_again(project, jsonl, days_pass):
    project.import_(jsonl(good(0)), **DECLARED)
    project.decide("j")
    days_pass(31)
    assert project.status().decisions[0].expired
    assert cell(project.report()).basis == "expired"
    for _ in range(2):
        [lapsed] = project.decide("j").decisions
        assert (lapsed.n, lapsed.outcome) == (0, "insufficient_evidence")
    project.import_(jsonl(good(100)), **DECLARED)
    [renewed] = project.decide("j").decisions
    assert (renewed.n, renewed.outcome, project.status().decisions[0].expired) == (60, "trusted", False)


def test_fresh_labels_that_refuse_the_judge_end_trust_though_old_ones_outnumber_them(project, jsonl):
    project.import_(jsonl(good(0, 500)), **DECLARED)
    project.decide("j")
    project.import_(jsonl(table_rows([[7, 8], [8, 7]], start=500)), **DECLARED)
    assert project.decide("j").decisions[0].outcome == "not_trusted"


def test_an_open_item_behind_the_last_label_is_a_skip_until_it_is_labelled(project, jsonl, exported):
    project.import_(jsonl([verdict(n, n % 2) for n in range(200)]), model="m")
    project.sample()
    todo = exported(project, todo=True)
    project.import_(jsonl([row | {"value": bool(number_of(row) % 2)} for row in todo[5:]]), reviewer="r1")
    assert project.decide("j").decisions[0].reason_codes[0] == "too_many_skips"
    project.import_(jsonl([row | {"value": bool(number_of(row) % 2)} for row in todo[:5]]), reviewer="r2")
    assert project.decide("j").decisions[0].outcome == "trusted"


def test_a_new_fingerprint_gets_a_decision_of_its_own_and_other_judges_decisions_stay(project, jsonl, tmp_path):
    project.import_(jsonl(good(0)), **DECLARED)
    project.decide("j")
    clone = Project.init(tmp_path / "clone")
    (clone.folder / "miyar-decisions.json").write_bytes((project.folder / "miyar-decisions.json").read_bytes())
    clone.import_(jsonl(good(0, 4)), blind=True, model="newer")
    clone.decide("j")
    assert {row["model"]: row["outcome"] for row in recorded(clone)["decisions"]} == {
        "m": "trusted",
        "newer": "insufficient_evidence",
    }


@pytest.mark.parametrize(("text", "said"), [('{"schema": 2}', "newer miyar"), ("<<<<<<< HEAD", "damaged")])
def test_a_decisions_file_that_cannot_be_read_is_left_alone(project, jsonl, text, said):
    project.import_(jsonl(good(0)), **DECLARED)
    (project.folder / "miyar-decisions.json").write_text(text)
    with pytest.raises(MiyarError, match=said):
        project.decide("j")
    assert ((project.folder / "miyar-decisions.json").read_text(), project.status().decisions) == (text, [])


@pytest.mark.parametrize("part", [lambda decision: decision, lambda decision: decision["policy"]])
def test_the_gate_does_not_pass_over_a_key_that_it_does_not_know(project, jsonl, part):
    project.import_(jsonl(good(0)), **DECLARED)
    path = Path(project.decide("j").path)
    filed = json.loads(path.read_bytes())
    part(filed["decisions"][0])["only_for"] = "billing"
    path.write_text(json.dumps(filed))
    with pytest.raises(MiyarError, match=r"does not know .*only_for.*newer miyar"):
        project.gate(judge="j", fail_under=0.1)


@pytest.mark.parametrize("disguise", [{"reason": "a new note"}, {"created_at": "2062-01-01"}, {"reviewer": "r2"}])
def test_labels_that_have_earned_trust_cannot_earn_it_again(project, jsonl, days_pass, tmp_path, disguise):
    project.import_(jsonl(good(0)), **DECLARED)
    project.decide("j")
    days_pass(45)
    again = jsonl([row | disguise if "reviewer" in row else row for row in good(0)])
    project.import_(again, **DECLARED)
    assert project.decide("j").decisions[0].n == 0
    clone = Project.init(tmp_path / "clone")
    (clone.folder / "miyar-decisions.json").write_bytes((project.folder / "miyar-decisions.json").read_bytes())
    clone.import_(again, **DECLARED)
    assert clone.decide("j").decisions[0].n == 0


def test_a_recorded_refusal_outlasts_the_old_expiry(project, jsonl, days_pass):
    project.import_(jsonl(good(0)), **DECLARED)
    project.decide("j")
    project.import_(jsonl(table_rows([[50, 50], [50, 50]], start=100)), **DECLARED)
    project.decide("j")
    days_pass(45)
    assert project.decide("j").decisions[0].outcome == "not_trusted"


def test_after_a_lapse_its_own_advice_leads_back_to_trust(project, jsonl, exported, days_pass, miyar):
    def label_the_queue():
        todo = exported(project, todo=True)
        project.import_(jsonl([row | {"value": bool(number_of(row) % 2)} for row in todo]), reviewer="r1")

    project.import_(jsonl([verdict(n, n % 2) for n in range(300)]), model="m")
    project.sample()
    label_the_queue()
    project.decide("j")
    days_pass(31)
    project.import_(jsonl([verdict(n, n % 2) for n in range(300, 600)]), model="m")
    [command] = project.decide("j").commands
    miyar(*command.split()[1:], "--project", project.folder)
    label_the_queue()
    [renewed] = project.decide("j").decisions
    assert (renewed.n, renewed.outcome) == (30, "trusted")


def test_dates_that_another_tool_has_respelled_mean_the_same(project, jsonl):
    project.import_(jsonl(good(0)), **DECLARED)
    [made] = project.decide("j").decisions
    path = project.folder / "miyar-decisions.json"
    elsewhere = datetime.fromisoformat(made.expires_at).astimezone(timezone(timedelta(hours=3.5)))
    path.write_text(path.read_text().replace(made.expires_at, elsewhere.isoformat(sep=" ")))
    assert read_decisions(path) == [made]
