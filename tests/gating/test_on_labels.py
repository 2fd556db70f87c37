"""People's labels come first, and can settle a run with no trusted judge."""

import json
import shlex

import pytest

from calibration import MiyarError
from tests.certification.worlds import Answer, answers, labels, verdicts
from tests.gating.teams import GatingTeam, reworded
from tests.helpers import configure, item, label, number_of, verdict


def test_labels_settle_a_golden_set_in_a_clone_whatever_the_judge_says(team):
    made = team.golden_set()
    for rows in (
        verdicts(made),
        [row | {"value": None} for row in verdicts(made)],
        [row | {"judge_model": "new"} for row in verdicts(made)],
    ):
        results = [team.gate_in_a_clone(rows, bound) for bound in (0.9, 0.91)]
        assert [(each.exit_code, each.rows[0].rests_on, each.rows[0].labelled) for each in results] == [
            (0, "labels", 80),
            (5, "labels", 80),
        ]
    assert item(3)["question"] not in (team.project.folder / "miyar-decisions.json").read_text(encoding="utf-8")


def test_a_label_overrules_a_trusted_judge_too(team):
    team.earn_trust()
    made = [Answer(n, n % 2 == 0, n % 2 == 0 or n % 10 == 1) for n in range(1000, 1030)]
    team.add(verdicts(made), labels(made), run="second")
    row = team.gate(bound=0.55).rows[0]
    assert (row.judge_pass_rate, row.corrected_pass_rate.estimate, row.ruling) == (0.6, 0.5, "under_bound")


@pytest.mark.parametrize(
    ("changed", "bound", "exits", "needed"),
    [(5, 0.8, (0,), 0), (5, 0.88, (3, 4), 5), (40, 0.8, (3, 4), 40), (5, 0.95, (5,), 0)],
)
def test_unchanged_answers_say_nothing_of_those_that_changed(team, changed, bound, exits, needed):
    result = team.gate_in_a_clone(reworded(team.golden_set(), range(80 - changed, 80)), bound)
    assert (result.exit_code in exits, result.rows[0].labels_needed) == (True, needed)
    assert (result.rows[0].corrected_pass_rate.low, result.rows[0].corrected_pass_rate.high) == (
        (72 - changed) / 80,
        0.9,
    )


def test_an_untrusted_judge_cannot_take_answers_out_of_the_rate(team):
    rows = reworded(team.golden_set(), range(40, 80))
    rows[40:60] = [row | {"value": "no_claims"} for row in rows[40:60]]
    rows[60:] = [row | {"answer": "We cannot provide refunds after 9 days.", "value": 1} for row in rows[60:]]
    assert team.gate(rows, bound=0.75).rows[0].labels_needed == 40


@pytest.mark.parametrize("where", ["project", "clone"])
def test_a_run_that_drops_cases_of_its_set_does_not_pass_until_they_are_retired(team, where):
    made = team.golden_set()
    gate = team.gate_in_a_clone if where == "clone" else lambda rows, bound: team.gate(rows, bound=bound)
    assert gate(verdicts(made[4:]), 0.9).passed
    assert "lacks 8 of the 80 questions" in gate(verdicts(made[8:]), 0.95).reasons[0]
    team.add(verdicts(made[8:]), run="smaller")
    assert team.gate(bound=0.95).exit_code == 4
    team.decided()
    assert gate(verdicts(made[8:]), 0.95).exit_code == 4
    assert "no longer requires a run to include 8 questions" in " ".join(team.project.decide("j", retire=True).warnings)
    team.decided()
    assert gate(verdicts(made[8:]), 0.95).passed


@pytest.mark.parametrize("kept", [0, 3])
def test_nor_does_one_that_drops_a_language_of_its_set(team, kept):
    hebrew, persian = answers(0, 80, good=0.95), answers(0, 80, good=0.5, language="fa")
    team.add(verdicts(hebrew + persian), labels(hebrew + persian))
    team.project.decide("j")
    assert team.gate_in_a_clone(verdicts(hebrew + persian[:kept]), 0.8).exit_code == 4
    assert team.gate_in_a_clone(verdicts(hebrew), 0.8, language="he").passed


def test_refusals_that_people_call_faithful_are_refusals_still(team):
    rows = [verdict(n, 1, **({"answer": "אין לי מידע על כך."} if n < 60 else {})) for n in range(80)]
    team.add(rows, [row | {"judge": None, "reviewer": "r1", "value": "supported"} for row in rows])
    assert "max_refusals" in team.gate(bound=0.8).reason_codes


def test_a_few_answers_with_no_verdict_may_be_the_bad_ones(team):
    rows = [*verdicts(team.golden_set()), *(item(n) for n in range(100, 104))]
    assert "Import a verdict, even an empty one, for the 4 answers" in team.gate(rows, bound=0.9).reasons[0]
    assert team.gate(rows, bound=0.85).rows[0].rests_on == "some_labels"


