"""A reviewer corrects a language that miyar detected, or could not."""

import pytest

from calibration import Project
from calibration.core.languages import split_slice
from calibration.labelling.messages import Submission
from calibration.labelling.session import ReviewSession
from calibration.stats.checkpoints import FIRST_TRUSTING
from tests.helpers import cell, configure, label, read_jsonl, verdict
from tests.labelling.sessions import FAITHFULNESS, as_judged, disputes, held, lease, queue_up, save, work_through

WRONG = ["wrong_language"]


def guessed(number, language="fa", taken_for="ar", **more):
    """As an export gives an item whose language was detected."""
    found = dict(zip(("language", "context_language"), split_slice(taken_for), strict=True))
    return verdict(number, number % 2, language, language_detected=True, **more) | found


@pytest.fixture
def queued(project, jsonl):
    """Queues these rows, and gives a reviewer's desk."""

    def session(*rows):
        project.import_(jsonl(rows), model="m")
        project.sample(1, overlap=0, criterion=rows[0]["criterion"])
        return ReviewSession(project.workspace, "r1")

    return session


@pytest.fixture
def languages(project, tmp_path):
    """Gives each verdict's language, its passages' if that differs, and whether they are detected."""
    names = ("language", "context_language", "language_detected")

    def exported():
        project.export(tmp_path / "languages.jsonl", force=True)
        return [tuple(map(row.get, names)) for row in read_jsonl(tmp_path / "languages.jsonl") if "judge" in row]

    return exported


def sizes(project):
    return {(row.criterion, row.language): row.size for row in project.status().queue}


def test_the_choices_are_the_project_s_languages_and_only_where_no_file_stated_one(project, queued):
    configure(project, 'languages = ["he"]\n[policy]\nlanguages = ["fa/en"]\n')
    unknown = verdict(2, 1) | {"language": None, "question": "2?", "contexts": ["2"], "answer": "2"}
    session = queued(guessed(1), unknown, verdict(3, 1) | {"language": "ur"})
    tasks = {task.item.language: task for task in lease(session).tasks}
    offered = {"he": "rtl", "fa": "rtl", "en": "ltr", "ur": "rtl"}
    assert {tag: (task.item.detected, task.languages) for tag, task in tasks.items()} == {
        "ar": (True, offered | {"ar": "rtl"}),
        "und": (False, offered),
        "ur": (False, {}),
    }
    save(session, tasks["und"].item, "supported", language="he")
    assert cell(project.report(), "he").n == 1


@pytest.mark.parametrize(
    ("taken_for", "chosen", "stored"),
    [
        ("ar", {"language": "fa"}, ("fa", None, None)),
        ("ar", {"language": "ar"}, ("ar", None, None)),
        ("ar", {"context_language": "en"}, ("ar", "en", None)),
        ("ar/en", {"language": "fa"}, ("fa", "en", None)),
        ("ar/en", {"language": "fa", "context_language": "fa"}, ("fa", None, None)),
        ("ar", {"language": "fa", "context_language": "klingon"}, ("fa", None, None)),
    ],
)
def test_a_choice_is_stored_with_the_label(queued, languages, taken_for, chosen, stored):
    session = queued(guessed(1, taken_for=taken_for))
    save(session, *held(session), "supported", **chosen)
    assert languages() == [stored]


@pytest.mark.parametrize("unusable", ["", "und", "all", "de", "fa/en", "<b>", 7, ["fa"], {"tag": "fa"}, None])
def test_an_unusable_choice_costs_no_label(project, queued, languages, unusable):
    session = queued(guessed(1))
    save(session, *held(session), "supported", language=unusable, context_language=unusable)
    assert (project.status().labels, languages()) == (1, [("ar", None, True)])


def test_a_stated_language_stays_and_the_label_is_flagged(project, jsonl, languages):
    session = ReviewSession(queue_up(project, jsonl, 1).workspace, "r1")
    save(session, *held(session), "supported", language="fa")
    assert languages() == [("he", None, None)]
    assert session.history(FAITHFULNESS).labels[0].own.flags == tuple(WRONG)


def test_an_undo_puts_the_language_back_and_a_resent_label_does_not_move_it_again(project, queued, languages):
    session = queued(guessed(1))
    [item] = held(session)
    event = save(session, item, "supported", language="he")
    session.undo(event)
    save(session, item, "supported", event, language="he")
    assert (languages(), sizes(project)) == ([("ar", None, True)], {(FAITHFULNESS, "ar"): 1})


def test_a_choice_can_be_changed_and_a_late_undo_leaves_the_later_one(project, queued, languages):
    session, other = queued(guessed(1)), ReviewSession(project.workspace, "r2")
    event = save(session, *held(session), None, flags=WRONG, language="he")
    session.release()
    [task] = lease(other).tasks
    assert (task.item.language, "fa" in task.languages) == ("he", True)
    save(other, task.item, "supported", language="fa")
    session.undo(event)
    assert languages() == [("fa", None, None)]


def test_a_file_overrules_a_choice_and_detection_does_not(project, jsonl, queued, languages):
    session = queued(guessed(1))
    [item] = held(session)
    save(session, item, "supported", language="he")
    project.import_(jsonl([verdict(1, 1, "fa") | {"language": None}]), model="m")
    assert languages() == [("he", None, None)]
    project.import_(jsonl([verdict(1, 1, "fa")]), model="m")
    assert (languages(), session.revisit(FAITHFULNESS, item.id).languages) == ([("fa", None, None)], {})


