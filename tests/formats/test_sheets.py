"""Sheets as people keep them. Each gives the clean file's result."""

import pytest
from openpyxl import Workbook

import calibration
from calibration import MiyarError
from calibration.formats import cells
from tests.helpers import CASES, cell, item

HUMAN, JUDGE = ["pass", "fail", "pass", "pass", "fail"], [0.9, 0.1, 0.2, 1, 0]
TABLE = {"pass": {"pass": 2, "fail": 1, "unscored": 0}, "fail": {"pass": 0, "fail": 2, "unscored": 0}}


def wide(header="id,language,Human,Judge", row="{0},he,{1},{2}", end=""):
    return "\n".join([header, *map(row.format, range(5), HUMAN, JUDGE), end])


SHEETS = {
    "no flags": (wide(), {}),
    "one flag": (wide("id,language,Dana,Judge"), {"reviewer_columns": ["dana"]}),
    "suffixes": (wide("Sample ID,Lang,human_label,LLM score"), {}),
    "score beside human": (wide("id,language,human,score"), {}),
    "label beside judge": (wide("id,language,label,judge"), {}),
    "Hebrew": (wide("מזהה,שפה,בודק,שופט", "{0},עברית,{1},{2}"), {}),
    "Arabic": (wide("المعرف,اللغة,المراجع,الحكم", "{0},العبرية,{1},{2}"), {}),
    "marks": (wide("\u200fid\u200f ; language;Human;Judge", "{0};\u202bhe\u202c;\u200f{1} ;{2:.0%}\u200e"), {}),
    "mapped": (wide("Ref,Tongue,Human,Judge"), {"map": {"Ref": "id", "language": "tongue"}}),
    "totals": (wide(end="Average,,0.6,0.44\n"), {}),
    "footnote": (wide(end=",,,\nChecked in December,,,\n"), {}),
    "notes on errors": (wide("id,language,Human,Judge,Error", "{0},he,{1},{2},wrong date"), {}),
    "numbered gap": (wide("id,language,Human,Judge,#", "{0},he,{1},{2},{0}", ",,,,5\n"), {}),
    "described": (wide("id,language,דירוג אנושי,ציון השופט"), {}),
    "fenced": ("```csv\n" + wide(end="```\n"), {}),
    "Excel's hint": ("sep=|\n" + wide().replace(",", "|"), {}),
    "long": (wide("ItemID,locale,grader,annotator,Score", "{0},iw,,7,{1}\n{0},iw,j,,{2}"), {}),
    "ignored": (wide("id,language,Human,Judge,threshold", "{0},he,{1},{2},high"), {"map": {"threshold": "ignore"}}),
}


@pytest.mark.parametrize("name", SHEETS)
def test_a_sheet_gives_the_clean_result(tmp_path, name):
    text, options = SHEETS[name]
    (tmp_path / "sheet.csv").write_text(text, encoding="utf-8")
    rows = calibration.report(tmp_path / "sheet.csv", **options).agreement
    assert [(row.language, row.verdicts, row.table) for row in rows] == [("he", 5, TABLE), ("all", 5, TABLE)]


def test_columns_that_were_worked_out_are_named_in_the_report():
    assert "Human is read as a reviewer's values" in calibration.report(CASES / "sheet.csv").warnings[0]


def test_a_column_for_each_rater_and_criterion(project, exported, tmp_path):
    header = "id,human_faithfulness,Faithfulness (judge),human correctness,judge correctness,Comments\n"
    (tmp_path / "sheet.csv").write_text(header + "a,unsupported,0.5,pass,1,a fee\n")
    project.import_(tmp_path / "sheet.csv")
    assert {(row["criterion"], row.get("judge"), row["value"], row.get("reason")) for row in exported(project)} == {
        ("faithfulness", None, "unsupported", "a fee"),
        ("faithfulness", "judge", 0.5, None),
        ("correctness", None, "pass", "a fee"),
        ("correctness", "judge", 1, None),
    }


@pytest.mark.parametrize(("header", "options"), [("rater", {}), ("who", {"reviewer": "r1"})])
def test_people_s_column_for_each_criterion_is_no_ragas_file(project, tmp_path, header, options):
    (tmp_path / "sheet.csv").write_text(f"question,answer,{header},faithfulness,correctness\nq,a,1,supported,0\n")
    result = project.import_(tmp_path / "sheet.csv", **options)
    assert (result.verdicts, result.labels, result.criteria) == (0, 2, ["correctness", "faithfulness"])


