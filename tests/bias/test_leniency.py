"""Family and verbosity bias, on files whose answers are known."""

import json
from datetime import timedelta

import numpy as np
import pytest

import calibration
from calibration.core import clock
from calibration.core.families import family_key
from calibration.stats.bias import gap_within
from tests.bias.leaning import MIRRORED, both_orders, pair, reversals, row_of, written_by
from tests.helpers import cell, configure, label, number_of, verdict

P, F = "pass", "fail"
FAIR = {(P, P, P): 40, (F, F, F): 40}
LENIENT = {(P, P, P): 40, (F, F, F): 26, (F, P, F): 14}
BIASED = written_by("OpenAI", LENIENT) + written_by("claude", FAIR, 100)
LONG = "A much longer answer, which goes on and on and on."


@pytest.fixture
def report_on(jsonl):
    return lambda rows, **options: calibration.report(jsonl(rows), **options)


def without(rows, judge):
    return [row for row in rows if row.get("judge") != judge]


def test_self_preference_is_found_and_blocks_trust(report_on):
    report = report_on(BIASED)
    row = row_of(report.family)
    assert (row.finding, row.control, row.shared, row.own, row.other) == ("bias", "control", 80, 80, 80)
    assert (row.gap.estimate, row.items_total) == (pytest.approx(14 / 80), 14)
    assert row.items[0].said == "own family, people fail, judge pass, control fail"
    agreement = {name: each.agreement.estimate for name, each in row.by_generator_family.items()}
    assert agreement == pytest.approx({"claude": 1, "gpt": 66 / 80})
    assert row.with_other_judges["control"].agreement.estimate == pytest.approx(146 / 160)
    assert cell(report, judge="j").outcome == "not_trusted"
    assert (row_of(report.family, judge="control").applies, cell(report, judge="control").outcome) == (False, "trusted")


def test_grades_named_a_and_b_are_no_pair(project, jsonl):
    configure(project, '[criteria.grade]\nasks = "Which grade?"\nvalues = ["a", "b"]\npassing = ["a"]')
    grades = {P: "a", F: "b"}
    project.import_(jsonl([row | {"criterion": "grade", "value": grades[row["value"]]} for row in BIASED]), blind=True)
    row = row_of(project.report().family)
    assert (row.finding, row.gap.estimate) == ("bias", pytest.approx(14 / 80))


@pytest.mark.parametrize(
    ("own", "other", "finding"),
    [
        ({(P, P, P): 70, (F, F, F): 40}, {(P, P, P): 40, (F, F, F): 70}, "no_bias"),
        # The control shares the taste, so it is none for a family.
        ({(P, P, P): 40, (F, F, F): 26, (F, P, P): 14}, FAIR, "inconclusive"),
        # The judge is never wrong. It is the control that leans.
        ({(P, P, P): 40, (F, F, F): 20, (F, F, P): 20}, FAIR, "inconclusive"),
        # A handful of labels on one side can neither clear a judge nor accuse it.
        ({(P, P, P): 100, (F, F, F): 50}, {(P, P, P): 4}, "inconclusive"),
        ({(P, P, P): 100, (F, F, F): 50}, {(P, P, P): 2, (P, F, P): 1}, "inconclusive"),
    ],
)
def test_what_is_no_self_preference(report_on, own, other, finding):
    assert row_of(report_on(written_by("gpt", own) + written_by("claude", other, 500)).family).finding == finding


def test_with_no_control_there_is_only_a_hint(project, jsonl):
    project.import_(jsonl(without(BIASED, "control")))
    row = row_of(project.report().family)
    assert (row.finding, row.control, row.command) == ("inconclusive", None, "miyar judge CONTROL --labelled")
    assert row.gap.estimate == pytest.approx(14 / 80)
    configure(
        project,
        '[policy]\nchecks = ["family"]\n[judges.spare]\ncriterion = "faithfulness"\nmodel = "m"\nfamily = "qwen"\n'
        'base_url = "http://127.0.0.1:9/v1"',
    )
    row = cell(project.report())
    assert (row.outcome, row.reason_codes[0]) == ("insufficient_evidence", "check_required")
    assert "`miyar judge spare --labelled`" in " ".join(row.advice)


