"""Which calls `miyar judge` makes, what it stores, and what they cost."""

import asyncio
import json
import re
import signal
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from calibration import MiyarError, Project
from calibration.certification.decisions.history import revision
from calibration.core.score_mapping import score_mapping
from calibration.judges import calls
from calibration.judges.nli.checker import NliResult
from calibration.ratings.runs import run_items, run_verdicts
from calibration.store.workspace import Workspace
from tests.helpers import cell, configure, item, label, number_of, verdict
from tests.judges.endpoint import Endpoint, completion, scored

# With the endpoint's usual tokens, a call costs 0.002.
PRICE = "price = { input = 1, output = 10 }"
MIYAR = [sys.executable, "-c", "from calibration.cli.main import main; main()"]


@pytest.fixture
def endpoint(project):
    with Endpoint() as server:
        configure(project, server.table(more=PRICE))
        yield server


def judged(rows, judge="j"):
    return [row for row in rows if row.get("judge") == judge]


def test_verdicts_serve_reports_exports_and_withdrawals(project, endpoint, jsonl, exported, tmp_path):
    project.import_(jsonl([label(0, "supported"), label(1, "unsupported"), label(2, "no_claims")]))
    replies = [scored(5), scored(4, "המחיר"), scored(None)]
    endpoint.answer = lambda request: next(each for n, each in enumerate(replies) if f"חבילה {n}" in request.item)
    result = project.judge("j")
    row = cell(project.report())
    assert (result.scored, result.no_claims, result.unscored) == (2, 1, {})
    assert (row.n, row.agreement.estimate, row.threshold, row.fingerprint) == (2, 1, 5, result.fingerprint)

    copy = Project.init(tmp_path / "copy")
    configure(copy, endpoint.table())
    copy.import_(jsonl(exported(project)))
    assert (copy.report().agreement, copy.judge("j").calls) == (project.report().agreement, 0)

    assert project.imports().imports[-1].verdicts == project.withdraw(result.id).verdicts == 3
    assert project.judge("j").calls == 3


def test_judged_items_stand_until_the_run_is_withdrawn_too(project, endpoint, jsonl, exported):
    brought = project.import_(jsonl([item(0), item(1, "en")]))
    run = project.judge("j", language="Hebrew")
    assert project.withdraw(brought.id).items == 1
    assert [row["value"] for row in exported(project)] == [5]
    assert (project.withdraw(run.id).items, project.status().items) == (1, 0)


def test_the_same_text_is_paid_for_once_and_missing_text_is_left_out(project, endpoint, jsonl):
    rows = [item(0, run="a"), item(0, run="b", reference="x"), item(1, run="b"), item(2, run="b", contexts=[])]
    project.import_(jsonl(rows))
    assert project.judge("j", run="a").calls == 1
    result = project.judge("j")
    assert (result.items, result.calls, len(endpoint.requests)) == (2, 1, 2)
    assert "Left out 1 item" in result.warnings[0]


def test_labelled_covers_labels_and_the_queue(project, endpoint, jsonl, exported):
    project.import_(jsonl([*(verdict(n, 1, judge="old") for n in range(20)), label(99, "supported")]))
    project.sample(0.25)
    project.judge("j", labelled=True)
    queued = {number_of(row) for row in exported(project, todo=True)}
    assert 0 < len(queued) < 20
    assert {number_of(row) for row in judged(exported(project))} == queued | {99}


def test_a_larger_share_extends_a_smaller_one_of_the_same_seed(project, endpoint, jsonl, exported):
    project.import_(jsonl([item(n, "he" if n < 30 else "fa") for n in range(40)]))
    assert [project.judge("j", fraction=share, seed=1).calls for share in (0.1, 0.3, 0.2)] == [4, 8, 0]
    assert Counter(row["language"] for row in judged(exported(project))) == {"he": 9, "fa": 3}
    assert project.judge("j", fraction=0.3, seed=2).calls > 0


