"""A label counts towards trust only if its reviewer had not seen the verdict."""

from functools import partial

import pytest

from calibration import MiyarError, Project
from calibration.labelling.session import ReviewSession
from calibration.labelling.tasks import review_setup
from calibration.reports.disagreements import cell_detail
from tests.certification.daily import is_good, judged, trust
from tests.helpers import cell, configure, label, number_of, verdict
from tests.labelling.sessions import (
    FAITHFULNESS,
    against_judge,
    as_judged,
    disputes,
    held,
    lease,
    number,
    queue_up,
    save,
    work_through,
)

FIRST, NEVER = '[review]\nverdicts = "first"\n', '[review]\nverdicts = "never"\n'
TAKES_SIGHTED = "[policy]\nblind_only = false\n"


def blind_of(rows):
    return [row["blind"] for row in rows if "reviewer" in row]


def test_nothing_reaches_the_card_but_the_item_and_one_s_own_label(project, jsonl):
    hidden = {
        name: f"SECRET {name}" for name in ("judge", "reason", "generator", "run", "case", "topic", "judge_model")
    }
    project.import_(jsonl([verdict(n, 0.123456, claims=["SECRET claim"], **hidden) for n in range(3)]))
    project.sample(1, overlap=1, quotas=["topic=SECRET topic:2"])
    work_through(
        ReviewSession(project.workspace, "SECRET person"), lambda _: "contradicted", note="SECRET", causes=["off_topic"]
    )
    session = ReviewSession(project.workspace, "r1")
    given = lease(session)
    labelled, skipped, _ = (task.item for task in given.tasks)
    save(session, labelled, "supported")
    save(session, skipped, None)
    sent = [given, lease(session, skipped=True), session.history(FAITHFULNESS)]
    sent += [session.revisit(FAITHFULNESS, each.id) for each in (labelled, skipped)]
    text = "".join(each.model_dump_json() for each in sent).lower()
    assert [word for word in ("secret", "0.123456", "fail", "contradicted", "off_topic") if word in text] == []
    assert "secret" not in review_setup(project.workspace).model_dump_json().lower()


def test_another_s_label_opens_nothing(project, jsonl):
    owner, other = map(partial(ReviewSession, queue_up(project, jsonl, 1).workspace), ("r1", "r2"))
    [item] = held(owner)
    event = save(owner, item, "supported")
    with pytest.raises(MiyarError, match="only after"):
        other.reveal(event)
    with pytest.raises(MiyarError, match="no label"):
        other.revisit(FAITHFULNESS, item.id)
    other.undo(event)
    assert (other.history(FAITHFULNESS).labels, project.status().labels) == ([], 1)


def test_yielding_to_the_verdict_does_not_make_a_bad_judge_trusted(project, jsonl, exported):
    session = ReviewSession(queue_up(project, jsonl, 50).workspace, "r1")
    while items := held(session):
        for item in items:
            said = session.reveal(save(session, item, against_judge(item)))
            save(session, item, as_judged(item), judge_seen=said.exact_name)
    report = project.report()
    assert blind_of(exported(project)) == [True, False] * 50
    assert (cell(report).agreement.estimate, cell(report).outcome) == (0, "not_trusted")
    assert any("Reviewers disagree on 50 items" in each for each in report.warnings)
    configure(project, TAKES_SIGHTED)
    assert project.decide("j").decisions[0].outcome == "not_trusted"


def test_verdicts_first_fills_the_queue_and_counts_only_if_the_policy_says_so(project, jsonl):
    configure(queue_up(project, jsonl, 50), FIRST)
    session = ReviewSession(project.workspace, "r1")
    assert all((task.said.verdict == "pass") == (as_judged(task.item) == "supported") for task in lease(session).tasks)
    assert len(work_through(session, as_judged)) == project.status().queue[0].done == 50
    report = project.report()
    assert (cell(report).n, cell(report).outcome) == (0, "insufficient_evidence")
    assert any("does not count 50 labels" in each for each in report.warnings)
    assert project.decide("j").decisions[0].outcome == "insufficient_evidence"

    configure(project, FIRST + TAKES_SIGHTED)
    decided = project.decide("j")
    assert (decided.decisions[0].outcome, decided.decisions[0].policy.blind_only) == ("trusted", False)
    for warnings in (decided.warnings, project.report().warnings):
        assert any("counts 50 labels made with the verdict in sight" in each for each in warnings)
    configure(project, "")
    assert project.status().decisions[0].settings_changed


