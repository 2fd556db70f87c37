"""`miyar route`, and the split that it earns."""

import json

import pytest

from calibration import MiyarError
from calibration.labelling.session import ReviewSession
from tests.certification.worlds import Team, answers, labels, verdicts
from tests.helpers import configure, number_of, read_jsonl, write_csv
from tests.labelling.sessions import held, save
from tests.routing.worlds import labelled_team, routes, scores


@pytest.fixture
def team(tmp_path):
    return labelled_team(tmp_path / "project")[0]


def looks(team, side="missed_failures"):
    [split] = json.loads((team.project.folder / "miyar-decisions.json").read_text())["splits"]
    return [each["number"] for each in split[side]["looks"]]


def test_a_judge_that_is_not_trusted_settles_a_part_within_its_bounds_and_people_get_the_rest(team):
    tonight = answers(1000, 500, good=0.5)
    team.add(scores(tonight), run="tonight")
    assert team.row().outcome != "trusted"
    result, routed = routes(team)
    [row] = result.languages
    assert (result.run, len(routed), row.has_split) == ("tonight", 500, True)
    assert row.summary == (
        f"In Hebrew this judge can settle {row.settled:.0%} of answers; "
        f"people check the rest, about {row.people} a night."
    )
    assert 0.4 < row.settled < 0.9
    for is_good, wrongly in ((False, "pass"), (True, "fail")):
        own = [routed[each.number] for each in tonight if each.is_good == is_good]
        assert own.count(wrongly) / len(own) <= 0.1
    assert {number_of(each) for each in team.todo()} == {number for number, to in routed.items() if to == "people"}
    first = read_jsonl(team.project.folder / "routes.jsonl")[0]
    assert list(first) == ["item", "run", "case", "language", "question", "contexts", "answer", "route"]


def test_labels_on_the_routed_answers_are_no_random_sample(team):
    tonight = answers(1000, 100, good=0.5)
    team.add(scores(tonight), run="tonight")
    before, (_, routed) = team.row(), routes(team)
    session = ReviewSession(team.project.workspace, "r2")
    save(session, held(session)[0], "supported")
    team.label_the_queue(tonight, most=10)
    # The rest come back as a plain sheet, with no design.
    open_now = {number_of(row) for row in team.todo()}
    team.add(labels([each for each in tonight if each.number in open_now]), run="tonight")
    assert (team.row().n, team.row().kappa, team.todo()) == (before.n, before.kappa, [])
    assert routes(team)[1] == routed
    assert looks(team) == [1]


def test_the_same_labels_are_one_look_at_any_bound_and_half_as_many_again_are_the_next(team):
    first = team.project.route("j").languages[0]
    assert team.project.route("j", max_missed=0.25, max_false_alarms=0.25).languages[0].settled > first.settled
    tight = team.project.route("j", max_missed=0.01, max_false_alarms=0.01)
    assert not tight.languages[0].has_split
    assert "`miyar route --judge j --max-missed 0.25 --max-false-alarms 0.25` restores" in tight.warnings[-1]
    assert (team.project.route("j").languages, looks(team)) == ([first], [1])
    more = answers(2000, 150, good=0.5)
    team.add(scores(more[:20]), labels(more[:20]), run="first")
    team.project.route("j")
    assert looks(team) == [1]
    team.add(scores(more[20:]), labels(more[20:]), run="first")
    again = team.project.route("j").languages[0]
    assert (looks(team), again.expires_at) == ([1, 2], first.expires_at)
    assert again.pass_above <= first.pass_above


def test_another_judge_s_look_shares_the_risk_and_an_export_carries_it(tmp_path):
    team, _ = labelled_team(tmp_path, lambda made: [*scores(made), *scores(made, "k")])
    team.project.route("k")
    moved = team.moved()
    assert [each.state for each in moved.project.status().splits] == ["holds"]
    moved.project.route("j")
    filed = json.loads((moved.project.folder / "miyar-decisions.json").read_text())["splits"]
    assert {each["judge"]: each["missed_failures"]["look"] for each in filed} == {"j": 2, "k": 1}