def test_swapping_a_pair_stores_what_the_judge_saw(project, endpoint, jsonl, exported):
    configure(project, endpoint.table(criterion="preference"))
    project.import_(jsonl([item(n, answer="good", answer_b=f"bad {n}") for n in range(6)]))
    endpoint.answer = lambda request: completion({"verdict": "a" if re.search(r"_a-\w+>\ngood", request.item) else "b"})
    assert [project.judge("j", swap=swap).calls for swap in (False, True, True)] == [6, 6, 0]
    assert Counter((row["answer"] == "good", row["value"]) for row in exported(project)) == {
        (True, "a"): 6,
        (False, "b"): 6,
    }


@pytest.mark.parametrize(
    ("setting", "criterion", "options", "usual", "other"),
    [
        ("", "faithfulness", {"swap": True}, [None, "2"], [None]),
        ("", "faithfulness", {"repeats": 3}, [None, "2", "3"], []),
        ("both_orders = true\nmean_of = 2", "faithfulness", {}, [None, "2"], [None, "2"]),
        ("", "context_precision", {"swap": True}, [None, "2"], []),
    ],
)
def test_the_calls_of_single_answers(project, endpoint, jsonl, exported, setting, criterion, options, usual, other):
    configure(project, endpoint.table(criterion=criterion, more=setting))
    project.import_(jsonl([item(0), item(1, contexts=["first", "second"])]))
    project.judge("j", **options)
    made = Counter((number_of(row), row.get("reversed", False), row.get("repeat")) for row in exported(project))
    assert made == Counter(
        [*((n, False, each) for n in (0, 1) for each in usual), *((1, True, each) for each in other)]
    )
    assert sum(bool(re.search("second.*first", each.item, re.DOTALL)) for each in endpoint.requests) == len(other)
    assert project.judge("j", **options).calls == 0


def test_the_fingerprint_holds_what_changes_a_verdict_and_nothing_else(project, endpoint, jsonl):
    project.import_(jsonl([item(0)]))

    def fingerprint(setting):
        configure(project, endpoint.table(more=setting))
        return project.judge("j", trial=0).fingerprint

    inside = ['prompt_language = "he"', 'prompt = "Be fair."', 'prompt = "Be strict."', "parameters = {}"]
    inside += ['output = "text"', "both_orders = true", "mean_of = 3", '[criteria.faithfulness]\nrubric = "Ours."']
    inside += [f'parameters = {{ safety = [{{ threshold = "{level}" }}] }}' for level in ("low", "high")]
    outside = [PRICE, "timeout = 5", 'family = "f"', "threshold = 4", 'api_key_env = "K"']
    assert len({fingerprint(each) for each in ("", *inside)}) == len(inside) + 1
    assert {fingerprint(each) for each in outside} == {fingerprint("")}
    assert endpoint.requests == []


def test_changed_settings_or_a_changed_model_are_pointed_out(project, endpoint, jsonl):
    project.import_(jsonl([item(0), item(1)]))
    first = project.judge("j")
    configure(project, endpoint.table(more='prompt_language = "ar"'))
    with pytest.raises(MiyarError, match="no longer has the settings of j@"):
        project.judge(f"j@{first.fingerprint[:8]}")
    endpoint.answer = lambda request: scored(model=f"m-{len(endpoint.requests)}")
    changed, drifted = project.judge("j").warnings
    assert "prompt_language (en to ar)" in changed
    assert "m-3 and m-4" in drifted


@pytest.mark.parametrize(
    ("declared", "answering", "warns"),
    [
        ("gpt-4o", "gpt-4o-2024-08-06", False),
        ("HuggingFaceTB/SmolLM2-135M-Instruct", "/models/smollm2.gguf", False),
        ("qwen3:32b", "Qwen3-32B-Q4_K_M.gguf", False),
        ("qwen3:32b", "smollm2.gguf", True),
    ],
)
def test_a_server_that_answers_any_name_is_pointed_out(project, endpoint, jsonl, declared, answering, warns):
    project.import_(jsonl([item(0)]))
    configure(project, endpoint.table(model=declared))
    endpoint.answer = lambda request: scored(model=answering)
    assert any(f"answers as {answering}" in each for each in project.judge("j").warnings) == warns


