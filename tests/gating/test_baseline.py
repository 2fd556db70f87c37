"""`--baseline`, and the files that the gate writes."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

from calibration import MiyarError
from tests.certification.worlds import answers, rejudged, verdicts
from tests.gating.teams import reworded
from tests.helpers import configure


@pytest.fixture
def before(team):
    team.earn_trust()
    return verdicts(rejudged(answers(1000, 300, good=0.9)))


@pytest.mark.parametrize("is_stored", [False, True])
@pytest.mark.parametrize(
    "now",
    [{"answer": "זה בחינם.", "value": 0}, {"answer": "אין לי מידע על כך.", "value": None}],
    ids=["wrong", "refused"],
)
def test_a_plain_fall_on_the_same_cases_exits_5_and_lists_them(team, before, is_stored, now):
    baseline = team.add(before, run="before") and "before" if is_stored else team.file(before)
    after = [row | now if row["value"] else row for row in before[:60]] + before[60:]
    same, worse = (team.gate(rows, baseline=baseline) for rows in (before, after))
    assert (same.exit_code, same.flipped, worse.exit_code) == (0, [], 5)
    assert {each.question for each in worse.flipped} == {row["question"] for row in before[:60] if row["value"]}
    assert (worse.rows[0].worse, worse.rows[0].better) == (len(worse.flipped), 0)


def test_flips_both_ways_and_new_verdicts_on_old_answers_are_no_fall(team, before):
    good, bad = ([n for n, row in enumerate(before) if row["value"] == value] for value in (1, 0))
    after = [
        row | {"answer": "אחרת.", "value": 1 - row["value"]} if n in good[:8] + bad[:5] else row
        for n, row in enumerate(before)
    ]
    after = [row | {"value": 0} if n in good[8:30] else row for n, row in enumerate(after)]
    result = team.gate(after, baseline=team.file(before))
    assert (result.exit_code, result.rows[0].worse, result.rows[0].better) == (0, 8, 5)


def test_other_cases_fewer_cases_or_fewer_languages_are_no_evidence(team, before):
    other, arabic = verdicts(answers(5000, 300)), verdicts(answers(0, 100, language="ar"))
    pairs = ((other, before), (before[:250], before), (before, before + arabic))
    said = [team.gate(after, baseline=team.file(earlier)).reasons[0] for after, earlier in pairs]
    assert ["shares only 0 cases" in said[0], "lacks 17%" in said[1], "baseline has Arabic" in said[2]] == [True] * 3


def test_with_no_trust_the_changed_answers_are_labelled(team, miyar):
    made = team.golden_set()
    assert team.gate(reworded(made, range(76, 80)), baseline="golden").passed
    team.add(reworded(made, range(70, 80)), run="later")
    asked = team.gate(baseline="golden")
    miyar(*asked.next.split()[1:], "--project", team.project.folder)
    assert (asked.rows[0].labels_needed, team.label_the_queue([each._replace(is_good=False) for each in made])) == (
        10,
        10,
    )
    assert team.gate(baseline="golden").exit_code == 5


@pytest.mark.parametrize(("baseline", "said"), [("nowhere.csv", "neither a file nor a run"), ("first", "the very run")])
def test_a_baseline_that_is_none_is_an_error(team, before, baseline, said):
    with pytest.raises(MiyarError, match=said):
        team.gate(baseline=baseline)


def test_the_summary_and_the_junit_file_say_what_the_gate_does(team, before, miyar):
    configure(team.project, "[gate.languages.ar]\nblocks = false")
    after = [row | {"answer": "זה בחינם.", "value": 0} for row in before[:60]] + before[60:]
    files = team.file(after + verdicts(answers(0, 30, language="ar"))), "--baseline", team.file(before)
    for _ in range(2):
        miyar(
            "gate",
            *files,
            "--judge",
            "j",
            "--model",
            "m",
            "--markdown",
            "gate",
            "--junit",
            "junit",
            "--project",
            team.project.folder,
            exits=5,
        )
    summary, suite = Path("gate").read_text(encoding="utf-8"), ElementTree.parse("junit").find("testsuite")
    assert ("## The run fails: it misses a limit" in summary, "pass to fail" in summary, "חבילה" in summary) == (
        True,
        True,
        False,
    )
    assert [suite.get(name) for name in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    assert "clearly worse than the baseline" in suite.find("testcase[@name='Hebrew']/failure").get("message")


@pytest.mark.parametrize("flag", ["--markdown", "--junit"])
def test_neither_is_written_over_ratings(team, before, miyar, flag):
    path = team.file(before)
    kept = path.read_bytes()
    miyar("gate", "--judge", "j", flag, path, "--project", team.project.folder, exits=1)
    assert path.read_bytes() == kept


def test_names_stay_text_in_both(team, tmp_path):
    name = "<b>@team</b> & \x01"
    team.gate(verdicts(answers(0, 30), name), judge=name, markdown=tmp_path / "m.md", junit=tmp_path / "j.xml")
    assert "<b>@team</b> &" in ElementTree.parse(tmp_path / "j.xml").findall("*/testcase")[1].get("classname")
    assert "`<b>@team</b>`" in (tmp_path / "m.md").read_text(encoding="utf-8")
