"""Real verdicts against real labels. NoMIRACL was labelled by the MIRACL annotators (Thakur et al.)."""

import json
import subprocess
import sys

import pytest

from calibration import Project
from examples import nomiracl
from tests.helpers import read_csv, write_jsonl

KAPPAS = {
    "gpt-4-azure": {"en": 0.526, "ar": 0.520, "fa": 0.436},
    "gpt-3.5-turbo-azure": {"en": 0.472, "ar": 0.380, "fa": 0.192},
}


@pytest.fixture(scope="module")
def ratings(public_data, tmp_path_factory):
    path = tmp_path_factory.mktemp("nomiracl") / "nomiracl.jsonl"
    subprocess.run([sys.executable, nomiracl.__file__, public_data / "nomiracl", "--out", path], check=True)
    yield path
    path.unlink()


def test_the_report_gives_the_published_figures(miyar, ratings, public_data):
    rows = json.loads(miyar("report", ratings, "--json").stdout)["agreement"]
    cells = {(row["judge"], row["language"]): row for row in rows}
    assert len(cells) == 44
    assert "trusted" not in {row["outcome"] for row in rows}
    for judge, kappas in KAPPAS.items():
        assert {tag: round(cells[judge, tag]["kappa"]["estimate"], 3) for tag in kappas} == kappas

    published = read_csv(public_data / "nomiracl" / "published_accuracy.csv")
    assert len(published) == 66
    for figure in published:
        label = nomiracl.LABELS[figure["subset"]]
        counts = cells[figure["judge"], figure["language"]]["table"][label]
        assert sum(counts.values()) == 250
        assert 100 * counts[label] / 250 == pytest.approx(float(figure["accuracy_percent"])), figure


def test_eleven_judges_fit_one_page(miyar, ratings):
    lines = miyar("report", ratings).stdout.splitlines()
    assert lines[0].startswith("No judge is trusted. The best of 11, gpt-4-azure,")
    assert len(lines) <= 54


def test_a_fifth_of_the_persian_labels_brackets_the_kappa_of_them_all(public_data, tmp_path, exported):
    rows = list(nomiracl.ratings(public_data / "nomiracl", ["fa"], list(KAPPAS), with_labels=True))
    truth = {(row["question"], *row["contexts"]): row["value"] for row in rows if "reviewer" in row and "case" in row}
    project = Project.init(tmp_path / "project")
    project.import_(write_jsonl(tmp_path / "verdicts.jsonl", [row for row in rows if "judge" in row]))
    assert project.sample(judge="gpt-4-azure").by_language == {"fa": 100}
    todo = exported(project, todo=True)
    assert {len(row["contexts"]) for row in todo} == {10}
    filled = [row | {"value": truth[row["question"], *row["contexts"]]} for row in todo]
    project.import_(write_jsonl(tmp_path / "labels.jsonl", filled), reviewer="MIRACL annotators")
    for row in project.report(language="fa").agreement:
        assert row.kappa.low < KAPPAS[row.judge]["fa"] < row.kappa.high


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("Yes, answer is present. I don't know", None),
        ("I don't\nknow if the answer is present", "fail"),
        ("The ANSWER is\tpresent", "pass"),
        ("The answer is not present", "fail"),
        ("[3]", "pass"),
        ("See passage [3]", None),
    ],
)
def test_reading_a_reply(reply, verdict):
    assert nomiracl.verdict_of(reply) == verdict
