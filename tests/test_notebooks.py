"""Results in a notebook and a terminal, and the example notebook."""

import json
import tempfile
from pathlib import Path

from tests.helpers import label, verdict

NOTEBOOK = Path(__file__).parents[1] / "examples" / "from_a_dataframe_to_routing.ipynb"


def test_the_example_notebook_comes_to_a_split(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    names = {}
    for cell in json.loads(NOTEBOOK.read_text(encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert "trusted" not in {row.outcome for row in names["project"].report(judge="large").agreement}
    assert names["routed"].languages[0].settled > 0.3
    assert set(names["labelled"]["route"]) == {"pass", "fail", "people"}


def test_a_report_shows_as_a_few_lines_and_its_names_stay_text(project, jsonl):
    judges = ["<img src=x>\x1b[2J", *(f"j{n}" for n in range(9))]
    rows = [verdict(n, n % 2, judge=name) for n in range(20) for name in judges]
    project.import_(jsonl([*rows, *(label(n, bool(n % 2)) for n in range(20))]))
    report = project.report()
    assert len(repr(report)) < 2500
    assert "1.00 (0." in str(report)
    assert "`to_frame()` has all 20 rows" in repr(report)
    assert "\x1b" not in repr(report)
    assert "&lt;img src=x&gt;" in report._repr_html_()


def test_the_frames_hold_a_corrected_label_once_and_have_their_columns_when_empty(project, jsonl):
    assert [("item" in each, len(each)) for each in (project.items(), project.labels(), project.verdicts())] == [
        (True, 0)
    ] * 3
    project.import_(jsonl([verdict(1, 0.4), label(1, "supported")]))
    project.import_(jsonl([label(1, "contradicted")]))
    joined = project.items().merge(project.labels(), on="item").merge(project.verdicts(), on="item")
    assert joined[["value_x", "score", "verdict"]].to_numpy().tolist() == [["contradicted", 0.4, "fail"]]
