import io
import json
import re
import zipfile
from datetime import date, datetime, time
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from calibration.core.errors import MiyarError
from calibration.formats.xlsx import reading as xlsx_reading
from calibration.formats.xlsx import writing as xlsx_writing
from calibration.formats.xlsx.reading import worksheets
from tests.formats.damaging import damage, zipped

AWKWARD = ["=", "+", "-", "@", "'", " ", "\r", "\n", "\t", "\0", "\x1f", "\ufffe", "\uffff", "😀", "\u200f", "&", "<"]
AWKWARD += ["_x000D_", "_x000D", "x005F_", "_x005F_", "_", "#N/A", "007", "TRUE", "⤷ continues: ", "1" * 20]
ANY_TEXT = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=8), max_size=6).map("".join)
NUMBERS = st.integers(-(10**30), 10**30) | st.floats(allow_nan=False, allow_infinity=False) | st.booleans()
SHEET = "xl/worksheets/sheet1.xml"


def written(columns, rows):
    stream = io.BytesIO()
    xlsx_writing.write(stream, columns, rows)
    return stream.getvalue()


def numbered(content):
    return {place.number: cells for place, cells in first_sheet(content)}


def first_sheet(content):
    first, *_ = (list(sheet.rows) for sheet in worksheets(io.BytesIO(content), "book.xlsx"))
    return first


def read(content):
    return [cells for _, cells in first_sheet(content)]


def saved(workbook):
    stream = io.BytesIO()
    workbook.save(stream)
    return stream.getvalue()


def workbook_of(rows, *merges):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    for merge in merges:
        workbook.active.merge_cells(merge)
    return workbook


def parts_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def handmade(rows, *, strings="", settings=""):
    """A workbook around a sheet's own XML."""
    parts = {name: content.decode() for name, content in parts_of(saved(workbook_of([]))).items()}
    main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    parts["xl/workbook.xml"] = re.sub("<calcPr.*?/>", settings, parts["xl/workbook.xml"])
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    declared = f'<Override PartName="/xl/strings.xml" ContentType="{kind}"/></Types>'
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace("</Types>", declared)
    parts["xl/strings.xml"] = f"<sst {main}>{strings}</sst>"
    parts[SHEET] = f"<worksheet {main}><sheetData>{rows}</sheetData></worksheet>"
    return zipped(parts)


@settings(max_examples=100)
@given(st.lists(ANY_TEXT, min_size=2, max_size=2, unique=True), ANY_TEXT, ANY_TEXT | NUMBERS)
@example(["a", "b"], "_x000D_x000D_ _x000D\r", 0.1 + 0.2)
@example(["⤷ continues: a", "⤷ continues: "], "⤷ continues: a", 2**63 + 1)
def test_any_text_and_number_comes_back(columns, text, other):
    header, row = read(written(columns, [dict(zip(columns, (text, other), strict=True))]))
    assert (header, row, type(row[1])) == (columns, [text, other], type(other))


