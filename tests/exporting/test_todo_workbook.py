import io

import openpyxl
from hypothesis import example, given

from calibration.causes.catalogue import BUILT_IN_CAUSES
from calibration.core.built_in_criteria import BUILT_IN_CRITERIA
from calibration.exporting import todo_workbook
from calibration.formats.xlsx.reading import worksheets
from tests.formats.test_xlsx import ANY_TEXT, read, saved

ROW = {
    "item": "mi_e6f27d3de76d6413352ceb59",
    "language": "he",
    "question": "מה המחיר?",
    "contexts": ("המחיר 5.", "אין עמלה."),
    "answer": "חמישה.",
    "criterion": "faithfulness",
    **dict.fromkeys(("reviewer", "value", "reason", "causes"), ""),
    "blind": True,
}
PAIR = ROW | {"criterion": "preference", "answer_b": "שישה."}


def written(*rows):
    stream = io.BytesIO()
    todo_workbook.write(stream, rows, BUILT_IN_CRITERIA, BUILT_IN_CAUSES)
    return stream.getvalue()


def opened(*rows):
    return openpyxl.load_workbook(io.BytesIO(written(*rows)))


def returned(content):
    header, *rows = read(content)
    return [{name: cell for name, cell in zip(header, row, strict=False) if cell is not None} for row in rows]


def cell_of(workbook, column, row=2):
    sheet = workbook.worksheets[0]
    return next(sheet.cell(row, heading.column) for heading in sheet[1] if heading.value == column)


def drop_down(workbook, column, row=2):
    """Its choices, and whether it refuses anything else."""
    rules = workbook.worksheets[0].data_validations.dataValidation
    (rule,) = (rule for rule in rules if cell_of(workbook, column, row).coordinate in rule.sqref)
    sheet, cells = rule.formula1.split("!")
    return [cell.value for (cell,) in workbook[sheet][cells]], rule.showErrorMessage


def test_a_filled_row_comes_back_under_its_own_column_names():
    workbook = opened(ROW | {"design": {"rubric": "2"}})
    cell_of(workbook, "value").value = "supported"
    changed = {"value": "supported", "contexts": "1. המחיר 5.\n\n2. אין עמלה.", "design": '{"rubric": "2"}'}
    assert returned(saved(workbook)) == [{name: cell for name, cell in (ROW | changed).items() if cell != ""}]


@given(ANY_TEXT, ANY_TEXT)
@example("מילה ארוכה\r\n" * 400, "😀" * 40_000)
@example("\u200f" * 40_000, "")
def test_a_pairs_answers_stay_as_they_are(answer, answer_b):
    (row,) = returned(written(PAIR | {"answer": answer, "answer_b": answer_b}))
    assert (row["item"], row["answer"], row["answer_b"]) == (ROW["item"], answer, answer_b)


def test_each_text_runs_in_its_languages_direction():
    workbook = opened(ROW | {"context_language": "en"}, ROW | {"language": "fa"}, ROW | {"language": "und"})
    cells = [[cell_of(workbook, column, row) for column in ("question", "contexts", "answer")] for row in (2, 3, 4)]
    assert [[cell.alignment.readingOrder for cell in row] for row in cells] == [[2, 1, 2], [2, 2, 2], [0, 0, 0]]
    assert all(cell.alignment.wrap_text for row in cells for cell in row)


def test_each_row_offers_its_own_criterions_values():
    workbook = opened(ROW, PAIR, ROW)
    grounded = (["supported", "unsupported", "contradicted", "no_claims"], True)
    assert [drop_down(workbook, "value", row) for row in (2, 3, 4)] == [grounded, (["a", "b", "tie"], True), grounded]
    causes = [key for key, cause in BUILT_IN_CAUSES.items() if cause.stage != "judge"]
    assert drop_down(workbook, "causes", 4) == (causes, False)


def test_rows_grow_with_their_text_and_what_would_be_hidden_goes_on_to_the_right():
    workbook = opened(*(ROW | {"contexts": ("מילה " * words + "סוף",)} for words in (1, 150, 900)))
    sheet = workbook.worksheets[0]
    short, long, longest = (sheet.row_dimensions[row].height for row in (2, 3, 4))
    assert short < long < longest <= 409
    assert "continues" in cell_of(workbook, "contexts", 4).value
    assert any(str(cell.value).endswith("סוף") for cell in sheet[4][cell_of(workbook, "reviewer").column :])


def test_the_cells_to_fill_in_are_marked_and_on_the_first_screen():
    workbook = opened(ROW, PAIR, ROW | {"criterion": "correctness", "reference": "5"})
    sheet = workbook.worksheets[0]
    marked = [cell for cell in sheet[2] if cell.fill.fgColor == cell_of(workbook, "value").fill.fgColor]
    assert [sheet.cell(1, cell.column).value for cell in marked] == ["value", "causes", "reason", "reviewer"]
    assert sum(sheet.column_dimensions[cell.column_letter].width for cell in sheet[1][: marked[-1].column]) <= 180
    assert sheet.freeze_panes == "A2"


def test_the_rubric_explains_what_is_asked_and_nothing_of_the_judge():
    criterion = BUILT_IN_CRITERIA["faithfulness"]
    text = "\n".join(str(cell) for row in opened(ROW)["Rubric"].values for cell in row)
    wanted = [criterion.asks, criterion.rubric, *criterion.meanings.values(), *criterion.examples["unsupported"]]
    assert [line for line in [*wanted, BUILT_IN_CAUSES["off_topic"].description] if line not in text] == []
    assert "too_strict" not in text


def test_an_empty_queue_gives_a_header_alone():
    (header,) = read(written())
    assert {"item", "reviewer", "value"} <= set(header)
    assert [sheet.name for sheet in worksheets(io.BytesIO(written()), "todo.xlsx")] == ["Items", "Rubric"]
