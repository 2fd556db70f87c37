"""Practice shows a reviewer where they differ, and counts for nothing else."""

import pytest

from calibration.labelling.messages import Attempt
from calibration.labelling.progress import labelling_progress
from calibration.labelling.session import ReviewSession
from tests.helpers import configure, label, number_of, verdict
from tests.labelling.sessions import FAITHFULNESS, held, lease, number, save

RULED, AGREED, SINGLE, DISPUTED, OWN, BROKEN, ARABIC, UNLABELLED = range(8)


@pytest.fixture
def newcomer(project, jsonl):
    given = [
        *[(RULED, "supported", "r1"), (RULED, "unsupported", "r2"), (SINGLE, "supported", "r1")],
        *[(AGREED, "supported", "r1"), (AGREED, "supported", "r2")],
        *[(DISPUTED, "supported", "r1"), (DISPUTED, "unsupported", "r2")],
        *[(OWN, "supported", "r1"), (OWN, "supported", "new")],
    ]
    rows = [
        *(verdict(each, 1, "ar" if each == ARABIC else "he", reason="SECRET") for each in range(8)),
        *(label(each, value, reviewer=name, blind=True) for each, value, name in given),
        label(RULED, "contradicted", reviewer="lead", blind=True, reason="It is 39.", design={"adjudicated": True}),
        label(BROKEN, "supported", blind=True, design={"flags": ["broken_item"]}),
        label(ARABIC, "supported", "ar", blind=True),
    ]
    project.import_(jsonl(rows), model="m")
    project.team("new", languages=["he"])
    return ReviewSession(project.workspace, "new")


def check(session, item, value):
    return session.check(Attempt(criterion=FAITHFULNESS, item=item.id, value=value))


def test_it_shows_where_they_differ_from_settled_labels_and_moves_no_figure(project, newcomer):
    def figures():
        return project.report(), project.status(), labelling_progress(project.workspace, FAITHFULNESS)

    before, given = figures(), lease(newcomer, practice=True)
    ruled, agreed, single = (task.item for task in given.tasks)
    assert [number(each) for each in (ruled, agreed, single)] == [RULED, AGREED, SINGLE]
    assert not any(word in given.model_dump_json() for word in ("supported", "contradicted", "SECRET"))

    first = check(newcomer, ruled, "supported")
    assert (first.is_same, first.basis) == (False, "ruling")
    assert (first.settled.value, first.settled.note, first.settled.reviewer) == ("contradicted", "It is 39.", "")
    check(newcomer, ruled, "contradicted")
    last = check(newcomer, agreed, "supported")
    assert (last.is_same, last.basis) == (True, "agreed")
    assert last.score.model_dump() == {"done": 2, "same": 1, "differences": [("supported", "contradicted", 1)]}
    assert held(newcomer, practice=True) == [single]
    assert figures() == before


@pytest.mark.parametrize("policy", ["", "[policy]\nblind_only = false\n"])
def test_an_item_that_was_practised_on_gets_no_blind_label_from_them(project, newcomer, jsonl, exported, policy):
    ruled, agreed, _ = held(newcomer, practice=True)
    for item in (ruled, agreed):
        check(newcomer, item, "supported")
    configure(project, f'{policy}[criteria.faithfulness]\nrubric = "Stricter."')
    project.sample(1, overlap=1)
    newcomer = ReviewSession(project.workspace, "new")
    project.export(sheet := project.folder / "todo.jsonl", todo=True, reviewer="new")
    assert {number(each) for each in held(newcomer)} == {SINGLE, DISPUTED, OWN, BROKEN, UNLABELLED}
    assert ruled.id not in sheet.read_text(encoding="utf-8")

    save(newcomer, ruled, "contradicted")
    project.import_(jsonl([label(AGREED, "supported", reviewer="new", blind=True)]))
    own = {number_of(row): row["blind"] for row in exported(project) if row.get("reviewer") == "new"}
    assert own == {RULED: False, AGREED: False, OWN: True}


def test_an_item_that_wants_a_second_label_is_kept_for_that(project, jsonl):
    project.import_(jsonl([verdict(1, 1)]))
    project.sample(1, overlap=1)
    first, second = (ReviewSession(project.workspace, name) for name in ("r1", "r2"))
    [item] = held(first)
    save(first, item, "supported")
    assert (held(second, practice=True), check(second, item, "supported").settled) == ([], None)
    assert held(second) == [item]