@pytest.mark.parametrize("question", ["question", "user_input"])
@pytest.mark.parametrize(("more", "options"), [({"annotator": "r1"}, {}), ({}, {"reviewer": "r1"})])
def test_a_judge_s_scores_never_pass_for_labels(project, exported, jsonl, question, more, options):
    scored = {question: "q", "answer": "a", "faithfulness": 1}
    assert project.import_(jsonl([scored]), reviewer="r1").labels == 0
    project.import_(jsonl([scored | more | {"label": "no"}]), **options)
    assert [(row.get("reviewer"), row["value"]) for row in exported(project)] == [(None, 1), ("r1", "fail")]


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (
            "id,system,Human,Judge\n1,A,yes,0.9\n1,B,no,0.1\n",
            {},
            "row 3: this row has the same id or question as .* row 2",
        ),
        ("user_input,response,harmfulness,human\nq,a,1,1\n", {}, "could mean either"),
        ("id,Human,Judge\n1,4,4\n", {"scale": "1..5", "lower_is_better": True}, "could mean either"),
        ("id,Human,Judge\n1,1,9\n2,0,2\n", {"scale": "0..10"}, "only 0 and 1"),
        ("id,annotator 1,annotator 2,Judge\n1,yes,good,1\n", {}, "'good' is not a value"),
        ("id,Human,Judge\n1,yes,=B2\n", {}, "formula with no stored result"),
    ],
)
def test_what_could_be_misread_is_refused(tmp_path, text, options, expected):
    (tmp_path / "sheet.csv").write_text(text)
    with pytest.raises(MiyarError, match=expected):
        calibration.report(tmp_path / "sheet.csv", **options)


def test_sheets_that_label_the_same_items_are_different_people(tmp_path):
    book = Workbook()
    for name, labels in (("First", HUMAN), ("Second", HUMAN[::-1])):
        sheet = book.create_sheet(name)
        for row in (["id", "language", "Human", "Judge"], *zip("abcde", ["he"] * 5, labels, JUDGE, strict=True)):
            sheet.append(row)
    book.save(tmp_path / "labels.xlsx")
    assert calibration.report(tmp_path / "labels.xlsx").reviewers[0].n == 5


def test_a_column_s_own_name_goes_before_its_other_names(project, exported, jsonl):
    project.import_(jsonl([item(1, prompt="v2", output="raw", judge="j", value=1, score=0.3)]))
    [row] = exported(project)
    assert (row["question"], row["prompt"], row["output"], row["score"]) == (item(1)["question"], "v2", "raw", 0.3)


@pytest.mark.parametrize(
    ("words", "truth"),
    [
        (["Yes!", "כֵּן", "תקין", "نَعَم", "أجل", "ناجح", "بلي", "آره", "قبول", "تأیید", "✔️"], True),
        (["NO", "לא עבר", "נכשל", "كلا", "غير صحيح", "خطأ", "خير", "نادرست", "رد", "❌"], False),
        (["maybe", "אולי", "v", "x"], None),
    ],
)
def test_yes_and_no_as_they_are_typed(words, truth):
    assert [word for word in words if cells.value(word).truth is not truth] == []


@pytest.fixture
def workbook(tmp_path):
    book = Workbook()
    book.active.title = "Summary"
    for row in (["Language", "Kappa"], ["he", 0.6]):
        book.active.append(row)
    for name in ("Hebrew", "فارسی", "Old"):
        sheet = book.create_sheet(name)
        for row in (
            ["December"],
            [],
            ["ID", "Human", "Judge"],
            *zip([f"{name}{n}" for n in range(5)], HUMAN, JUDGE, strict=True),
        ):
            sheet.append(row)
    book["Old"].sheet_state = "hidden"
    book.save(tmp_path / "labels.xlsx")
    return tmp_path / "labels.xlsx"


def test_each_visible_sheet_of_ratings_is_read(workbook):
    report = calibration.report(workbook)
    assert {row.language: row.n for row in report.agreement} == {"he": 5, "fa": 5, "all": 10}
    assert cell(report, "fa").table == TABLE
    assert "the sheets 'Summary', 'Old'" in report.warnings[0]


def test_a_sheet_is_chosen_by_name(workbook):
    assert cell(calibration.report(workbook, sheets=["old"], language="ar"), "ar").table == TABLE
    with pytest.raises(MiyarError, match=r"no sheet 'New'\. Its sheets are: Summary, Hebrew"):
        calibration.report(workbook, sheets=["New"])


def test_low_numbers_pass_where_lower_is_better(project, exported, jsonl, tmp_path):
    rows = [
        {"item": number, "language": "he"} | rating
        for number in range(40)
        for rating in (
            {"judge": "j", "value": number % 4 / 10},
            {"reviewer": "r1", "value": "pass" if number % 4 < 2 else "fail"},
        )
    ]
    project.import_(jsonl(rows), lower_is_better=True, pass_at=0.2)
    report = project.report()
    assert cell(report).table["fail"] == {"pass": 10, "fail": 10, "unscored": 0}
    [tuning] = report.thresholds
    assert (tuning.auc, 0.1 <= tuning.best < 0.2) == (1, True)
    assert cell(calibration.report(jsonl(exported(project)))).table == cell(report).table
    with pytest.raises(MiyarError, match="lower is better in some"):
        project.import_(jsonl([{"item": "new", "judge": "j", "value": 1, "lower_is_better": False}]))
