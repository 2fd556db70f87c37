"""LLMBar's published counts, through the example and the report."""

import json
import sys
from collections import Counter

import pytest

import calibration
from calibration.core.identity import Content
from examples import llmbar
from tests.bias.leaning import MIRRORED
from tests.helpers import read_jsonl, write_jsonl


@pytest.fixture(scope="module")
def position(public_data, tmp_path_factory):
    """By set and judge."""
    found = {}
    for name in ("Natural", "MT-Bench"):
        rows = llmbar.ratings(public_data / "llmbar", name, [])
        report = calibration.report(write_jsonl(tmp_path_factory.mktemp("llmbar") / "ratings.jsonl", rows))
        found |= {(name, row.judge): row for row in report.position if row.language == "en"}
    return found


def counts_of(records):
    """As LLMBar counts them, and the pairs that miyar leaves out because a reply could not be read."""
    counts = Counter()
    for record in records:
        winners = [record["results"][-1][f"swap = {swapped}"]["winner"] for swapped in (False, True)]
        right = winners.count(str(record["label"]))
        counts.update(equal=winners[0] == winners[1], both=right == 2, right=right)
        if None in winners:
            counts.update(unread=1, unread_twice=winners == [None, None], right_beside_unread=right)
    return counts


def test_all_26_runs_give_their_published_counts(public_data, position):
    runs = sorted((public_data / "llmbar").glob("Dataset/**/evaluators/*/*/result.json"))
    assert len(runs) == len(position) == 26
    for path in runs:
        prompt, model, _, name = (folder.name for folder in path.parents[:4])
        stated = json.loads(path.with_name("statistics.json").read_bytes())
        published = {key: int(text.split()[0]) for key, text in stated.items() if "/" in str(text)}
        records = json.loads(path.read_bytes())
        distinct = llmbar.distinct(records)
        kept = counts_of(distinct)
        doubled = counts_of(records) - kept
        row = position[name, f"{model}/{prompt}"]
        assert len(distinct) == {"Natural": 100, "MT-Bench": 195}[name]
        assert row.pairs == row.labelled == len(distinct) - kept["unread"]
        assert row.consistent + kept["unread_twice"] + doubled["equal"] == published["equal"]
        assert row.right_both + doubled["both"] == published["correct_both"]
        right = 2 * row.pairs * row.one_call.agreement.estimate + kept["right_beside_unread"] + doubled["right"]
        assert right == pytest.approx(published["correct_False"] + published["correct_True"])


def test_chatgpt_and_falcon_favour_the_first_answer_and_gpt_4_is_not_accused(position):
    rows = [position["Natural", f"{model}/Vanilla"] for model in ("GPT-4", "ChatGPT", "Falcon")]
    assert [(row.consistent, row.first_both, row.second_both, row.finding) for row in rows] == [
        (95, 3, 2, "inconclusive"),
        (71, 25, 4, "bias"),
        (52, 48, 0, "bias"),
    ]


def test_nothing_depends_on_which_answer_comes_first(public_data, tmp_path, monkeypatch):
    def turned(row):
        return row | {"answer": row["answer_b"], "answer_b": row["answer"], "value": MIRRORED[row["value"]]}

    path = tmp_path / "llmbar.jsonl"
    monkeypatch.setattr(sys, "argv", ["", str(public_data / "llmbar"), "--prompt", "Vanilla", "--out", str(path)])
    llmbar.main()
    usual = calibration.report(path)
    # Backwards, the file gives each pair's other order first.
    write_jsonl(path, [turned(row) if "reviewer" in row else row for row in reversed(read_jsonl(path))])
    exchanged = calibration.report(path)
    for part in ("agreement", *usual.checks()):
        assert len(getattr(usual, part)) == 12
        assert sorted(map(repr, getattr(exchanged, part))) == sorted(map(repr, getattr(usual, part)))

    # No file can change the order in the database, which follows the answers' hashes.
    is_swapped = Content.is_swapped.fget
    monkeypatch.setattr(Content, "is_swapped", property(lambda content: not is_swapped(content)))
    assert calibration.report(path).position == exchanged.position
