"""What to mend first, and the cause that the card suggests."""

import itertools
import json
import random

import numpy as np
import pytest
from scipy.stats import binom

from calibration import MiyarError, Project
from calibration.causes.catalogue import BUILT_IN_CAUSES, remedy_for
from calibration.causes.examples import cause_examples
from calibration.labelling.session import ReviewSession
from calibration.stats import means
from calibration.stats.posterior import stratum
from tests.helpers import cell, configure, item, label, verdict
from tests.labelling.sessions import FAITHFULNESS, held, lease, number, queue_up, save, work_through


def shares(rows, key="cause", run=None, language="all"):
    return {getattr(row, key): row.share.estimate for row in rows if (row.run, row.language) == (run, language)}


def oversampled(language="he", start=0):
    """The judge fails 10 of 100, and all those are labelled. Of its 90 passes, 10 are."""
    rows = [verdict(start + n, int(n >= 10), language) for n in range(100)]
    rows += [label(start + n, "unsupported", language, causes=["ungrounded_claim"]) for n in range(10)]
    return rows + [label(start + n, "supported", language, causes=["retrieval_miss"] * (n < 12)) for n in range(10, 20)]


def test_causes_are_weighted_back_to_all_traffic(project, jsonl):
    project.import_(jsonl(oversampled()))
    result = project.causes()
    assert list(shares(result.causes).items()) == [("retrieval_miss", 0.18), ("ungrounded_claim", 0.1)]
    assert shares(result.stages, "stage") == {"retrieval": 0.18, "generation": 0.1, "data": 0}
    assert all(row.share.low <= row.share.estimate <= row.share.high for row in result.causes)
    assert (result.faults[-1].labels, result.faults[-1].covered, result.faults[-1].faulty.estimate) == (20, 100, 0.28)


def test_a_queue_s_extra_failures_do_not_inflate_their_causes(project, jsonl):
    project.import_(jsonl(verdict(n, int(n >= 20)) for n in range(200)))
    project.sample(0.15, overlap=0)
    session = ReviewSession(project.workspace, "r1")
    while items := held(session):
        for each in items:
            fails = number(each) < 20
            save(session, each, "contradicted" if fails else "supported", causes=["contradiction"] * fails)
    row = project.causes().causes[-1]
    assert (row.labels, row.share.estimate) == (10, 0.1)


def test_languages_and_runs_keep_their_own_figures(project, jsonl):
    project.import_(jsonl(oversampled()), run="one")
    second = [verdict(n, 0, "fa") for n in range(300)]
    second += [label(n, "unsupported", "fa", causes=["bad_source"]) for n in range(5)]
    project.import_(jsonl(second), run="two")
    result = project.causes()
    assert shares(result.causes) == {"bad_source": 0.75, "retrieval_miss": 0.045, "ungrounded_claim": 0.025}
    assert shares(result.causes, language="fa") == shares(result.causes, run="two") == {"bad_source": 1}
    assert shares(project.causes(run="one").causes, run="one") == shares(result.causes, language="he")
    assert {row.language for row in project.causes(language="Farsi").causes} == {"fa"}


def test_items_that_no_label_was_drawn_from_are_counted_apart(project, jsonl):
    project.import_(jsonl(oversampled()), run="one")
    project.import_(jsonl(verdict(n, 0) for n in range(100, 400)), run="two")
    result = project.causes()
    assert (result.faults[-1].items, result.faults[-1].covered) == (400, 100)
    assert shares(result.causes)["ungrounded_claim"] == 0.1
    assert shares(result.causes, run="two") == {}


def test_labels_need_no_judge_and_an_item_counts_once_in_a_stage(project, jsonl):
    rows = [label(0, "unsupported", causes=["retrieval_miss", "noisy_context", "off_topic"]), label(1, "unsupported")]
    project.import_(jsonl([*rows, label(2, "no_claims", causes=["wrong_abstention"]), label(3, "supported")]))
    result = project.causes()
    assert shares(result.stages, "stage") == {"retrieval": 0.25, "generation": 0.5, "data": 0}
    assert (result.faults[-1].unexplained.estimate, result.faults[-1].unexplained_labels) == (0.25, 1)


def test_row_order_changes_nothing(project, jsonl):
    rows = oversampled() + oversampled("ar")
    other = type(project).init(project.folder.parent / "other")
    project.import_(jsonl(rows))
    other.import_(jsonl(random.Random(0).sample(rows, len(rows))))
    assert project.causes() == other.causes()


