"""Where people differ, someone who has not seen the verdict rules."""

from functools import partial

import pytest

from calibration import Project
from calibration.labelling.progress import labelling_progress
from calibration.labelling.session import ReviewSession
from calibration.labelling.tasks import review_setup
from calibration.reports.disagreements import cell_detail
from tests.helpers import cell, configure, label, verdict, without_rounds
from tests.labelling.sessions import FAITHFULNESS, disputes, held, queue_up, save

MARK = {"field": "answer", "start": 0, "end": 5, "text": "המחיר"}


@pytest.fixture
def item(project, jsonl):
    """The judge fails it. The first reviewer passes it, and the second does not."""
    first, second = map(partial(ReviewSession, queue_up(project, jsonl, 1, overlap=1).workspace), ("r1", "r2"))
    [item] = held(first)
    save(first, item, "supported", "first", note="fine")
    save(second, item, "contradicted", "second", note="no", marks=[MARK], causes=["contradiction"])
    first.release()
    return item


def state(project):
    """The class of the label that counts, and the number of disputes."""
    [counted] = [name for name, row in cell(project.report()).table.items() if sum(row.values())]
    return counted, project.status().disputes


def rule(project, item, value, name="lead", **more):
    return save(ReviewSession(project.workspace, name), item, value, adjudicates=True, **more)


def test_a_dispute_shows_both_labels_and_no_verdict(project, item):
    given = disputes(ReviewSession(project.workspace, "lead"))
    [task] = given.tasks
    sides = {
        each.reviewer: (each.value, each.note, each.causes, [mark.text for mark in each.marks])
        for each in task.opinions
    }
    assert sides == {"r1": ("supported", "fine", (), []), "r2": ("contradicted", "no", ("contradiction",), ["המחיר"])}
    assert (task.item, task.said, task.adjudicates) == (item, None, True)
    assert "because" not in given.model_dump_json()
    detail = cell_detail(project.workspace, cell(project.report()), 10, "lead")
    assert (detail.disagreements, detail.disputed) == ([], 1)
    assert disputes(ReviewSession(project.workspace, "lead")) == given


def test_what_was_said_with_the_verdict_in_sight_does_not_give_it_away(project, jsonl):
    session = ReviewSession(queue_up(project, jsonl, 1).workspace, "r1")
    [item] = held(session)
    session.reveal(save(session, item, "supported", note="fine"))
    save(
        session, item, "unsupported", note="the judge is right", causes=["off_topic", "negation"], flags=["broken_item"]
    )
    session.release()
    [task] = disputes(ReviewSession(project.workspace, "lead")).tasks
    remarks = {each.value: (each.note, each.causes, each.flags) for each in task.opinions}
    assert remarks == dict.fromkeys(("supported", "unsupported"), ("", (), ()))
    [flagged] = labelling_progress(project.workspace, FAITHFULNESS).flagged
    assert (flagged.label.note, flagged.label.causes) == ("", ("off_topic",))


def test_a_ruling_counts_and_the_originals_stay(project, item, exported):
    before, people = exported(project), project.report().reviewers
    assert state(project) == ("pass", 1)
    rule(project, item, "unsupported")
    assert state(project) == ("fail", 0)
    assert (exported(project)[:-1], project.report().reviewers) == (before, people)
    assert disputes(ReviewSession(project.workspace, "lead")).tasks == []
    assert ReviewSession(project.workspace, "r1").revisit(FAITHFULNESS, item.id).own.value == "supported"


def test_a_ruling_can_be_undone_or_corrected(project, item):
    session = ReviewSession(project.workspace, "lead")
    session.undo(rule(project, item, "unsupported"))
    assert state(project) == ("pass", 1)
    rule(project, item, "unsupported")
    assert session.revisit(FAITHFULNESS, item.id).adjudicates
    rule(project, item, "supported")
    assert state(project) == ("pass", 0)


def test_only_a_new_opinion_opens_a_settled_dispute(project, item):
    rule(project, item, "contradicted")
    session = ReviewSession(project.workspace, "r1")
    session.reveal("first")
    save(session, item, "supported", causes=["too_strict"])
    assert state(project) == ("fail", 0)
    save(session, item, "unsupported")
    assert state(project) == ("fail", 1)


def test_a_dispute_goes_to_one_person_who_reads_its_language(project, item):
    project.team("arabic", role="lead", languages=["ar"])
    assert (
        disputes(ReviewSession(project.workspace, "arabic")).tasks,
        disputes(ReviewSession(project.workspace, "arabic")).withheld,
    ) == ([], 1)
    one, other = map(partial(ReviewSession, project.workspace), ("lead", "other"))
    assert [len(disputes(each).tasks) for each in (one, other)] == [1, 0]
    assert disputes(one, passed_over=[item.id]).tasks == []
    assert len(disputes(other).tasks) == 1