def test_a_verdict_shown_first_is_not_forgotten_when_the_setting_changes(project, jsonl, exported):
    configure(queue_up(project, jsonl, 7), FIRST)
    seen = held(ReviewSession(project.workspace, "r1"))
    configure(project, "")
    session = ReviewSession(project.workspace, "r1")
    assert [task.said for task in lease(session).tasks] == [None, None]
    save(session, seen[0], "supported")
    assert blind_of(exported(project)) == [False]
    assert held(ReviewSession(project.workspace, "r2")) == seen


def test_with_verdicts_never_a_label_stays_blind_and_can_be_undone(project, jsonl, exported):
    configure(queue_up(project, jsonl, 1), NEVER)
    session = ReviewSession(project.workspace, "r1")
    [item] = held(session)
    event = save(session, item, "supported")
    assert (session.reveal(event), session.revisit(FAITHFULNESS, item.id).said) == (None, None)
    save(session, item, "unsupported")
    session.undo(event)
    assert blind_of(exported(project)) == [True]


def test_a_card_that_says_it_showed_the_verdict_is_believed(project, jsonl, exported):
    session = ReviewSession(queue_up(project, jsonl, 1).workspace, "r1")
    [item] = held(session)
    session.undo(save(session, item, "supported", judge_seen="j@0"))
    save(session, item, "supported")
    assert blind_of(exported(project)) == [False]


@pytest.mark.parametrize(("viewer", "stays_blind"), [("R1", False), ("someone else", True)])
def test_a_correction_after_the_agreement_page_is_not_blind(project, jsonl, viewer, stays_blind):
    session = ReviewSession(queue_up(project, jsonl, 1).workspace, "r1")
    [item] = work_through(session, against_judge)
    assert cell_detail(project.workspace, cell(project.report()), 10, viewer).total == 1
    save(session, item, as_judged(item))
    assert cell(project.report()).agreement.estimate == stays_blind


def test_a_reader_with_no_name_is_shown_no_item(project, jsonl):
    work_through(ReviewSession(queue_up(project, jsonl, 1).workspace, "r1"), against_judge)
    detail = cell_detail(project.workspace, cell(project.report()), 10, None)
    assert (detail.total, detail.disagreements) == (1, [])


def test_a_new_rubric_does_not_hide_the_errors_that_the_agreement_page_showed(project, jsonl):
    def truth(item):
        return "supported" if (number(item) % 16 > 0) != (number(item) % 11 == 3) else "unsupported"

    project.import_(jsonl([verdict(n, int(n % 16 > 0)) for n in range(200)]))
    project.sample(1, overlap=0)
    work_through(ReviewSession(project.workspace, "r1"), truth)
    before = cell(project.report())
    cell_detail(project.workspace, before, 20, "r1")
    configure(project, '[criteria.faithfulness]\nrubric = "Be stricter."')
    version = lease(ReviewSession(project.workspace, "r1")).version
    work_through(ReviewSession(project.workspace, "r1"), truth, version=version)
    after = cell(project.report())
    assert (after.agreement.estimate, after.outcome) == (1, "insufficient_evidence")
    assert after.development_labels == after.n
    work_through(ReviewSession(project.workspace, "r2"), truth, version=version)
    assert (cell(project.report()).table, cell(project.report()).outcome) == (before.table, "not_trusted")


@pytest.mark.parametrize(("one_in", "outcome"), [(4, "insufficient_evidence"), (25, "trusted")])
def test_rulings_on_second_thoughts_cannot_earn_trust(project, jsonl, one_in, outcome):
    session, lead = (
        ReviewSession(queue_up(project, jsonl, 100).workspace, "r1"),
        ReviewSession(project.workspace, "lead"),
    )
    for item in work_through(
        session, lambda item: as_judged(item) if number(item) // 2 % one_in else against_judge(item)
    ):
        if not number(item) // 2 % one_in:
            save(session, item, as_judged(item), judge_seen="j@0", causes=["incomplete"])
    while tasks := disputes(lead).tasks:
        for task in tasks:
            assert [each.causes for each in task.opinions] == [(), ()]
            save(lead, task.item, as_judged(task.item), adjudicates=True)
    row = cell(project.report())
    assert (row.agreement.estimate, row.outcome) == (1, outcome)
    assert project.decide("j").decisions[0].outcome == outcome