def test_a_cause_has_a_remedy_and_examples_from_each_language(project, jsonl):
    configure(project, '[causes.wrong_tone]\nstage = "generation"\nremedy = "Be kind."')
    project.import_(jsonl([*oversampled(), *oversampled("ar"), label(0, "unsupported", "en", causes=["wrong_tone"])]))
    project.import_(jsonl([verdict(0, 0, "en")]))
    rows = {row.cause: row for row in project.causes().causes if (row.run, row.language) == (None, "all")}
    examples = rows["ungrounded_claim"].examples
    assert sorted(each.language for each in examples) == ["ar", "ar", "he", "he"]
    assert all(number(each) < 10 for each in examples)
    assert rows["wrong_tone"].remedy == "Be kind."
    assert [key for key in BUILT_IN_CAUSES if not remedy_for(key, None)] == []


def test_why_the_judge_erred_is_no_fault_of_the_system_nor_of_another_judge(project, jsonl):
    project.import_(jsonl(verdict(n, 1, judge=name) for n in range(4) for name in ("j", "other")))
    project.sample(1, judge="j", overlap=0)
    session = ReviewSession(project.workspace, "r1")
    for each in held(session):
        said = session.reveal(save(session, each, "contradicted"))
        if number(each):
            save(session, each, "contradicted", causes=["negation"], judge_seen=said.exact_name)
    result = project.causes()
    found = [(row.judge, row.cause, row.share.estimate) for row in result.judge_errors if row.language == "all"]
    assert found == [("j", "negation", 0.75), ("j", None, 0.25), ("other", None, 1)]
    assert result.causes == []
    assert {row.judge for row in project.causes(judge="other").judge_errors} == {"other"}


def test_examples_show_no_verdict_and_no_disputed_item(project, jsonl):
    queue_up(project, jsonl, 2, overlap=1)
    work_through(ReviewSession(project.workspace, "r1"), lambda _: "unsupported", causes=["off_topic"])
    work_through(ReviewSession(project.workspace, "r2"), lambda each: ("unsupported", "supported")[number(each)])
    [shown] = cause_examples(project.workspace, project.causes().causes[-1])
    assert (number(shown.item), "because" in shown.model_dump_json()) == (0, False)


@pytest.mark.parametrize("sizes", [(20, 10), (60, 30)])
def test_a_share_s_interval_covers_the_truth(sizes):
    """Exact, over every sample from 900 passes and 100 failures. Counts are discrete, so single rates dip."""

    def drawn(verdict_class, found):
        size = sizes[verdict_class]
        labels, ones = (np.arange(size) < found).astype(int), np.ones(size)
        pool = (900, 100)[verdict_class]
        return stratum("he", verdict_class, pool, labels=labels, weights=ones, cluster_sizes=ones, classes=2)

    passes, fails = ([drawn(side, found) for found in range(sizes[side] + 1)] for side in (0, 1))
    _, low, high = np.array([[means.stratified_share([a, b]) for a in passes] for b in fails]).T
    coverage = []
    for rates in itertools.product((0.02, 0.05, 0.1, 0.2, 0.35, 0.5), (0.1, 0.3, 0.5, 0.8)):
        chances = np.outer(*(binom.pmf(range(size + 1), size, rate) for size, rate in zip(sizes, rates, strict=True)))
        truth = 0.9 * rates[0] + 0.1 * rates[1]
        coverage.append(chances[(low <= truth) & (truth <= high)].sum())
    print(np.mean(coverage), min(coverage))
    assert np.mean(coverage) >= 0.94
    assert min(coverage) >= 0.9


def test_the_command_leads_with_what_to_mend(miyar, jsonl):
    miyar("init")
    assert miyar("causes").stdout.startswith("There are no labels yet")
    miyar("import", jsonl(oversampled()))
    said = " ".join(miyar("causes").stdout.split())
    assert "Mend first: Retrieval miss, in retrieval. It affects about 18% of items." in said
    assert "Ungrounded claim may be just as common" in said
    assert json.loads(miyar("causes", "--json").stdout)["causes"][0]["share"]["estimate"] == 0.18


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"run": "nope"}, "The newest are: default"),
        ({"language": "fa"}, "Choose one of: he"),
        ({"judge": "nope"}, "nope"),
        ({"criterion": "nope"}, "nope"),
    ],
)
def test_a_wrong_name_is_an_error(project, jsonl, options, words):
    project.import_(jsonl([verdict(0, 1)]))
    with pytest.raises(MiyarError, match=words):
        project.causes(**options)


