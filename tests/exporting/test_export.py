import itertools
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

import calibration
from calibration import MiyarError, Project
from calibration.labelling.messages import Submission
from calibration.labelling.session import ReviewSession
from tests.helpers import (
    CASES,
    EXPORTS,
    cell,
    item,
    label,
    number_of,
    read_csv,
    read_jsonl,
    verdict,
    write_csv,
    write_jsonl,
)

ENDINGS = ["csv", "jsonl", "xlsx", "parquet"]


@pytest.fixture(scope="module")
def varied_folder(tmp_path_factory):
    """A project with some of everything that a report depends on."""
    folder, numbers = tmp_path_factory.mktemp("varied"), itertools.count()
    project = Project.init(folder / "project")

    def jsonl(rows):
        return write_jsonl(folder / f"varied-{next(numbers)}.jsonl", rows)

    rows = [verdict(n, int(n % 7 > 0), ("he", "fa")[n % 2], judge_model="m", topic="billing") for n in range(300)]
    rows += [verdict(n, 1 + n % 5, judge="graded", value_scale="1..5", threshold=3) for n in range(0, 300, 2)]
    rows += [verdict(0, 1, repeat=2), verdict(2, 0, error="timeout"), verdict(4, "unclear"), item(999)]
    rows += [label(n, "supported") for n in range(0, 40, 2)]
    rows += [{"item": "007", "language": "ar", "criterion": "faithfulness", "judge": "j", "value": 1}]
    for n in range(12):
        pair = {"question": f"q{n}", "language": "he", "context_language": "en", "criterion": "preference"}
        rows.append(pair | {"answer": "x", "answer_b": "y", "judge": "j", "value": "ab"[n % 2], "generator": "gx"})
        rows.append(pair | {"answer": "y", "answer_b": "x", "reviewer": "r1", "value": "ba"[n % 3 == 0]})
    project.import_(jsonl(rows))
    project.import_(CASES / "unused-grades.csv", scale="1..5", pass_at=2, criterion="tone", run="grades")
    project.sample(0.3, judge="j", quotas=["topic=billing:40%"])
    project.export(folder / "todo.jsonl", todo=True)
    todo = read_jsonl(folder / "todo.jsonl")
    values = ["supported" if number_of(row) % 7 else "contradicted" for row in todo[:60]]
    project.import_(jsonl([row | {"value": value} for row, value in zip(todo, values, strict=False)]), reviewer="r2")
    skip = Submission(event="e", criterion="faithfulness", version="original", item=todo[60]["item"], value=None)
    ReviewSession(project.workspace, "r3").save(skip)
    project.import_(jsonl([verdict(n, 1, judge_model=None, run="unknown model") for n in range(400, 410)]))
    project.import_(jsonl([verdict(410, None, run="unknown model")]))
    project.import_(jsonl([verdict(0, 1, judge="graded", value_scale="1..5")]), pass_at=5)
    return project.folder


@pytest.fixture
def varied(varied_folder, tmp_path):
    return Project(shutil.copytree(varied_folder, tmp_path / "varied"))


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_export_gives_the_project_s_own_report(varied, tmp_path, ending, exported):
    path, report, status = tmp_path / f"all.{ending}", varied.report(), varied.status()
    varied.export(path)
    assert calibration.report(path).agreement == [row.without_command() for row in report.agreement]

    copy = Project.init(tmp_path / "copy")
    copy.import_(path)
    assert copy.report() == report
    assert copy.status().model_dump(exclude={"runs"}) == status.model_dump(exclude={"runs"})
    assert exported(copy, todo=True) == exported(varied, todo=True)

    again = varied.import_(path)
    assert (again.new_items, again.new_verdicts, again.new_labels) == (0, 0, 0)
    assert (varied.report(), varied.status()) == (report, status)


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_export_of_tools_results_gives_the_same_judges(project, tmp_path, ending, exported):
    project.import_(
        EXPORTS / "deepeval-3.9.9_results-folder.json", *EXPORTS.glob("*rubric.csv"), *EXPORTS.glob("*.eval")
    )
    project.export(tmp_path / f"all.{ending}")
    copy = Project.init(tmp_path / "copy")
    copy.import_(tmp_path / f"all.{ending}")
    assert copy.report() == project.report()
    assert sorted(map(str, exported(copy))) == sorted(map(str, exported(project)))


@pytest.mark.parametrize("ending", ENDINGS)
def test_formulas_come_back_from_an_export_with_no_text(project, jsonl, tmp_path, ending, exported):
    project.import_(jsonl([{"item": "=A1", "judge": "+j", "value": 1, "reason": "-x", "@topic": "@home"}]))
    project.export(tmp_path / f"all.{ending}")
    copy = Project.init(tmp_path / "copy")
    copy.import_(tmp_path / f"all.{ending}")
    assert exported(copy) == exported(project)