@settings(max_examples=15)
@given(ANY_TEXT.filter(bool), st.integers(32_000, 70_000))
@example("😀", 32_767)
@example("\r", 32_767)
@example("a", 32_768)
def test_long_text_goes_on_in_further_columns(unit, length):
    text = (unit * length)[:length]
    content = written(["answer", "n", text + "?"], [{"answer": text, "n": 1}, {"answer": 7, text + "?": text}])
    assert read(content) == [["answer", "n", text + "?"], [text, 1], [7, None, text]]
    stored = [cell for row in openpyxl.load_workbook(io.BytesIO(content)).active.values for cell in row]
    assert max(len(str(cell).encode("utf-16-le")) // 2 for cell in stored) <= 32_767


def test_a_column_put_before_a_continuation_does_not_take_its_text():
    workbook = openpyxl.load_workbook(io.BytesIO(written(["answer"], [{"answer": "a" * 40_000}])))
    workbook.active.insert_cols(2)
    workbook.active["B1"], workbook.active["B2"] = "note", "mine"
    assert read(saved(workbook)) == [["answer", "note"], ["a" * 40_000, "mine"]]


def test_the_literal_cases_come_back_with_lists_as_json():
    lines = (Path(__file__).parents[1] / "cases/literal-text.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    header, *found = read(written(list(rows[0]), rows))
    back = [dict(zip(header, cells, strict=True)) for cells in found]
    assert [row | {"contexts": json.loads(row["contexts"])} for row in back] == rows


def test_text_like_a_formula_stays_text_when_edited_under_a_frozen_bold_header():
    texts = ["=1+1", "+1", "-a", "@b", "=" + "a" * 300]
    sheet = openpyxl.load_workbook(io.BytesIO(written(["a"], [{"a": text} for text in texts]))).active
    assert {(cell.data_type, cell.quotePrefix, cell.number_format) for cell in sheet["A"][1:]} == {("s", True, "@")}
    assert (sheet.freeze_panes, sheet["A1"].font.bold) == ("A2", True)


@pytest.mark.parametrize(
    ("rows", "message"),
    [([{}] * 1_048_576, "1,048,576 rows .* .parquet"), ([{"a": "\ud83d"}], "'a' .* half of an emoji")],
    ids=["rows", "surrogate"],
)
def test_what_a_worksheet_cannot_hold_is_refused(rows, message):
    with pytest.raises(MiyarError, match=message):
        written(["a"], rows)


@pytest.mark.parametrize(
    ("value", "number_format", "expected"),
    [
        (0.8, "0%", "80%"),
        (0.07, "0.00%", "7%"),
        (0.805, "0%", "80.5%"),
        (80, '0"%"', "80%"),
        (7, "000", "007"),
        (1234, "000", 1234),
        (501234567, r"000\-0000000", "050-1234567"),
        (7.5, "000", 7.5),
        (0.456, "0.0", 0.456),
        (3, '0 "days"', 3),
        (date(2026, 1, 31), "dd/mm/yyyy", "2026-01-31"),
        (datetime.fromisoformat("2026-01-31T14:05"), "m/d/yy h:mm", "2026-01-31T14:05:00"),
        (time(14, 5), "h:mm", "14:05:00"),
        (20240105, "yyyy-mm-dd", 20240105),
        (-1, "yyyy-mm-dd", -1),
        ("=TODAY()", "yyyy-mm-dd", "=TODAY()"),
        ("#N/A", "General", "#N/A"),
        (False, "General", False),
    ],
)
def test_a_cell_means_what_its_format_shows(value, number_format, expected):
    workbook = workbook_of([[value]])
    workbook.active["A1"].number_format = number_format
    assert repr(read(saved(workbook))) == repr([[expected]])


def test_dates_may_count_from_1904():
    workbook = workbook_of([[date(2026, 1, 31)]])
    workbook.epoch = openpyxl.utils.datetime.MAC_EPOCH
    assert read(saved(workbook)) == [["2026-01-31"]]


@pytest.mark.parametrize(
    ("cell", "options", "expected"),
    [
        ("<c><f>1+1</f><v>2</v></c>", {}, 2),
        ("<c><f>1-1</f><v>0</v></c>", {}, 0),
        ("<c><f>1+1</f><v>0</v></c>", {"settings": '<calcPr fullCalcOnLoad="1"/>'}, "=1+1"),
        ("<c><f>1+1</f></c>", {}, "=1+1"),
        ('<c t="str"><f>""</f><v></v></c>', {}, ""),
        ('<c t="e"><f>1/0</f><v>#DIV/0!</v></c>', {}, "#DIV/0!"),
        ('<c t="str"><v>a_x000D_</v></c>', {}, "a\r"),
        ('<c t="inlineStr"><is><t>_x005F_x000D_ x005F_</t></is></c>', {}, "_x000D_ x005F_"),
        ('<c t="s"><v>0</v></c>', {"strings": "<si><t>a_x005F_x000D_b x005F_</t></si>"}, "a_x000D_b x005F_"),
        ('<c t="s"><v>0</v></c>', {"strings": "<si><t>_xD83D__xDE00_</t></si>"}, "😀"),
        ('<c t="s"><v>0</v></c>', {"strings": "<si><r><t>a </t></r> <r><t>b</t></r></si>"}, "a b"),
    ],
)
def test_formulas_and_text_as_other_programs_store_them(cell, options, expected):
    assert read(handmade(f"<row>{cell}</row>", **options)) == [[expected]]


def test_an_answer_that_pandas_wrote_as_a_formula_is_its_text():
    stream = io.BytesIO()
    pd.DataFrame({"answer": ["=SUM(A1) adds up"]}).to_excel(stream, index=False, engine="openpyxl")
    assert read(stream.getvalue()) == [["answer"], ["=SUM(A1) adds up"]]


def test_a_merge_fills_down_and_not_across():
    rows = [["Title"], [], ["language", "question", None, "value"], ["he", "q", None, 1], [None] * 3 + [0]]
    workbook = workbook_of([*rows, [None] * 3 + [1]], "A1:D2", "A4:A5", "B4:C5")
    assert numbered(saved(workbook)) == {
        1: ["Title"],
        3: rows[2],
        4: rows[3],
        5: ["he", "q", None, 0],
        6: [None] * 3 + [1],
    }


def test_decoration_that_openpyxl_refuses_changes_no_value():
    workbook = workbook_of([["a"]])
    workbook.create_chartsheet()
    parts = parts_of(saved(workbook))
    parts["xl/styles.xml"] = parts["xl/styles.xml"].replace(b'<family val="2"', b'<family val="34"')
    assert read(zipped(parts)) == [["a"]]


def test_a_merge_of_the_whole_sheet_builds_no_cell():
    parts = parts_of(saved(workbook_of([["a"]], "A1:B1")))
    parts["xl/worksheets/sheet1.xml"] = parts["xl/worksheets/sheet1.xml"].replace(
        b'ref="A1:B1"', b'ref="A1:XFD1048576"'
    )
    assert read(zipped(parts)) == [["a"]]


def test_a_far_cell_adds_no_rows():
    rows = '<row r="2"><c r="A2"><v>1</v></c></row><row r="1048576"><c r="XFD1048576"><v>2</v></c></row>'
    found = numbered(handmade(rows))
    assert found == {2: [1], 1_048_576: [None] * 16_383 + [2]}


def test_sheets_come_in_order_and_may_be_left_unread():
    workbook = workbook_of([["a"]])
    workbook.create_sheet("טיוטה").sheet_state = "hidden"
    workbook.create_sheet("Last")["B3"] = "b"
    sheets = worksheets(io.BytesIO(saved(workbook)), "book.xlsx")
    assert [next(sheets)[:2] for _ in range(2)] == [("Sheet", False), ("טיוטה", True)]
    assert [(str(place), cells) for place, cells in next(sheets).rows] == [
        ("book.xlsx, sheet 'Last', row 3", [None, "b"])
    ]


def test_a_workbook_past_the_limit_is_refused_unread(monkeypatch):
    monkeypatch.setattr(xlsx_reading, "LARGEST_TABLE", 2_000_000)
    with pytest.raises(MiyarError, match=r"book\.xlsx unpacks to over 2 MB"):
        read(handmade("<not xml" * 300_000))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"question,answer\n", "not a zip file"),
        (zipped({"content.xml": "<document/>"}), "cannot be read as an Excel workbook"),
        (handmade("<row>"), "damaged"),
        (handmade('<row/><row><c t="str"><v>_xD83D_</v></c></row>'), "row 2: .* half of an emoji"),
    ],
    ids=["csv", "ods", "unclosed", "surrogate"],
)
def test_a_foreign_or_broken_file_is_refused(content, message):
    with pytest.raises(MiyarError, match=message):
        read(content)