def test_a_threshold_changed_after_labels_counts_as_tuned(project, endpoint, jsonl, exported):
    project.import_(jsonl([label(0, "supported")]))
    project.judge("j")
    configure(project, endpoint.table(more="threshold = 3", model="newer"))
    project.judge("j")
    assert [(row["threshold"], row["design"]["first_threshold"]) for row in judged(exported(project))] == [(3, 5)] * 2


def test_a_trial_prices_the_rest_and_a_day_by_language(project, endpoint, jsonl):
    project.import_(jsonl([item(n, "en" if n < 30 else "he") for n in range(40)]))
    tokens = {False: 1000, True: 3000}
    endpoint.answer = lambda request: scored(
        usage={"prompt_tokens": tokens["ש" in request.item], "completion_tokens": 0}
    )
    result = project.judge("j", trial=2, daily=10_000, fraction=0.5)
    assert (result.calls, result.stopped, result.remaining) == (4, "trial", 13 + 3)
    assert (result.cost, result.remaining_cost) == pytest.approx((0.008, 0.013 + 0.009))
    assert [row.language for row in result.usage] == ["en", "he", "all"]
    assert [row.cost_per_1000 for row in result.usage] == pytest.approx([1, 3, 1.5])
    assert [row.daily_cost for row in result.usage] == pytest.approx([3.75, 3.75, 7.5])
    assert project.judge("j", daily=10_000).calls == 16


def test_a_mean_costs_all_its_calls_and_a_check_does_not(project, endpoint, jsonl):
    configure(
        project, endpoint.table(more=PRICE) + endpoint.table("k", more=f"{PRICE}\nboth_orders = true\nmean_of = 2")
    )
    project.import_(jsonl([item(0), item(1, contexts=["first", "second"])]))
    assert [project.judge(name, swap=True).usage[-1].cost_per_1000 for name in "jk"] == pytest.approx([2, 6])


def test_a_budget_stops_at_a_sample_with_the_languages_in_proportion(project, endpoint, jsonl, exported, miyar):
    project.import_(jsonl([item(n, "en" if n < 30 else "he") for n in range(40)]))
    output = miyar("judge", "j", "--budget", 0.025, "--json", "--project", project.folder)
    result = json.loads(output.stdout)
    assert (result["stopped"], result["cost"], result["remaining"]) == ("budget", pytest.approx(0.024), 28)
    assert Counter(row["language"] for row in judged(exported(project))) == {"en": 9, "he": 3}
    assert "Next, to make the rest: miyar judge j --budget 0.025" in output.stderr


def test_a_cheap_first_call_does_not_open_the_floodgates(project, endpoint, jsonl):
    project.import_(jsonl([item(n) for n in range(20)]))
    endpoint.answer = lambda request: scored(
        usage={"prompt_tokens": 10_000 if endpoint.requests[1:] else 100, "completion_tokens": 0}
    )
    result = project.judge("j", budget=0.05, concurrency=20)
    assert (result.stopped, result.cost) == ("budget", pytest.approx(0.0401))


def test_calls_that_pass_the_deadline_do_not_outrun_a_budget(project, endpoint, jsonl):
    configure(project, endpoint.table(more=f"{PRICE}\ntimeout = 0.05"))
    endpoint.answer = lambda request: endpoint.released.wait() and None
    for run in ("a", "b"):
        project.import_(jsonl([item(ord(run) * 10 + n, run=run) for n in range(2)]))
        project.judge("j", run=run)
    result = project.judge("j", budget=1)
    assert (result.stopped, result.unscored) == ("budget", {"deadline": 3})