@pytest.mark.parametrize("way", ["bound", "baseline file", "baseline run", "two runs"])
def test_the_printed_commands_lead_to_a_ruling_on_a_mended_file(team, miyar, way):
    bad, good = answers(0, 80, good=0.5, wrong=0.3), [Answer(n, True, True) for n in range(80)]
    team.add(verdicts(bad))
    team.project.sample(for_gate=True, fail_under=0.8)
    team.label_the_queue(bad)
    rows = reworded(good, [each.number for each in bad if not each.is_good or "baseline" in way])
    rows = [row | {"run": "ab"[n % 2]} for n, row in enumerate(rows)] if way == "two runs" else rows
    baseline = {"baseline file": team.file(verdicts(bad)), "baseline run": "default"}.get(way)
    check = ("--baseline", baseline) if baseline else ("--fail-under", 0.8)
    gate = ("gate", team.file(rows), "--judge", "j", "--model", "m", *check, "--project", team.project.folder)
    needed = sum(row["answer"].endswith("!") for row in rows)
    *_, headline, step = filter(
        None, miyar(*gate, exits=3 if team.row().outcome == "not_trusted" else 4).stdout.splitlines()
    )
    for command in step.removeprefix("Next: ").split(" && "):
        miyar(*shlex.split(command)[1:])
    assert (f"needs {needed} labels" in headline, team.label_the_queue(good)) == (True, needed)
    miyar(*gate)


def test_labels_that_no_longer_stand_settle_nothing(team):
    rows = verdicts(team.golden_set())
    configure(team.project, '[criteria.faithfulness]\nrubric = "Be stricter."')
    assert team.gate_in_a_clone(rows, 0.8).rows[0].labelled == team.gate(rows, bound=0.8).rows[0].labelled == 0
    configure(team.project, "")
    team.project.withdraw(reviewer="r1")
    result = team.gate(rows, bound=0.8)
    assert (result.rows[0].labelled, "lacks the latest on 80 labels" in " ".join(result.warnings)) == (0, True)
    team.project.decide("j")
    assert team.gate_in_a_clone(rows, 0.8).rows[0].labelled == 0


def test_labels_that_do_not_say_blind_or_are_on_bare_ids_settle_no_later_file(team):
    ids = [{"item": f"q{n}", "language": "he", "criterion": "faithfulness"} for n in range(40)]
    rated = [each | {"judge": "j", "value": 1} for each in ids]
    team.add(rated, [each | {"reviewer": "r1", "value": "supported"} for each in ids])
    assert (team.gate(bound=0.8).exit_code, team.gate(rated, bound=0.8).exit_code) == (0, 4)
    made = answers(0, 40, good=1)
    team.add(verdicts(made), labels(made), blind=None, run="unsaid")
    result = team.gate(bound=0.8)
    assert (result.exit_code, result.next) == (4, "miyar import LABELS --blind")


def test_a_file_s_own_labels_count(team):
    made = answers(0, 40, good=0.9)
    assert team.gate(verdicts(made) + labels(made), bound=0.7, blind=True).rows[0].rests_on == "labels"


def test_another_clone_s_labels_stay_in_the_file(team, tmp_path):
    rows = verdicts(team.golden_set())
    other = GatingTeam(tmp_path / "other")
    (other.project.folder / "miyar-decisions.json").write_bytes(
        (team.project.folder / "miyar-decisions.json").read_bytes()
    )
    other.add([verdict(500, 1), label(500, "supported")])
    other.project.decide("j")
    assert other.gate_in_a_clone(rows, 0.8).passed


@pytest.mark.parametrize(
    ("count", "good", "most"), [(40, 0.8, 40), (300, 0.8, 180), (1500, 0.8, 300), (1500, 0.6, 300), (1500, 0.95, 300)]
)
def test_it_says_how_many_to_label_one_command_queues_them_and_then_it_answers(team, miyar, count, good, most):
    made = answers(0, count, good=good, wrong=0.3)
    team.add(verdicts(made), run="tonight")
    asked = team.gate(bound=0.8)
    needed = asked.rows[0].labels_needed
    assert (asked.exit_code, f"Label {needed} answers" in asked.reasons[0], needed <= most) == (4, True, True)
    queued = [
        json.loads(miyar(*asked.next.split()[1:], "--json", "--project", team.project.folder).stdout) for _ in range(2)
    ]
    assert ([each["added"] for each in queued], team.label_the_queue(made)) == ([needed, 0], needed)
    team.decided()
    truth = sum(each.is_good for each in made) / count
    for result in (team.gate(bound=0.8), team.gate_in_a_clone(verdicts(made), 0.8)):
        rate = result.rows[0].corrected_pass_rate
        assert (result.exit_code, rate.low <= round(truth, 10) <= rate.high) == (0 if rate.estimate >= 0.8 else 5, True)


def test_a_sample_goes_on_standing_for_the_answers_that_have_not_changed(team):
    made = answers(0, 800, good=0.9, wrong=0.3)
    team.add(verdicts(made), run="first")
    team.project.sample(for_gate=True, fail_under=0.8)
    team.label_the_queue(made)
    team.decided()
    assert team.gate_in_a_clone(reworded(made, range(5)), 0.8).passed
    team.add(reworded(made, range(100)), run="second")
    assert 0 < team.project.sample(for_gate=True, fail_under=0.8).added <= 100
    assert all(number_of(row) < 100 for row in team.todo())
    team.label_the_queue(made)
    assert team.gate(bound=0.8).passed


