"""No edit, withdrawal or change of settings makes a judge look better than it did at first."""

import pytest

from calibration import Project
from calibration.core import clock
from calibration.labelling.session import ReviewSession
from tests.certification.daily import DECLARED, clone_of, is_good, judged, label_the_queue, trust
from tests.helpers import cell, configure, item, label, number_of, verdict
from tests.labelling.sessions import disputes, save
from tests.labelling.sessions import number as number_shown

LONG_AGO = "2020-01-01"


def labelled(start, count, wrong_one_in=None, **more):
    def value(number):
        return is_good(number) != bool(wrong_one_in and number // 4 % wrong_one_in == 0)

    return [label(number, value(number), **more) for number in range(start, start + count)]


def by_id(rows):
    return [
        {name: row[name] for name in ("language", "criterion", "reviewer", "value")} | {"item": f"i{number}"}
        for number, row in enumerate(rows)
    ]


def outcome(project):
    return project.decide("j").decisions[0].outcome


@pytest.fixture
def audited(project, jsonl, days_pass):
    """A judge that many labels have made trusted, with an audit of a new run in the queue."""
    trust(project, jsonl, count=500)
    days_pass(7)
    project.import_(jsonl(judged(1000)), run="second", model="m")
    project.audit(size=40)
    return project


def test_a_correction_under_the_old_date_counts_and_so_does_the_first_value(project, jsonl, exported):
    project.import_(jsonl([*judged(0, 240), *labelled(0, 240, 3, created_at=LONG_AGO)]), **DECLARED)
    edited = jsonl(labelled(0, 240, created_at=LONG_AGO))
    assert [project.import_(edited, blind=True).new_labels for _ in range(2)] == [80, 0]
    copy = Project.init(project.folder / "copy")
    copy.import_(jsonl(exported(project)))
    for each in (project, copy):
        found = (cell(each.report()).agreement.estimate, each.status().disputes, outcome(each))
        assert found == (1, 0, "not_trusted")


def test_an_earlier_date_does_not_put_a_sheet_before_a_withdrawn_one(project, jsonl):
    project.import_(jsonl(judged(0, 240)), model="m")
    project.withdraw(project.import_(jsonl(labelled(0, 240, 3)), blind=True).id, labels=True)
    project.import_(jsonl(labelled(0, 240, created_at=LONG_AGO)), blind=True)
    assert outcome(project) == "insufficient_evidence"


def test_a_wrong_sheet_that_came_after_the_right_one_leaves_no_trace(project, jsonl):
    project.import_(jsonl([*judged(0, 240), *labelled(0, 240)]), **DECLARED)
    project.withdraw(project.import_(jsonl(labelled(0, 240, 1)), blind=True).id, labels=True)
    assert outcome(project) == "trusted"


def test_withdrawn_labels_that_had_followed_an_id_to_its_text_count_too(project, jsonl):
    project.import_(jsonl(by_id(labelled(0, 240, 3))), blind=True)
    project.import_(jsonl([row | {"id": f"i{number}"} for number, row in enumerate(judged(0, 240))]), model="m")
    project.withdraw(1, labels=True)
    project.import_(jsonl(by_id(labelled(0, 240))), blind=True)
    assert outcome(project) == "insufficient_evidence"


def test_so_do_those_that_never_said_that_they_were_blind(project, jsonl):
    project.import_(jsonl(judged(0, 240)), model="m")
    project.withdraw(project.import_(jsonl(labelled(0, 240, 3))).id, labels=True)
    project.import_(jsonl([row for row in labelled(0, 240, 3) if row in labelled(0, 240)]), blind=True)
    assert outcome(project) == "insufficient_evidence"


def test_only_a_withdrawal_of_what_it_rests_on_voids_a_decision(project, jsonl):
    project.withdraw(project.import_(jsonl(labelled(9000, 3))).id, labels=True)
    trust(project, jsonl)
    project.withdraw(1, labels=True)
    project.withdraw(project.import_(jsonl(labelled(0, 3, criterion="tone"))).id, labels=True)
    project.withdraw(project.import_(jsonl(labelled(9010, 3))).id, labels=True)
    assert not project.status().decisions[0].settings_changed
    project.withdraw(2, labels=True)
    assert project.status().decisions[0].settings_changed


def with_another_policy(project, jsonl):
    configure(project, "[policy]\nkappa = 0.62")


def with_a_withdrawal(project, jsonl):
    project.withdraw(project.import_(jsonl(labelled(9000, 3))).id, labels=True)


def with_trust_withheld_for_a_while(project, jsonl):
    configure(project, "[policy]\nother_family = true")
    assert outcome(project) != "trusted"
    configure(project, "")


CHANGES = [with_another_policy, with_a_withdrawal, with_trust_withheld_for_a_while]


@pytest.mark.parametrize("change", CHANGES)
def test_deciding_again_does_not_get_round_a_failed_audit(audited, jsonl, exported, change):
    label_the_queue(audited, jsonl, exported, lambda number, _: is_good(number) and number % 3 > 0)
    change(audited, jsonl)
    [made] = audited.decide("j").decisions
    assert (bool(made.audit_ended_at), audited.audit().decisions, audited.gate(judge="j").exit_code) == (True, [], 3)


@pytest.mark.parametrize("change", CHANGES)
def test_nor_does_it_lose_a_good_one(audited, jsonl, exported, change):
    # With two false alarms, these labels cannot earn trust by themselves.
    alarms = [number for row in exported(audited, todo=True) if not is_good(number := number_of(row))][:2]
    label_the_queue(audited, jsonl, exported, lambda number, _: is_good(number) or number in alarms)
    before = audited.status().decisions[0].expires_at
    change(audited, jsonl)
    [made] = audited.decide("j").decisions
    assert (made.outcome, made.expires_at > before) == ("trusted", True)
    assert [round(sum(map(sum, each.labels))) for each in made.errors] == [500, 40]


def test_an_edit_does_not_save_a_failed_audit(audited, jsonl, exported):
    todo = exported(audited, todo=True)
    for person in (lambda number, _: number % 3 > 0, lambda number, _: is_good(number)):
        label_the_queue(audited, jsonl, lambda *_, **__: todo, person)
    assert (audited.audit().audits[0].outcome, audited.gate(judge="j").exit_code) == ("ended", 3)
    configure(audited, "[policy]\nkappa = 0.62")
    assert outcome(audited) == "not_trusted"


def test_corrected_labels_that_refuse_a_trusted_judge_close_the_gate_until_they_are_withdrawn(project, jsonl):
    trust(project, jsonl)
    changed = project.import_(jsonl(labelled(0, 120, 2)), blind=True)
    assert (project.gate(judge="j").exit_code, project.status().decisions[0].suspended) == (4, True)
    project.withdraw(changed.id, labels=True)
    assert project.gate(judge="j").passed


@pytest.mark.parametrize("way", ["a withdrawal", "an edit", "an edit, and then an audit"])
def test_the_gate_does_not_correct_by_labels_that_no_longer_stand(project, jsonl, exported, days_pass, way):
    def sheet(person):
        return jsonl([row | {"value": person(number_of(row))} for row in todo])

    trust(project, jsonl)
    days_pass(7)
    project.import_(jsonl(judged(1000, 400)), run="second", model="m")
    project.audit(size=200)
    todo = exported(project, todo=True)
    wrong = project.import_(sheet(is_good), reviewer="r1").id
    assert project.audit().audits[0].outcome == "renewed"
    if way == "a withdrawal":
        project.withdraw(wrong, labels=True)
    project.import_(sheet(lambda number: is_good(number) and number % 11 > 0), reviewer="r1")
    if "audit" in way:
        project.import_(jsonl(judged(2000)), run="third", model="m")
        project.audit()
        label_the_queue(project, jsonl, exported)
    [made] = (project.audit() if "audit" in way else project.decide("j")).decisions
    gate = project.gate(judge="j", fail_under=0.73)
    assert (made.outcome, gate.exit_code) == ("trusted", 5)
    assert gate.rows[0].corrected_pass_rate.estimate == pytest.approx(0.7, abs=0.02)


def test_one_corrected_label_leaves_an_audit_s_rounds_apart(audited, jsonl, exported):
    label_the_queue(audited, jsonl, exported)
    audited.audit()
    audited.import_(jsonl([label(1, False)]), blind=True)
    assert len(audited.decide("j").decisions[0].errors) == 2


def test_a_withdrawal_from_before_the_trust_holds_up_no_audit(project, jsonl, exported):
    project.withdraw(project.import_(jsonl([*judged(5000, 20), *labelled(5000, 20)]), **DECLARED).id, labels=True)
    trust(project, jsonl, count=300)
    project.import_(jsonl(judged(1000)), run="second", model="m")
    project.audit()
    label_the_queue(project, jsonl, exported)
    assert project.audit().audits[0].outcome == "renewed"


@pytest.mark.parametrize("way", ["withdrawn", "withdrawn, with other reasons", "withdrawn, with no model", "exported"])
def test_old_verdicts_are_no_newer_for_coming_again(project, jsonl, exported, days_pass, tmp_path, way):
    project.import_(jsonl(judged(1000)), run="old", model=None if "no model" in way else "m")
    trust(project, jsonl)
    days_pass(25)
    if way == "exported":
        rows, project = exported(project), Project.init(clone_of(project, tmp_path / "new"))
    else:
        rows = judged(1000, reason="Again." if "reasons" in way else None)
        project.withdraw(1)
    project.import_(jsonl(rows), run="old", model="m")
    project.decide("j")
    assert project.audit().audits[0].added == 0


def test_trust_ends_with_the_language_that_it_was_given_in_by_mistake(project, jsonl, tmp_path):
    rows = [*judged(0, 120), *labelled(0, 120)]
    project.import_(jsonl([row | {"language": "fa"} for row in rows]), **DECLARED)
    assert outcome(project) == "trusted"
    project.import_(jsonl(rows), **DECLARED)
    persian = jsonl(judged(1000, languages=("fa",)))
    assert "in another language now" in project.gate(persian, judge="j", model="m").reasons[0]
    result = project.decide("j")
    assert {each.language: each.outcome for each in result.decisions} == {
        "he": "trusted",
        "fa": "insufficient_evidence",
    }
    assert Project(clone_of(project, tmp_path / "clone")).gate(persian, judge="j", model="m").exit_code == 4


def test_deciding_on_a_withdrawn_judge_takes_its_trust_out_of_the_file(miyar, project, jsonl, tmp_path, days_pass):
    trust(project, jsonl)
    project.withdraw(1)
    assert "were withdrawn" in miyar("decide", "--judge", "j", "--project", project.folder).stdout
    assert Project(clone_of(project, tmp_path / "clone")).gate(jsonl(judged(1000)), judge="j", model="m").exit_code == 4
    days_pass(10)
    assert project.status().decisions[0].audit is None


def test_a_clone_cannot_take_back_trust_that_it_has_no_labels_for(project, jsonl, tmp_path):
    trust(project, jsonl, ("he", "en"))
    clone = Project.init(clone_of(project, tmp_path / "clone"))
    clone.import_(jsonl([*judged(1000, 120), *labelled(1000, 120)]), **DECLARED)
    assert [each.language for each in clone.decide("j").decisions] == ["he"]


@pytest.mark.parametrize(
    ("table", "values", "lines"),
    [
        (
            'values = ["rude", "curt", "polite"]',
            ("rude", "polite"),
            ('passing = ["curt", "polite"]', 'passing = ["polite"]'),
        ),
        ('kind = "ordinal"', (1, 4), ('scale = "1..5"', 'scale = "1..10"')),
        ('kind = "ordinal"\nscale = "1..5"', (1, 5), ("pass_at = 3", "pass_at = 5")),
    ],
)
def test_other_passing_values_take_a_new_decision(project, jsonl, tmp_path, table, values, lines):
    def exit_codes(line):
        configure(
            project, f'[judges.j]\nthreshold = 3\nscale = "1..5"\n[criteria.tone]\nasks = "Tone?"\n{table}\n{line}'
        )
        if not project.status().decisions:
            project.import_(jsonl([*rows(verdict), *rows(label)]), **DECLARED)
            project.decide("j")
        gates = (project, Project(clone_of(project, tmp_path / "clone")))
        return [each.gate(jsonl(rows(verdict)), judge="j", model="m").exit_code for each in gates]

    def rows(rating):
        return [rating(number, values[is_good(number)], criterion="tone") for number in range(240)]

    before, (here, in_a_clone) = map(exit_codes, lines)
    assert (before, here in (3, 4), in_a_clone) == ([0, 0], True, 4)


def test_a_clone_need_not_repeat_the_flags_that_said_which_grades_pass(project, jsonl, tmp_path):
    configure(project, '[criteria.tone]\nasks = "Tone?"\nkind = "ordinal"\nscale = "1..5"')

    def rows(rating):
        return [rating(number, 3 if is_good(number) else 1, criterion="tone") for number in range(240)]

    project.import_(jsonl([*rows(verdict), *rows(label)]), scale="1..5", pass_at=3, **DECLARED)
    assert outcome(project) == "trusted"
    for each in (project, Project(clone_of(project, tmp_path / "clone"))):
        assert each.gate(jsonl(rows(verdict)), judge="j", model="m", scale="1..5").exit_code == 0


def test_judging_the_disagreements_again_mends_none_of_them(project, jsonl, exported):
    wrong = range(0, 240, 5)
    first = jsonl([*judged(0, 240, judge=lambda n: is_good(n) != (n in wrong)), *labelled(0, 240)])
    project.import_(first, **DECLARED)
    before = cell(project.report()).table
    project.import_(jsonl([verdict(number, is_good(number)) for number in wrong]), model="m")
    copy = Project.init(project.folder / "copy")
    copy.import_(jsonl(exported(project)))
    project.withdraw(1)
    project.import_(first, **DECLARED)
    assert [cell(each.report()).table for each in (project, copy)] == [before] * 2


def test_a_sheet_that_is_edited_after_a_new_rubric_is_still_of_the_old_one(project, jsonl):
    project.import_(jsonl([*judged(0, 240), *labelled(0, 240, 4)]), **DECLARED)
    configure(project, '[criteria.faithfulness]\nrubric = "Paraphrase is fine."')
    again = project.import_(jsonl(labelled(0, 240)), blind=True)
    assert (again.new_labels, "Skipped 240 labels" in " ".join(again.warnings)) == (60, True)
    assert cell(project.report()).n == 0
    project.import_(jsonl(labelled(0, 240, created_at=clock.timestamp())), blind=True)
    assert (cell(project.report()).development_labels, outcome(project)) == (240, "insufficient_evidence")


def test_withdrawing_the_other_order_does_not_hide_a_bias_to_one(project, jsonl):
    def pairs(*, swapped=False, **rater):
        answers = [(f"Answer {number}", f"Reply {number}")[:: -1 if swapped else 1] for number in range(240)]
        return [
            item(number, answer=first, answer_b=second, criterion="preference", value="ab"[number % 2], **rater)
            for number, (first, second) in enumerate(answers)
        ]

    project.import_(jsonl([*pairs(judge="j"), *pairs(reviewer="r1")]), **DECLARED)
    assert cell(project.report()).outcome == "trusted"
    other_order = project.import_(jsonl([row | {"value": "a"} for row in pairs(swapped=True, judge="j")]), model="m")
    assert cell(project.report()).checks["position"] == "bias"
    project.withdraw(other_order.id)
    assert (outcome(project), cell(project.report()).basis) == ("insufficient_evidence", "withheld")


@pytest.mark.parametrize(
    ("second_look", "expected"),
    [("disagreements", "insufficient_evidence"), ("all", "insufficient_evidence"), ("the queue's overlap", "trusted")],
)
def test_rulings_earn_trust_only_if_the_second_look_was_drawn_in_advance(project, jsonl, second_look, expected):
    project.import_(jsonl(judged(0, 120)), model="m")
    project.sample(1, overlap=1 if second_look == "the queue's overlap" else 0)
    first = labelled(0, 120, 6)
    project.import_(jsonl(first), blind=True)
    again = [
        row for row in labelled(0, 120, reviewer="r2") if second_look == "all" or row | {"reviewer": "r1"} not in first
    ]
    project.import_(jsonl(again), blind=True)
    # Neither their work in another language nor the first one's later work says anything of these.
    english = [*judged(0, 1000, ("en",)), *labelled(0, 1000, language="en")]
    also = labelled(0, 1000, language="en", reviewer="r2") if second_look == "disagreements" else []
    project.import_(jsonl([*english, *also, *judged(1000, 20), *labelled(1000, 20)]), **DECLARED)
    lead = ReviewSession(project.workspace, "lead")
    while tasks := disputes(lead).tasks:
        for task in tasks:
            save(lead, task.item, "supported" if is_good(number_shown(task.item)) else "unsupported", adjudicates=True)
    # Nor does the second one's later work.
    project.import_(jsonl([*judged(2000, 1), *labelled(2000, 1, reviewer="r2")]), **DECLARED)
    assert ((row := cell(project.report())).agreement.estimate, row.outcome) == (1, expected)


def test_the_same_verdicts_under_another_model_s_name_do_not_shed_an_audit(audited, jsonl, exported):
    label_the_queue(audited, jsonl, exported, lambda number, _: is_good(number) and number % 3 > 0)
    audited.audit()
    audited.import_(jsonl(judged(0, 500)), run="first", model="renamed")
    mended = [*judged(0, 500), *judged(1000, judge=lambda number: is_good(number) and number % 3 > 0)]
    audited.import_(jsonl(mended), model="better")
    found = {each.model: each.outcome for each in audited.decide("j").decisions}
    assert found == {"m": "not_trusted", "renamed": "insufficient_evidence", "better": "insufficient_evidence"}
    audited.import_(jsonl([*judged(2000, 100), *labelled(2000, 100)]), run="third", model="renamed", blind=True)
    assert {each.model: each.outcome for each in audited.decide("j").decisions}["renamed"] == "trusted"


def test_the_gate_says_how_to_check_one_version_of_a_judge(project, jsonl):
    [made] = trust(project, jsonl)
    project.import_(jsonl(judged(0, 120)), run="first", model="old")
    result, exact = project.gate(judge="j"), f"j@{made.fingerprint[:8]}"
    assert (result.exit_code, exact in " ".join(result.warnings), project.gate(judge=exact).exit_code) == (4, True, 0)


@pytest.mark.parametrize("way", ["a withdrawal", "an edit"])
def test_a_slow_drift_still_shows_after_deciding_again(audited, jsonl, exported, way):
    def label_audit(todo, missed):
        wrong = [number for row in todo if is_good(number := number_of(row))][:missed]
        label_the_queue(
            audited, jsonl, lambda *_, **__: todo, lambda number, _: is_good(number) and number not in wrong
        )

    label_audit(exported(audited, todo=True), 1)
    assert audited.audit().audits[0].outcome == "renewed"
    audited.import_(jsonl(judged(2000)), run="third", model="m")
    audited.audit(size=40)
    label_audit(todo := exported(audited, todo=True), 3)
    if way == "an edit":
        label_audit(todo, 0)
        audited.audit()
    else:
        with_a_withdrawal(audited, jsonl)
    assert outcome(audited) == "not_trusted"


def test_withdrawing_the_import_that_moved_a_language_voids_the_trust_there(project, jsonl):
    project.import_(jsonl([*judged(0, 120), *labelled(0, 120)]), **DECLARED)
    project.import_(jsonl([row | {"language": "fa"} for row in labelled(0, 120)]), blind=True)
    assert outcome(project) == "trusted"
    project.withdraw(2)
    assert project.status().decisions[0].settings_changed


def test_one_item_that_changes_language_voids_nothing(project, jsonl):
    trust(project, jsonl)
    project.import_(jsonl([verdict(0, False) | {"language": "fa"}]), run="first", model="m")
    assert not project.status().decisions[0].settings_changed
