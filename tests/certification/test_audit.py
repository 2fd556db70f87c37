"""An audit renews trust on fresh labels of new runs, or ends it."""

import shutil

import pytest

from calibration import Project
from calibration.certification.decisions.history import decision_history, revision
from tests.certification.daily import DECLARED, is_good, judged, label_the_queue, trust
from tests.helpers import cell, configure, label, number_of


@pytest.fixture
def queued(project, jsonl, days_pass):
    """A trusted judge, a week later, with an audit of a new run in the queue."""
    trust(project, jsonl)
    days_pass(7)
    project.import_(jsonl(judged(1000)), run="second", model="m")
    return project.audit()


def state(project):
    [found] = project.status().decisions
    return found


def test_it_queues_only_new_items_and_only_once(project, queued, exported):
    assert [(row.outcome, row.added, row.to_label) for row in queued.audits] == [("open", 30, 30)]
    assert [(row.added, row.to_label) for row in project.audit().audits] == [(0, 30)]
    assert min(map(number_of, exported(project, todo=True))) >= 1000
    assert (queued.decisions, len(decision_history(project.workspace))) == ([], 1)


def test_status_follows_the_round(project, jsonl, exported, days_pass):
    trust(project, jsonl)
    assert (state(project).audit, state(project).expires_soon) == (None, False)
    days_pass(24)
    project.import_(jsonl(judged(1000)), run="second", model="m")
    assert (state(project).audit, state(project).expires_soon, project.status().next) == ("due", True, "miyar audit")
    project.audit()
    assert (state(project).audit, project.status().next) == ("open", "miyar serve")
    label_the_queue(project, jsonl, exported)
    assert (state(project).audit, project.status().next) == ("labelled", "miyar audit")
    project.audit()
    assert (state(project).audit, state(project).expires_soon) == (None, False)


def test_labels_that_could_not_earn_trust_renew_it_once(project, jsonl, exported, queued, days_pass):
    false_alarm = next(number for row in exported(project, todo=True) if not is_good(number := number_of(row)))
    label_the_queue(project, jsonl, exported, lambda n, _: is_good(n) or n == false_alarm)
    [renewed] = project.audit().decisions
    assert renewed.expires_at > queued.audits[0].expires_at
    assert (renewed.outcome, renewed.made_by, renewed.n, renewed.checkpoint) == ("trusted", "audit", 30, None)
    assert len(renewed.errors) == 2
    days_pass(5)
    assert project.audit().decisions == []
    [again] = project.decide("j").decisions
    assert (again.expires_at, again.errors) == (renewed.expires_at, renewed.errors)


def test_old_labels_cannot_win_back_what_an_audit_ended(project, jsonl, exported, queued, days_pass):
    label_the_queue(project, jsonl, exported, lambda n, _: is_good(n, 2))
    assert [row.outcome for row in project.audit().audits] == ["ended"]
    assert "has ended" in project.audit().warnings[0]
    days_pass(40)
    report = project.report()
    assert (cell(report).outcome, cell(report, "all").outcome) == ("not_trusted", "not_trusted")
    assert project.decide("j").decisions[0].outcome == "not_trusted"

    project.import_(jsonl([*judged(2000, 3000), *(label(n, is_good(n)) for n in range(2000, 2100))]), **DECLARED)
    [earned] = project.decide("j").decisions
    assert (earned.outcome, earned.n, len(earned.errors)) == ("trusted", 100, 1)


def test_after_an_end_the_next_step_is_a_new_run_and_then_its_sample(miyar, project, jsonl, exported, queued):
    label_the_queue(project, jsonl, exported, lambda n, _: is_good(n, 2))
    project.audit()
    said = miyar("decide", "--judge", "j", "--project", project.folder).stdout
    assert "Next, to add a new run: miyar import FILE --run NAME" in said
    project.import_(jsonl(judged(2000)), run="third", model="m")
    assert project.decide("j").commands == ["miyar sample --more 30 --language he"]


def test_a_worse_system_does_not_end_a_sound_judges_trust(project, jsonl, exported):
    trust(project, jsonl)
    project.import_(jsonl(judged(1000, judge=lambda n: not is_good(n))), run="second", model="m")
    project.audit()
    label_the_queue(project, jsonl, exported, lambda n, _: not is_good(n))
    assert project.audit().audits[0].outcome == "renewed"


def test_doubt_doubles_the_sample_and_renews_nothing(project, jsonl, exported, queued):
    passed = [number for row in exported(project, todo=True) if is_good(number := number_of(row))]
    label_the_queue(project, jsonl, exported, lambda n, _: is_good(n) and n not in passed[:4])
    [row] = project.audit().audits
    assert (row.outcome, row.added, row.expires_at) == ("open", 60, queued.audits[0].expires_at)
    assert row.reason_codes[1] == "audit_in_doubt"