def test_a_handed_over_item_reaches_a_reader_of_its_language_in_every_queue(project, queued):
    session = queued(guessed(1), guessed(1, criterion="answer_relevance"))
    project.sample(1, criterion="answer_relevance")
    project.team("persian", languages=["fa"])
    persian = ReviewSession(project.workspace, "persian")
    assert held(persian) == held(persian, "answer_relevance") == []
    [item] = held(session)
    save(session, item, None, flags=WRONG, language="fa")
    assert held(session) == []
    assert [each.id for each in held(persian) + held(persian, "answer_relevance")] == [item.id] * 2
    assert {(row.language, row.skipped) for row in project.status().queue} == {("fa", 0)}


@pytest.mark.parametrize(
    "skip",
    [
        {"flags": WRONG},
        {"flags": WRONG, "language": "ar"},
        {"flags": ["unsure"], "language": "fa"},
        {"flags": [*WRONG, "handed_over"]},
    ],
)
def test_any_other_skip_counts_as_one(project, queued, skip):
    session = queued(guessed(1))
    save(session, *held(session), None, **skip)
    assert [row.skipped for row in project.status().queue] == [1]


def test_someone_who_has_seen_the_verdict_moves_nothing_on_any_criterion(project, queued, languages):
    session = queued(guessed(1), guessed(1, criterion="answer_relevance"))
    project.sample(1, criterion="answer_relevance")
    [item] = held(session)
    session.reveal(save(session, item, "unsupported"))
    [task] = lease(session, "answer_relevance").tasks
    assert task.languages == session.revisit(FAITHFULNESS, item.id).languages == {}
    save(session, item, "unsupported", language="fa")
    save(session, item, None, criterion="answer_relevance", flags=WRONG, language="fa")
    assert languages() == [("ar", None, True)] * 2


def test_nor_do_they_move_it_back_with_an_undo(project, queued, languages):
    session = queued(guessed(1), guessed(1, criterion="answer_relevance"))
    [item] = held(session)
    skip = save(session, item, None, criterion="answer_relevance", language="fa")
    session.reveal(save(session, item, "unsupported"))
    session.undo(skip)
    assert languages() == [("fa", None, None)] * 2


def test_a_ruling_moves_nothing(project, jsonl, queued, languages):
    lead = queued(guessed(1))
    said = [label(1, value, "fa", name) for value, name in (("supported", "a"), ("unsupported", "b"))]
    project.import_(jsonl([row | {"language": None} for row in said]))
    [task] = disputes(lead).tasks
    save(lead, task.item, "supported", adjudicates=True, language="fa")
    assert (task.languages, languages()) == ({}, [("ar", None, True)])


def test_items_that_look_the_same_move_together(project, queued, languages):
    session = queued(guessed(1, reference="one", run="a"), guessed(1, reference="another", run="b"))
    event = save(session, *held(session), "supported", language="fa")
    assert (languages(), cell(project.report(), "fa").n) == ([("fa", None, None)] * 2, 1)
    session.undo(event)
    assert languages() == [("ar", None, True)] * 2


def test_a_label_from_before_there_were_choices_saves(project, queued, languages):
    session = queued(guessed(1))
    sent = {"event": "e", "criterion": FAITHFULNESS, "version": "original", "item": held(session)[0].id}
    session.save(Submission.model_validate(sent | {"value": "supported"}))
    assert (project.status().labels, languages()) == (1, [("ar", None, True)])


def test_the_report_follows_and_survives_an_export(project, queued, tmp_path):
    session = queued(*(guessed(n, "ar") for n in range(8)), *(guessed(n) for n in range(8, 12)))
    while items := held(session):
        for item in items:
            save(session, item, as_judged(item), language="fa" if "قیمت" in item.question else None)
    report = project.report()
    assert {row.language: (row.n, row.skipped) for row in report.agreement} == {
        "ar": (8, 0),
        "fa": (4, 0),
        "all": (12, 0),
    }
    project.export(tmp_path / "all.jsonl")
    copy = Project.init(tmp_path / "copy")
    copy.import_(tmp_path / "all.jsonl")
    assert (copy.report().agreement, sizes(copy)) == (report.agreement, sizes(project))


def test_a_top_up_draws_on_after_a_correction(project, jsonl):
    project.import_(jsonl([guessed(n, "ar") for n in range(40)]), model="m")
    project.sample(0.25, overlap=0)
    session = ReviewSession(project.workspace, "r1")
    save(session, held(session)[0], "supported", language="fa")
    work_through(session, as_judged)
    assert project.sample(more=5, language="ar").by_language == {"ar": 14, "fa": 1}


def test_a_handed_over_item_is_no_skip_in_the_report(project, queued):
    session = queued(*(guessed(n, "ar") for n in range(10)))
    save(session, held(session)[0], None, flags=WRONG, language="fa")
    work_through(session, as_judged)
    assert {row.language: row.skipped for row in project.report().agreement} == {"ar": 0, "fa": 0, "all": 0}


def test_a_top_up_reaches_the_checkpoint_though_items_have_left_the_language(project, jsonl):
    project.import_(jsonl([guessed(n, "ar") for n in range(200)]), model="m")
    project.sample(0.1, overlap=0)
    session = ReviewSession(project.workspace, "r1")
    for item in held(session)[:3]:
        save(session, item, as_judged(item), language="fa")
    work_through(session, as_judged)
    assert project.sample(next_checkpoint=True, language="ar").by_language == {"ar": FIRST_TRUSTING, "fa": 3}
