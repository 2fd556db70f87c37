"""A format, a criterion or a check takes one new file. Each here is the manual's own example."""

import html
import json
import re
import sys
from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest

import calibration
from annotator import catalogues, components
from annotator.views.bias import show_bias
from calibration.core import built_in_criteria
from calibration.labelling.session import ReviewSession
from calibration.labelling.tasks import review_setup
from tests.helpers import cell, configure, item, label, table_rows, verdict
from tests.judges.endpoint import Endpoint, completion
from tests.labelling.sessions import work_through

MANUAL = (Path(__file__).parent.parent / "docs" / "extending.md").read_text(encoding="utf-8")
EXAMPLES = dict(re.findall(r"```\w+\n# (calibration/\S+)\n(.*?)```", MANUAL, re.DOTALL))


@pytest.fixture
def add(tmp_path, monkeypatch):
    """Puts the example of this name in a folder that its package takes for its own."""
    added = []

    def put(name):
        [path] = [each for each in map(Path, EXAMPLES) if each.stem == name]
        package = import_module(".".join(path.parent.parts))
        (tmp_path / "added").mkdir()
        (tmp_path / "added" / path.name).write_text(EXAMPLES[path.as_posix()], encoding="utf-8")
        monkeypatch.setattr(package, "__path__", [*package.__path__, str(tmp_path / "added")])
        added.append(f"{package.__name__}.{name}")

    yield put
    for module in added:
        sys.modules.pop(module, None)


def test_a_new_container_is_read(add, project, tmp_path):
    path = tmp_path / "ratings.feather"
    pd.DataFrame([verdict(1, "pass"), label(1, "supported")]).to_feather(path)
    with pytest.raises(calibration.MiyarError, match="miyar reads"):
        project.import_(path)
    add("feather")
    result = project.import_(path)
    assert (result.files[0].format, result.verdicts, result.labels) == ("ratings (Feather)", 1, 1)


def test_a_new_tool_s_results_are_verdicts(add, project, jsonl):
    add("grader")
    record = {"grader_version": 2, "asked": "Why?", "replied": "Because.", "check": "answer_relevance", "grade": 0.9}
    result = project.import_(jsonl([record]), language="en")
    [judge] = result.judges
    assert (result.files[0].format, judge.criterion, judge.mean) == ("Grader (JSON Lines)", "answer_relevance", 0.9)


def test_a_new_criterion_is_judged_shown_translated_and_reported(add, project, jsonl, monkeypatch):
    add("politeness")
    # The folder is read once, when miyar starts.
    for name, each in built_in_criteria.read_built_ins().items():
        monkeypatch.setitem(built_in_criteria.BUILT_INS, name, each)
        monkeypatch.setitem(built_in_criteria.BUILT_IN_CRITERIA, name, each.criterion)
    project.import_(jsonl([item(0), item(1, "en")]))
    with Endpoint() as endpoint:
        endpoint.answer = lambda request: completion({"reason": "Because.", "verdict": "pass"})
        configure(project, endpoint.table(criterion="politeness", more='prompt_language = "item"'))
        project.judge("j")
    english, hebrew = sorted((each.instructions for each in endpoint.requests), key=str.isascii, reverse=True)
    assert "Decide whether the answer is polite." in english
    assert "A refusal can be polite." in hebrew

    project.sample(1)
    assert review_setup(project.workspace).criteria["politeness"].asks == "Is the answer polite?"
    [in_hebrew] = [each for each in catalogues.built_in_catalogues.__wrapped__() if each.tag == "he"]
    assert in_hebrew.phrases["Is the answer polite?"] == "האם התשובה מנומסת?"
    shown = work_through(ReviewSession(project.workspace, "r1"), lambda _: "fail", "politeness")
    assert [each.contexts for each in shown] == [(), ()]
    assert cell(project.report()).table["fail"]["pass"] == 1


def test_a_misspelt_field_of_a_built_in_criterion_is_refused(tmp_path, monkeypatch):
    (tmp_path / "tone.toml").write_text('asks = "Is it kind?"\nshow = ["answer"]')
    monkeypatch.setattr(built_in_criteria, "__path__", [str(tmp_path)])
    with pytest.raises(ValueError, match="show is no field"):
        built_in_criteria.read_built_ins()


def test_a_new_check_is_in_every_report_and_changes_no_outcome(add, project, jsonl, miyar, tmp_path, monkeypatch):
    rows = table_rows([[50, 0], [20, 130]]) + table_rows([[5, 0], [0, 5]], "en")
    before = project.report(), calibration.report(jsonl(rows))
    add("leniency")
    assert json.loads(project.report().to_json()) == json.loads(before[0].to_json()) | {"leniency": []}
    project.import_(jsonl(rows))
    report, asks = project.report(), "Does it pass more answers than people do?"
    found = {
        row["language"]: (row["finding"], row["gap"]["estimate"]) for row in json.loads(report.to_json())["leniency"]
    }
    assert (found["he"], found["en"]) == (("bias", 0.1), ("inconclusive", 0))
    assert list(report.to_frame("leniency")["language"]) == ["en", "he", "all"]
    assert [(row.outcome, row.checks) for row in report.agreement] == [
        (row.outcome, row.checks) for row in before[1].agreement
    ]
    assert cell(report).outcome == "trusted"
    assert [row.language for row in project.report(language="en").leniency] == ["en"]

    out = miyar("report", "--checks", "--html", "r.html", "--markdown", "r.md", "--project", project.folder).stdout
    assert f"Leniency. {asks}\nEnglish: inconclusive." in out
    assert "Hebrew: biased. It passes more than people, by 10 points" in out
    assert asks in html.unescape((tmp_path / "r.html").read_text(encoding="utf-8"))
    assert "Leniency bias was found for j in Hebrew." in (tmp_path / "r.md").read_text(encoding="utf-8")

    page = {}
    monkeypatch.setattr(components, "bias", lambda: lambda data, **_: page.update(data))
    show_bias(project, None, None)
    assert (page["checks"][-1]["asks"], page["detail"]["title"]) == (asks, "Leniency in Hebrew")
    assert page["detail"]["effects"][0]["point"] == "+10 points"
    assert "does not decide whether a judge is trusted" in page["detail"]["meaning"]


def test_a_report_read_back_from_its_json_has_gained_no_check(project, jsonl):
    project.import_(jsonl([verdict(1, 1)]))
    report = project.report()
    again = type(report).model_validate_json(report.to_json())
    assert (again.checks(), again.in_language("he").to_json()) == (report.checks(), report.in_language("he").to_json())
