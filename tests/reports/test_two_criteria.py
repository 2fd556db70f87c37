"""Of two metrics in one file, the one that people have begun on leads, and is finished first."""

from pathlib import Path

import pytest

from tests.certification.daily import is_good, label_the_queue
from tests.helpers import verdict

METRICS = ("answer_relevance", "faithfulness")


@pytest.fixture
def begin(project, jsonl, exported, monkeypatch):
    def label_faithfulness(fraction):
        rows = [verdict(n, is_good(n), judge=f"ragas/{name}", criterion=name) for name in METRICS for n in range(120)]
        project.import_(jsonl(rows), model="m")
        project.sample(fraction)
        label_the_queue(project, jsonl, exported)

    monkeypatch.chdir(project.folder)
    return label_faithfulness


def next_after(miyar, *arguments):
    return miyar(*arguments).stdout.splitlines()[-1].partition(": ")[2]


def test_the_labelled_one_leads_with_its_reasons_and_its_top_up(miyar, project, begin):
    begin(0.1)
    rows = project.report().agreement
    assert rows[0].criterion == "answer_relevance"
    [row] = [each for each in rows if each.n and each.language == "he"]
    said = " ".join(miyar("report", "--markdown", "out.md").stdout.split())
    assert said.index("ragas/faithfulness") < said.index(row.reasons[0]) < said.index("ragas/answer_relevance")
    summary = Path("out.md").read_text(encoding="utf-8")
    assert summary.index("trusted on faithfulness") < summary.index("trusted on answer relevance")

    assert next_after(miyar, "status") == "miyar report"
    assert next_after(miyar, "report") == row.command
    assert next_after(miyar, "report", "--judge", "ragas/faithfulness") == f"{row.command} --judge ragas/faithfulness"
    project.sample(more=5)
    other = next_after(miyar, "report", "--judge", "ragas", "--criterion", "answer_relevance")
    assert other == "miyar sample --judge ragas --criterion answer_relevance"


def test_the_other_is_begun_once_the_first_is_decided(miyar, project, begin):
    begin(1)
    assert next_after(miyar, "report") == "miyar decide --judge ragas/faithfulness"
    project.decide("ragas/faithfulness")
    assert next_after(miyar, "report") == next_after(miyar, "status") == "miyar sample --criterion answer_relevance"
    assert next_after(miyar, "report", "--criterion", "faithfulness") == "miyar serve"
