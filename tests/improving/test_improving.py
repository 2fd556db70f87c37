"""`miyar errors`, `improve` and `set`."""

import json
import re
import shlex

import pytest

from calibration import MiyarError
from tests.certification.worlds import Team, answers, labels, rejudged, verdicts
from tests.helpers import label, read_csv, verdict
from tests.routing.worlds import labelled_team, of_members, scores


def follow(miyar, team, command):
    for each in command.split(" && "):
        miyar(*shlex.split(each)[1:], "--project", team.project.folder)


def test_every_disagreement_comes_with_its_text_and_both_sides_words(tmp_path, miyar):
    team, made = Team(tmp_path / "project"), rejudged(answers(1, 100), wrong_one_in=4)
    told = {"reason": "=מחיר שגוי", "causes": ["contradiction"], "claims": ["39 ש״ח"]}
    team.add(verdicts(made), labels(made), [verdict(0, 1, reason="Fine."), label(0, "contradicted", **told)])
    found = json.loads(miyar("errors", "--judge", "j", "--out", "e.csv", "--json", "--project", "project").stdout)
    assert (len(found["errors"]), len(read_csv(tmp_path / "e.csv")), found["labels"]) == (26, 26, 101)
    [row] = [each for each in found["errors"] if each["note"]]
    expected = {
        "disagreement": "missed_failure",
        "contexts": ["חבילה 0 עולה 39 ש״ח, כולל eSIM."],
        "label": "contradicted",
    }
    expected |= {"causes": ["contradiction"], "marks": ["39 ש״ח"], "note": "=מחיר שגוי", "judge_reason": "Fine."}
    assert row.items() >= expected.items()
    assert not any(each["note"].startswith("=") for each in read_csv(tmp_path / "e.csv"))
    miyar("errors", "--judge", "j", "--out", "e.csv", "--project", "project")
    with pytest.raises(MiyarError, match="would lose data"):
        team.project.errors("j", team.exported())


def test_a_refused_judge_leads_to_improve_and_its_first_option_to_a_split(tmp_path, miyar):
    team, _ = labelled_team(tmp_path / "project", lambda made: of_members(made, skill=0.5), labelled=300)
    for command in (["report"], ["decide", "--judge", "a"], ["gate", "--judge", "a"]):
        shown = miyar(*command, "--project", "project", exits=3 * (command[0] == "gate")).stdout
        assert "miyar improve" in shown.splitlines()[-1]
    before = team.project.rounds()
    options = team.project.improve().options
    assert (options[0].way, options[0].cross_validated, options[0].calls) == ("route", True, 3)
    assert {"panel", "majority", "prompt", "gate_on_labels"} <= {each.way for each in options}
    assert (team.project.rounds(), team.project.status().splits) == (before, [])
    follow(miyar, team, options[0].command)
    [split] = team.project.status().splits
    assert split.settled == pytest.approx(options[0].settled, abs=0.15)
    assert "Estimated kappa" in miyar("improve", "--project", "project").stdout


def test_a_better_threshold_is_taken_by_its_command(tmp_path, miyar):
    team, _ = labelled_team(tmp_path / "project", lambda made: scores(made, skill=2, threshold=0.95), labelled=300)
    [option] = [each for each in team.project.improve().options if each.way == "threshold"]
    assert (option.rank, option.cross_validated, option.labels_needed) == (1, True, 0)
    follow(miyar, team, option.command)
    assert (team.row().outcome, team.project.improve().options) == ("trusted", [])


def test_a_trusted_rival_becomes_that_language_s_judge_at_the_gate(tmp_path, miyar):
    team = Team(tmp_path / "project")
    hebrew, persian = (answers(0, 150, language=tag, wrong=0) for tag in ("he", "fa"))
    team.add(verdicts([*hebrew, *rejudged(persian, 3)]), verdicts(persian, "k"), labels([*hebrew, *persian]))
    team.project.decide("j")
    tonight = [answers(1000, 60, language=tag, wrong=0) for tag in ("he", "fa")]
    team.add(*map(verdicts, tonight), run="tonight")
    assert team.project.gate(judge="j").exit_code == 3
    best = team.project.improve().options[0]
    assert (best.language, best.way, best.judge) == ("fa", "judge", "k")
    follow(miyar, team, best.command)
    assert team.project.gate(judge="j").reasons == ["k has no verdict on faithfulness in Persian."]
    team.add(verdicts(tonight[1], "k"), run="tonight")
    result = team.project.gate(judge="j")
    assert result.passed
    assert {(row.judge, row.language, row.items) for row in result.rows if row.language != "all"} == {
        ("j", "he", 60),
        ("k", "fa", 60),
    }
    assert team.project.gate().reason_codes == ["no_judge"]
    team.project.set("gate.judge", "j")
    miyar("gate", "--project", "project")


def test_where_people_disagree_as_much_the_rubric_comes_first(tmp_path):
    team, made = labelled_team(tmp_path, lambda made: scores(made, skill=0.5))
    team.add(labels([each._replace(is_good=each.is_passed) for each in rejudged(made[:60], 3)], "r2"), run="first")
    assert team.project.improve().options[0].way == "rubric"


def test_a_setting_keeps_the_comments_and_a_bad_one_changes_nothing(project, miyar):
    path = project.folder / "miyar.toml"
    comments = [line for line in path.read_text().splitlines() if line.startswith("#")]
    miyar("set", "policy.languages", '["he", "fa"]', "--project", project.folder)
    miyar("set", 'judges."ragas/x".model', "m-1", "--project", project.folder)
    config, before = project.workspace.config, path.read_text()
    assert (config.policy.languages, config.judge("ragas/x").model) == (("he", "fa"), "m-1")
    assert [line for line in before.splitlines() if line.startswith("#")] == comments
    for key, value, message in [
        ("policy.kapa", 0.7, "not a setting"),
        ("policy.kappa", 7, "less than 1"),
        ("a b", 1, "not a key"),
    ]:
        with pytest.raises(MiyarError, match=message):
            project.set(key, value)
    assert path.read_text() == before
    project.set("policy.languages")
    assert project.workspace.config.policy.languages == ()


def test_a_setting_that_would_end_trust_says_so_first(tmp_path):
    team = Team(tmp_path)
    team.earn_trust()
    with pytest.raises(MiyarError, match="this would end the trust in j in Hebrew"):
        team.project.set("policy.kappa", 0.7)
    assert team.row().recorded
    team.project.set("policy.kappa", 0.7, force=True)
    assert not team.row().recorded


def test_the_forecast_of_a_panel_s_split_gives_the_range_that_it_is_the_average_of(tmp_path):
    team, _ = labelled_team(tmp_path / "project", of_members, labelled=300)
    [option] = [each for each in team.project.improve().options if (each.way, each.judge) == ("route", "panel")]
    least, most = map(int, re.search(r"it settled (\d+)% to (\d+)%", option.why).groups())
    assert least < 100 * option.settled < most
