"""The gate passes a run only on a trusted, unchanged judge and a high enough score."""

import json

import pandas as pd
import pytest

import calibration
from calibration import MiyarError
from calibration.certification.decisions.history import revision
from tests.bias.leaning import pair
from tests.certification.daily import DECLARED, clone_of, is_good, judged, label_the_queue, trust
from tests.helpers import configure, item, label, verdict

REFUSAL = "אין לי מידע על כך."


@pytest.fixture
def gate(project, jsonl):
    def run(rows, fail_under=None, **options):
        return project.gate(jsonl(rows), fail_under=fail_under, **{"judge": "j", "model": "m", **options})

    return run


def in_language(result, language="he"):
    [row] = [row for row in result.rows if row.language == language]
    return row


def test_the_bound_holds_the_corrected_rate_and_not_the_judges(project, jsonl, gate):
    def lenient(number):
        return is_good(number, 2) or number % 10 == 0

    rows = [*judged(0, 500, judge=lenient), *(label(n, is_good(n, 2)) for n in range(500))]
    project.import_(jsonl(rows), **DECLARED)
    project.decide("j")
    result = gate(judged(1000, judge=lenient), 0.55)
    row = in_language(result)
    assert (row.judge_pass_rate, row.corrected_pass_rate.estimate) == pytest.approx((0.6, 0.5))
    assert (result.exit_code, row.within_noise, result.next) == (5, True, "miyar causes")
    assert [gate(judged(1000, judge=lenient), bound).exit_code for bound in (0.5, 0.45)] == [4, 0]
    assert not in_language(gate(judged(1000, judge=lenient), 0.2)).within_noise


def test_it_checks_the_projects_newest_run_or_a_named_one_and_changes_nothing(project, jsonl, miyar):
    trust(project, jsonl)
    project.import_(jsonl(judged(1000, judge=lambda n: is_good(n, 2))), run="worse", model="m")
    before = revision(project.workspace), (project.folder / "miyar-decisions.json").read_bytes()
    command = ("gate", "--judge", "j", "--fail-under", "0.7", "--project", project.folder, "--json")
    assert json.loads(miyar(*command, exits=5).stdout)["run"] == "worse"
    assert json.loads(miyar(*command, "--run", "first").stdout)["passed"]
    assert "no run named" in miyar(*command, "--run", "other", exits=1).stderr
    assert (revision(project.workspace), (project.folder / "miyar-decisions.json").read_bytes()) == before


def test_a_run_that_its_judge_never_rated_does_not_pass(project, jsonl):
    trust(project, jsonl)
    project.import_(jsonl([item(n) for n in range(1000, 1010)]), run="unjudged")
    result = project.gate(judge="j")
    assert (result.exit_code, result.reason_codes) == (4, ["no_verdicts"])


def test_a_clone_takes_a_dataframe_and_makes_no_database(project, jsonl, tmp_path):
    trust(project, jsonl)
    clone = clone_of(project, tmp_path / "clone")
    assert calibration.gate(pd.DataFrame(judged(1000)), project=clone, judge="j", model="m", fail_under=0.7).passed
    with pytest.raises(MiyarError, match="no run to check"):
        calibration.gate(project=clone, judge="j")
    assert not (clone / "miyar.db").exists()


@pytest.mark.parametrize(("count", "required", "code"), [(10, "", 0), (11, "", 4), (1, '"ar"', 4)])
def test_languages_that_nobody_requires_may_make_up_five_percent_together(project, jsonl, gate, count, required, code):
    configure(project, f"[policy]\nlanguages = [{required}]")
    trust(project, jsonl)
    others = [verdict(n, True, "en" if n % 2 else "ar") for n in range(count)]
    result = gate(judged(1000, 200 - count) + others)
    assert (result.exit_code, in_language(result, "ar").ruling) == (code, "no_evidence")


def test_the_narrowest_table_gives_the_bound_and_the_flag_overrules_it(project, jsonl, gate):
    trust(project, jsonl, ("he", "fa"))
    configure(project, "[gate]\nfail_under = 0.7\n[gate.criteria.faithfulness.languages.fa]\nfail_under = 0.9")
    rows = judged(1000, languages=("he", "fa"))
    assert [(row.fail_under, row.blocks) for row in gate(rows).rows] == [(0.9, True), (0.7, False), (None, False)]
    loosened = gate(rows, 0.7)
    assert loosened.passed
    assert "overrules a higher bound in miyar.toml, for Persian" in loosened.warnings[-1]


