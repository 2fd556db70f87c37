"""The server's side of labelling."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from calibration import MiyarError
from calibration.labelling import leases
from calibration.labelling.session import ReviewSession
from tests.helpers import cell
from tests.labelling.sessions import as_judged, held, queue_up, save


@pytest.fixture
def session(project, jsonl):
    return ReviewSession(queue_up(project, jsonl, 60, overlap=0.1).workspace, "r1")


def test_a_label_sent_twice_is_stored_once(project, session):
    first, *rest = held(session)
    save(session, first, "supported", "once")
    save(session, first, "supported", "once")
    assert project.status().labels == 1
    assert held(session)[:4] == rest


def test_no_verdict_is_given_without_a_standing_label(session):
    skipped, undone, *_ = held(session)
    save(session, skipped, None, "skipped")
    save(session, undone, "supported", "undone")
    session.undo("undone")
    for event in ("never sent", "skipped", "undone"):
        with pytest.raises(MiyarError, match="only after"):
            session.reveal(event)


def test_an_undone_slip_reopens_its_item_and_the_next_label_is_blind(project, session):
    first = held(session)[0]
    session.undo(save(session, first, "contradicted"))
    assert (held(session)[0], cell(project.report()).n) == (first, 0)
    save(session, first, "supported")
    assert sum(cell(project.report()).table["pass"].values()) == 1


def test_after_the_verdict_a_label_stands(project, session):
    first = held(session)[0]
    event = save(session, first, "supported")
    said = session.reveal(event)
    assert (said.judge, said.reason, said.agrees) == ("j", "because", said.verdict == "pass")
    session.undo(event)
    save(session, first, "contradicted")
    assert sum(cell(project.report()).table["pass"].values()) == 1
    assert project.status().disputes == 1


def test_reviewers_hold_different_items_until_they_leave_or_lapse(project, session, monkeypatch):
    first = held(session)
    assert not {each.id for each in first} & {each.id for each in held(ReviewSession(project.workspace, "r2"))}
    session.release()
    monkeypatch.setattr(leases, "_LIFE", timedelta(seconds=-1))
    assert held(ReviewSession(project.workspace, "r3")) == first == held(ReviewSession(project.workspace, "r4"))


def test_a_skip_is_passed_over_for_its_reviewer_alone(project, session):
    first = held(session)[0]
    save(session, first, None)
    assert first not in held(session)
    assert held(session, skipped=True) == [first]
    session.release()
    assert held(ReviewSession(project.workspace, "r2"))[0] == first


def test_too_many_skips_block_trust_until_they_are_labelled(project, session):
    done = 0
    while items := held(session):
        save(session, items[0], None if done < 7 else as_judged(items[0]))
        done += 1
    row = cell(project.report())
    assert (row.skipped, row.outcome) == (7, "insufficient_evidence")
    assert row.reason_codes[0] == "too_many_skips"
    for item in held(session, skipped=True):
        save(session, item, as_judged(item))
    assert cell(project.report()).outcome == "trusted"


def test_many_reviewers_at_once_lose_nothing_and_share_the_planned_tenth(project, session):
    def work(reviewer):
        own = ReviewSession(project.workspace, reviewer)
        while items := held(own):
            save(own, items[0], "supported")

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(work, "abcdef"))
    report = project.report()
    assert (project.status().labels, cell(report).n, report.reviewers[0].n) == (66, 60, 6)


def test_a_sheet_does_not_make_blind_someone_who_has_seen_the_verdict(project, session, jsonl, exported):
    todo = exported(project, todo=True)[:5]
    project.import_(jsonl([row | {"value": "supported", "blind": False} for row in todo]), reviewer="r1")
    project.import_(jsonl([row | {"value": "contradicted"} for row in todo]), reviewer="r1")
    assert cell(project.report()).n == 0
    project.import_(jsonl([row | {"value": "contradicted"} for row in todo]), reviewer="r2")
    assert cell(project.report()).n == 5