SAMPLE_ROWS = [["question", "value"], ["מה?", 0.5], ["q", True]]
SAMPLE = saved(workbook_of(SAMPLE_ROWS))


def outcome_of(content):
    try:
        return read(content)
    except MiyarError as error:
        return str(error)[:9]


@settings(max_examples=200)
@given(damage(SAMPLE))
def test_damage_gives_an_error_or_the_right_rows(content):
    assert outcome_of(content) in (SAMPLE_ROWS, "book.xlsx")


@settings(max_examples=200)
@given(st.sampled_from([SHEET, "xl/workbook.xml", "xl/styles.xml", "xl/_rels/workbook.xml.rels"]), st.data())
def test_damaged_xml_in_a_sound_archive_gives_an_error_or_plain_cells(part, data):
    parts = parts_of(SAMPLE)
    outcome = outcome_of(zipped(parts | {part: data.draw(damage(parts[part]))}))
    assert outcome == "book.xlsx" or all(isinstance(cell, str | int | float | None) for row in outcome for cell in row)


@pytest.mark.parametrize(("name", "remedy"), [("locked.xlsx", "locked with a password"), ("old.xls", "Save it as")])
def test_an_old_or_locked_workbook_has_a_way_on(project, tmp_path, name, remedy):
    (tmp_path / name).write_bytes(bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600))
    with pytest.raises(MiyarError, match=remedy):
        project.import_(tmp_path / name)