def test_a_system_cannot_pass_by_refusing(project, jsonl, gate):
    trust(project, jsonl)
    refusals = [verdict(n, True, answer=REFUSAL) for n in range(2000, 2300)]
    assert gate(refusals, 0.7).exit_code == 5
    result = gate(judged(1000) + refusals[:50], 0.7)
    assert (result.passed, in_language(result).refusal_share, in_language(result).judge_pass_rate) == (True, 0.2, 0.75)
    configure(project, "[gate]\nmax_refusals = 0.1")
    assert "max_refusals" in gate(judged(1000) + refusals[:50], 0.7).reason_codes


def test_a_judge_cannot_pass_by_failing_or_by_leaving_items_out(project, jsonl, gate):
    trust(project, jsonl)
    failing = gate(judged(1000, judge=lambda n: is_good(n) or None), 0.7)
    assert (failing.exit_code, in_language(failing).unscored_share) == (4, 0.25)
    partial = [*judged(1000, 100), *(item(n) for n in range(2000, 2100))]
    assert "max_unjudged" in gate(partial, 0.7).reason_codes
    configure(project, "[gate]\nmax_unjudged = 1")
    assert gate(partial, 0.7).passed
    assert gate([*judged(1000, 100), *(item(n, "fa") for n in range(100))]).exit_code == 4


def test_unscored_items_that_labels_showed_to_be_refusals_are_allowed_for(project, jsonl, gate):
    silent = [row for n in range(500, 540) for row in (verdict(n, None), label(n, "no_claims"))]
    project.import_(jsonl(silent), run="first", **DECLARED)
    trust(project, jsonl)
    assert gate(judged(1000, 150) + judged(2000, 50, judge=lambda _: None)).passed
    assert gate(judged(1000, 100) + judged(2000, 100, judge=lambda _: None)).exit_code == 4


def test_a_clone_reads_scores_as_the_decision_did(project, jsonl, gate):
    rows = [*judged(0, 120, judge=lambda n: 2 if is_good(n) else 7), *(label(n, is_good(n)) for n in range(120))]
    project.import_(jsonl(rows), scale="0..10", pass_at=3, lower_is_better=True, **DECLARED)
    project.decide("j")
    tonight = judged(1000, judge=lambda n: 3 if is_good(n) else 4)
    result = gate(tonight, 0.7)
    assert (result.passed, in_language(result).judge_pass_rate) == (True, 0.75)
    assert "the threshold" in gate(tonight, 0.7, pass_at=5).reasons[0]
    assert "the scale" in gate(tonight, 0.7, scale="0..100").reasons[0]


def test_another_policy_or_model_or_an_unnamed_one_is_no_evidence(project, jsonl, gate):
    trust(project, jsonl)
    assert "model (m to newer)" in gate(judged(1000), model="newer").reasons[0]
    assert "add --model m" in gate(judged(1000), model=None).reasons[0]
    configure(project, "[policy]\nkappa = 0.9")
    result = gate(judged(1000))
    assert (result.exit_code, "the policy" in result.reasons[0]) == (4, True)


def test_not_trusted_comes_before_missing_evidence_and_a_low_score(project, jsonl, gate):
    project.import_(jsonl([*judged(0, 80, ["fa"]), *(label(n, n % 3 > 0, "fa") for n in range(80))]), **DECLARED)
    project.decide("j")
    assert gate(judged(1000, languages=("fa", "ar")), 0.99).exit_code == 3


def test_a_bounded_criterion_cannot_drop_out(project, jsonl, gate):
    other = [*judged(0, 120, criterion="polite"), *(label(n, is_good(n), criterion="polite") for n in range(120))]
    project.import_(jsonl(other), run="first", **DECLARED)
    trust(project, jsonl)
    configure(project, "[gate.criteria.polite]\nfail_under = 0.5")
    assert gate(judged(1000)).reason_codes == ["criterion_missing"]
    assert gate(judged(1000) + judged(1000, criterion="polite")).passed


@pytest.mark.parametrize("bound", ["82", "-1", "nan"])
def test_a_bound_that_is_no_share_is_an_error_and_no_ruling(project, jsonl, miyar, bound):
    command = ("gate", jsonl(judged(0, 4)), "--judge", "j", "--fail-under", bound, "--project", project.folder)
    assert "from 0 to 1" in miyar(*command, exits=1).stderr


def test_a_languages_bound_covers_its_questions_on_passages_in_another(project, gate):
    configure(project, "[gate]\nfail_under = 0.5\n[gate.languages.he]\nfail_under = 0.9")
    assert in_language(gate(judged(1000, context_language="en")), "he/en").fail_under == 0.9


def test_a_misspelt_criterion_does_not_drop_its_bound(project, jsonl, gate):
    trust(project, jsonl)
    configure(project, "[gate.criteria.faithfullness]\nfail_under = 0.99")
    assert gate(judged(1000)).reason_codes == ["criterion_missing"]