def test_passing_over_the_hard_items_renews_nothing(project, jsonl, exported, queued):
    label_the_queue(project, jsonl, exported, skip=6)
    [row] = project.audit().audits
    assert (row.outcome, row.added, row.reason_codes[1]) == ("open", 0, "too_many_skips")


def test_labels_with_no_failure_cannot_show_missed_failures(project, jsonl, exported):
    trust(project, jsonl)
    project.import_(jsonl(judged(1000, judge=lambda _: True)), run="second", model="m")
    project.audit()
    label_the_queue(project, jsonl, exported, lambda *_: True)
    [row] = project.audit().audits
    assert (row.outcome, row.added, row.reason_codes[1]) == ("open", 30, "audit_one_sided")


def test_old_verdicts_are_not_audited(project, jsonl, days_pass):
    project.import_(jsonl(judged(1000)), run="old", model="m")
    days_pass(25)
    trust(project, jsonl)
    days_pass(10)
    [row] = project.audit().audits
    assert (row.added, row.reason_codes[-1]) == (0, "nothing_to_draw")


def test_other_settings_take_a_new_decision(project, jsonl, exported, queued):
    label_the_queue(project, jsonl, exported)
    configure(project, "[policy]\nkappa = 0.7")
    result = project.audit()
    assert (result.decisions, result.audits[0].reason_codes[0]) == ([], "decision_void")


def test_with_no_trust_there_is_nothing_to_audit(project, miyar):
    assert "nothing to audit" in miyar("audit", "--project", project.folder).stderr
    assert "--size is 0" in miyar("audit", "--size", "0", "--project", project.folder, exits=1).stderr


@pytest.mark.parametrize("days", [10, 200])
def test_labels_on_the_run_that_earned_trust_cannot_extend_it(project, jsonl, days_pass, days):
    project.import_(jsonl(judged(1000, 400)), run="first", model="m")
    [earned] = trust(project, jsonl)
    days_pass(days)
    project.import_(jsonl([label(n, is_good(n)) for n in range(1000, 1200)]), run="first", blind=True)
    assert project.audit().decisions == []
    assert project.decide("j").decisions[0].last_grant.until == earned.expires_at


def test_labels_on_an_older_run_do_not_outvote_an_audit(project, jsonl, exported):
    project.import_(jsonl(judged(5000, 900)), run="first", model="m")
    trust(project, jsonl)
    project.import_(jsonl(judged(1000)), run="second", model="m")
    project.audit()
    label_the_queue(project, jsonl, exported, lambda n, _: is_good(n, 2))
    project.import_(jsonl([label(n, is_good(n)) for n in range(5000, 5400)]), run="first", blind=True)
    assert [row.outcome for row in project.audit().audits] == ["ended"]
    project.import_(jsonl([label(n, is_good(n)) for n in range(5400, 5900)]), run="first", blind=True)
    assert project.decide("j").decisions[0].outcome == "not_trusted"


def test_verdicts_that_their_file_dates_as_old_are_not_audited(project, jsonl):
    trust(project, jsonl)
    project.import_(jsonl(judged(1000, created_at="2020-01-01")), run="archive", model="m")
    assert project.audit().audits[0].added == 0


def test_labels_on_the_judges_failures_alone_renew_nothing(project, jsonl):
    trust(project, jsonl)
    failures = [label(n, n == 1000) for n in range(1000, 1100, 4)]
    project.import_(jsonl([*judged(1000), *failures]), run="second", **DECLARED)
    result = project.audit()
    assert (result.decisions, result.audits[0].reason_codes[1]) == ([], "audit_one_sided")


def test_a_good_audit_renews_nothing_for_a_judge_that_all_the_labels_refuse(project, jsonl, exported):
    project.import_(jsonl(judged(5000, 900)), run="first", model="m")
    trust(project, jsonl)
    project.import_(jsonl([label(n, n % 3 > 0) for n in range(5000, 5900)]), run="first", blind=True)
    project.import_(jsonl(judged(1000)), run="second", model="m")
    assert [row.outcome for row in project.audit().audits] == ["ended"]
    assert project.gate(judge="j").exit_code == 3


def test_an_end_that_came_with_the_file_from_another_clone_shows_here(project, jsonl, exported, queued, tmp_path):
    other = Project(shutil.copytree(project.folder, tmp_path / "other"))
    label_the_queue(other, jsonl, exported, lambda n, _: is_good(n, 2))
    other.audit()
    before = revision(project.workspace)
    shutil.copy(other.folder / "miyar-decisions.json", project.folder)
    assert (state(project).outcome, cell(project.report()).outcome) == ("not_trusted", "not_trusted")
    assert revision(project.workspace) != before
