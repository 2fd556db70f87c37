"""A reviewer's several rows on one item are one label."""

from calibration import Project
from calibration.labelling.session import ReviewSession
from tests.helpers import cell
from tests.labelling.sessions import held, lease, queue_up, save


def test_a_second_tab_starts_no_dispute_with_the_first(project, jsonl):
    session = ReviewSession(queue_up(project, jsonl, 2).workspace, "r1")
    item, other = held(session)
    session.reveal(save(session, item, "supported", is_first=True))
    assert lease(session, holding=[item.id, other.id]).labelled == [item.id]
    save(session, item, "unsupported", is_first=True)
    save(session, item, None, is_first=True)
    assert (project.status().disputes, session.revisit("faithfulness", item.id).own.value) == (0, "supported")
    save(session, item, "unsupported")
    assert project.status().disputes == 1


def test_an_export_marks_what_was_replaced_and_the_status_counts_it_once(project, jsonl, exported, tmp_path):
    session = ReviewSession(queue_up(project, jsonl, 1).workspace, "r1")
    [item] = held(session)
    save(session, item, None)
    save(session, item, "supported")
    session.reveal(save(session, item, "unsupported"))
    save(session, item, "contradicted")
    rows = exported(project)
    assert [(row["value"], row["design"].get("replaced")) for row in rows if "reviewer" in row] == [
        *[(None, True), ("supported", True)],
        # The blind label is still the one that counts.
        *[("unsupported", None), ("contradicted", None)],
    ]
    copy = Project.init(tmp_path / "copy")
    copy.import_(jsonl(rows))
    assert (project.status().labels, copy.status().labels) == (1, 1)
    assert cell(copy.report()).table == cell(project.report()).table