def test_from_two_runs_to_causes_a_comparison_and_a_golden_set(miyar, jsonl):
    miyar("init")
    for run, found in (("before", "a"), ("after", "b")):
        rows = [row | {"context_ids": [found], "gold_ids": ["a"]} for row in oversampled()]
        miyar("import", jsonl(rows), "--run", run)
    assert "Mend first" in miyar("causes").stdout
    assert "after finds fewer of the right passages" in miyar("compare", "--runs", "before", "after").stdout
    assert "has 20 cases" in miyar("golden").stdout
    project = Project()
    assert len(project.causes(language="he").to_frame())
    assert len(project.compare_runs("before", "after").to_frame("retrieval"))
    assert project.golden("failures.jsonl", failures=True).cases == 12


def with_gold(project, jsonl, retrieved, gold, value=1, **more):
    ids = {"contexts": [f"Passage {each}." for each in retrieved], "context_ids": [*retrieved], "gold_ids": [*gold]}
    project.import_(jsonl([verdict(0, value, "en", **ids | more)]))
    project.sample(1, overlap=0)
    session = ReviewSession(project.workspace, "r1")
    return session, held(session)[0]


@pytest.mark.parametrize(
    ("retrieved", "gold", "value", "more", "cause"),
    [
        ("ab", "z", "supported", {}, "retrieval_miss"),
        ("ab", "az", "unsupported", {}, "retrieval_miss"),
        ("ab", "az", "supported", {}, None),
        ("abcd", "d", "unsupported", {}, "ranked_low"),
        ("ab", "a", "unsupported", {}, "ungrounded_claim"),
        ("ab", "a", "contradicted", {}, "contradiction"),
        ("ab", "a", "no_claims", {}, "wrong_abstention"),
        ("ab", "", "unsupported", {}, None),
        ("ab", "", "supported", {"kind": "unanswerable"}, "should_abstain"),
        ("ab", "", "no_claims", {"kind": "unanswerable"}, None),
        ("ab", "z", None, {}, None),
    ],
)
def test_gold_ids_suggest_a_cause(project, jsonl, retrieved, gold, value, more, cause):
    session, shown = with_gold(project, jsonl, retrieved, gold, **more)
    suggestion = session.suggest(save(session, shown, value))
    assert (suggestion and suggestion.cause) == cause


@pytest.mark.parametrize("judges_value", [0, 1])
def test_a_suggestion_needs_one_s_own_saved_label_and_leaves_it_blind(project, jsonl, exported, judges_value):
    session, shown = with_gold(project, jsonl, "ab", "z", judges_value)
    assert "retrieval_miss" not in lease(session).model_dump_json()
    assert session.suggest("unsaved") is None
    undone = save(session, shown, "supported")
    session.undo(undone)
    event = save(session, shown, "supported")
    assert (session.suggest(undone), ReviewSession(project.workspace, "r2").suggest(event)) == (None, None)
    assert session.suggest(event).cause == "retrieval_miss"
    assert (session.revisit(FAITHFULNESS, shown.id).said, project.causes().causes) == (None, [])
    assert session.suggest(save(session, shown, "supported", causes=["retrieval_miss"])) is None
    assert {row["blind"] for row in exported(project) if "reviewer" in row} == {True}


def test_a_cause_that_is_added_after_the_verdict_counts_and_costs_no_label(project, jsonl):
    session, shown = with_gold(project, jsonl, "ab", "z")
    said = session.reveal(save(session, shown, "supported"))
    save(session, shown, "supported", causes=["retrieval_miss"], judge_seen=said.exact_name)
    assert shares(project.causes().causes) == {"retrieval_miss": 1}
    assert (cell(project.report(), "en").n, project.status().disputes) == (1, 0)


def test_items_with_no_rating_have_no_cause(project, jsonl):
    project.import_(jsonl([item(0)]))
    result = project.causes()
    assert (result.runs, result.faults, result.to_frame().empty) == (["default"], [], True)


def test_labels_on_the_judges_failures_alone_do_not_speak_for_its_passes(project, jsonl):
    project.import_(jsonl(oversampled()[:110]))
    row = project.causes().faults[-1]
    assert (row.items, row.covered) == (100, 10)