def test_a_reader_of_the_agreement_page_is_no_second_reviewer_under_any_spelling(project, jsonl):
    work_through(ReviewSession(queue_up(project, jsonl, 1, overlap=1).workspace, "r1"), against_judge)
    cell_detail(project.workspace, cell(project.report()), 10, "Dana")
    assert held(ReviewSession(project.workspace, "dana")) == []
    assert len(held(ReviewSession(project.workspace, "r2"))) == 1


@pytest.mark.parametrize("by_sheet", [False, True])
def test_who_has_seen_a_verdict_moves_with_an_export(project, jsonl, tmp_path, by_sheet):
    session = ReviewSession(queue_up(project, jsonl, 1).workspace, "r1")
    [item] = held(session)
    session.reveal(save(session, item, against_judge(item)))
    project.export(tmp_path / "all.csv")
    copy = Project.init(tmp_path / "copy")
    if by_sheet:
        copy.import_(tmp_path / "all.csv", jsonl([label(0, as_judged(item), reviewer="R1", blind=True)]))
    else:
        copy.import_(tmp_path / "all.csv")
        save(ReviewSession(copy.workspace, "r1"), item, as_judged(item))
    assert (cell(copy.report()).agreement.estimate, copy.status().disputes) == (0, 1)


def filled(rows, one_in):
    """People find the judge wrong on one item in so many."""
    return [row | {"value": is_good(n := number_of(row)) != (one_in and n // 4 % one_in == 0)} for row in rows]


@pytest.mark.parametrize(
    ("second_try", "one_in", "outcome"),
    [
        ("edited", 3, "not_trusted"),
        ("edited", 60, "trusted"),
        ("withdrawn and edited", 3, "insufficient_evidence"),
        ("errors left out", 3, "insufficient_evidence"),
    ],
)
def test_a_sheet_that_is_changed_to_suit_the_judge_cannot_earn_trust(
    project, jsonl, exported, second_try, one_in, outcome
):
    project.import_(jsonl(judged(0, 240)), model="m")
    project.sample(1)
    todo = exported(project, todo=True)
    honest, suiting = filled(todo, one_in), filled(todo, False)
    first = project.import_(jsonl(honest), reviewer="r1")
    if second_try != "edited":
        project.withdraw(first.id, labels=True)
    rows = [row for row in honest if row in suiting] if second_try == "errors left out" else suiting
    again = project.import_(jsonl(rows), reviewer="r1")
    report = project.report()
    assert (cell(report).agreement.estimate, cell(report).outcome) == (1, outcome)
    assert project.decide("j").decisions[0].outcome == outcome
    assert cell(report).development_labels == (240 // one_in if second_try == "edited" else len(rows))
    assert (f"changes {240 // one_in} labels" in " ".join(again.warnings)) == (second_try == "edited")


def test_withdrawing_the_labels_of_a_run_that_the_judge_failed_makes_an_audit_due(project, jsonl):
    trust(project, jsonl)
    project.import_(jsonl(judged(1000, 120)), run="second", model="m")
    against = project.import_(jsonl(filled([label(n, None) for n in range(1000, 1120)], 2)), blind=True)
    project.withdraw(against.id, labels=True)
    [state] = project.status().decisions
    assert (state.outcome, state.audit) == ("trusted", "due")


def test_an_audit_s_sheet_that_is_changed_to_suit_the_judge_renews_nothing(project, jsonl, exported, days_pass):
    trust(project, jsonl)
    days_pass(7)
    project.import_(jsonl(judged(1000)), run="second", model="m")
    project.audit()
    todo = exported(project, todo=True)
    # Enough to cast doubt, and too few to end trust.
    missed = [row for row in todo if is_good(number_of(row))][:4]
    project.import_(jsonl([row | {"value": False} for row in missed]), reviewer="r1")
    project.import_(jsonl(filled(todo, False)), reviewer="r1")
    audit = project.audit()
    assert (audit.decisions, audit.audits[0].outcome, audit.audits[0].added) == ([], "open", 60)
    assert "audit_in_doubt" in audit.audits[0].reason_codes