def test_a_workbook_goes_out_and_comes_back_labelled(project, jsonl, tmp_path):
    project.import_(jsonl([verdict(n, 1) for n in range(20)]))
    project.sample()
    path = tmp_path / "todo.xlsx"
    project.export(path, todo=True, reviewer="r1")
    book = load_workbook(path)
    column = [each.value for each in book.active[1]].index("value") + 1
    for row in (2, 3, 4):
        book.active.cell(row, column, "supported")
    book.save(path)
    with pytest.raises(MiyarError, match="would write over it"):
        project.export(path, todo=True)
    result = project.import_(path)
    assert (result.new_items, result.new_labels, result.warnings, project.status().queue[0].open) == (0, 3, [], 7)


def test_an_export_keeps_metadata_and_each_answer_s_generator(varied, exported):
    rows = exported(varied)
    assert {row.get("topic") for row in rows if row.get("language") == "fa"} == {"billing"}
    generators = {(row["answer"], row.get("generator"), row.get("generator_b")) for row in rows if "answer_b" in row}
    assert generators == {("x", "gx", None), ("y", None, "gx")}


def test_a_sample_cut_from_its_pool_is_refused(varied, exported, jsonl):
    rows = exported(varied)
    labelled = {row["item"] for row in rows if "reviewer" in row}
    with pytest.raises(MiyarError, match="cannot be weighed"):
        calibration.report(jsonl([row for row in rows if row["item"] in labelled]))
    persian = calibration.report(jsonl([row for row in rows if row["language"] == "fa"]))
    assert cell(persian, "fa").checkpoint == cell(varied.report(), "fa").checkpoint
    assert cell(persian, "fa").kappa == cell(varied.report(), "fa").kappa


def test_a_mangled_pair_keeps_its_order(project, jsonl, exported):
    pair = {"question": "q", "answer": "The fee is 39.", "answer_b": "No idea at all.", "language": "en"}
    project.import_(jsonl([pair | {"judge": "j", "value": "a"}]))
    [row] = exported(project)
    swapped = {"item": row["item"], "answer": "No idea at", "answer_b": "The fee is", "reviewer": "r1", "value": "b"}
    project.import_(jsonl([swapped]))
    assert cell(project.report(), "en").agreement.estimate == 1


def test_no_cell_of_a_csv_starts_a_formula(project, jsonl, tmp_path):
    project.import_(CASES / "literal-text.jsonl", jsonl([verdict(1, 1, reason="@SUM(A1)", **{"+note": "-1+1"})]))
    project.export(tmp_path / "all.csv")
    written = [text for row in read_csv(tmp_path / "all.csv") for text in (*row, *row.values())]
    assert {"'=1+1", "'@SUM(A1)", "'+note", "'-1+1", "None"} <= set(written)
    assert not [text for text in written if text.startswith(tuple("=+-@"))]


TEXT = st.text(
    st.sampled_from("'=+-@ \t\r\n,;\"[]\\aשع\u200c\u200f\u2028😀") | st.characters(codec="utf-8"), max_size=12
)


@pytest.mark.parametrize("ending", ENDINGS)
@settings(max_examples=25)
@given(TEXT, TEXT, st.lists(TEXT, max_size=2))
def test_any_text_comes_back_as_it_was(ending, before, after, passages):
    text = {"question": f"{before}?{after}", "contexts": passages, "answer": f"{after}!", "reason": f"{before}."}
    text["topic"] = f"{after}."
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        first, second = Project.init(folder / "first"), Project.init(folder / "second")
        first.import_(write_jsonl(folder / "in.jsonl", [text | {"judge": "j", "value": 1}]))
        first.export(folder / f"between.{ending}")
        second.import_(folder / f"between.{ending}")
        second.export(folder / "out.jsonl")
        [row] = read_jsonl(folder / "out.jsonl")
    assert {key: row.get(key, []) for key in text} == text


def test_an_export_does_not_write_over_labels_that_are_not_imported_yet(project, jsonl, tmp_path):
    source = jsonl([verdict(n, 1) for n in range(20)])
    project.import_(source)
    project.sample()
    sheet = tmp_path / "todo.csv"
    project.export(sheet, todo=True)
    project.export(sheet, todo=True)
    write_csv(sheet, [row | {"value": "supported"} for row in read_csv(sheet)[:3]])
    for precious in (sheet, jsonl([verdict(99, 1)])):
        before = precious.read_bytes()
        with pytest.raises(MiyarError, match="would write over it"):
            project.export(precious, todo=True)
        assert precious.read_bytes() == before
    project.import_(sheet, reviewer="r1")
    assert project.export(sheet, todo=True).rows == 7
    assert project.export(precious, force=True).rows == 23
