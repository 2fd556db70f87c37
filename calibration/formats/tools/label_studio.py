"""Label Studio: an export of tasks as JSON, or of annotations as CSV or JSON-MIN."""

from collections import defaultdict
from collections.abc import Iterator

from pydantic import AliasChoices, Field

from calibration.core.errors import CellError
from calibration.core.shell import shell_word
from calibration.core.wording import listed
from calibration.formats import cells
from calibration.formats.assessments import Assessment, Subject, cases_of, flagged_role, is_a_judges, is_rating
from calibration.formats.cases import Case, Shape, shaped, with_own_fields
from calibration.formats.columns import OF_ITEM
from calibration.formats.headers import column_key, columns_by_header, mapped_columns
from calibration.formats.literals import nested
from calibration.formats.messages import messages_in
from calibration.formats.reading import Reading
from calibration.formats.table import Cells, Place, Rows, columns_of

TITLE = "Label Studio"
WRITES_A_TABLE = True

# The field of a result that holds the answer, for each control that asks about a whole task.
_CONTROLS = ("choices", "rating", "number", "selected", "taxonomy", "text")
_SIDES = {"left": "a", "right": "b"}
_BOOKKEEPING = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")
_MOST_CHOICES = 10


class _Result(Shape):
    from_name: str = ""
    value: dict[str, object] = {}


class _Review(Shape):
    accepted: bool = True


class _Annotation(Shape):
    result: list[_Result] = []
    completed_by: dict[str, object] | str = ""
    was_cancelled: bool = Field(False, validation_alias=AliasChoices("was_cancelled", "skipped"))
    last_action: str = ""
    reviews: list[_Review] = []
    updated_at: str | None = Field(None, validation_alias=AliasChoices("updated_at", "created_at"))
    parent_prediction: object = None
    prediction: object = None

    @property
    def is_rejected(self) -> bool:
        if self.last_action:
            return self.last_action == "rejected"
        return bool(self.reviews) and not any(review.accepted for review in self.reviews)


class _Prediction(Shape):
    result: list[_Result] = []
    model_version: str = ""
    created_at: str | None = None


class _Task(Shape):
    id: str | None = None
    data: dict[str, object]
    annotations: list[_Annotation] = Field([], validation_alias=AliasChoices("annotations", "completions"))
    # The usual export gives only their ids.
    predictions: list[_Prediction | int] = []


def recognises(first: Cells, reading: Reading) -> bool:
    return _is_task(first) or (
        {"annotation_id", "annotator"} <= first.keys()
        and ("lead_time" in first or any(_wrapped(cell) is not None for cell in first.values()))
    )


def _is_task(record: Cells) -> bool:
    parts = ("annotations", "completions", "predictions")
    return isinstance(record.get("data"), dict) and any(isinstance(record.get(part), list) for part in parts)


def cases(records: Rows, reading: Reading) -> list[Case]:
    rows = list(records)
    if _is_task(rows[0][1]):
        return cases_of(TITLE, (_task(place, record, reading) for place, record in rows), reading)
    return cases_of(TITLE, _tasks_of_table(rows, reading), reading)


def _task(place: Place, record: Cells, reading: Reading) -> Subject:
    task = shaped(_Task, record, place, TITLE)
    subject = Subject(place, {"id": task.id} | with_own_fields({}, task.data))
    for prediction in task.predictions:
        if isinstance(prediction, _Prediction):
            verdicts = _answers(prediction.result)
            reason = "\n".join(str(value) for _, value, is_text in verdicts if is_text)
            subject.assessments += [
                Assessment(name, "judge", value, prediction.model_version, reason)
                for name, value, is_text in verdicts
                if not is_text
            ]
        else:
            reading.note(
                "The judge's verdicts are missing, since this file has only the ids of the predictions. Import the "
                "judge's own file too, or export a snapshot with whole predictions."
            )
    for annotation in task.annotations:
        if annotation.was_cancelled or annotation.is_rejected:
            reading.tally("Left out {} that people skipped or rejected.", "annotation")
            continue
        who, when = _person(annotation.completed_by), annotation.updated_at
        saw = bool(annotation.parent_prediction or annotation.prediction) or any(
            _came_first(each, when, place) for each in task.predictions
        )
        subject.assessments += [
            Assessment(name, "reviewer", value, who, created_at=when, saw_a_verdict=saw, is_text=is_text)
            for name, value, is_text in _answers(annotation.result)
        ]
    return subject


def _came_first(prediction: _Prediction | int, labelled_at: str | None, place: Place) -> bool:
    """Label Studio fills in the form from a task's prediction, so only a later one is known to have been unseen."""
    if isinstance(prediction, int) or not prediction.created_at or not labelled_at:
        return True
    try:
        return cells.moment(prediction.created_at) <= cells.moment(labelled_at)
    except CellError as error:
        raise place.error(error) from None


def _person(who: object) -> str:
    return cells.name(who.get("email") or who.get("id")) if isinstance(who, dict) else cells.name(who)