def test_a_cost_that_is_not_known_is_not_zero_and_keeps_no_budget(project, endpoint, jsonl):
    project.import_(jsonl([item(n) for n in range(3)]))
    endpoint.answer = lambda request: scored(usage={"prompt_tokens": 0, "completion_tokens": 0})
    result = project.judge("j", budget=1)
    assert (result.calls, result.cost, result.remaining_cost, result.usage[0].cost_per_1000) == (1, None, None, None)
    assert "no budget can be kept" in result.warnings[0]
    configure(project, endpoint.table())
    with pytest.raises(MiyarError, match="needs the price"):
        project.judge("j", budget=1)


def test_compare_sets_cost_beside_agreement(project, endpoint, jsonl, miyar):
    rows = [make(n, 1, language) for n, language in enumerate(["he", "en"]) for make in (verdict, label)]
    project.import_(jsonl([row | {"judge": "old"} if "judge" in row else row for row in rows]))
    configure(project, endpoint.table())
    project.judge("j")
    configure(project, endpoint.table(more=PRICE))
    costs = {(each.judge, each.language): each for each in project.compare("j", "old").costs}
    assert (costs["j", "he"].cost_per_1000, costs["j", "he"].input_tokens) == pytest.approx((2, 1000))
    assert costs["j", "all"].seconds > 0
    assert (costs["old", "all"].cost_per_1000, costs["old", "he"].seconds) == (None, None)
    printed = miyar("compare", "j", "old", "--project", project.folder).stdout
    assert re.search(r"\nHebrew +2\.00 +unknown +[\d.]+ +unknown", printed)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_stopped_process_resumes_and_pays_for_nothing_twice(project, endpoint, jsonl, stop):
    project.import_(jsonl([item(n) for n in range(10)]))
    reached = threading.Event()

    def answer(request):
        if len(endpoint.requests) == 5:
            reached.set()
            endpoint.released.wait()
        return scored()

    endpoint.answer = answer
    command = [*MIYAR, "judge", "j", "--concurrency", "1", "--project", project.folder]
    # A process started in the background inherits an ignored Ctrl-C.
    command[2] = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); " + command[2]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert reached.wait(120)
        finally:
            process.send_signal(stop)
            endpoint.released.set()
        said = process.communicate()[1]
    # Ctrl-C waits for the call that is under way, and a kill loses only that one.
    kept = 4 if stop == signal.SIGKILL else 5
    assert (project.status().verdicts, "resumes" in said) == (kept, stop != signal.SIGKILL)
    assert project.judge("j").calls == 10 - kept
    assert (len({each.item for each in endpoint.requests}), project.status().verdicts) == (10, 10)


def test_ctrl_c_while_a_verdict_is_being_stored_loses_none(project, endpoint, jsonl, monkeypatch):
    project.import_(jsonl([item(n) for n in range(3)]))
    add_call = calls.add_call

    def interrupted(*arguments):
        monkeypatch.setattr(calls, "add_call", add_call)
        signal.raise_signal(signal.SIGINT)
        add_call(*arguments)

    monkeypatch.setattr(calls, "add_call", interrupted)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            project.judge("j")
    finally:
        signal.signal(signal.SIGINT, usual)
    assert project.status().verdicts == len(endpoint.requests) == 1


def test_a_crash_still_keeps_the_calls_under_way(project, endpoint, jsonl):
    project.import_(jsonl([item(n) for n in range(9)]))
    endpoint.answer = lambda request: (not endpoint.requests[2:] or endpoint.released.wait()) and scored()

    def broken_display(step, share):
        if share > 1.5 / 9:
            threading.Timer(0.05, endpoint.released.set).start()
            raise BrokenPipeError

    with pytest.raises(BrokenPipeError):
        project.judge("j", on_progress=broken_display)
    assert 2 < project.status().verdicts == len(endpoint.requests) < 9