def test_too_few_failures_say_how_many_it_takes_and_the_advice_leads_to_a_split(tmp_path, miyar):
    team, made = labelled_team(tmp_path / "project", count=500, labelled=30, good=0.6)
    [row] = team.project.route("j").languages
    assert (row.has_split, row.reason_codes[0], row.people, team.todo()) == (False, "too_few_failures", 500, [])
    assert "takes 31 labelled failures" in row.reasons[0]
    miyar(*row.command.split()[1:], "--project", team.project.folder)
    team.label_the_queue(made)
    assert team.project.route("j").languages[0].pass_above is not None
    assert looks(team) == [1]


def test_a_coin_is_refused(tmp_path):
    team, _ = labelled_team(tmp_path, lambda made: scores(made, skill=0), labelled=300)
    [row] = team.project.route("j", max_missed=0.3, max_false_alarms=0.3).languages
    assert (row.has_split, row.reason_codes, row.command) == (
        False,
        ["no_better_than_chance"],
        "miyar improve --judge j",
    )


def test_a_judge_that_came_after_the_labels_earns_no_split_on_them(tmp_path):
    team, made = labelled_team(tmp_path)
    team.add(scores(made, "later", skill=3), run="first")
    assert (row := team.project.route("later").languages[0]).labels == 0
    assert not row.has_split


def test_words_and_scores_that_run_the_other_way_are_routed_too(tmp_path):
    def rated(made):
        turned = [
            row | {"judge": "low", "value": round(1 - row["value"], 3), "lower_is_better": True} for row in scores(made)
        ]
        return [*turned, *verdicts(made, "words", threshold=1)]

    team, _ = labelled_team(tmp_path / "one", rated)
    assert routes(team, "low")[1] == routes(labelled_team(tmp_path / "two")[0])[1]
    assert team.project.route("words", max_missed=0.2, max_false_alarms=0.2).languages[0].settled == 1


def test_unscored_answers_and_other_languages_go_to_people(team):
    tonight = answers(1000, 30)
    failed = [row | {"value": None, "error": "timeout"} for row in scores(tonight)]
    team.add(failed, scores(answers(2000, 30, language="ar"), skill=3), run="tonight")
    assert set(routes(team)[1].values()) == {"people"}


@pytest.mark.parametrize(
    ("change", "state"),
    [
        (lambda team: team.project.withdraw(reviewer="r1"), "void"),
        (lambda team: configure(team.project, "[judges.j]\nthreshold = 0.7"), "void"),
        (lambda team: configure(team.project, '[criteria.faithfulness]\nrubric = "Other."'), "void"),
        (lambda team: configure(team.project, "[policy]\nkappa = 0.9"), "holds"),
    ],
    ids=["labels withdrawn", "threshold", "rubric", "policy"],
)
def test_what_voids_a_split(team, change, state):
    team.project.route("j")
    change(team)
    assert [each.state for each in team.project.status().splits] == [state]


def test_bad_requests_change_nothing(team, tmp_path):
    sheet = write_csv(tmp_path / "labels.csv", labels(answers(0, 3)))
    before = sheet.read_bytes()
    for options, message in [
        ({"max_missed": 10}, "--max-missed is 10"),
        ({"out": sheet}, "would lose data"),
        ({"out": tmp_path / "routes.txt"}, "End the name in"),
        ({"run": "nope"}, "no run named"),
        ({"language": "fa"}, "Choose one of: he"),
    ]:
        with pytest.raises(MiyarError, match=message):
            team.project.route("j", **options)
    assert (sheet.read_bytes(), team.project.status().splits) == (before, [])
    for ending in ("csv", "xlsx") * 2:
        assert team.project.route("j", out=tmp_path / f"routes.{ending}").out


def test_a_judge_with_no_model_is_refused(tmp_path):
    team = Team(tmp_path)
    team.project.import_(team.file(scores(answers(0, 5))))
    with pytest.raises(MiyarError, match="--model NAME"):
        team.project.route("j")