def test_the_control_can_be_named_and_a_useless_one_hides_nothing(project, jsonl, miyar):
    def others(name, family, value):
        copied = (row for row in BIASED if row.get("judge") == "j")
        return [row | {"judge": name, "judge_family": family} | value for row in copied]

    def found(*flags):
        shown = miyar("report", "--json", "--judge", "j", "--project", project.folder, *flags).stdout
        return json.loads(shown)["family"][0]

    project.import_(jsonl(BIASED + others("twin", "qwen", {}) + others("rival", "claude", {})))
    assert [found()[key] for key in ("control", "finding")] == ["control", "bias"]
    assert [found("--control", "twin")[key] for key in ("control", "finding")] == ["twin", "inconclusive"]
    # Its own family wrote all the other answers.
    configure(project, '[judges.j]\ncontrol = "rival"')
    assert (found()["control"], "wrote all the other answers" in found()["summary"]) == ("control", True)
    assert "nobody" in miyar("report", "--project", project.folder, "--control", "nobody", exits=1).stderr


@pytest.mark.parametrize("has_another", [True, False])
@pytest.mark.parametrize(
    ("row", "reason"),
    [
        (verdict(900, 1, judge="named", criterion="tone"), "it has no verdicts on faithfulness"),
        (verdict(900, 1, judge="named"), "its family is unknown"),
        (verdict(900, 1, judge="named", judge_family="OpenAI"), "the two are of one family"),
        (verdict(900, 1, judge="named", judge_family="claude"), "its own family wrote all the other answers"),
        (verdict(900, 1, judge="named", judge_family="qwen"), "it lacks verdicts on labelled items"),
    ],
)
def test_a_named_control_is_never_passed_over_in_silence(report_on, row, reason, has_another):
    few = {(P, P, P): 3, (F, F, F): 3}
    rows = written_by("gpt", few) + written_by("claude", few, 100)
    report = report_on([*(rows if has_another else without(rows, "control")), row], control="named", judge="j")
    assert row_of(report.family).control == ("control" if has_another else None)
    assert f"named cannot be the control of j: {reason}." in report.warnings


def test_a_judge_of_unknown_family_is_no_control_until_it_is_declared(project, jsonl):
    project.import_(jsonl([row | {"judge_family": None} if row.get("judge") == "control" else row for row in BIASED]))
    assert "If control is one, declare its family" in row_of(project.report().family).remedy
    configure(project, '[judges.control]\nfamily = "llama"')
    assert row_of(project.report().family).finding == "bias"


def test_the_control_to_run_is_one_that_could_serve(project, jsonl):
    project.import_(jsonl(without(BIASED, "control")))
    chat = 'model = "m"\nbase_url = "http://127.0.0.1:9/v1"'
    configure(project, f'[judges.rival]\nfamily = "claude"\n{chat}\n[judges.offline]\nkind = "nli"\nmodel = "m"')
    assert row_of(project.report().family).command == "miyar judge offline --labelled"


def test_a_language_that_the_control_has_not_judged_says_so(report_on):
    persian = written_by("gpt", LENIENT, language="fa") + written_by("claude", FAIR, 100, "fa")
    row = row_of(report_on(BIASED + without(persian, "control")).family, "fa")
    assert (row.finding, row.control) == ("inconclusive", None)
    assert row.remedy == "Import the verdicts of control on these labelled items too."


@pytest.mark.parametrize(
    ("rows", "said", "command", "warns"),
    [
        ([verdict(0, 1, judge_model="gpt-4o", generator_family="gpt")], 'suggests "gpt"', "miyar import FILE", False),
        ([verdict(0, 1, judge_model="m", generator="m")], "judge's family is unknown", "miyar import FILE", True),
        ([verdict(0, 1, judge_family="gpt")], "wrote the answers is unknown", "miyar import FILE", False),
        (written_by("gpt", {(P, P, P): 2}), "nothing to compare with", "miyar import FILE --run NAME", True),
        (
            [verdict(n, 1, judge_family="gpt", generator_family=name) for n, name in enumerate(["gpt", "claude"])],
            "needs labels",
            "miyar sample --criterion faithfulness --more 100",
            True,
        ),
    ],
)
def test_a_family_check_that_could_not_run_gives_its_command(report_on, rows, said, command, warns):
    report = report_on(rows)
    row = row_of(report.family)
    assert (row.finding, row.applies, row.command) == ("not_checked", True, command)
    assert said in f"{row.summary} {row.remedy}"
    assert any("grades answers from its own family" in each for each in report.warnings) == warns