def test_a_run_holds_up_only_another_run_of_its_judge(project, endpoint, jsonl):
    project.import_(jsonl([item(n) for n in range(6)]))
    reached, waiting = threading.Event(), threading.Event()

    def answer(request):
        if len(endpoint.requests) == 3:
            reached.set()
            endpoint.released.wait()
        return scored()

    endpoint.answer = answer
    with ThreadPoolExecutor() as pool:
        try:
            first = pool.submit(project.judge, "j", concurrency=1)
            assert reached.wait(120)
            second = pool.submit(project.judge, "j", on_progress=lambda step, _: "Waiting" in step and waiting.set())
            assert waiting.wait(120)
            project.import_(jsonl([item(6)]))
            assert project.sample(1).size == 2
            before = revision(project.workspace)
        finally:
            endpoint.released.set()
    assert (first.result().calls, second.result().calls, len(endpoint.requests)) == (6, 1, 7)
    assert revision(project.workspace) != before


def test_it_runs_inside_an_event_loop_and_the_revision_follows_each_verdict(project, endpoint, jsonl):
    project.import_(jsonl([item(n) for n in range(4)]))
    revisions = set()

    async def notebook_cell():
        return project.judge("j", concurrency=1, on_progress=lambda *_: revisions.add(revision(project.workspace)))

    assert (asyncio.run(notebook_cell()).scored, len(revisions)) == (4, 5)


def test_the_nli_model_is_a_judge_like_another(project, jsonl, exported, monkeypatch):
    class Model:
        def __init__(self, name_or_folder):
            self.settings = {"is_folder": Path(name_or_folder).is_dir()}

        def check(self, answer, passages):
            return NliResult(0.5, (answer,), "Half.") if "0" in answer else NliResult(None, (), "Nothing.")

    monkeypatch.setattr("calibration.judges.nli.rater.NliModel", Model)
    (project.folder / "weights").mkdir()
    configure(project, '[judges.j]\nkind = "nli"\nmodel = "weights"')
    project.import_(jsonl([item(0), item(1)]))
    assert project.judge("j").cost is None
    half, nothing = sorted(exported(project), key=number_of)
    assert (half["value"], half["claims"], half["threshold"], nothing["value"]) == (
        0.5,
        [half["answer"]],
        1,
        "no_claims",
    )
    assert (half["judge_family"], half["judge_config"]["is_folder"]) == ("nli", True)


@pytest.mark.parametrize(
    ("setting", "arguments", "said"),
    [
        ("", ["other"], "These can be run: j"),
        ("", ["j", "--fraction", "20"], "at most 1"),
        ("", ["j", "--concurrency", "0"], "whole number"),
        ("", ["j", "--run", "x"], "The project has: default"),
        ("", ["j", "--language", "fa"], "No item in that run or language"),
        ("", ["j", "--labelled"], "labelled or queued"),
        ('kind = "nli"', ["j"], "takes no base_url"),
        ('scale = "0..10"', ["j"], "a prompt of your own"),
        ("threshold = 0.5", ["j"], "on the scale 1..5"),
        ('prompt = "gone.txt"', ["j"], "cannot be read"),
        ('prompt = "See {reference}"', ["j"], "shows only: question, contexts, answer"),
        ("parameters = { stream = true }", ["j"], "sets stream itself"),
    ],
)
def test_what_cannot_be_run_is_refused_before_any_call(project, endpoint, jsonl, miyar, setting, arguments, said):
    project.import_(jsonl([item(0)]))
    configure(project, endpoint.table(more=setting))
    assert said in miyar("judge", *arguments, "--project", project.folder, exits=1).stderr
    assert endpoint.requests == []


def test_answers_that_were_judged_in_another_run_count_as_questions_of_their_own(project, endpoint, jsonl):
    for run, start in (("a", 0), ("b", 5)):
        project.import_(jsonl([item(n) for n in range(start, start + 10)]), run=run)
    project.judge("j")
    workspace = Workspace.open(project.folder)
    [scoring], criterion = workspace.scorings(), workspace.criterion("faithfulness")
    mapping = score_mapping(scoring, criterion, workspace.config)
    rated = run_verdicts(workspace, scoring.judge, criterion, mapping, run_items(workspace, ["b"]))
    assert rated["case_code"].nunique() == 10