def test_mending_only_the_failures_that_were_labelled_does_not_pass_the_rest(team):
    made = answers(0, 1000, good=0.7, wrong=0.3)
    team.add(verdicts(made), run="first")
    team.project.sample(for_gate=True, fail_under=0.85)
    seen = {number_of(row) for row in team.todo()} & {each.number for each in made if not each.is_good}
    team.label_the_queue(made)
    mended = reworded(made, seen)
    team.add(
        mended,
        [row | {"judge": None, "reviewer": "r1", "value": "supported"} for row in mended if number_of(row) in seen],
        run="second",
    )
    assert (team.gate(bound=0.85).passed, team.gate(bound=0.85).rows[0].labels_needed > 0) == (False, True)


def test_a_sample_of_many_runs_does_not_speak_for_the_bad_one_among_them(team):
    good, bad = answers(0, 1000, good=0.97, wrong=0.3), answers(2000, 60, good=0.4, wrong=0.3)
    team.add(verdicts(good), run="good")
    team.add(verdicts(bad), run="bad")
    team.project.sample(0.2)
    team.label_the_queue(good + bad)
    assert not team.gate(bound=0.7).passed
    team.project.sample(for_gate=True, fail_under=0.7)
    assert all(number_of(row) >= 2000 for row in team.todo())
    team.label_the_queue(bad)
    assert (team.gate(bound=0.7).exit_code, team.moved().row().kappa) == (5, team.row().kappa)


def test_a_sample_whose_bad_answers_were_passed_over_stands_for_nothing(team):
    made = answers(0, 600, good=0.6, wrong=0.3)
    team.add(verdicts(made))
    team.project.sample(for_gate=True, fail_under=0.8)
    team.label_the_queue([each for each in made if each.is_good])
    assert team.gate(bound=0.8).rows[0].rests_on is None
    team.label_the_queue(made)
    assert team.gate(bound=0.8).exit_code == 5


def test_a_frequent_answer_is_always_among_those_to_label(team):
    made = answers(0, 1000, good=0.95, wrong=0.3)
    team.add(verdicts(made), verdicts([Answer(5000, False, True)]) * 300)
    team.project.sample(for_gate=True, fail_under=0.85)
    team.label_the_queue([*made, Answer(5000, False, True)])
    assert team.gate(bound=0.85).exit_code == 5


@pytest.mark.parametrize("size", [60, 600])
@pytest.mark.parametrize("together", [False, True])
def test_nights_under_one_name_are_settled_in_one_sitting(team, size, together):
    made = [answers(start, size, good=0.9, wrong=0.3) for start in (0, 1000)]
    files = [team.file(verdicts(night)) for night in made]
    for own in [files] if together else zip(files):
        team.project.import_(*own, model="m", run="nightly")
    needed = team.gate(bound=0.8).rows[0].labels_needed
    assert team.project.sample(for_gate=True, fail_under=0.8).added == needed
    team.label_the_queue(made[0] + made[1])
    assert team.gate(bound=0.8).passed
    assert team.project.gate(*files, judge="j", model="m", fail_under=0.8).passed


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"for_gate": True}, "Give the lowest pass rate"),
        ({"fail_under": 0.8}, "with --for-gate"),
        ({"for_gate": True, "more": 5}, "its own sample"),
    ],
)
def test_flags_that_do_not_go_together_queue_nothing(team, options, said):
    team.add(verdicts(answers(0, 40)))
    with pytest.raises(MiyarError, match=said):
        team.project.sample(**options)
    assert team.todo() == []


@pytest.mark.parametrize("is_stored", [True, False])
def test_the_next_step_retires_dropped_questions_and_says_so(team, miyar, is_stored):
    rows, where = verdicts(team.golden_set()[8:]), ("--project", team.project.folder)
    if is_stored:
        team.add(rows, run="smaller")
    gate = ("gate", *(() if is_stored else (team.file(rows), "--model", "m")), "--judge", "j", "--fail-under", 0.95)
    purpose, _, commands = miyar(*gate, *where, exits=4).stdout.splitlines()[-1].partition(": ")
    assert "if you dropped them on purpose" in purpose
    for command in commands.split(" && "):
        miyar(*shlex.split(command)[1:])
    miyar(*gate, *where)


def test_retiring_is_not_advised_for_an_older_run_which_it_cannot_help(team):
    made = team.golden_set()
    team.add(verdicts(made[8:]), run="smaller")
    team.add(verdicts(made), run="whole")
    result = team.gate(bound=0.95, run="smaller")
    assert (result.reason_codes, result.next) == (["max_missing"], None)


@pytest.mark.parametrize(
    ("flags", "is_a_sample"), [((), True), (("--more", 100), False), (("--for-gate", "--fail-under", 0.8), False)]
)
def test_only_a_sample_is_said_to_be_drawn_at_random(team, miyar, flags, is_a_sample):
    team.add(verdicts(answers(0, 80)))
    assert ("drawn at random" in miyar("sample", *flags, "--project", team.project.folder).stdout) == is_a_sample
