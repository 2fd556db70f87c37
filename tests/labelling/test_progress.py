"""The progress page's figures, against ones worked out by hand."""

import pytest

from calibration import Project
from calibration.labelling.progress import labelling_progress
from calibration.labelling.session import ReviewSession
from tests.helpers import configure, label, verdict
from tests.labelling.sessions import FAITHFULNESS, disputes, held, queue_up, save


@pytest.fixture
def worked(project, jsonl):
    """Four items in each of three languages, all meant for two."""
    queue_up(project, jsonl, 4, overlap=1, languages=("he", "ar", "fa"))
    project.team("dana", languages=["he"])
    project.team("sami", languages=["he", "ar"])
    dana, sami = ReviewSession(project.workspace, "dana"), ReviewSession(project.workspace, "sami")
    one, two, three, four = held(dana)
    save(dana, one, "supported", seconds=10)
    save(dana, two, "supported", seconds=20, flags=["broken_item"])
    save(dana, three, None, seconds=500, flags=["unsure"])
    save(dana, three, "supported", seconds=60)
    save(dana, four, None, seconds=500, flags=["wrong_language"])
    save(dana, two, "unsupported", seconds=1, flags=["broken_item"])
    save(sami, one, "contradicted", seconds=30)
    sami.undo(save(sami, two, "supported", seconds=500))
    save(sami, held(sami, language="ar")[0], None, flags=["needs_expert"])
    return project


def table(rows, *names):
    return [tuple(getattr(row, name) for name in names) for row in rows]


def test_by_language(worked):
    names = ("language", "size", "done", "skipped", "second_wanted", "disputes", "median_seconds", "is_read")
    assert table(labelling_progress(worked.workspace, FAITHFULNESS).languages, *names) == [
        ("ar", 4, 0, 1, 0, 0, None, True),
        ("fa", 4, 0, 0, 0, 0, None, False),
        ("he", 4, 3, 1, 2, 1, 25, True),
    ]


def test_by_reviewer(worked):
    names = ("reviewer", "language", "done", "left", "skipped", "disputes", "median_seconds")
    assert table(labelling_progress(worked.workspace, FAITHFULNESS).reviewers, *names) == [
        ("dana", "he", 3, 1, 1, 1, 20),
        ("sami", "ar", 0, 4, 1, 0, None),
        ("sami", "he", 1, 3, 0, 1, 30),
    ]


def test_skips_have_reasons_and_flagged_items_come_newest_first(worked):
    progress = labelling_progress(worked.workspace, FAITHFULNESS)
    assert progress.skip_reasons == {"wrong_language": 1, "needs_expert": 1}
    assert table((each.label for each in progress.flagged), "value", "flags") == [
        ("unsupported", ("broken_item",)),
        (None, ("wrong_language",)),
    ]
    assert any("1 labelled item that reviewers flagged" in each for each in worked.report().warnings)


def test_a_ruling_ends_a_dispute_and_is_no_item_done(worked):
    before, sami = labelling_progress(worked.workspace, FAITHFULNESS), ReviewSession(worked.workspace, "sami")
    [item] = [each.item for each in sami.history(FAITHFULNESS).labels if each.own.value]
    save(ReviewSession(worked.workspace, "lead"), item, "supported", adjudicates=True, seconds=500)
    after = labelling_progress(worked.workspace, FAITHFULNESS)
    assert after.languages == [row.model_copy(update={"disputes": 0}) for row in before.languages]
    assert after.reviewers == [row.model_copy(update={"disputes": 0}) for row in before.reviewers]


def test_row_order_changes_no_figure(worked, exported, jsonl, tmp_path):
    copy = Project.init(tmp_path / "copy")
    copy.import_(jsonl(exported(worked)[::-1]))
    for person in worked.team().people:
        copy.team(person.name, languages=person.languages)
    assert labelling_progress(copy.workspace, FAITHFULNESS) == labelling_progress(worked.workspace, FAITHFULNESS)


def test_a_new_rubric_starts_the_count_again(worked):
    configure(worked, '[criteria.faithfulness]\nrubric = "Stricter."')
    progress = labelling_progress(worked.workspace, FAITHFULNESS)
    assert table(progress.reviewers, "done", "left") == [(0, 4)] * 3
    assert table(progress.languages, "done", "disputes") == [(0, 0)] * 3


def test_a_lead_or_a_revoked_reviewer_is_not_counted_on_for_a_language(project, jsonl):
    def unread():
        rows = labelling_progress(project.workspace, FAITHFULNESS).languages
        return [row.language for row in rows if not row.is_read], len(project.status().warnings)

    queue_up(project, jsonl, 1, languages=("he", "ar"))
    project.team("lead", role="lead")
    assert unread() == ([], 0)
    project.invite("dana", languages=["he"])
    assert unread() == (["ar"], 1)
    project.revoke("dana")
    assert unread() == (["ar", "he"], 1)
    project.invite("dana")
    project.team("lead", languages=["ar"])
    assert unread() == ([], 0)


def test_withdrawn_items_leave_the_disputes_and_the_progress(worked):
    worked.withdraw(1)
    progress, lead = labelling_progress(worked.workspace, FAITHFULNESS), ReviewSession(worked.workspace, "lead")
    assert (progress.languages, progress.reviewers, progress.flagged, progress.skip_reasons) == ([], [], [], {})
    assert (disputes(lead).tasks, disputes(lead).withheld, worked.status().disputes) == ([], 0, 0)


def test_a_criterion_with_no_queue_has_its_labels_and_disputes(project, jsonl):
    project.import_(jsonl([verdict(0, 0), label(0, "supported"), label(0, "unsupported", reviewer="r2")]))
    progress = labelling_progress(project.workspace, FAITHFULNESS)
    assert (progress.labelled, table(progress.languages, "language", "size", "disputes")) == (1, [("he", 0, 1)])