def _answers(results: list[_Result]) -> list[tuple[str, object, bool]]:
    """Each control's name, its value, and whether that is free text or a marked region."""
    found = [(each, _control(each.value)) for each in results if each.from_name and each.value]
    return [
        (each.from_name, each.value if value is None else value, value is None or "text" in each.value)
        for each, value in found
    ]


def _control(result: object) -> object:
    if not isinstance(result, dict) or len(result) != 1 or result.keys().isdisjoint(_CONTROLS):
        return None
    [(kind, value)] = result.items()
    value = value[0] if isinstance(value, list) and len(value) == 1 else value
    return _SIDES.get(str(value), value) if kind == "selected" else value


def _wrapped(cell: object) -> object:
    """The value in a table's cell such as `[{"rating": 5}]`. A passage may be written as `{"text": ...}` too."""
    found = nested(cell)
    result = found[0] if isinstance(found, list) and len(found) == 1 else found
    return None if isinstance(result, dict) and "text" in result else _control(result)


def _tasks_of_table(rows: list[tuple[Place, Cells]], reading: Reading) -> Iterator[Subject]:
    by_task: dict[str, list[tuple[Place, Cells]]] = defaultdict(list)
    for place, row in rows:
        # Label Studio Enterprise keeps an annotation's edits under this name.
        if messages_in(row.get("history")) is None:
            row.pop("history", None)
        by_task[str(row.get("id") or place)].append((place, row))
    asked = _answer_columns([[row for _, row in own] for own in by_task.values()], reading)
    reading.note(
        "This export does not show whether reviewers saw a prediction. If they may have, import Label Studio's full "
        "JSON export instead."
    )
    for own in by_task.values():
        # A task's own `id` takes the place of Label Studio's, and several tasks may share one.
        subjects: dict[str, Subject] = {}
        for place, row in own:
            data = {header: cell for header, cell in row.items() if header not in (*asked, *_BOOKKEEPING)}
            subject = subjects.setdefault(repr(data), Subject(place, with_own_fields({}, data)))
            who, when = _person(row.get("annotator")), row.get("updated_at") or row.get("created_at")
            subject.assessments += [
                Assessment(header, "reviewer", _value(row[header]), who, created_at=when, is_text=is_text)
                for header, is_text in asked.items()
                if not cells.is_blank(row.get(header))
            ]
        yield from subjects.values()


def _value(cell: object) -> object:
    return cell if (inner := _wrapped(cell)) is None else inner


def _answer_columns(tasks: list[list[Cells]], reading: Reading) -> dict[str, bool | None]:
    """The columns that people filled in, and whether each is text. A table mixes them with the task's own fields."""
    rows = [row for task in tasks for row in task]
    named = columns_by_header((each for each in columns_of(rows, ()) if each not in _BOOKKEEPING), reading)
    asked: dict[str, bool | None] = {}
    doubtful: dict[str, bool] = {}
    for header, column in named.items():
        given = {str(row[header]) for row in rows if not cells.is_blank(row.get(header))}
        role = flagged_role(header, reading)
        is_of_task = (
            column in OF_ITEM
            or column_key(header) in mapped_columns(reading.flags)
            or any(cells.is_blank(row.get("annotation_id")) and not cells.is_blank(row.get(header)) for row in rows)
        )
        if role == "reviewer":
            asked[header] = False
        elif role or is_of_task or not given:
            continue
        elif any(_wrapped(row.get(header)) is not None for row in rows):
            asked[header] = False
        elif column == "reason" or any(len({str(row.get(header) or "") for row in task}) > 1 for task in tasks):
            asked[header] = None if 2 * sum(map(_is_choice, given)) >= len(given) else True
        elif not is_a_judges(header) and len(given) <= _MOST_CHOICES and all(map(_is_choice, given)):
            is_rated = all(is_rating(each, reading) for each in given)
            if is_rated or len(given) > 1:
                doubtful[header] = is_rated
    has_rating = any(is_text is not True and named[header] != "reason" for header, is_text in asked.items())
    if reading.flags.reviewer_columns or (has_rating and not any(doubtful.values())):
        if doubtful and not reading.flags.reviewer_columns:
            reading.note(
                f"These columns are read as the task's data, and not as labels: {listed(list(doubtful))}. If people "
                "filled one in, name it with --reviewer-column."
            )
        return asked
    if len(doubtful) + has_rating > 1:
        names = [*(header for header, is_text in asked.items() if not is_text and named[header] != "reason"), *doubtful]
        raise CellError(
            f"Label Studio's table does not say which of {listed(names)} people filled in, and which came with the "
            f"task. Name each that people filled in, as in --reviewer-column {shell_word(names[0])}, or export JSON."
        )
    return asked | dict.fromkeys(doubtful, False)


def _is_choice(written: str) -> bool:
    """A form's choices are short, and none is a fraction or a sentence."""
    number = cells.value(written).number
    is_sentence = " " in written and written.endswith(".")
    return number.is_integer() if number is not None else len(written) < 40 and not is_sentence
