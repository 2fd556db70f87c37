"""Who is given which item."""

import subprocess
import sys
from collections import Counter
from datetime import timedelta
from functools import partial
from pathlib import Path

import pytest

from calibration.labelling import leases
from calibration.labelling.session import ReviewSession
from tests.helpers import cell, configure, label, verdict
from tests.labelling.sessions import as_judged, held, lease, queue_up, save, work_through

WORKER = """
import sys
from calibration import Project
from calibration.labelling.session import ReviewSession
from tests.labelling.sessions import as_judged, work_through
session = ReviewSession(Project(sys.argv[1]).workspace, sys.argv[2])
print(flush=True)
input()
work_through(session, as_judged)
"""


@pytest.fixture
def mixed(project, jsonl):
    rows = [verdict(0, 1, "he"), verdict(1, 1, "ar"), verdict(2, 1, "en"), verdict(3, 1, "he", context_language="en")]
    project.import_(jsonl(rows))
    project.sample(1, overlap=0)
    return project


@pytest.mark.parametrize(
    ("languages", "slices"),
    [
        ("he", ["he"]),
        ("en", ["en"]),
        ("he,en", ["en", "he", "he/en"]),
        ("all", ["ar", "en", "he", "he/en"]),
        ("fa", []),
    ],
)
def test_a_reviewer_gets_only_what_they_can_read_whole(mixed, tmp_path, languages, slices):
    mixed.team("r1", languages=[languages])
    given = lease(ReviewSession(mixed.workspace, "r1"))
    shown = ["/".join(dict.fromkeys((each.item.language, each.item.context_language))) for each in given.tasks]
    assert sorted(shown) == [row.language for row in given.progress] == slices
    assert mixed.export(tmp_path / "todo.csv", todo=True, reviewer="r1").rows == len(slices)


def test_asking_for_a_language_narrows_the_queue_and_never_widens_it(mixed):
    arabic = held(ReviewSession(mixed.workspace, "r1"), language="ar")
    assert [each.language for each in arabic] == ["ar"]
    mixed.team("r1", languages=["he"])
    assert held(ReviewSession(mixed.workspace, "r1"), language="ar", holding=[arabic[0].id]) == []


def test_status_names_the_languages_that_nobody_reads(mixed):
    assert mixed.status().warnings == []
    mixed.team("r1", languages=["he", "ar"])
    mixed.team("r2", languages=["en"])
    assert "No reviewer reads Hebrew on English passages," in mixed.status().warnings[0]


def test_an_item_meant_for_two_is_held_by_two_and_no_third(project, jsonl):
    queue_up(project, jsonl, 4, overlap=1)
    first, second, third = map(partial(ReviewSession, project.workspace), ("r1", "r2", "r3"))
    items = held(first)
    assert (held(second), held(third)) == (items, [])
    save(first, items[0], "supported")
    assert held(third) == []
    second.release()
    assert [(task.item, task.is_labelled) for task in lease(third).tasks] == [
        (item, item == items[0]) for item in items
    ]


def test_what_is_on_a_screen_stays_there_when_earlier_items_come_free(project, jsonl):
    first, second = map(partial(ReviewSession, queue_up(project, jsonl).workspace), ("r1", "r2"))
    earlier, later = held(first), held(second)
    first.release()
    assert held(second, holding=[each.id for each in later[:2]]) == [*later[:2], *earlier[:3]]
    assert held(second, passed_over=[earlier[0].id]) == [*earlier[1:], later[0]]


def test_a_lapsed_item_goes_to_another_and_its_late_label_is_kept(project, jsonl, monkeypatch):
    away, here = map(partial(ReviewSession, queue_up(project, jsonl, 1).workspace), ("r1", "r2"))
    with monkeypatch.context() as patch:
        patch.setattr(leases, "_LIFE", timedelta(seconds=-1))
        [item] = held(away)
    assert held(here) == [item]
    assert held(away, holding=[item.id]) == []
    save(away, item, "supported")
    assert project.status().labels == 1


def test_revoking_a_link_frees_its_items(project, jsonl):
    queue_up(project, jsonl, 3).invite("r1")
    items = held(ReviewSession(project.workspace, "r1"))
    project.revoke("r1")
    assert held(ReviewSession(project.workspace, "r2")) == items


def test_the_queue_follows_imports_draws_and_a_new_rubric(project, jsonl):
    session = ReviewSession(queue_up(project, jsonl, 3).workspace, "r1")
    save(session, held(session)[0], "supported")
    assert len(held(session)) == 2
    project.import_(jsonl([label(n, "supported", reviewer="r2") for n in range(3)] + [verdict(3, 1)]), model="m")
    assert held(session) == []
    project.sample(1, overlap=0)
    assert len(held(session)) == 1
    configure(project, '[criteria.faithfulness]\nrubric = "Stricter."')
    assert len(held(ReviewSession(project.workspace, "r1"))) == 4


def test_looking_at_skips_again_does_not_excuse_them(project, jsonl):
    session = ReviewSession(queue_up(project, jsonl, 60).workspace, "r1")
    for item in held(session)[:4] + held(session, passed_over=[each.id for each in held(session)])[:3]:
        save(session, item, None, flags=["unsure"])
    work_through(session, as_judged)
    again = lease(session, skipped=True)
    assert (len(again.tasks), again.own_skips) == (5, 7)
    assert cell(project.report()).skipped == 7
    assert project.decide("j").decisions[0].outcome == "insufficient_evidence"


def test_processes_at_once_get_the_planned_overlap_and_no_more(project, jsonl, exported):
    queue_up(project, jsonl, 40, overlap=0.25)
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": Path(__file__).parents[2]}
    workers = [subprocess.Popen([sys.executable, "-c", WORKER, project.folder, name], **options) for name in "abc"]
    for worker in workers:
        worker.stdout.readline()
    for worker in workers:
        worker.stdin.write(b"\n")
        worker.stdin.flush()
    for worker in workers:
        worker.communicate()
    assert [worker.returncode for worker in workers] == [0, 0, 0]
    rows = [row for row in exported(project) if "reviewer" in row]
    given = Counter(row["item"] for row in rows)
    assert given == {row["item"]: row["design"]["pool"].get("reviewers", 1) for row in rows}
    assert Counter(given.values()) == {1: 30, 2: 10}
    assert len({(row["item"], row["reviewer"]) for row in rows}) == 50