def test_an_empty_answer_is_a_refusal_even_with_no_passages(project, jsonl, gate):
    trust(project, jsonl)
    result = gate(judged(1000, 50) + judged(2000, 150, judge=lambda _: True, answer="", contexts=[]), 0.7)
    assert (result.exit_code, in_language(result).refusal_share) == (5, 0.75)


def test_versions_of_a_judge_share_the_five_percent(project, jsonl, gate):
    trust(project, jsonl)
    others = [*judged(0, 8, ["ar"], judge_model="second"), *judged(0, 8, ["fa"], judge_model="third")]
    assert gate(judged(1000, 184, judge_model="m") + others[:8], model=None).passed
    assert gate(judged(1000, 184, judge_model="m") + others, model=None).exit_code == 4


def test_the_newest_run_is_the_one_that_last_gained_items(project, jsonl):
    trust(project, jsonl)
    for start, run in ((1000, "nightly"), (2000, "trial"), (3000, "nightly")):
        project.import_(jsonl(judged(start, 10)), run=run, model="m")
    assert project.gate(judge="j").run == "nightly"


def test_a_judge_that_passes_more_than_its_errors_allow_has_changed(project, jsonl, gate):
    rows = [*judged(0, 600, judge=lambda n: is_good(n, 2) and n % 20 != 1)]
    project.import_(jsonl([*rows, *(label(n, is_good(n, 2)) for n in range(600))]), **DECLARED)
    project.decide("j")
    assert gate(judged(1000, 400, judge=lambda n: is_good(n, 10)), 0.9).passed
    result = gate(judged(1000, 400, judge=lambda _: True), 0.9)
    assert (result.exit_code, "judge_changed" in result.reason_codes) == (4, True)


def test_trust_in_a_judges_words_does_not_cover_its_scores(project, jsonl, gate):
    trust(project, jsonl)
    result = gate(judged(1000, judge=lambda n: 0.6 if is_good(n) else 0.4))
    assert (result.exit_code, "settings_changed" in result.reason_codes) == (4, True)


def test_a_bound_does_not_block_a_trusted_judge_of_pairs(project, jsonl, gate):
    configure(project, "[gate]\nfail_under = 0.7")
    rows = [pair(n, "ab"[n % 2], **rater) for n in range(120) for rater in ({"judge": "j"}, {"reviewer": "r1"})]
    project.import_(jsonl(rows), **DECLARED)
    project.decide("j")
    result = gate([pair(n, "ab"[n % 2], judge="j") for n in range(1000, 1100)])
    assert (result.reasons, "Only the judge's trust is checked on" in result.warnings[-1]) == ([], True)


def test_a_result_is_true_only_if_it_passed(project, jsonl, gate):
    undecided = gate(judged(1000))
    assert (bool(undecided), undecided.next) == (False, "miyar decide --judge j")
    clone = clone_of(project, project.folder / "clone")
    assert "no miyar-decisions.json" in calibration.gate(jsonl(judged(1000)), project=clone, judge="j").warnings[0]
    trust(project, jsonl)
    assert gate(judged(1000), 0.7)
    assert gate(judged(1000), 0.7).to_frame()["language"].tolist() == ["he", "all"]


@pytest.mark.parametrize(
    ("rows", "settings", "said"),
    [
        (judged(0, 5, ["fa"]), "", "does not pass in Persian"),
        ([verdict(1, True, case=n) for n in range(60)], "", "260 cases count as 201 items"),
    ],
)
def test_a_run_that_passes_says_what_it_got_away_with(project, jsonl, gate, rows, settings, said):
    configure(project, settings)
    trust(project, jsonl)
    result = gate([*judged(1000), *rows], 0.7)
    assert (result.passed, sum(said in each for each in result.warnings)) == (True, 1)


def test_an_audit_s_bad_labels_close_it_before_they_are_recorded(project, jsonl, exported):
    trust(project, jsonl)
    project.import_(jsonl(judged(1000)), run="second", model="m")
    project.audit()
    label_the_queue(project, jsonl, exported, person=lambda *_: False)
    result = project.gate(judge="j")
    assert (result.exit_code, "not recorded yet" in result.reasons[0]) == (3, True)


def test_a_file_does_not_pass_on_a_decision_that_the_project_has_voided(project, jsonl):
    trust(project, jsonl)
    said = project.withdraw(1, labels=True).warnings
    result = project.gate(jsonl(judged(1000)), judge="j", model="m", fail_under=0.5)
    assert (result.exit_code, "were withdrawn" in result.reasons[0]) == (4, True)
    assert "commit miyar-decisions.json" in said[-1]