def test_someone_who_has_seen_the_verdict_cannot_rule(project, item):
    session = ReviewSession(project.workspace, "r2")
    session.reveal("second")
    assert (disputes(session).tasks, disputes(session).withheld) == ([], 1)
    rule(project, item, "unsupported", "r2")
    assert state(project) == ("pass", 1)


def test_a_policy_that_takes_unblinded_labels_takes_their_ruling_and_says_so(project, item):
    configure(project, "[policy]\nblind_only = false")
    session = ReviewSession(project.workspace, "r2")
    session.reveal("second")
    assert len(disputes(session).tasks) == 1
    rule(project, item, "unsupported", "r2")
    assert state(project) == ("fail", 0)
    assert any("counts 1 label made with the verdict in sight" in each for each in project.report().warnings)


def test_a_decision_leaves_out_a_ruling_that_does_not_say_it_was_blind(project, jsonl):
    rows = [row for n in range(2) for row in (verdict(n, 0), label(n, "supported", blind=True))]
    project.import_(jsonl([*rows, label(0, "unsupported", reviewer="lead", design={"adjudicated": True})]), model="m")
    assert project.decide("j").decisions[0].table["fail"]["fail"] == 0


def test_row_order_does_not_choose_between_two_rulings(tmp_path, jsonl):
    rulings = [label(0, each, reviewer=each, design={"adjudicated": True}) for each in ("supported", "unsupported")]
    states = []
    for name, rows in (("one", rulings), ("other", rulings[::-1])):
        project = Project.init(tmp_path / name)
        project.import_(jsonl([verdict(0, 0), label(0, "supported"), *rows]))
        states.append(state(project))
    assert states[0] == states[1]


def test_labels_from_files_can_be_disputed_with_no_queue(project, jsonl):
    rows = [label(0, "supported"), label(0, "unsupported", reviewer="r2")]
    project.import_(jsonl([verdict(0, 0), *rows, label(1, "fail"), label(1, "unsupported", reviewer="r2")]))
    assert list(review_setup(project.workspace, disputes=True).criteria) == [FAITHFULNESS]
    [task] = disputes(ReviewSession(project.workspace, "lead")).tasks
    rule(project, task.item, "contradicted")
    assert state(project) == ("fail", 0)


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_marks_flags_and_rulings_survive_an_export(project, item, tmp_path, exported, ending):
    rule(project, item, "unsupported", marks=[MARK], flags=["broken_item"], seconds=4.5)
    save(ReviewSession(project.workspace, "r3"), item, None, flags=["needs_expert"])
    path, copy = tmp_path / f"all.{ending}", Project.init(tmp_path / "copy")
    project.export(path)
    copy.import_(path)
    assert (without_rounds(exported(copy)), copy.report()) == (without_rounds(exported(project)), project.report())
    assert state(copy) == ("fail", 0)
    assert (
        labelling_progress(copy.workspace, FAITHFULNESS).flagged
        == labelling_progress(project.workspace, FAITHFULNESS).flagged
        != []
    )
    assert project.import_(path).new_labels == 0


def test_a_row_without_text_is_ruled_on_by_its_id_and_another_criterion_points_to_it(project, jsonl):
    about = {"item": "ticket-7", "language": "he", "criterion": "tone"}
    rows = [about | {"reviewer": name, "value": value} for name, value in (("r1", "pass"), ("r2", "fail"))]
    project.import_(jsonl([verdict(0, 0), *rows]))
    lead = ReviewSession(project.workspace, "lead")
    assert [(each.criterion, each.count) for each in disputes(lead).waiting] == [("tone", 1)]
    [task] = disputes(lead, "tone").tasks
    assert task.known_as == "ticket-7"
    rule(project, task.item, "fail", criterion="tone")
    assert (project.status().disputes, disputes(lead).waiting) == (0, [])


def test_a_skipped_dispute_keeps_its_reason_and_stays_open(project, item):
    rule(project, item, None, flags=["needs_expert"], note="Ask legal.")
    assert state(project) == ("pass", 1)
    assert labelling_progress(project.workspace, FAITHFULNESS).skip_reasons == {"needs_expert": 1}
    lead = ReviewSession(project.workspace, "lead")
    assert disputes(lead).tasks[0].own_skip.note == "Ask legal."
    assert lead.revisit(FAITHFULNESS, item.id).adjudicates
    lead.release()
    skip = disputes(ReviewSession(project.workspace, "other")).tasks[0].opinions[-1]
    assert (skip.reviewer, skip.value, skip.flags, skip.note) == ("lead", None, ("needs_expert",), "Ask legal.")
