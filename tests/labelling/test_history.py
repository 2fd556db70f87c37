"""Going back to one's own labels, and saying why the judge erred."""

import pytest

from calibration import MiyarError, Project
from calibration.labelling.session import ReviewSession
from calibration.reports.disagreements import cell_detail
from tests.helpers import cell, configure, label, verdict
from tests.labelling.sessions import FAITHFULNESS, against_judge, held, queue_up, save, work_through


@pytest.fixture
def session(project, jsonl):
    return ReviewSession(queue_up(project, jsonl, 3).workspace, "r1")


def past(session):
    return [(each.item, each.own.value, each.own.flags) for each in session.history(FAITHFULNESS).labels]


def test_the_history_has_the_last_word_on_each_item_newest_first(session):
    corrected, skipped, undone = held(session)
    save(session, corrected, "supported")
    save(session, skipped, None, flags=["unsure", "broken_item", "unsure"])
    session.undo(save(session, undone, "supported"))
    slip = save(session, corrected, "unsupported")
    assert past(session) == [(corrected, "unsupported", ()), (skipped, None, ("unsure", "broken_item"))]
    session.undo(slip)
    assert past(session)[1] == (corrected, "supported", ())


def test_pages_of_history_miss_nothing(project, jsonl):
    textless = {"item": "x", "criterion": FAITHFULNESS, "reviewer": "r1", "value": "supported"}
    project.import_(jsonl([textless, *(label(n, "supported") for n in range(31))]))
    pages = [ReviewSession(project.workspace, "r1").history(FAITHFULNESS, start) for start in (0, 30)]
    assert [(len(page.labels), page.has_more) for page in pages] == [(30, True), (1, False)]
    assert len({each.item.id for page in pages for each in page.labels}) == 31


def test_a_correction_before_the_verdict_counts(project, session):
    item = held(session)[0]
    save(session, item, "supported", note=" why ")
    task = session.revisit(FAITHFULNESS, item.id)
    assert (task.item, task.own.note, task.said) == (item, "why", None)
    event = save(session, item, "unsupported")
    assert (sum(cell(project.report()).table["fail"].values()), project.status().disputes) == (1, 0)
    assert session.reveal(event) == session.revisit(FAITHFULNESS, item.id).said is not None


def test_a_resent_label_changes_nothing_after_an_undo_or_the_verdict(project, session, exported):
    undone, revealed, _ = held(session)
    session.undo(save(session, undone, "supported", "undone"))
    session.reveal(save(session, revealed, "supported", "revealed"))
    before = exported(project)
    save(session, undone, "supported", "undone")
    save(session, revealed, "supported", "revealed")
    assert exported(project) == before


def test_a_correction_after_the_verdict_can_be_undone(project, session):
    item = held(session)[0]
    session.reveal(save(session, item, "supported"))
    session.undo(save(session, item, "unsupported"))
    assert (past(session), project.status().disputes) == ([(item, "supported", ())], 0)


def test_a_label_that_fits_nothing_is_refused(project, session):
    item = held(session)[0]
    with pytest.raises(MiyarError, match="not a value"):
        save(session, item, "maybe")
    with pytest.raises(MiyarError, match="not in this project"):
        save(session, item.model_copy(update={"id": "other"}), "supported")
    assert project.status().labels == 0


def test_why_a_judge_erred_counts_against_the_judge_that_was_seen(project, jsonl, tmp_path):
    project.import_(jsonl([verdict(n, 0, judge=name) for n in range(2) for name in ("seen", "other")]))
    project.sample(1, judge="seen", overlap=0)
    session = ReviewSession(project.workspace, "r1")
    item, unseen = held(session)
    said = session.reveal(save(session, item, "supported"))
    save(session, item, "supported", causes=["too_strict", "bad_source"], judge_seen=said.exact_name)
    # As from a file, which does not say whose verdict it is about.
    save(session, unseen, "supported", causes=["negation"])
    # A model declared later gives the judge another fingerprint.
    configure(project, '[judges.seen]\nmodel = "m"')
    project.export(tmp_path / "all.jsonl")
    copy = Project.init(tmp_path / "copy")
    copy.import_(tmp_path / "all.jsonl")
    for each in (project, copy):
        report = each.report()
        for judge, errors in (("seen", {"negation": 1, "too_strict": 1}), ("other", {"negation": 1})):
            row = cell(report, judge=judge)
            assert row.disagreement_causes == {"bad_source": 1, **errors}
            listed = [cause for one in report.disagreements if one.judge == judge for cause in one.causes]
            detail = cell_detail(each.workspace, row, 10, "lead")
            shown = [cause for one in detail.disagreements for cause in one.label.causes]
            assert sorted(listed) == sorted(shown) == ["bad_source", *errors]
            assert (detail.causes, detail.judge_errors) == ({"bad_source": 1}, errors)


def test_a_later_remark_makes_no_dispute_and_no_second_label(project, session):
    items = work_through(session, against_judge)
    event = save(session, items[0], against_judge(items[0]))
    save(session, items[0], against_judge(items[0]), causes=["negation"], judge_seen=session.reveal(event).exact_name)
    row = cell(project.report())
    assert (row.n, row.disagreement_causes, project.status().disputes) == (3, {"negation": 1}, 0)