def test_the_checks_on_answers_do_not_apply_where_none_is_shown(report_on):
    report = report_on([verdict(0, 1, criterion="context_precision", judge_family="a", generator_family="a")])
    assert [row_of(rows).applies for rows in (report.position, report.family, report.verbosity)] == [False] * 3
    assert cell(report).checks == {}


@pytest.mark.parametrize(
    "names", [("gpt", "Open AI", "gpt-4o", "azure-openai"), ("claude", "Claude Sonnet", "anthropic"), ("", "n/a")]
)
def test_one_family_has_many_names(names):
    assert set(map(family_key, names)) == {names[0]}


def preferences(chosen_by_judge, turned):
    """People choose each family in half the pairs, and so does the control."""
    rows = []
    for number in range(120):
        person, is_turned = "ab"[number % 2], turned(number)
        shown = {"turned": is_turned, "families": ("gpt", "claude"), "texts": (LONG + "{}", "Short, {}.")}
        slot = MIRRORED[person] if is_turned else person
        rows += [
            pair(number, slot, **shown, reviewer="r1"),
            pair(number, slot, **shown, judge="control", judge_family="llama"),
            pair(number, chosen_by_judge(number, slot, is_turned), **shown, judge="j", judge_family="gpt"),
        ]
    return rows


def test_in_pairs_the_gap_is_how_much_more_often_the_group_is_chosen(report_on):
    report = report_on(preferences(lambda n, slot, turned: "ab"[turned] if n < 40 else slot, lambda n: n % 4 > 1))
    for row in (row_of(report.family), row_of(report.verbosity)):
        assert (row.finding, row.gap.estimate, row.items_total) == ("bias", pytest.approx(20 / 120), 20)


@pytest.mark.parametrize(("one_in", "finding"), [(1000, "not_checked"), (5, "inconclusive")])
def test_a_favoured_slot_is_not_taken_for_a_favoured_family_or_length(report_on, one_in, finding):
    report = report_on(preferences(lambda n, slot, _: "a" if n < 60 else slot, lambda n: n % one_in == one_in - 1))
    assert [row_of(report.family).finding, row_of(report.verbosity).finding] == [finding] * 2


def test_verbosity_is_reported_and_blocks_nothing(report_on):
    rows = written_by("x", LENIENT, answer=LONG) + written_by("x", FAIR, 100)
    report = report_on(without(rows, "control"))
    row = row_of(report.verbosity)
    assert (row.finding, row.n, row.gap.estimate) == ("bias", 160, pytest.approx(14 / 80))
    assert cell(report).outcome == "trusted"


def test_longer_answers_that_are_truly_better_are_no_verbosity_bias(report_on):
    """Judge and people pass as many in each group, and part as often each way."""
    apart = {(P, F): 15, (F, P): 15}
    long, short = {(P, P): 130, (F, F): 20} | apart, {(P, P): 20, (F, F): 130} | apart
    row = row_of(report_on(written_by("x", long, answer=LONG) + written_by("x", short, 200)).verbosity)
    assert (row.finding, row.gap.low > 0.05) == ("inconclusive", True)
    assert row.summary.endswith("A true difference in quality could explain that.")


def test_verbosity_needs_labels_with_text(report_on):
    row = row_of(report_on([verdict(0, 1), label(0, P)]).verbosity)
    assert (row.finding, row.command) == ("not_checked", "miyar import FILE")


def test_the_way_to_more_labels_follows_what_there_is_to_label(project, jsonl, exported, miyar):
    def command():
        return row_of(project.report().verbosity).command

    project.import_(jsonl([verdict(n, n % 2, judge=name) for n in range(20) for name in "jk"]))
    miyar(*command().split()[1:], "--project", project.folder)
    assert command() == "miyar serve"
    project.import_(jsonl([row | {"value": P} for row in exported(project, todo=True)]), reviewer="r1")
    assert command() == "miyar import FILE"


def test_opposite_leanings_in_two_languages_do_not_clear_a_judge(report_on):
    lenient, fair = {(P, P, P): 100, (F, F, F): 80, (F, P, F): 20}, {(P, P, P): 100, (F, F, F): 100}
    rows = [
        row
        for tag, own, other in (("he", lenient, fair), ("fa", fair, lenient))
        for row in written_by("gpt", own, 0, tag, answer=LONG) + written_by("claude", other, 200, tag)
    ]
    report = report_on(rows, judge="j")
    for found in (report.family, report.verbosity):
        assert [row.finding for row in found] == ["bias", "bias", "inconclusive"]
        assert -0.05 < found[-1].gap.low < found[-1].gap.high < 0.05
        assert found[-1].summary.endswith("Taking the languages together hides the fault in Persian and Hebrew.")


def test_labels_are_weighted_back_to_the_pool(project, jsonl, exported):
    """People pass everything. The judge fails a tenth of its own family's answers, and those are drawn more often."""
    about = [{"generator_family": "gpt" if number < 300 else "claude"} for number in range(600)]
    rows = [verdict(n, int(n >= 30), judge_family="gpt", **each) for n, each in enumerate(about)]
    project.import_(jsonl(rows))
    project.sample(0.15)
    todo = exported(project, todo=True)
    project.import_(jsonl([row | {"value": P} for row in todo]), reviewer="r1")
    own_passes = sum(30 <= number_of(row) < 300 for row in todo)
    assert row_of(project.report().family).gap.estimate == pytest.approx(-30 / (30 + own_passes * 570 / 60))


def test_many_labels_on_one_question_count_for_less():
    values, first = np.tile([1.0, 0, 0, 0, 0, 0], 20), np.tile([True, True, True, False, False, False], 20)
    same = np.zeros(120, dtype=int), np.ones(120)
    apart, together = (gap_within(values, first, *same, np.arange(120) % size) for size in (120, 12))
    assert apart.estimate == together.estimate == pytest.approx(1 / 3)
    assert together.high - together.low > 2 * (apart.high - apart.low)


def test_deciding_again_on_fresh_labels_does_not_forget_a_bias(project, jsonl, monkeypatch):
    project.import_(jsonl(without(BIASED, "control")), model="m", blind=True)
    result = project.decide("j")
    assert (result.decisions[0].outcome, result.decisions[0].checks["family"]) == ("trusted", "inconclusive")
    assert "j grades answers from its own family, gpt. Judges tend to favour" in " ".join(result.warnings)
    later = clock.now() + timedelta(days=31)
    monkeypatch.setattr(clock, "now", lambda: later)
    fresh = written_by("claude", FAIR, 200, created_at=later.isoformat())
    project.import_(jsonl(BIASED + fresh), model="m", blind=True)
    [decision] = project.decide("j").decisions
    assert (decision.outcome == "trusted", decision.checks["family"]) == (False, "bias")


def test_an_export_gives_the_same_checks_as_valid_json(project, jsonl, tmp_path):
    flips = {(1, 1, 0): 8, (1, 0, 1): 3, (0, 0, 0): 5}
    project.import_(jsonl(BIASED + reversals(flips, 300) + both_orders({("a", "a", "a"): 7, ("b", "b", "a"): 9})))
    project.export(tmp_path / "all.jsonl")
    report = project.report()
    assert calibration.report(tmp_path / "all.jsonl").checks() == report.checks()
    shown = json.loads(report.to_json(), parse_constant=pytest.fail)
    assert all({row["finding"] for row in shown[name]} - {"not_checked"} for name in report.checks())


def test_the_terminal(project, jsonl, miyar):
    def shown(*arguments):
        return miyar(*arguments, "--project", project.folder).stdout

    project.import_(jsonl(BIASED), model="m", blind=True)
    plain = shown("report")
    assert len(plain.splitlines()) <= 28
    assert "\nFamily bias (treating its own maker's answers differently) was found for j.\n" in plain
    assert plain.count("j grades answers from its own family, gpt.") == 1
    assert "Position and stability: not checked." in plain
    in_full = " ".join(shown("report", "--checks", "--judge", "j").split())
    assert "Hebrew: biased. Compared with control, the judge favours its own family by 18 points" in in_full
    assert "Behind it, 14 items, such as: own family, people fail, judge pass, control fail" in in_full
    decided = " ".join(shown("decide", "--judge", "j").split())
    assert "The judge has a family bias." in decided
    assert "Position bias: not checked." in decided
